"""EM made fast by SQUAREM (Varadhan and Roland, 2008), around the model's own E- and M-step.

Two EM updates show where EM is heading and how fast it slows down, and SQUAREM jumps ahead along that curve.
The code works in counts, c_k = N α_k: the E-step does not mind the scale, and the M-step then needs no division.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.groups import components
from emcore.rnaseq.model import responsibilities
from emcore.rnaseq.problem import Problem

Progress = Callable[[float], None]  # told the share of the work that is done

FLOOR = 1e-30  # reads; a count of exactly 0 could never grow again
TOLERANCE = 1e-9
MOST_UPDATES = 20_000


class Work(NamedTuple):
    """Shared classes, with the classes of one transcript folded into a count: their λ is always 1."""

    shared: Problem
    unique: Floats  # (K,)
    group: Ints  # (K,)
    class_group: Ints  # (F,)

    def update(self, counts: Floats) -> tuple[Floats, Floats]:
        """One E- and M-step: the new counts, and the E-step's denominators."""
        hidden = responsibilities(self.shared, counts)
        return np.maximum(self.unique + hidden.counts(), FLOOR), hidden.totals

    def by_group(self, values: Floats) -> Floats:
        return np.bincount(self.group, values)

    def score(self, counts: Floats, totals: Floats) -> Floats:
        own = self.by_group(self.unique * np.log(counts) - counts)
        return own + np.bincount(self.class_group, self.shared.counts * np.log(totals), len(own))


def prepared(weights: sparse.csr_array, reads: Floats) -> Work:
    sizes = np.diff(weights.indptr)
    single = sizes == 1
    unique = np.bincount(weights.indices[weights.indptr[:-1][single]], reads[single], weights.shape[1])
    rows = np.flatnonzero((sizes > 1) & (reads > 0))
    shared = weights[rows]
    group = components(shared)
    problem = Problem((), unique, unique, shared, reads[rows])
    return Work(problem, unique, group, group[shared.indices[shared.indptr[:-1]]])


def cycles(work: Work, counts: Floats) -> Iterator[tuple[Floats, Floats]]:
    once, totals = work.update(counts)
    score = work.score(counts, totals)
    reach = np.full(len(score), 4.0)
    while True:
        twice, _ = work.update(once)
        x0, x1, x2 = np.sqrt(counts), np.sqrt(once), np.sqrt(twice)
        r = x1 - x0
        v = x2 - x1 - r
        step = np.clip(np.sqrt(work.by_group(r * r) / (work.by_group(v * v) + 1e-300)), 1, reach)
        s = step[work.group]
        jump, _ = work.update((x0 + s * (2 * r + s * v)) ** 2 + FLOOR)
        after, totals = work.update(jump)
        new = work.score(jump, totals)
        good = new >= score - 1e-13 * np.abs(score)
        reach = np.where(good, np.where(step == reach, 4 * reach, reach), np.maximum(step / 4, 1))
        score = np.where(good, new, score)
        counts, once = np.where(good[work.group], jump, once), np.where(good[work.group], after, twice)
        yield counts, once


def maximise(
    weights: sparse.csr_array, reads: Floats, progress: Progress | None = None
) -> tuple[Floats, NDArray[np.bool_]]:
    work = prepared(weights, reads)
    start, _ = work.update(np.ones(weights.shape[1]))
    for i, (counts, once) in enumerate(cycles(work, start)):
        settled = np.abs(once - counts) <= TOLERANCE * np.maximum(counts, 1e-2)
        if settled.all() or i > 1000:
            break
    return np.where(once > 1e-12, once, 0), settled


def accelerated(problem: Problem, alpha: Floats) -> Iterator[tuple[int, Floats]]:
    work = prepared(problem.weights, problem.counts)
    for i, (_, once) in enumerate(cycles(work, alpha * problem.n_reads + FLOOR)):
        yield 3 * i + 4, once / once.sum()
