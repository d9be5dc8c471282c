"""Bootstrap intervals: how much the estimate would vary if the reads were drawn again."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, normalised, stable_random
from emcore.errors import InputError
from emcore.progress import Progress
from emcore.rnaseq.estimate import fit
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.squarem import maximise

MOST_CELLS = 3_000_000  # replicates × the weights and transcripts of one


class Bootstrap(NamedTuple):
    """Each interval is (K, 2). On a ridge it also covers the whole range of equally good answers."""

    counts: Floats
    alpha: Floats
    rho: Floats
    samples: Floats  # (B, K) α of each replicate


def bootstrap(
    problem: Problem, replicates: int = 200, level: float = 0.95, seed: int = 0, progress: Progress | None = None
) -> Bootstrap:
    """Draw N reads from the problem's own with replacement, fit them, and take percentiles over the replicates."""
    if replicates < 2 or not 0 < level < 1:
        raise InputError("The bootstrap needs at least 2 replicates and a level between 0 and 1.")
    if problem.n_reads < 1:
        raise InputError("The bootstrap needs at least one read to draw again.")
    most = MOST_CELLS // (problem.weights.nnz + len(problem.names))
    if replicates > most:
        fewer = f"at most {most:,} replicates or " if most >= 20 else ""
        raise InputError(f"This problem is too large for {replicates:,} replicates. Choose {fewer}a smaller group.")
    draws = stable_random(seed).multinomial(round(problem.n_reads), normalised(problem.counts), replicates)
    # Side by side, the replicates are independent groups of one problem.
    copies = sparse.kron(sparse.eye_array(replicates), problem.weights, format="csr")
    alpha = normalised(maximise(copies, draws.ravel().astype(float), progress)[0].reshape(replicates, -1))
    best = fit(problem)

    def interval(of: str, samples: Floats) -> Floats:
        # Every replicate stops at much the same point of a ridge, so its spread is added to both ends of the range.
        ends = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0).T
        ridge = best.ranges(of)
        spread = np.abs(ends - getattr(best, of)[:, None]) * [-1, 1]
        return np.where(ridge[:, 1:] > ridge[:, :1] * (1 + 1e-6), np.clip(ridge + spread, 0, 1), ends)

    shares = interval("alpha", alpha)
    return Bootstrap(shares * problem.n_reads, shares, interval("rho", to_rho(alpha, problem.effective_lengths)), alpha)
