"""Bootstrap intervals: how much the estimate would vary if the reads were drawn again."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore import limits
from emcore.arrays import Floats, normalised, stable_random
from emcore.errors import InputError
from emcore.language import joined, tr
from emcore.progress import Progress
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.estimate import fit
from emcore.rnaseq.solver.profiles import QUICK_WORK, Intervals, affordable, intervals
from emcore.rnaseq.solver.squarem import maximise


class Bootstrap(NamedTuple):
    """Each interval is (K, 2). On a ridge it also covers the whole range of equally good answers."""

    counts: Floats
    alpha: Floats
    rho: Floats
    samples: Floats  # (B, K) α of each replicate


def bootstrap(
    problem: Problem, replicates: int = 200, level: float = 0.95, seed: int = 0, progress: Progress | None = None
) -> Bootstrap:
    """Draw reads from the problem's own with replacement, fit them, and take percentiles over the replicates.

    The result has (K, 2) intervals at `level` for counts, α and ρ. The same `seed` gives the same replicates.
    Each replicate has N reads, or a Poisson number of them unless `problem.total_is_fixed`.

    Resampling never draws a class that had no reads, so percentiles alone can have no width where the data is weakest.
    Each interval is therefore widened to contain the profile-likelihood one of `intervals`. Past about 70 transcripts
    that is too slow. It is then widened to contain any ridge, and the percentiles of a second set of replicates, in
    which each transcript has an even chance of about one more read that fits it alone.
    """
    if replicates < 2 or not 0 < level < 1:
        raise InputError(tr("The bootstrap needs at least 2 replicates and a level between 0 and 1."))
    if problem.n_reads < 1:
        raise InputError(tr("The bootstrap needs at least one read to draw again."))
    most = limits.BOOTSTRAP_CELLS // (problem.weights.nnz + len(problem.names))
    if replicates > most:
        advice = (
            tr("Choose at most {most:,} replicates or a smaller group.", most=most)
            if most >= 20
            else tr("Choose a smaller group.")
        )
        raise InputError(
            joined([tr("This problem is too large for {replicates:,} replicates.", replicates=replicates), advice])
        )
    random, reads = stable_random(seed), problem.counts
    if problem.total_is_fixed:
        draws = random.multinomial(round(problem.n_reads), normalised(reads), replicates)
    else:
        draws = random.poisson(reads, (replicates, len(reads)))
    counts = _fits(problem.weights, draws.astype(float), progress)

    size = len(problem.names)
    if affordable(problem, QUICK_WORK) >= size:
        wider = [np.array(intervals(problem, level=level))]
    else:
        own = sparse.diags_array(1 / problem.effective_lengths)
        unseen = random.exponential(size=(replicates, size)) * (random.random((replicates, size)) < 0.5)
        # Hundredths of a read are enough, and smaller parts would slow the fit.
        seen, unseen = random.gamma(reads, size=draws.shape).round(2), unseen.round(2)
        smoothed = _fits(sparse.vstack([problem.weights, own], format="csr"), np.hstack([seen, unseen]))
        best = fit(problem)
        wider = [
            _percentiles(problem, level, smoothed, unseen),
            np.array([best.ranges(of) for of in Intervals._fields]),
        ]
    ends = np.concatenate([_percentiles(problem, level, counts, np.zeros_like(counts)), *wider], axis=-1)
    of_counts, of_alpha, of_rho = np.stack([ends.min(axis=-1), ends.max(axis=-1)], axis=-1)
    return Bootstrap(of_counts, of_alpha, of_rho, normalised(counts))


def _percentiles(problem: Problem, level: float, counts: Floats, added: Floats) -> Floats:
    """(3, K, 2) intervals for counts, α and ρ from the (B, K) counts of replicates, of which `added` were made up."""

    def shares(per_read: Floats | float) -> Floats:
        # The reads added to other transcripts stay out of the total, since together they would shrink every share.
        totals = (np.maximum(counts - added, 0) * per_read).sum(axis=1, keepdims=True) + added * per_read
        # A replicate without reads says nothing about shares, and gets equal ones.
        return np.divide(counts * per_read, totals, np.full_like(counts, 1 / counts.shape[1]), where=totals > 0)

    alpha, rho = np.minimum([shares(1), shares(1 / problem.effective_lengths)], 1)
    samples = [alpha * problem.n_reads if problem.total_is_fixed else counts, alpha, rho]
    return np.moveaxis(np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=1), 0, -1)


def _fits(weights: sparse.csr_array, draws: Floats, progress: Progress | None = None) -> Floats:
    """(B, K) the fitted counts for (B, F) reads. Side by side, the replicates are independent groups of one problem."""
    copies = sparse.kron(sparse.eye_array(len(draws)), weights, format="csr")
    return maximise(copies, draws.ravel(), progress)[0].reshape(len(draws), -1)
