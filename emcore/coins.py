"""The two-coin model (Do and Batzoglou 2008): each round of flips used one of two equally likely coins.

θ_k   the probability that coin k lands heads
h_r   the heads in round r, out of n flips
λ_rk  the probability that round r used coin k
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from emcore import em, limits
from emcore.arrays import Floats, frozen, normalised, numbers, safe_log
from emcore.errors import InputError
from emcore.language import tr


@dataclass(frozen=True, eq=False)
class CoinModel(em.Model[Floats, Floats]):
    """The parameters are θ (2,), and the hidden variables are λ (rounds, 2)."""

    heads: Floats  # (rounds,)
    flips: int

    def chances(self, theta: Floats) -> Floats:
        """(rounds, 2) the probability of each round's flips, in their order, under each coin."""
        # θ_k^h_r (1 − θ_k)^(n − h_r)
        heads = self.heads[:, None]
        return theta**heads * (1 - theta) ** (self.flips - heads)

    def e_step(self, params: Floats) -> em.Expectation[Floats]:
        chances = self.chances(params)
        # λ_rk = chance_rk / Σ_i chance_ri,  log L = Σ_r log Σ_k chance_rk / 2
        return em.Expectation(normalised(chances), float(safe_log(chances.mean(axis=1)).sum()))

    def counts(self, hidden: Floats) -> Floats:
        """(2, 2) the heads and the tails that each coin is given, fractions included."""
        return hidden.T @ np.column_stack([self.heads, self.flips - self.heads])

    def m_step(self, hidden: Floats) -> Floats:
        # θ_k = Σ_r λ_rk h_r / Σ_r λ_rk n
        return frozen(normalised(self.counts(hidden))[:, 0])

    def change(self, old: Floats, new: Floats) -> float:
        return float(np.abs(new - old).max())


Trace = em.Trace[Floats, Floats]


def trace(heads: ArrayLike, flips: int, start: ArrayLike, max_iter: int = 100, tol: float = 1e-4) -> Trace:
    """EM from the two biases in `start`, with every half-step kept.

    `heads` (rounds,) counts the heads among each round's `flips`. EM stops when no bias changes by `tol`, or after
    `max_iter` iterations. Each of the trace's `params` is θ (2,).

    >>> trace([5, 9, 8, 4, 7], 10, [0.6, 0.5]).params[1].round(4)
    array([0.713 , 0.5813])
    """
    counted, theta = numbers(heads, tr("The numbers of heads")), numbers(start, tr("The starting biases"))
    if not 1 <= flips <= limits.FLIPS:
        raise InputError(tr("A round must have from 1 to {most} flips.", most=limits.FLIPS))
    if counted.ndim != 1 or not counted.size or (counted > flips).any() or (counted % 1).any():
        raise InputError(tr("Give the heads in each round, as whole numbers from 0 to {flips}.", flips=flips))
    if theta.shape != (2,) or not ((theta > 0) & (theta < 1)).all():
        raise InputError(tr("The start needs two biases, each above 0 and below 1."))
    return em.run(CoinModel(frozen(counted), flips), frozen(theta), max_iter, tol)
