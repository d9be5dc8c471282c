"""From a motif scenario to its run: the model, the trace, and the sites where they are known."""

import re
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from emcore import em, motif
from emcore import scenario as sc
from emcore.arrays import Floats, normalised
from emcore.errors import InputError
from emcore.labs.motif.scenario import (
    BestWindow,
    Chosen,
    Letters,
    MotifScenario,
    Planting,
    PwmStart,
    RandomStart,
    RealSequences,
    RouteStart,
    SitesStart,
    WindowStart,
    WordStart,
)
from emcore.language import tr
from emcore.language.notices import stored, worded
from emcore.motif import sampling, starts
from emcore.motif.validation import checked_background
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

    @cached_property
    def written(self) -> motif.Sequences:
        """The sequences with all their letters. In the model's, erased letters are unknown."""
        return sequences_of(self.scenario.data)[0] if self.scenario.erased else self.model.windows.sequences

    @property
    def consensus(self) -> str:
        return self.polish[0] or self.trace.params[-1].consensus(self.model.windows.alphabet)


def sequences_of(data: Planting | Letters | RealSequences) -> tuple[motif.Sequences, motif.Planted | None]:
    match data:
        case Planting():
            planted = motif.plant(**data.model_dump(exclude={"kind"}))
            return planted.sequences, planted
        case Letters():
            return motif.Sequences(data.names, data.letters, data.alphabet, worded(data.notices)), None
        case RealSequences():
            path = ASSETS / "examples" / f"{data.name}.fa"
            sequences = motif.read_sequences(path)
            spans = [(int(first), int(last)) for first, last in re.findall(r"site=(\d+)-(\d+)", path.read_text())]
            if not spans:
                return sequences, None
            sites = tuple(motif.Site(i, first - 1) for i, (first, _) in enumerate(spans))
            return sequences, motif.Planted(sequences, "N" * (spans[0][1] - spans[0][0] + 1), sites)


def letters_of(sequences: motif.Sequences) -> Letters:
    fields = {name: getattr(sequences, name) for name in ("names", "letters", "alphabet")}
    return sc.make(Letters, **fields, notices=stored(sequences.notices))


def context_of(scenario: MotifScenario) -> motif.Context:
    return motif.Context(scenario.order, scenario.repeats)


def motif_model(scenario: MotifScenario) -> tuple[motif.MotifModel, motif.Planted | None]:
    """The model, on the sequences without their erased sites."""
    sequences, known = sequences_of(scenario.data)
    left = sequences.without(scenario.erased) if scenario.erased else sequences
    windows = motif.Windows.of(left, scenario.width, scenario.both_strands)
    options = scenario.pseudocount, scenario.fit_background, scenario.hard, scenario.cap, context_of(scenario)
    model = motif.MotifModel(windows, scenario.model, *options)
    if (given := given_background(scenario, sequences)) is None:
        return model, known
    return model.holding(given) if scenario.hold_background else replace(model, start_background=tuple(given)), known


def given_background(scenario: MotifScenario, sequences: motif.Sequences) -> Floats | None:
    """(A,) the background that is typed or held, if any. The data's own is that of `sequences`, with nothing erased."""
    if not context_of(scenario).independent:
        return None
    if typed := _typed_background(scenario):
        return checked_background(typed, sequences.alphabet)
    if scenario.hold_background:
        return normalised(sequences.letter_counts + scenario.pseudocount)
    return None


def _typed_background(scenario: MotifScenario) -> tuple[float, ...]:
    """The one in the sidebar. Failing that, a starting PWM's own outlasts the start if it is held."""
    return scenario.start_background or (getattr(scenario.start, "background", ()) if scenario.hold_background else ())


def route_of(start: RouteStart) -> motif.Route:
    return motif.Route(**start.model_dump(exclude={"kind", "chosen"}))


def as_searched(scenario: MotifScenario) -> MotifScenario:
    """A scenario without the settings that searches lack: they use soft EM, TCM's cap and the usual stopping rule."""
    usual = ["hard", "gibbs", "cap", "until"]
    usual += ["tol", "max_iter"] if scenario.gibbs or scenario.until != "parameters" else []
    defaults = {name: MotifScenario.model_fields[name].default for name in usual}
    # Only a file can ask for a typed background that turns uniform after one step.
    typed = _typed_background(scenario) if scenario.fit_background or scenario.hold_background else ()
    return sc.changed(scenario, start_background=typed, **defaults)


def _iteration_limit(trace: motif.Trace, usual: int) -> int:
    """A limit under which each stretch of EM between a trace's moves ends where it did: `usual`, if that is one."""
    ends = [
        step
        for step, after in pairwise([*trace.steps, None])
        if step and step.kind == "M" and (not after or after.kind == "move")
    ]
    longest = int(np.diff([0, *(step.iteration for step in ends)]).max(initial=0))
    changes = [trace.model.change(trace.params[step.params - 1], trace.params[step.params]) for step in ends]
    return max(longest, usual) if changes and max(changes) < trace.tol else longest


def replaying(scenario: MotifScenario, found: motif.Found, chosen: tuple[Chosen, ...] = ()) -> MotifScenario:
    """The scenario whose run is the winning run of a search, which was made on this scenario's data.

    The search had the scenario's background, unless it chose a context.
    """
    model, trace, searched = found.model, found.trace, as_searched(scenario)
    return sc.changed(
        searched,
        width=model.windows.width,
        model=model.kind,
        both_strands=model.windows.both_strands,
        pseudocount=model.pseudocount,
        erased=found.erased,
        start=RouteStart(**asdict(found.route), chosen=chosen),
        tol=trace.tol,
        max_iter=_iteration_limit(trace, searched.max_iter),
        **asdict(model.context),
    )


def start_params(model: motif.MotifModel, scenario: MotifScenario, progress: Progress | None = None) -> motif.Params:
    match start := scenario.start:
        case BestWindow():
            word = model.windows.word(starts.best_window(model, progress, start.weight))
            params = starts.from_word(model, word, start.weight)
        case RandomStart():
            params = starts.at_random(model, start.seed)
        case WindowStart():
            window = model.windows.index(motif.Site(start.sequence, start.start))
            params = starts.from_word(model, model.windows.word(window), start.weight)
        case WordStart():
            params = starts.from_word(model, start.word, start.weight)
        case SitesStart():
            params = starts.from_sites(model, chosen_sites(scenario))
        case PwmStart():
            own = start.background if start.background and model.context.independent else model.background.without_sites
            params = model.checked(motif.Params(start.pwm, own))  # type: ignore[arg-type]
        case RouteStart():
            raise InputError(tr("A search's winning run is a run of EM. Choose another start for Gibbs sampling."))
    given = scenario.start_background if model.context.independent else ()
    return model.checked(replace(params, background=np.array(given))) if given else params


def chosen_sites(scenario: MotifScenario) -> list[motif.Site]:
    return [motif.Site(*site) for site in scenario.start.sites] if isinstance(scenario.start, SitesStart) else []


def motif_trace(model: motif.MotifModel, scenario: MotifScenario, progress: Progress | None = None) -> motif.Trace:
    start, report = scenario.start, out_of(scenario.max_iter, part(progress, 0.05, 1))
    if scenario.gibbs and isinstance(start, RandomStart):
        return sampling.sample(model, scenario.max_iter, scenario.seed, None, report)
    if isinstance(start, RouteStart) and not scenario.gibbs:
        return motif.replay(model, route_of(start), scenario.max_iter, scenario.tol, progress)
    params = start_params(model, scenario, part(progress, 0, 0.05))
    if scenario.gibbs:
        sites = starts.first_sites(model, params, chosen_sites(scenario))
        return sampling.sample(model, scenario.max_iter, scenario.seed, sites, report)
    trace = em.run(model, params, scenario.max_iter, scenario.tol, report, until=scenario.until)
    return motif.with_site_selection(trace) if scenario.select_sites and model.kind != "oops" else trace


def motif_run(scenario: MotifScenario, progress: Progress | None = None) -> MotifRun:
    model, known = motif_model(scenario)
    return MotifRun(scenario, model, motif_trace(model, scenario, progress), known)
