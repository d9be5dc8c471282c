"""The converged answer, with what a reader must know before trusting it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints, frozen, normalised
from emcore.errors import listed
from emcore.progress import Progress
from emcore.rnaseq.likelihood import log_likelihood
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.near_ridges import LOSS
from emcore.rnaseq.solver.ridges import Ridge, Survey, survey
from emcore.rnaseq.solver.squarem import maximise

TINY_LENGTH = 50  # no effective length from here up is tiny, however long the others are


@dataclass(frozen=True, eq=False)
class Fit:
    """A maximum of the likelihood. For an `undecided` transcript others are as good, or almost: see `ridges`.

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
    def _survey(self) -> Survey:
        return survey(self.problem, self.counts)

    @property
    def ridges(self) -> tuple[Ridge, ...]:
        """The sets of transcripts that the data cannot decide between, or hardly can, widest first."""
        return self._survey.ridges

    @property
    def unchecked(self) -> Ints:
        """Transcripts in tangles too large to search for ridges."""
        return self._survey.unchecked

    @cached_property
    def undecided(self) -> NDArray[np.bool_]:
        """(K,) whether each transcript lies on a ridge or a near-ridge."""
        return frozen(np.ptp(self.ranges("counts"), axis=1) > 0, bool)

    def ranges(self, of: str) -> Floats:
        """(K, 2) the least and greatest "counts", "alpha" or "rho" of every transcript over all `ridges`."""
        ranges = np.repeat(getattr(self, of)[:, None], 2, axis=1)
        if of == "rho" and self.ridges:  # a ridge can change the number of molecules, and so every ρ
            ranges = (self.counts / self.problem.effective_lengths)[:, None] / self._survey.molecules[::-1]
        for ridge in self.ridges:
            ranges[ridge.transcripts] = getattr(ridge, of)
        return ranges

    @cached_property
    def inflated(self) -> Ints:
        """Transcripts whose tiny effective length turns few reads into a large ρ, the largest ρ first."""
        lengths = self.problem.effective_lengths
        usual = max(float(self.alpha @ lengths), float(np.median(lengths)))
        # To inflate ρ it must also be short for this problem: under a fiftieth of the usual, or under a tenth and 20.
        limit = min(TINY_LENGTH, float(np.clip(20, usual / 50, usual / 10)))
        tiny = np.flatnonzero((lengths < limit) & (self.counts > 0.01))
        return tiny[np.argsort(-self.rho[tiny])]

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """The problem's notices, then everything that limits this answer."""
        notices = list(self.problem.notices)
        if not self.converged:
            notices.append("The fit reached its limit of updates while some counts were still moving.")
        notices += map(describe, self.ridges[:3])
        if rest := [name for ridge in self.ridges[3:] if ridge.exact for name in ridge.names]:
            notices.append(f"The data cannot decide the counts of {listed(rest)} either.")
        if rest := [name for ridge in self.ridges[3:] if not ridge.exact for name in ridge.names]:
            notices.append(f"Other counts are almost equally good for {listed(rest)} too.")
        if self.unchecked.size:
            notices.append(
                f"{listed(self.names[k] for k in self.unchecked)} share reads in a tangle too large to check, "
                "so other counts for them may be equally good."
            )
        if (tiny := self.inflated).size:
            named = listed(f"{self.names[k]} (l̃ = {self.problem.effective_lengths[k]:.3g})" for k in tiny)
            notices.append(
                f"A tiny effective length inflates ρ for {named}: {100 * self.alpha[tiny].sum():.3g}% of the reads "
                f"become {100 * self.rho[tiny].sum():.3g}% of the molecules, and every other ρ shrinks to make room."
            )
        return tuple(notices)


def describe(ridge: Ridge) -> str:
    """A ridge in plain words."""
    if ridge.identical:
        return (
            f"{listed(ridge.names)} are identical as far as these reads can tell. "
            f"Together they have {ridge.counts.max():,.1f} reads, and any split of those is equally good."
        )
    # A long list is cut short, so a near-ridge puts first the transcripts that move the most.
    order = range(len(ridge.names)) if ridge.exact else np.argsort(-np.ptp(ridge.counts, axis=1).round(), kind="stable")
    names = listed(ridge.names[m] for m in order)
    spans = listed(f"{ridge.names[m]} {ridge.counts[m, 0]:,.1f} to {ridge.counts[m, 1]:,.1f}" for m in order)
    if ridge.exact:
        return f"The data cannot decide between {names}. Equally good answers give, in reads, {spans}."
    return (
        f"The data can hardly decide between {names}. Answers that are almost equally good, "
        f"with log L within about {LOSS:g} of the maximum, give, in reads, {spans}."
    )


def fit(problem: Problem, progress: Progress | None = None) -> Fit:
    """The maximum-likelihood estimate, by accelerated EM from uniform α and then Newton's method.

    `progress` is told the share that is done.

    >>> slow = Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [100, 100], 1, counts=[30, 10, 3960])
    >>> fit(slow).alpha.round(4)
    array([0.75, 0.25])
    """
    counts, converged = maximise(problem.weights, problem.counts, progress)
    alpha = normalised(counts)
    rho, value = to_rho(alpha, problem.effective_lengths), float(log_likelihood(problem, alpha))
    return Fit(problem, frozen(counts), frozen(alpha), frozen(rho), value, converged)
