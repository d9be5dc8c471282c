"""From a scenario to its run: the data, the trace, and the truth where it is known."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from emcore import em, motif, rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, frozen, normalised
from emcore.errors import InputError
from emcore.motif import starts
from emcore.paths import ASSETS
from emcore.progress import Progress, out_of, part
from emcore.rnaseq.gene import Blocks
from emcore.rnaseq.model import IsoformModel, start_params
from emcore.rnaseq.problem import Tool, check_distinct

MOST_KEPT_SHARES = 5_000_000  # iterations × transcripts in one trace
LEAST_JUMP = 0.005  # reads; less would not show in two decimals


@dataclass(frozen=True, eq=False)
class Reads:
    problem: rnaseq.Problem
    truth: Floats | None = None  # ρ
    exons: tuple[Blocks, ...] | None = None
    simulation: rnaseq.Simulation | None = None
    focus: int = -1  # the transcript that was searched for


@dataclass(frozen=True, eq=False, kw_only=True)
class RnaSeqRun(Reads):
    scenario: sc.RnaSeq
    trace: rnaseq.Trace
    maximum: rnaseq.Fit | None = None  # if the scenario asks for a jump there


@dataclass(frozen=True, eq=False)
class MotifRun:
    scenario: sc.Motif
    model: motif.MotifModel
    trace: motif.Trace
    known: motif.Planted | None  # real sites have no consensus, so theirs is all N

    @property
    def polish(self) -> tuple[str, int | None]:
        """The word and the d of the polish that the run ends on, or no word if it ends on a free PWM."""
        start = self.scenario.start
        return (route_of(start).word, start.mutations) if isinstance(start, sc.RouteStart) else ("", None)

    @property
    def consensus(self) -> str:
        return self.polish[0] or self.trace.params[-1].consensus(self.model.windows.alphabet)


Run = RnaSeqRun | MotifRun


def ticks(rows: tuple[str, ...], columns: int) -> Floats:
    return np.array([list(map(int, row)) for row in rows], dtype=float).reshape(len(rows), columns)


def reads_of(data: sc.Matrix | sc.Gene | sc.Classes | sc.RealGene) -> Reads:
    match data:
        case sc.Matrix():
            y = ticks(data.fits, len(data.names))
            problem = rnaseq.Problem.from_matrix(
                y, data.lengths, data.read_length, data.counts, names=data.names, class_names=data.reads
            )
            return Reads(problem, normalised(np.array(data.truth)) if data.truth else None)
        case sc.Gene():
            has = ticks(data.has, len(data.exons))
            made = rnaseq.simulate(data.names, data.exons, has, data.copies, data.read_length, data.reads, data.seed)
            return Reads(made.problem, made.rho, made.exons, made)
        case sc.Classes():
            return Reads(problem_of(data), exons=data.exons, focus=data.focus)
        case sc.RealGene():
            problem, exons = rnaseq.ugt3a2()
            return Reads(problem, exons=exons)


def problem_of(data: sc.Classes) -> rnaseq.Problem:
    size, members = len(data.names), np.array(data.members, dtype=int)
    tool = Tool(data.tool.name, frozen(data.tool.counts), data.tool.reason) if data.tool else None
    if not any(data.counts):
        raise InputError("No read fits this transcript, so its count is 0 and EM has nothing to do. Choose another.")
    check_distinct(data.names)
    effective = frozen(data.effective_lengths)
    values = 1 / effective[members] if data.weights is None else np.array(data.weights)
    weights = sparse.csr_array((values, members, np.cumsum([0, *data.sizes])), shape=(len(data.sizes), size))
    weights.sum_duplicates()
    lengths, counts = frozen(data.lengths), frozen(data.counts)
    return rnaseq.Problem(data.names, lengths, effective, weights, counts, tool=tool, total_is_fixed=False)


def classes_of(problem: rnaseq.Problem, focus: int = 0, exons: tuple[Blocks, ...] | None = None) -> sc.Classes:
    """The inverse of `problem_of`."""
    w, tool = problem.weights, problem.tool
    return sc.make(
        sc.Classes,
        names=problem.names,
        lengths=problem.lengths.tolist(),
        effective_lengths=problem.effective_lengths.tolist(),
        sizes=np.diff(w.indptr).tolist(),
        members=w.indices.tolist(),
        weights=w.data.tolist() if is_weighted(problem) else None,
        counts=problem.counts.tolist(),
        focus=focus,
        exons=exons,
        tool=tool and sc.ToolResult(name=tool.name, counts=tuple(tool.counts.tolist()), reason=tool.reason),
    )


def is_weighted(problem: rnaseq.Problem) -> bool:
    """Whether a tool's own weights stand in place of y / l̃."""
    return not np.allclose(problem.weights.data * problem.effective_lengths[problem.weights.indices], 1, rtol=1e-12)


def rnaseq_run(scenario: sc.RnaSeq, progress: Progress | None = None) -> RnaSeqRun:
    reads = reads_of(scenario.data)
    problem = reads.problem
    start = (
        None if scenario.start == "alpha" else problem.effective_lengths if scenario.start == "rho" else scenario.start
    )
    max_iter = min(scenario.max_iter, MOST_KEPT_SHARES // len(problem.names))
    report = out_of(max_iter, part(progress, 0, 0.7 if scenario.jump else 1))
    trace, maximum = em.run(IsoformModel(problem), start_params(problem, start), max_iter, scenario.tol, report), None
    if scenario.jump:
        maximum = rnaseq.fit(problem, part(progress, 0.7, 1))
        trace = with_jump(trace, maximum)
    return RnaSeqRun(**vars(reads), scenario=scenario, trace=trace, maximum=maximum)


def reads_from_maximum(maximum: rnaseq.Fit, alpha: Floats) -> Floats:
    """(K,) how many reads each transcript is from its count at the maximum, or from its range on a ridge."""
    counts, (low, high) = alpha * maximum.problem.n_reads, maximum.ranges("counts").T
    return np.abs(counts - np.clip(counts, low, high))


def with_jump(trace: rnaseq.Trace, maximum: rnaseq.Fit) -> rnaseq.Trace:
    """A run of plain EM, followed by a move to the maximum if it stopped short of that."""
    if reads_from_maximum(maximum, trace.params[-1].alpha).max() < LEAST_JUMP:
        return trace
    params = rnaseq.Params(maximum.alpha, maximum.problem.effective_lengths)
    note = "A faster method takes over from plain EM, and jumps to the maximum."
    return trace.moved("Jump to the maximum", note, params, trace.model.e_step(params).hidden)


def sequences_of(data: sc.Planting | sc.Letters | sc.RealSequences) -> tuple[motif.Sequences, motif.Planted | None]:
    match data:
        case sc.Planting():
            planted = motif.plant(**data.model_dump(exclude={"kind"}))
            return planted.sequences, planted
        case sc.Letters():
            return motif.Sequences(data.names, data.letters, data.alphabet, data.notices), None
        case sc.RealSequences():
            path = ASSETS / "examples" / f"{data.name}.fa"
            sequences = motif.read_sequences(path)
            spans = [(int(first), int(last)) for first, last in re.findall(r"site=(\d+)-(\d+)", path.read_text())]
            if not spans:
                return sequences, None
            sites = tuple(motif.Site(i, first - 1) for i, (first, _) in enumerate(spans))
            return sequences, motif.Planted(sequences, "N" * (spans[0][1] - spans[0][0] + 1), sites)


def letters_of(sequences: motif.Sequences) -> sc.Letters:
    fields = {name: getattr(sequences, name) for name in ("names", "letters", "alphabet", "notices")}
    return sc.make(sc.Letters, **fields)


def motif_model(scenario: sc.Motif) -> tuple[motif.MotifModel, motif.Planted | None]:
    sequences, known = sequences_of(scenario.data)
    windows = motif.Windows.of(sequences, scenario.width, scenario.both_strands)
    options = scenario.pseudocount, scenario.fit_background, scenario.hard, scenario.cap
    return motif.MotifModel(windows, scenario.model, *options), known


def route_of(start: sc.RouteStart) -> motif.Route:
    return motif.Route(**start.model_dump(exclude={"kind"}))


def motif_trace(model: motif.MotifModel, scenario: sc.Motif, progress: Progress | None = None) -> motif.Trace:
    match start := scenario.start:
        case sc.RouteStart():
            return motif.replay(model, route_of(start), scenario.max_iter, scenario.tol, progress)
        case sc.BestWindow():
            params = starts.from_word(model, model.windows.word(starts.best_window(model, part(progress, 0, 0.05))))
        case sc.RandomStart():
            params = starts.at_random(model, start.seed)
        case sc.WindowStart():
            window = model.windows.index(motif.Site(start.sequence, start.start))
            params = starts.from_word(model, model.windows.word(window))
        case sc.WordStart():
            params = starts.from_word(model, start.word)
        case sc.PwmStart():
            params = model.checked(motif.Params(start.pwm, start.background))  # type: ignore[arg-type]
    trace = em.run(model, params, scenario.max_iter, scenario.tol, out_of(scenario.max_iter, part(progress, 0.05, 1)))
    return motif.with_site_selection(trace) if scenario.select_sites and model.kind != "oops" else trace


def motif_run(scenario: sc.Motif, progress: Progress | None = None) -> MotifRun:
    model, known = motif_model(scenario)
    return MotifRun(scenario, model, motif_trace(model, scenario, progress), known)


def run_of(scenario: sc.Scenario, progress: Progress | None = None) -> Run:
    return rnaseq_run(scenario, progress) if isinstance(scenario, sc.RnaSeq) else motif_run(scenario, progress)
