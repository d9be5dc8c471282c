"""EM made fast, around the model's own E- and M-step.

Three things speed it up, and none changes the maximum that it reaches:

    SQUAREM   two updates show where EM is heading and how it slows down, so jump ahead (Varadhan and Roland, 2008)
    a boost   EM moves a count in proportion to its size, so a small count among large ones gets a longer step
    holding   transcripts that have settled are held still while the rest go on

The code works in counts, c_k = N α_k: the E-step does not mind the scale, and the M-step then needs no division.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore.arrays import Floats, Ints, normalised
from emcore.progress import Progress
from emcore.rnaseq.groups import components
from emcore.rnaseq.model import responsibilities
from emcore.rnaseq.problem import Problem

FLOOR = 1e-30  # reads; a count of exactly 0 could never grow again
NOTHING = 1e-6  # reads; less than this is reported as 0
TOLERANCE = 1e-6  # a count has settled when its next step is under this many of its own standard errors
PLAIN_CYCLES = 4  # before the first boost, which is safe only near the maximum
MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Work:
    """The transcripts being fitted, and their classes."""

    shared: Problem  # without names or lengths, which the E- and M-step do not use
    held: Floats  # (F,) what the transcripts that are held still add to each class's total
    unique: Floats  # (K,) reads that fit one transcript: their λ is always 1, so they need no row

    @classmethod
    def of(cls, weights: sparse.csr_array, reads: Floats, held: Floats, unique: Floats) -> "Work":
        """Fold classes of one transcript into `unique`. Sort the rest by size, which makes the products faster."""
        sizes = np.diff(weights.indptr)
        single = (sizes == 1) & (held == 0)
        unique = unique + np.bincount(weights.indices[weights.indptr[:-1][single]], reads[single], len(unique))
        rows = np.flatnonzero(~single & (reads > 0))
        rows = rows[np.argsort(np.minimum(sizes[rows], 255).astype(np.uint8), kind="stable")]
        return cls(Problem((), np.empty(0), np.empty(0), weights[rows], reads[rows]), held[rows], unique)

    def only(self, fitted: NDArray[np.bool_], counts: Floats) -> "Work":
        """The work on some transcripts, with the others held at `counts`."""
        rows = np.flatnonzero(self.shared.weights @ fitted)
        weights = self.shared.weights[rows]
        held = weights @ np.where(fitted | (counts < NOTHING**3), 0, counts)
        return Work.of(weights[:, np.flatnonzero(fitted)], self.shared.counts[rows], held, self.unique[fitted])

    @cached_property
    def group(self) -> Ints:
        return components(self.shared.weights)

    @cached_property
    def class_group(self) -> Ints:
        return self.group[self.shared.weights.indices[self.shared.weights.indptr[:-1]]]

    def update(self, counts: Floats) -> tuple[Floats, Floats]:
        """One E- and M-step: the new counts, and each class's total Σ_k w_fk c_k."""
        hidden = responsibilities(self.shared, counts)
        np.add(hidden.totals, self.held, out=hidden.totals)
        return self.unique + hidden.counts(), hidden.totals

    def score(self, counts: Floats, totals: Floats) -> Floats:
        """Each group's log L up to a constant. Taking off Σ_k c_k does the job of the rule that α sums to 1."""
        own = np.bincount(self.group, self.unique * np.log(counts) - counts).astype(float)
        return own + np.bincount(self.class_group, self.shared.counts * np.log(totals), len(own))

    def boost(self, counts: Floats, totals: Floats) -> Floats:
        """(K,) δ. EM's step is c_k times the slope of log L, and a step of c_k + δ_k times it suits the curvature."""
        w, scale, own = self.shared.weights, self.shared.counts / totals**2, self.unique / counts**2 + FLOOR
        # The curvature is H = Wᵀ diag(n / total²) W. For any z > 0, diag(Hz / z) is at least H, so its step is safe.
        z = 1 / np.sqrt(scale @ sparse.csr_array((w.data**2, w.indices, w.indptr), w.shape) + own)
        return np.maximum(1 / ((scale * (w @ z)) @ w / z + own) - counts, 0)


def boosted(counts: Floats, updated: Floats, boost: Floats) -> Floats:
    """EM's step from `counts` to `updated`, lengthened by the boost. It stops short of 0."""
    return np.maximum(updated + boost * (updated / counts - 1), 0.1 * updated + FLOOR)


def moving(counts: Floats, updated: Floats, boost: Floats, tolerance: float) -> NDArray[np.bool_]:
    """(K,) which counts have not settled. The second term allows for rounding."""
    size = counts + boost
    return np.abs(boosted(counts, updated, boost) - counts) > tolerance * np.sqrt(size) + 1e-13 * size


def cycles(work: Work, counts: Floats, plain: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """SQUAREM without end, at three updates a cycle: the counts, their next update and the boost.

    Each group has its own step length, and keeps a jump only if its log-likelihood has not fallen.
    """
    group, boost = work.group, np.zeros_like(counts)
    updated, totals = work.update(counts)
    score = work.score(counts, totals)
    rounding = 1e-14 * (np.abs(score) + 10 * np.bincount(group, updated))
    reach, trust = np.full(len(score), 4.0), np.ones(len(score))
    for cycle in count():
        if cycle >= plain and (cycle - plain) % 4 == 0:
            boost = work.boost(counts, work.shared.weights @ counts + work.held)
        used = boost * trust[group]
        once = boosted(counts, updated, used)
        twice = boosted(once, work.update(once)[0], used)

        # With r the first step and v its change, jump to c + 2sr + s²v. At s = 1 that is just the two steps.
        r, v = once - counts, twice - 2 * once + counts
        weighted = v / (counts + used)
        step = np.abs(np.bincount(group, r * weighted)) / (np.bincount(group, v * weighted) + 1e-200)
        step = np.clip(step, 0.5, reach)
        s = step[group]
        jump = np.maximum(counts + s * (2 * r + s * v), 0.03 * twice + FLOOR)
        jump = boosted(jump, work.update(jump)[0], used)

        after, totals = work.update(jump)
        new = work.score(jump, totals)
        good = new >= score - rounding
        # A failure shortens the next jump. Failures without a jump take the boost away, which leaves plain EM.
        reach = np.where(good, np.where(step == reach, 4 * reach, reach), np.maximum(step / 4, 1))
        trust = np.where(good, np.minimum(2 * trust, 1), np.where(step <= 1, trust / 8, trust))
        score, kept = np.where(good, new, score), good[group]
        counts, updated = np.where(kept, jump, counts), np.where(kept, after, updated)
        yield counts, updated, boost


def whole(weights: sparse.csr_array, reads: Floats) -> Work:
    return Work.of(weights, reads, np.zeros(len(reads)), np.zeros(weights.shape[1]))


def accelerated(problem: Problem, alpha: Floats) -> Iterator[tuple[int, Floats, float]]:
    """After each cycle: the updates so far, α, and the most that EM would now change it. A share of 0 stays 0."""
    alive = alpha > 0
    work = whole(problem.weights[:, np.flatnonzero(alive)], problem.counts)
    for cycle, (counts, updated, _) in enumerate(cycles(work, alpha[alive] * problem.n_reads, PLAIN_CYCLES), 1):
        alpha = np.zeros(len(alive))
        alpha[alive] = normalised(counts)
        yield 3 * cycle, alpha, float(np.abs(updated - counts).max() / problem.n_reads)


def maximise(weights: sparse.csr_array, reads: Floats, progress: Progress | None = None) -> tuple[Floats, bool]:
    """The counts that maximise the likelihood, from uniform α, and whether they all settled."""
    unit = reads[reads > 0].min(initial=1)  # the thresholds above are for classes of 1 read or more
    everything = work = whole(weights, reads / unit)
    counts = everything.update(np.ones(weights.shape[1]))[0] + FLOOR
    boost, fitted, done = np.zeros_like(counts), np.ones(len(counts), dtype=bool), 0.0
    for turn in range(MOST_ROUNDS):
        # A round is long enough to repay the cost of choosing its transcripts. While it is cheap, it polishes too.
        length = int(np.clip((4 * everything.shared.weights.nnz + 1e5) / (work.shared.weights.nnz + 1), 12, 100))
        for cycle, state in enumerate(islice(cycles(work, counts[fitted], 0 if turn else PLAIN_CYCLES), length)):
            if cycle % 4 == 3 and not moving(*state, TOLERANCE / 1e4).any():
                break
        counts[fitted], _, boost[fitted] = state

        updated = everything.update(counts)[0]
        unsettled = moving(counts, updated, boost, TOLERANCE)
        if progress:
            done = max(done, 1 - unsettled.mean())
            progress(done)
        if not unsettled.any():
            break
        # Transcripts that share a class move together, so the neighbours of an unsettled one go on too.
        near = (everything.shared.weights @ unsettled) @ everything.shared.weights > 0
        fitted = unsettled | (near & (counts > NOTHING))
        work = everything.only(fitted, counts)
    return np.where(updated > NOTHING, updated * unit, 0), not unsettled.any()
