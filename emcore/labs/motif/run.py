"""From a motif scenario to its run: the model, the trace, and the sites where they are known."""

import re
from dataclasses import dataclass

from emcore import em, motif
from emcore import scenario as sc
from emcore.labs.motif.scenario import (
    BestWindow,
    Letters,
    MotifScenario,
    Planting,
    PwmStart,
    RandomStart,
    RealSequences,
    RouteStart,
    WindowStart,
    WordStart,
)
from emcore.motif import starts
from emcore.paths import ASSETS
from emcore.progress import Progress, out_of, part


@dataclass(frozen=True, eq=False)
class MotifRun:
    scenario: MotifScenario
    model: motif.MotifModel
    trace: motif.Trace
    known: motif.Planted | None  # real sites have no consensus, so theirs is all N

    @property
    def polish(self) -> tuple[str, int | None]:
        """The word and the d of the polish that the run ends on, or no word if it ends on a free PWM."""
        start = self.scenario.start
        return (route_of(start).word, start.mutations) if isinstance(start, RouteStart) else ("", None)

    @property
    def has_result(self) -> bool:
        """Whether the run ends on an answer, and not just at its limit of iterations."""
        return self.trace.converged or self.trace.steps[-1].kind == "move"

    @property
    def consensus(self) -> str:
        return self.polish[0] or self.trace.params[-1].consensus(self.model.windows.alphabet)


def sequences_of(data: Planting | Letters | RealSequences) -> tuple[motif.Sequences, motif.Planted | None]:
    match data:
        case Planting():
            planted = motif.plant(**data.model_dump(exclude={"kind"}))
            return planted.sequences, planted
        case Letters():
            return motif.Sequences(data.names, data.letters, data.alphabet, data.notices), None
        case RealSequences():
            path = ASSETS / "examples" / f"{data.name}.fa"
            sequences = motif.read_sequences(path)
            spans = [(int(first), int(last)) for first, last in re.findall(r"site=(\d+)-(\d+)", path.read_text())]
            if not spans:
                return sequences, None
            sites = tuple(motif.Site(i, first - 1) for i, (first, _) in enumerate(spans))
            return sequences, motif.Planted(sequences, "N" * (spans[0][1] - spans[0][0] + 1), sites)


def letters_of(sequences: motif.Sequences) -> Letters:
    fields = {name: getattr(sequences, name) for name in ("names", "letters", "alphabet", "notices")}
    return sc.make(Letters, **fields)


def motif_model(scenario: MotifScenario) -> tuple[motif.MotifModel, motif.Planted | None]:
    sequences, known = sequences_of(scenario.data)
    windows = motif.Windows.of(sequences, scenario.width, scenario.both_strands)
    options = scenario.pseudocount, scenario.fit_background, scenario.hard, scenario.cap
    return motif.MotifModel(windows, scenario.model, *options), known


def route_of(start: RouteStart) -> motif.Route:
    return motif.Route(**start.model_dump(exclude={"kind"}))


def motif_trace(model: motif.MotifModel, scenario: MotifScenario, progress: Progress | None = None) -> motif.Trace:
    match start := scenario.start:
        case RouteStart():
            return motif.replay(model, route_of(start), scenario.max_iter, scenario.tol, progress)
        case BestWindow():
            params = starts.from_word(model, model.windows.word(starts.best_window(model, part(progress, 0, 0.05))))
        case RandomStart():
            params = starts.at_random(model, start.seed)
        case WindowStart():
            window = model.windows.index(motif.Site(start.sequence, start.start))
            params = starts.from_word(model, model.windows.word(window))
        case WordStart():
            params = starts.from_word(model, start.word)
        case PwmStart():
            params = model.checked(motif.Params(start.pwm, start.background))  # type: ignore[arg-type]
    trace = em.run(model, params, scenario.max_iter, scenario.tol, out_of(scenario.max_iter, part(progress, 0.05, 1)))
    return motif.with_site_selection(trace) if scenario.select_sites and model.kind != "oops" else trace


def motif_run(scenario: MotifScenario, progress: Progress | None = None) -> MotifRun:
    model, known = motif_model(scenario)
    return MotifRun(scenario, model, motif_trace(model, scenario, progress), known)
