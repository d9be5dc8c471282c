"""Profile likelihood: hold one transcript's count or share at a value, refit the rest, and see how far log L falls.

The values at which it falls by less than χ²₁(level) / 2, which is 1.92 at 95%, form an interval. It contains any ridge.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from emcore import limits
from emcore.arrays import Floats, Ints, numbers
from emcore.errors import InputError
from emcore.language import tr
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.constrained import MOST_DENSE, Surface
from emcore.rnaseq.solver.estimate import fit

EDGE = 40.0  # a log count or log odds this far from 0 stands for the end of its range
MOST_TRIES = 60  # for one end of an interval
QUICK_WORK = 3_000_000  # in estimated microseconds: a few seconds


class Intervals(NamedTuple):
    """Each is (transcripts asked for, 2): the low and the high end."""

    counts: Floats
    alpha: Floats
    rho: Floats


def cutoff(level: float = 0.95, reads: float = np.inf) -> float:
    """How far log L may fall within an interval: χ²₁(level) / 2 × (1 + 1 / N).

    The χ² rule is for many reads. Without the last factor, a 95% interval from 7 reads can cover only 87.5%.

    >>> round(cutoff(0.95), 2), round(cutoff(0.95, reads=10), 2)
    (1.92, 2.11)
    """
    return NormalDist().inv_cdf((1 + level) / 2) ** 2 / 2 * (1 + 1 / max(reads, 1))


def affordable(problem: Problem, work: int = limits.PROFILE_WORK, counts_only: bool = False) -> int:
    """How many transcripts' intervals can be worked out in about `work` microseconds, or only their counts'."""
    size, members = len(problem.names), np.diff(problem.weights.indptr).astype(float)
    pairs = (members**2 + 20).sum()
    # The microseconds for one transcript, with dense or sparse matrices. Each step of a refit solves K equations.
    dense, sparse = size**3 / 100 + 5 * size**2 + pairs, 2e5 + 2 * size**2 + 8 * pairs
    if counts_only and not problem.total_is_fixed:
        sparse = min(sparse, 1e5 + size**3 / 8000 + pairs / 4)
    return int(work // (dense if size <= MOST_DENSE else sparse))


def profile(problem: Problem, name: str | int, values: ArrayLike, of: str = "counts") -> Floats:
    """The best log L, less its maximum, with one transcript's "counts", "alpha" or "rho" held at each of `values`.

    The transcript is given by name or index. The result has the shape of `values`, and is never above 0. A value that
    the reads rule out altogether gives a very negative number.

    >>> nested = Problem.from_matrix([[1, 1]], [2049, 2029], 50, counts=[100])
    >>> profile(nested, "A", [50, 100]).round(1)
    array([-0.5, -1. ])
    """
    if of not in Intervals._fields:
        raise InputError(tr('A profile is of "counts", "alpha" or "rho". Choose one of these.'))
    held, at = problem.index(name), numbers(values, tr("The values of a profile"))
    if of == "counts" and problem.total_is_fixed and problem.n_reads:
        of, at = "alpha", at / problem.n_reads
    if of != "counts" and (at > 1 + 1e-9).any():
        raise InputError(tr("A share cannot be over 1, nor a count over the number of reads. Give smaller values."))
    surface = _surface(problem, 1, counts_only=of == "counts")
    if not at.size or (of != "counts" and len(problem.names) == 1):
        return np.where(at < 1, -np.inf, 0.0)
    with np.errstate(divide="ignore"):
        x = np.clip(np.log(at) if of == "counts" else logit(np.minimum(at, 1)), -EDGE, EDGE).ravel()
    rows = np.full(x.size, held)
    return -surface.fall(rows, np.exp(x), _others(problem, rows, of))[0].reshape(at.shape)


def intervals(problem: Problem, names: Sequence[str | int] | None = None, level: float = 0.95) -> Intervals:
    """Profile-likelihood intervals for the counts, α and ρ of these transcripts (names or indices), or of all.

    An interval holds the values whose `profile` is within `cutoff(level, N)` of 0: about 1.92 at 95%.
    A count's interval is for the reads that the transcript gives on average. It is N times α's if
    `problem.total_is_fixed`; otherwise it allows for chance in the total too.

    The χ² interval is too short for a transcript that the fit leaves at 0. If its reads would have been recognised,
    log L falls by 1 for each one expected, yet 1.92 expected reads give none 15% of the time. So that part of the fall
    may reach −log((1 − level) / 2), which is 3.69 at 95%: the exact Poisson bound.

    >>> alone = Problem.from_matrix([[1, 0], [0, 1]], [100, 100], 1, counts=[42, 58])
    >>> intervals(alone, ["A"]).counts.round()
    array([[33., 52.]])
    """
    if not 0 < level < 1:
        raise InputError(tr("An interval needs a level between 0 and 1."))
    names = [names] if isinstance(names, str) else names
    held = np.arange(len(problem.names)) if names is None else np.array([problem.index(n) for n in names], dtype=int)
    surface = _eased(_surface(problem, len(held)), level)
    alpha, rho = (_intervals_of(of, problem, surface, held, level) for of in ("alpha", "rho"))
    if problem.total_is_fixed:
        return Intervals(alpha * problem.n_reads, alpha, rho)
    return Intervals(_intervals_of("counts", problem, surface, held, level), alpha, rho)


def count_intervals(problem: Problem, held: Ints, level: float = 0.95) -> Floats:
    """(B, 2) the `counts` of `intervals` for (B,) transcripts. In a large group of a run they are far quicker alone."""
    if problem.total_is_fixed:
        return intervals(problem, held.tolist(), level).counts
    return _intervals_of("counts", problem, _eased(_surface(problem, len(held), counts_only=True), level), held, level)


def _eased(surface: Surface, level: float) -> Surface:
    """The likelihood with a lower cost for each count of 0, so that it can reach the Poisson bound of `intervals`."""
    # The slope of log L along c_k is Σ_f n_f w_fk / t_f − 1. It is 0 at the maximum, unless c_k is 0.
    slope = np.minimum(surface.reads / (surface.weights @ surface.best) @ surface.weights - 1, 0)
    return replace(surface, cost=1 + slope * (surface.best == 0) * (1 + cutoff(level) / np.log((1 - level) / 2)))


def _intervals_of(of: str, problem: Problem, surface: Surface, held: Ints, level: float) -> Floats:
    """(B, 2) for the "counts", "alpha" or "rho" of (B,) transcripts."""
    if of != "counts" and len(problem.names) == 1:
        return np.ones((len(held), 2))
    x = _ends(surface, held, _others(problem, held, of), cutoff(level, problem.n_reads))
    return np.where(x <= -EDGE, 0, np.exp(x) if of == "counts" else expit(x))


def _surface(problem: Problem, wanted: int, counts_only: bool = False) -> Surface:
    """The likelihood of a problem, if it is small enough for the profiles of this many transcripts."""
    if not problem.n_reads:
        raise InputError(tr("A profile likelihood needs at least one read."))
    if not (most := affordable(problem, counts_only=counts_only)):
        raise InputError(tr("This problem is too large for a profile likelihood. Choose a smaller group."))
    if wanted > most:
        raise InputError(
            tr("This problem is too large for so many intervals. Name at most {most:,} of its transcripts.", most=most)
        )
    seen = problem.counts > 0
    return Surface(problem.weights[seen], problem.counts[seen], fit(problem).counts, np.ones(len(problem.names)))


def _others(problem: Problem, held: Ints, of: str) -> Floats:
    """(B, K) u such that c_k / Σ_i u_i c_i is the odds of transcript k's share. For a count it is all 0."""
    lengths = problem.effective_lengths
    rest = np.arange(len(lengths)) != held[:, None]
    # α_k / (1 − α_k) = c_k / Σ_{i≠k} c_i, and ρ_k / (1 − ρ_k) = c_k / Σ_{i≠k} c_i l̃_k / l̃_i
    return rest * (lengths[held, None] / lengths if of == "rho" else float(of == "alpha"))


def _ends(surface: Surface, held: Ints, others: Floats, most: float) -> Floats:
    """(B, 2) the log count or log odds, below and above the maximum, at which log L has fallen by `most`."""
    side, held, others = np.tile([-1.0, 1.0], len(held)), np.repeat(held, 2), np.repeat(others, 2, axis=0)

    def position(counts: Floats) -> Floats:
        """Measured outwards, so that both ends are searched for alike."""
        with np.errstate(divide="ignore"):
            ratio = counts[held] / np.where(others.any(axis=1), others @ counts, 1)
            return side * np.clip(np.log(ratio), -EDGE, EDGE)

    inside, outside = position(surface.best), np.full(len(held), np.inf)
    # The first guess is two Poisson errors away.
    x = np.minimum(np.maximum(inside, position(surface.best + 0.5)) + 2 / np.sqrt(surface.best[held] + 1), EDGE)
    rows = np.flatnonzero(inside < EDGE)
    for attempt in range(MOST_TRIES):
        if not rows.size:
            break
        at = x[rows]
        fall, slope = surface.fall(held[rows], np.exp(side[rows] * at), others[rows])
        inside[rows], outside[rows] = np.where(fall < most, [at, outside[rows]], [inside[rows], at])
        # Newton's method on √fall, which is nearly straight. A step that leaves the bracket halves it instead.
        root, reach = np.sqrt(fall + 1e-9), 2.0 ** (attempt + 1)
        step = 2 * root * (np.sqrt(most) - root) / np.maximum(side[rows] * slope, 1e-12)
        new = np.minimum(at + np.clip(step, -reach, reach), EDGE)
        found, bracketed = np.abs(fall - most) < 0.003 * most, (inside[rows] <= new) & (new <= outside[rows])
        x[rows] = np.where(bracketed, new, np.where(found, at, (inside[rows] + outside[rows]) / 2))
        rows = rows[~found & (inside[rows] < EDGE)]
    return (side * x).reshape(-1, 2)
