"""The numbers behind reads that split and pour. assets/player/12-reads.js draws them.

Each class of reads is a block as large as its count, and each transcript a trough as wide as its effective length.
A trough's area is its reads, so its level is reads / l̃, which is in proportion to ρ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, normalised
from emcore.labs.rnaseq.stage.exons import Span, placing
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.language import phrase, tr
from emcore.player.panel import GREY, Panel, rounded, table
from emcore.rnaseq.model import responsibilities

MOST_DASHES = 1200  # reads that are each drawn as a dash, in all blocks together
MOST_LYING = 9  # reads of a block that are drawn on the exons
MOLECULES = 20  # bars that stand for all the molecules
CAPTIONS = {
    "start": phrase("grey: which transcript made these reads is hidden"),
    "E": phrase("each block splits by the levels of the troughs that it fits"),
    "M": phrase("the pieces pour in · dashed: the level before"),
    "move": phrase("the reads as they are shared at the maximum"),
}
WITH_WEIGHTS = phrase("each block splits by weight × level")
WITH_MOLECULES = phrase("bars: the true molecules, whose reads lose their colour")


@dataclass(frozen=True)
class Block:
    """A class of reads or, if `rest`, what all the classes that are not drawn give to the drawn transcripts."""

    label: Sequence[str]  # longest first
    most: float  # its reads; the rest's vary, and this is the most
    fits: Sequence[int]  # troughs
    dashes: int = 0
    lying: Sequence[Sequence[Span]] = ()  # some of its reads, where they really lie on the gene
    rest: bool = False
    weights: Sequence[float] = ()  # y for each of the troughs that are drawn, unless every y looks like 0 or 1


@dataclass(frozen=True)
class Trough:
    """A transcript or, with no `places`, all those that are not drawn."""

    name: Sequence[str]  # longest first
    tag: str
    colour: str
    places: float | None  # l̃
    exons: Sequence[Span] = ()


@dataclass(frozen=True)
class Truth:
    levels: Floats  # (K,)
    molecule: float  # the height of one bar, as a level
    reads: Floats  # (blocks, troughs) how many of each block's reads each transcript made


@dataclass(frozen=True)
class ReadsDrawing:
    blocks: Sequence[Block]
    troughs: Sequence[Trough]
    pieces: Floats  # (frames of λ, blocks, troughs) in reads
    shares: Floats  # the same, as shares of each block: λ
    reads: Floats  # (frames of α, K)
    levels: Floats  # (frames of α, K) reads / l̃
    alpha: Floats  # (frames of α, K)
    rho: Floats  # (frames of α, K)
    featured: int  # the block that an E-step follows unless the learner chooses another
    truth: Truth | None
    draggable: bool  # whether EM can be started from a dragged level
    kind: Literal["reads"] = "reads"


def _with_rest(frames: Frames, lam: Floats, given: Floats) -> Floats:
    """(…, F + 1, K + 1) the reads in each piece, from λ (…, F, K) and each drawn transcript's reads (…, K).

    The last row is from the other classes and the last column goes to the other transcripts, so every sum is exact.
    """
    counts = frames.run.problem.counts[frames.classes, None]
    drawn = np.nan_to_num(lam) * counts
    pieces = np.concatenate([drawn, counts - drawn.sum(axis=-1, keepdims=True)], axis=-1)
    others = np.concatenate([given - drawn.sum(axis=-2), np.zeros((*given.shape[:-1], 1))], axis=-1)
    return np.maximum(np.concatenate([pieces, others[..., None, :]], axis=-2), 0)


def _truth(frames: Frames) -> Truth | None:
    run, problem = frames.run, frames.run.problem
    if not run.scenario.reveal or run.truth is None:
        return None
    alpha = rnaseq.to_alpha(run.truth, problem.effective_lengths)
    levels, expected = alpha * problem.n_reads / problem.effective_lengths, responsibilities(problem, alpha)
    lam = expected.matrix()[frames.classes][:, frames.transcripts].toarray()
    reads = _with_rest(frames, lam, expected.counts()[frames.transcripts])
    return Truth(rounded(levels[frames.transcripts], 6), float(levels.sum() / MOLECULES), rounded(reads, 6))


def _on_the_gene(frames: Frames) -> tuple[list[list[Span]], list[list[list[Span]]]]:
    """Each transcript's exons, and some reads of each class. Reads have places only if they were simulated."""
    run, simulation = frames.run, frames.run.simulation
    exons = [run.exons[k] for k in frames.transcripts] if run.exons else [()]
    if not all(exons):
        return [[] for _ in frames.names], [[] for _ in frames.classes]
    place, lying = placing(exons), []
    for f in frames.classes:
        reads: list[tuple[tuple[int, int], ...]] = []
        if simulation:
            mine = np.flatnonzero((simulation.read_class == f) & np.isin(simulation.origin, frames.transcripts))
            reads = [simulation.read_blocks(read) for read in mine[:MOST_LYING].tolist()]
        lying.append([list(map(place, read)) for read in sorted(reads)])
    return [list(map(place, blocks)) for blocks in exons], lying


def _trough_name(name: str, tag: str) -> list[str]:
    """An ID such as ENST00000617444.4 differs from its neighbours at its end."""
    return [name] if name == tag else [f"{tag}: {name}", *(f"{tag}: …{name[-n:]}" for n in (12, 8, 5)), tag]


def _block_label(frames: Frames, f: int, count: float) -> list[str]:
    name, reads = frames.class_names[f], tr("1 read") if count == 1 else tr("{n:,.6g} reads", n=count)
    if not frames.classes_are_named:
        return [reads, f"{count:,.6g}"]
    if count == 1:
        return [tr("read {name}", name=name), name, "1"]
    return [tr("{name}: {n:,.6g} reads", name=name, n=count), reads, f"{count:,.6g}"]


def mechanism_panel(frames: Frames, featured: int) -> Panel:
    problem, size = frames.run.problem, len(frames.names)
    counts, lengths = problem.counts[frames.classes], problem.effective_lengths[frames.transcripts]
    reads, (exons, lying) = frames.alpha * problem.n_reads, _on_the_gene(frames)
    pieces = _with_rest(frames, frames.lam, reads)
    elsewhere = np.diff(problem.weights.indptr)[frames.classes] > np.count_nonzero(frames.weights, axis=1)
    countable = problem.n_reads <= MOST_DASHES and not (counts % 1).any()

    troughs = [
        Trough(_trough_name(name, tag), tag, colour, float(length), its)
        for name, tag, colour, length, its in zip(
            frames.names, frames.tags, frames.colours, lengths, exons, strict=True
        )
    ]
    if elsewhere.any():
        others = [tr("{n:,} others", n=len(problem.names) - size), tr("others")]
        troughs.append(Trough(others, "…", GREY, None))
    # A tool's weights have no scale of their own, so they are given as shares of the class's highest.
    y = rounded(frames.y / frames.y.max(axis=1, keepdims=True) if problem.has_tool_weights else frames.y, 6)
    weighted = y[frames.weights > 0].min() < 0.995 if problem.has_tool_weights else problem.is_weighted
    blocks = [
        Block(
            _block_label(frames, f, n),
            n,
            np.flatnonzero([*row, more]).tolist(),
            int(n) if countable else 0,
            lying[f],
            weights=y[f].tolist() if weighted else (),
        )
        for f, (n, row, more) in enumerate(zip(counts.tolist(), frames.weights, elsewhere, strict=True))
    ]
    touching = np.flatnonzero(np.diff(problem.weights[:, frames.transcripts].indptr))
    if (left_out := np.setdiff1d(touching, frames.classes)).size:
        fits = np.unique(problem.weights[left_out][:, frames.transcripts].indices).tolist()
        most = float(pieces[1:, -1].sum(axis=1).max(initial=0)) or float(problem.counts[left_out].sum())
        blocks.append(Block([tr("from {n:,}", n=len(left_out)), tr("rest")], most, fits, rest=True))

    pieces, truth = pieces[:, : len(blocks), : len(troughs)], _truth(frames)
    shares = np.concatenate([np.nan_to_num(frames.lam), np.zeros((len(pieces), len(counts), 1))], axis=2)
    shares[..., -1] = np.maximum(1 - shares.sum(axis=2), 0)
    drawing = ReadsDrawing(
        blocks,
        troughs,
        pieces=rounded(pieces, 6),
        shares=rounded(shares, 6),
        reads=rounded(reads, 6),
        levels=rounded(reads / lengths, 6),
        alpha=rounded(frames.alpha, 6),
        rho=rounded(frames.rho, 6),
        featured=featured,
        truth=truth,
        draggable=size == len(problem.names),
    )

    captions = CAPTIONS | ({"start": WITH_MOLECULES} if truth else {}) | ({"E": WITH_WEIGHTS} if weighted else {})
    shown = pieces.copy()
    shown[0] = np.nan
    rows = [*frames.class_labels, tr("other classes")][: len(blocks)]
    columns = [*frames.names, tr("other transcripts")][: len(troughs)]
    hint = tr(
        "Each block is a class of reads, and each trough a transcript as wide as its effective length. "
        "The E-step splits the blocks, and the M-step pours the pieces in: a trough's area is α, and its level ρ."
    )
    numbers_table = table(tr("Reads given to"), rows, columns, frames=rounded(shown), role="hidden")
    readout = [tr(captions[step.kind]) for step in frames.run.trace.steps]
    return Panel("mechanism", tr("Split and pour"), hint, {}, numbers_table, "step", readout=readout, drawing=drawing)


def dragged_start(before: Floats, problem: rnaseq.Problem, transcript: int, level: float) -> list[float]:
    """α after one trough's level has been dragged. The other troughs give or take the difference in reads."""
    share = float(np.clip(level * problem.effective_lengths[transcript] / problem.n_reads, 0.001, 0.999))
    others = np.delete(before, transcript)
    alpha = np.insert((1 - share) * normalised(others), transcript, share) if others.size else np.ones(1)
    return rounded(alpha).tolist()
