"""From an RNA-seq scenario to its run: the data, the trace, and the truth where it is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emcore import em, rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, frozen, normalised
from emcore.errors import InputError
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix, RealGene, RnaSeqScenario, ToolResult, UploadedGroup
from emcore.language import tr
from emcore.player.panel import rounded
from emcore.progress import Progress, out_of, part
from emcore.rnaseq.model import IsoformModel, start_params
from emcore.rnaseq.problem import Tool, check_distinct, weights_of
from emcore.rnaseq.simulation import Blocks
from emcore.rnaseq.solver.jump import with_jump

MOST_KEPT_SHARES = 5_000_000  # iterations × transcripts in one trace


@dataclass(frozen=True, eq=False)
class Reads:
    problem: rnaseq.Problem
    truth: Floats | None = None  # ρ
    exons: tuple[Blocks, ...] | None = None
    simulation: rnaseq.Simulation | None = None
    focus: int = -1  # the transcript that was searched for


@dataclass(frozen=True, eq=False, kw_only=True)
class RnaSeqRun(Reads):
    scenario: RnaSeqScenario
    trace: rnaseq.Trace
    maximum: rnaseq.Fit | None = None  # if the scenario asks for a jump there


def ticks(rows: Sequence[str | Sequence[float]], columns: int) -> Floats:
    """Rows of ticks, such as "101", or of weights, as a matrix."""
    return np.array([list(map(float, row)) for row in rows], dtype=float).reshape(len(rows), columns)


def reads_of(data: Matrix | GeneRecipe | UploadedGroup | RealGene) -> Reads:
    match data:
        case Matrix():
            y = ticks(data.fits, len(data.names))
            problem = rnaseq.Problem.from_matrix(
                y, data.lengths, data.read_length, data.counts, names=data.names, class_names=data.reads
            )
            return Reads(problem, normalised(np.array(data.truth)) if data.truth else None)
        case GeneRecipe():
            has = ticks(data.has, len(data.exons))
            made = rnaseq.simulate(data.names, data.exons, has, data.copies, data.read_length, data.reads, data.seed)
            return Reads(made.problem, made.rho, made.exons, made)
        case UploadedGroup():
            return Reads(problem := problem_of(data), problem.truth, data.exons, focus=data.focus)
        case RealGene():
            problem, exons = rnaseq.ugt3a2()
            return Reads(problem, exons=exons)


def problem_of(data: UploadedGroup) -> rnaseq.Problem:
    tool = Tool(data.tool.name, frozen(data.tool.counts), data.tool.reason) if data.tool else None
    if not any(data.counts):
        raise InputError(
            tr("No read fits this transcript, so its count is 0 and EM has nothing to do. Choose another.")
        )
    check_distinct(data.names)
    effective = frozen(data.effective_lengths)
    own_weights = None if data.weights is None else np.array(data.weights)
    weights = weights_of(np.array(data.sizes), np.array(data.members), effective, own_weights)
    weights.sum_duplicates()
    lengths, counts = frozen(data.lengths), frozen(data.counts)
    truth = frozen(normalised(np.array(data.truth))) if data.truth else None
    return rnaseq.Problem(data.names, lengths, effective, weights, counts, tool=tool, total_is_fixed=False, truth=truth)


def classes_of(problem: rnaseq.Problem, focus: int = 0, exons: tuple[Blocks, ...] | None = None) -> UploadedGroup:
    """The inverse of `problem_of`."""
    w, tool = problem.weights, problem.tool
    return sc.make(
        UploadedGroup,
        names=problem.names,
        lengths=problem.lengths.tolist(),
        effective_lengths=problem.effective_lengths.tolist(),
        sizes=np.diff(w.indptr).tolist(),
        members=w.indices.tolist(),
        weights=w.data.tolist() if problem.is_weighted else None,
        counts=problem.counts.tolist(),
        focus=focus,
        exons=exons,
        tool=tool and ToolResult(name=tool.name, counts=tuple(tool.counts.tolist()), reason=tool.reason),
        truth=None if problem.truth is None else problem.truth.tolist(),
    )


def y_of(problem: rnaseq.Problem) -> Floats:
    """(F, K) y as it was typed, without the last digit's error from dividing by l̃ and multiplying again."""
    return rounded(problem.y.toarray(), 14)


def rnaseq_run(scenario: RnaSeqScenario, progress: Progress | None = None) -> RnaSeqRun:
    reads = reads_of(scenario.data)
    problem = reads.problem
    start = (
        None if scenario.start == "alpha" else problem.effective_lengths if scenario.start == "rho" else scenario.start
    )
    max_iter = min(scenario.max_iter, MOST_KEPT_SHARES // len(problem.names))
    report = out_of(max_iter, part(progress, 0, 0.7 if scenario.jump else 1))
    model, maximum = IsoformModel(problem), None
    trace = em.run(model, start_params(problem, start), max_iter, scenario.tol, report, until=scenario.until)
    if scenario.jump:
        maximum = rnaseq.fit(problem, part(progress, 0.7, 1))
        trace = with_jump(trace, maximum)
    return RnaSeqRun(**vars(reads), scenario=scenario, trace=trace, maximum=maximum)
