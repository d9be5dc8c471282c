"""EM made fast, around the model's own E- and M-step.

Three things speed it up, and none changes the maximum that it reaches:

    SQUAREM   two updates show where EM is heading and how it slows down, so jump ahead (Varadhan and Roland, 2008)
    a boost   EM moves a count in proportion to its size, so a small count among large ones gets a longer step
    holding   transcripts that have settled are held still while the rest go on

Where log L is almost flat even this crawls, so `maximise` ends with Newton's method. Both work in counts, c_k = N α_k.
"""

from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from emcore import limits
from emcore.arrays import Floats, Ints, normalised
from emcore.language import tr_in
from emcore.progress import Progress
from emcore.rnaseq.likelihood import log_likelihood
from emcore.rnaseq.model import start_params
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.newton import climb
from emcore.rnaseq.solver.subproblem import FLOOR, NOTHING, Subproblem

TOLERANCE = 1e-6  # a count has settled when its next step is under this many of its own standard errors
PLAIN_CYCLES = 4  # before the first boost, which is safe only near the maximum
MOST_ROUNDS = 100
EM_ROUNDS = 12  # what has not settled by then is crawling, and goes to Newton's method
FEW_WEIGHTS = 1_000_000  # up to this many, Newton's method checks the settled counts too
LARGEST_GROUP = 3000  # transcripts with reads that Newton's method takes together; its cost can grow as their cube


def _boosted(counts: Floats, updated: Floats, boost: Floats) -> Floats:
    """EM's step from `counts` to `updated`, lengthened by the boost. It stops short of 0."""
    return np.maximum(updated + boost * (updated / counts - 1), 0.1 * updated + FLOOR)


def _moving(counts: Floats, updated: Floats, boost: Floats, tolerance: float) -> NDArray[np.bool_]:
    """(K,) which counts have not settled. The second term allows for rounding."""
    size = counts + boost
    return np.abs(_boosted(counts, updated, boost) - counts) > tolerance * np.sqrt(size) + 1e-13 * size


def _cycles(sub: Subproblem, counts: Floats, plain: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """SQUAREM without end, at three updates a cycle: the counts, their next update and the boost.

    Each group has its own step length, and keeps a jump only if its log-likelihood has not fallen.
    """
    group, boost = sub.group, np.zeros_like(counts)
    updated, totals = sub.update(counts)
    score = sub.score(counts, totals)
    rounding = 1e-14 * (np.abs(score) + 10 * np.bincount(group, updated))
    reach, trust = np.full(len(score), 4.0), np.ones(len(score))
    for cycle in count():
        if cycle >= plain and (cycle - plain) % 4 == 0:
            boost = sub.boost(counts, sub.weights @ counts + sub.held)
        used = boost * trust[group]
        once = _boosted(counts, updated, used)
        twice = _boosted(once, sub.update(once)[0], used)

        # With r the first step and v its change, jump to c + 2sr + s²v. At s = 1 that is just the two steps.
        r, v = once - counts, twice - 2 * once + counts
        weighted = v / (counts + used)
        step = np.abs(np.bincount(group, r * weighted)) / (np.bincount(group, v * weighted) + 1e-200)
        step = np.clip(step, 0.5, reach)
        s = step[group]
        jump = np.maximum(counts + s * (2 * r + s * v), 0.03 * twice + FLOOR)
        jump = _boosted(jump, sub.update(jump)[0], used)

        after, totals = sub.update(jump)
        new = sub.score(jump, totals)
        good = new >= score - rounding
        # A failure shortens the next jump. Failures without a jump take the boost away, which leaves plain EM.
        reach = np.where(good, np.where(step == reach, 4 * reach, reach), np.maximum(step / 4, 1))
        trust = np.where(good, np.minimum(2 * trust, 1), np.where(step <= 1, trust / 8, trust))
        score, kept = np.where(good, new, score), good[group]
        counts, updated = np.where(kept, jump, counts), np.where(kept, after, updated)
        yield counts, updated, boost


class AcceleratedPath(NamedTuple):
    """Where a run stood after each of its P cycles; the first is the start."""

    updates: Ints  # (P,) E- and M-steps used so far, which is plain EM's number of iterations
    alpha: Floats  # (P, K)
    log_likelihood: Floats  # (P,)


def accelerated_path(
    problem: Problem, start: ArrayLike | None = None, max_updates: int = 1000, tol: float = 1e-6
) -> AcceleratedPath:
    """The path of `fit`'s accelerated EM from the (K,) shares in `start`. A share of 0 stays 0.

    It stops within `max_updates` E- and M-steps, or by the rule of `trace`: EM would change no α by `tol`.
    """
    limits.check(max_updates, limits.ITERATIONS, tr_in("counted", "iterations"))
    updates, path = [0], [start_params(problem, start).alpha]
    alive = path[0] > 0
    sub = Subproblem.of(problem.weights[:, np.flatnonzero(alive)], problem.counts)
    for counts, updated, _ in _cycles(sub, path[0][alive] * problem.n_reads, PLAIN_CYCLES):
        if updates[-1] + 3 > max_updates:
            break
        updates.append(updates[-1] + 3)
        path.append(np.zeros(len(alive)))
        path[-1][alive] = normalised(counts)
        if np.abs(updated - counts).max() / problem.n_reads < tol:
            break
    return AcceleratedPath(np.array(updates), np.array(path), log_likelihood(problem, path))


def _em_round(sub: Subproblem, counts: Floats, plain: int, all_weights: int) -> tuple[Floats, Floats]:
    """Some cycles of SQUAREM: the counts and the boost that they end with."""
    # Choosing a round's transcripts costs a pass over all the weights, so a smaller subproblem gets more cycles.
    length = int(np.clip((4 * all_weights + 1e5) / (sub.weights.nnz + 1), 12, 100))
    for cycle, state in enumerate(islice(_cycles(sub, counts, plain), length)):
        if cycle % 4 == 3 and not _moving(*state, TOLERANCE / 1e4).any():
            break
    return state[0], state[2]


def refit(sub: Subproblem, counts: Floats) -> Floats:
    """The (K,) counts at a subproblem's maximum, from (K,) counts that were best before a small change to it."""
    # EM cannot raise a count of 0, which may now be the only source of some read.
    return climb(sub, _em_round(sub, counts + 100 * NOTHING, PLAIN_CYCLES, all_weights=0)[0])[0]


def _in_small_group(sub: Subproblem, counts: Floats) -> NDArray[np.bool_]:
    """(K,) whether each transcript's group is small enough for Newton's method."""
    return (np.bincount(sub.group, counts > NOTHING) <= LARGEST_GROUP)[sub.group]


def maximise(weights: sparse.csr_array, reads: Floats, progress: Progress | None = None) -> tuple[Floats, bool]:
    """The (K,) counts that maximise the likelihood of (F, K) weights and (F,) reads, and whether they all settled.

    It starts from uniform α. `progress` is told the share of the transcripts that have settled.
    """
    unit = reads[reads > 0].min(initial=1)  # the thresholds are for classes of 1 read or more
    everything = sub = Subproblem.of(weights, reads / unit)
    shared = everything.weights
    counts = everything.update(np.ones(weights.shape[1]))[0] + FLOOR
    boost, fitted, done = np.zeros_like(counts), np.ones(len(counts), dtype=bool), 0.0
    by_newton, arrived = np.zeros_like(fitted), True
    for turn in range(MOST_ROUNDS):
        if by_newton.any():
            best, arrived = climb(sub, counts[fitted])
            counts[fitted] = best + FLOOR
        else:
            counts[fitted], boost[fitted] = _em_round(sub, counts[fitted], 0 if turn else PLAIN_CYCLES, shared.nnz)

        updated = everything.update(counts)[0]
        unsettled = _moving(counts, updated, boost, TOLERANCE)
        if progress:
            done = max(done, 1 - unsettled.mean())
            progress(done)
        # Transcripts that share a class move together, so the neighbours of an unsettled one go on too.
        fitted = unsettled | (((shared @ unsettled) @ shared > 0) & (counts > NOTHING))
        handing_over = turn + 1 == EM_ROUNDS or (turn < EM_ROUNDS and not unsettled.any() and not by_newton.any())
        if handing_over and shared.nnz <= FEW_WEIGHTS:
            fitted |= _in_small_group(everything, counts)
        elif not unsettled.any():
            break
        fitted |= by_newton
        if not fitted.any():
            break
        sub = everything if fitted.all() else everything.only(fitted, counts)
        by_newton = fitted & ((handing_over or turn >= EM_ROUNDS) and _in_small_group(sub, counts[fitted]).all())
    return np.where(updated > NOTHING, updated * unit, 0), arrived and not unsettled.any()
