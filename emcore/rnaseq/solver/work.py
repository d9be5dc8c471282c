"""The part of a problem that is being fitted, laid out for speed.

It works in counts, c_k = N α_k: the E-step does not mind the scale, and the M-step then needs no division.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.model import responsibilities
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.grouping import components

FLOOR = 1e-30  # reads; a count of exactly 0 could never grow again
NOTHING = 1e-6  # reads; less than this is reported as 0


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


def whole(weights: sparse.csr_array, reads: Floats) -> Work:
    """The work on every transcript, from (F, K) weights and (F,) reads."""
    return Work.of(weights, reads, np.zeros(len(reads)), np.zeros(weights.shape[1]))
