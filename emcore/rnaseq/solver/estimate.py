"""The converged answer, with what a reader must know before trusting it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints, frozen, normalised
from emcore.progress import Progress
from emcore.rnaseq.likelihood import log_likelihood
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver import narration
from emcore.rnaseq.solver.ridges import Ridge, RidgeSearch, find_ridges
from emcore.rnaseq.solver.squarem import maximise

TINY_LENGTH = 50  # no effective length from here up is tiny, however long the others are


@dataclass(frozen=True, eq=False)
class Fit:
    """A maximum of the likelihood. For an `undecided` transcript others are as good, or almost: see `ridges`.

    `converged` means that no count's next EM step exceeds about 10⁻⁶ of its standard error, and that wherever Newton's
    method ran, the slope of log L is under 10⁻¹¹ a read in every direction that α ≥ 0 allows.
    The diagnostics are worked out when they are first asked for.
    """

    problem: Problem
    counts: Floats  # (K,) N α_k
    alpha: Floats  # (K,)
    rho: Floats  # (K,)
    log_likelihood: float
    converged: bool

    @property
    def names(self) -> tuple[str, ...]:
        return self.problem.names

    @cached_property
    def _search(self) -> RidgeSearch:
        return find_ridges(self.problem, self.counts)

    @property
    def ridges(self) -> tuple[Ridge, ...]:
        """The sets of transcripts that the data cannot decide between, or hardly can, widest first."""
        return self._search.ridges

    @property
    def unchecked(self) -> Ints:
        """Transcripts in linked sets too large to search for ridges."""
        return self._search.unchecked

    @cached_property
    def undecided(self) -> NDArray[np.bool_]:
        """(K,) whether each transcript lies on a ridge or a near-ridge."""
        return frozen(np.ptp(self.ranges("counts"), axis=1) > 0, bool)

    def ranges(self, of: str) -> Floats:
        """(K, 2) the least and greatest "counts", "alpha" or "rho" of every transcript over all `ridges`."""
        ranges = np.repeat(getattr(self, of)[:, None], 2, axis=1)
        if of == "rho" and self.ridges:  # a ridge can change the number of molecules, and so every ρ
            ranges = (self.counts / self.problem.effective_lengths)[:, None] / self._search.molecules[::-1]
        for ridge in self.ridges:
            ranges[ridge.transcripts] = getattr(ridge, of)
        return ranges

    @cached_property
    def inflated(self) -> Ints:
        """Transcripts whose tiny effective length turns few reads into a large ρ, the largest ρ first."""
        lengths = self.problem.effective_lengths
        usual = max(float(self.alpha @ lengths), float(np.median(lengths)))
        # Tiny is under both 50 and a fiftieth of the usual length, or under both 20 and a tenth of it.
        limit = min(TINY_LENGTH, float(np.clip(20, usual / 50, usual / 10)))
        tiny = np.flatnonzero((lengths < limit) & (self.counts > 0.01))
        return tiny[np.argsort(-self.rho[tiny])]

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """The problem's notices, then everything that limits this answer."""
        return (*self.problem.notices, *narration.fit_notices(self))


def fit(problem: Problem, progress: Progress | None = None) -> Fit:
    """The maximum-likelihood estimate, by accelerated EM from uniform α and then Newton's method.

    The result has (K,) `counts`, `alpha` and `rho`, and `notices` on how far to trust them. `progress` is told the
    share that is done.

    >>> slow = Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [100, 100], 1, counts=[30, 10, 3960])
    >>> fit(slow).alpha.round(4)
    array([0.75, 0.25])
    """
    counts, converged = maximise(problem.weights, problem.counts, progress)
    alpha = normalised(counts)
    rho, value = to_rho(alpha, problem.effective_lengths), float(log_likelihood(problem, alpha))
    return Fit(problem, frozen(counts), frozen(alpha), frozen(rho), value, converged)
