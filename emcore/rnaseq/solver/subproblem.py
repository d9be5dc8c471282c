"""The part of a problem that is being fitted, laid out for speed.

It works in counts, c_k = N α_k: the E-step does not mind the scale, and the M-step then needs no division.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.model import class_totals, read_factors
from emcore.rnaseq.solver.grouping import components

FLOOR = 1e-30  # reads; a count of exactly 0 could never grow again
NOTHING = 1e-6  # reads; less than this is reported as 0


@dataclass(frozen=True, eq=False)
class Subproblem:
    """The transcripts being fitted, and their classes."""

    weights: sparse.csr_array  # (F, K)
    reads: Floats  # (F,) n_f
    held: Floats  # (F,) what the transcripts that are held still add to each class's total
    unique: Floats  # (K,) reads that fit one transcript: their λ is always 1, so they need no row

    @classmethod
    def of(
        cls, weights: sparse.csr_array, reads: Floats, held: Floats | None = None, unique: Floats | float = 0
    ) -> "Subproblem":
        """From (F, K) weights and (F,) reads. By default nothing is held.

        Classes of one transcript are folded into `unique`. The rest are sorted by size, which makes products faster.
        """
        held = np.zeros(len(reads)) if held is None else held
        sizes = np.diff(weights.indptr)
        single = (sizes == 1) & (held == 0)
        own = np.bincount(weights.indices[weights.indptr[:-1][single]], reads[single], weights.shape[1]).astype(float)
        rows = np.flatnonzero(~single & (reads > 0))
        rows = rows[np.argsort(np.minimum(sizes[rows], 255).astype(np.uint8), kind="stable")]
        return cls(weights[rows], reads[rows], held[rows], unique + own)

    def only(self, fitted: NDArray[np.bool_], counts: Floats) -> "Subproblem":
        """The subproblem of the (K,) `fitted` transcripts, with the others held at their (K,) `counts`."""
        rows = np.flatnonzero(self.weights @ fitted)
        weights = self.weights[rows]
        held = weights @ np.where(fitted | (counts < NOTHING**3), 0, counts)
        return Subproblem.of(weights[:, np.flatnonzero(fitted)], self.reads[rows], held, self.unique[fitted])

    @cached_property
    def _by_transcript(self) -> sparse.sparray:
        return self.weights.T

    @cached_property
    def group(self) -> Ints:
        """(K,) the group of each transcript."""
        return components(self.weights)

    @cached_property
    def class_group(self) -> Ints:
        """(F,) the group of each class."""
        return self.group[self.weights.indices[self.weights.indptr[:-1]]]

    def update(self, counts: Floats) -> tuple[Floats, Floats]:
        """One E- and M-step from (K,) counts: the new counts, and each class's (F,) total Σ_k w_fk c_k."""
        totals = class_totals(self.weights, counts)
        totals += self.held
        return self.unique + counts * read_factors(self._by_transcript, self.reads, totals), totals

    def score(self, counts: Floats, totals: Floats) -> Floats:
        """Each group's log L up to a constant. Subtracting Σ_k c_k makes the best counts sum to the group's reads."""
        own = np.bincount(self.group, self.unique * np.log(counts) - counts).astype(float)
        return own + np.bincount(self.class_group, self.reads * np.log(totals), len(own))

    def boost(self, counts: Floats, totals: Floats) -> Floats:
        """(K,) δ. EM's step is c_k times the slope of log L, and a step of c_k + δ_k times it suits the curvature."""
        w, scale, own = self.weights, self.reads / totals**2, self.unique / counts**2 + FLOOR
        # The curvature is H = Wᵀ diag(n / total²) W. For any z > 0, diag(Hz / z) is at least H, so its step is safe.
        z = 1 / np.sqrt(scale @ sparse.csr_array((w.data**2, w.indices, w.indptr), w.shape) + own)
        return np.maximum(1 / ((scale * (w @ z)) @ w / z + own) - counts, 0)
