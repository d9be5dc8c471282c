"""The isoform model (Pachter, arXiv:1104.3889).

α_k   share of the reads that come from transcript k
ρ_k   share of the molecules that are transcript k
y_fk  1 if read f fits transcript k and 0 if not, or a weight in between
w_fk  y_fk / l̃_k, the chance that a read of transcript k is this read f
λ_fk  the probability that read f came from transcript k
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from emcore import em
from emcore.arrays import Floats, frozen, normalised, numbers, safe_log
from emcore.errors import InputError, listed, naming
from emcore.language import tr
from emcore.rnaseq.problem import Problem, read_names


def to_rho(alpha: Floats, effective_lengths: Floats) -> Floats:
    """(…, K) shares of the molecules, from (…, K) shares of the reads and (K,) effective lengths."""
    # ρ_k ∝ α_k / l̃_k
    return normalised(alpha / effective_lengths)


def to_alpha(rho: Floats, effective_lengths: Floats) -> Floats:
    """(…, K) shares of the reads, from (…, K) shares of the molecules and (K,) effective lengths."""
    # α_k ∝ ρ_k l̃_k
    return normalised(rho * effective_lengths)


@dataclass(frozen=True, eq=False)
class Params:
    """α, from which ρ follows."""

    alpha: Floats  # (K,)
    effective_lengths: Floats  # (K,)

    @property
    def rho(self) -> Floats:
        return to_rho(self.alpha, self.effective_lengths)


class Responsibilities(NamedTuple):
    """λ_fk = w_fk α_k / total_f, kept as its factors: a transcriptome's λ never has to be written out."""

    problem: Problem
    alpha: Floats  # (K,)
    totals: Floats  # (F,)

    def matrix(self) -> sparse.csr_array:
        """(F, K) λ itself."""
        w = self.problem.weights
        values = w.data * self.alpha[w.indices] / np.repeat(self.totals, np.diff(w.indptr))
        return sparse.csr_array((values, w.indices, w.indptr), shape=w.shape)

    def counts(self) -> Floats:
        """(K,) the reads that each transcript gets, fractions included."""
        # Σ_f n_f λ_fk = α_k Σ_f w_fk n_f / total_f
        return self.alpha * read_factors(self.problem.weights_by_transcript, self.problem.counts, self.totals)


def class_totals(weights: sparse.csr_array, alpha: Floats) -> Floats:
    """(F,) total_f = Σ_k w_fk α_k, from (F, K) weights and (K,) α."""
    totals = weights @ alpha
    # A class with no reads may fit only transcripts at 0. The floor makes its λ 0 and not 0/0.
    return np.maximum(totals, 1e-280, out=totals)


def read_factors(weights_by_transcript: sparse.sparray, reads: Floats, totals: Floats) -> Floats:
    """(K,) Σ_f w_fk n_f / total_f, from (K, F) weights and (F,) reads and totals. Times α_k, it is k's reads."""
    return weights_by_transcript @ (reads / totals)


def responsibilities(problem: Problem, alpha: Floats) -> Responsibilities:
    """The E-step at (K,) α: λ_fk = w_fk α_k / Σ_i w_fi α_i."""
    return Responsibilities(problem, alpha, class_totals(problem.weights, alpha))


@dataclass(frozen=True, eq=False)
class IsoformModel(em.Model[Params, Responsibilities]):
    problem: Problem

    def e_step(self, params: Params) -> em.Expectation[Responsibilities]:
        hidden = responsibilities(self.problem, params.alpha)
        # log L = Σ_f n_f log Σ_k w_fk α_k
        return em.Expectation(hidden, float(self.problem.counts @ safe_log(hidden.totals)))

    def m_step(self, hidden: Responsibilities) -> Params:
        # α_k = Σ_f n_f λ_fk / N
        return Params(frozen(hidden.counts() / self.problem.n_reads), self.problem.effective_lengths)

    def change(self, old: Params, new: Params) -> float:
        return float(np.abs(new.alpha - old.alpha).max())


Trace = em.Trace[Params, Responsibilities]


def start_params(problem: Problem, start: ArrayLike | None = None) -> Params:
    """A start from one weight per transcript, scaled to sum to 1; uniform α by default."""
    if problem.n_reads == 0:
        raise InputError(tr("No read fits {names}, so EM has nothing to share out.", names=listed(problem.names)))
    size = len(problem.names)
    weights = np.ones(size) if start is None else numbers(start, tr("The starting shares"))
    if weights.shape != (size,) or weights.sum() == 0:
        raise InputError(
            tr("The start needs one share for each of the {size} transcripts, and not all of them 0.", size=size)
        )
    alpha = normalised(weights)
    stranded = np.flatnonzero((problem.weights @ alpha == 0) & (problem.counts > 0))
    if stranded.size:
        names = problem.class_names or read_names(len(problem.counts))
        raise InputError(
            naming(
                [names[f] for f in stranded],
                "Read {} fits only transcripts that start at 0, and a share of 0 stays 0. "
                "Give one of them a start above 0.",
                "Reads {} fit only transcripts that start at 0, and a share of 0 stays 0. "
                "Give one of them a start above 0.",
            )
        )
    return Params(frozen(alpha), problem.effective_lengths)


def trace(
    problem: Problem,
    start: ArrayLike | None = None,
    max_iter: int = 1000,
    tol: float = 1e-6,
    *,
    until: em.Until = "parameters",
) -> Trace:
    """Plain EM from the shares of reads in `start`, with every half-step kept.

    `start` has (K,) weights, and is uniform by default. EM stops when no α changes by `tol`, or after `max_iter`
    iterations; `until` chooses another of `em.run`'s rules. Each of the trace's `params` has `alpha` and `rho` (K,).

    >>> y = [[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0], [1, 1, 0]]
    >>> trace(Problem.from_matrix(y, [100, 100, 100], 1)).params[1].alpha.round(3)
    array([0.467, 0.267, 0.267])
    """
    return em.run(IsoformModel(problem), start_params(problem, start), max_iter, tol, until=until)
