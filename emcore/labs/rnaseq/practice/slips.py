"""The slips that learners make with the isoform model, and the numbers that each gives."""

from typing import Any

import numpy as np
from scipy import sparse

from emcore import rnaseq
from emcore.arrays import Floats, normalised
from emcore.course.slips import NOT_NORMALISED, WINNER, Slip
from emcore.labs.rnaseq.practice.on_paper import OnPaper
from emcore.language import phrase

Rows = Any  # (F, K) a sparse array for a lab's problem, and a plain one for an exercise

LENGTH_LEFT_OUT = Slip(
    phrase("Length left out"),
    phrase(
        "That is the same as taking α for ρ. A long transcript gives more reads for each molecule, so l̃ must come in."
    ),
)
LENGTH_MULTIPLIED = Slip(
    phrase("Length multiplied"),
    phrase("Divide α by l̃. A long transcript spreads its reads over more places, so each place gets fewer."),
)
LENGTH_DIVIDED = Slip(
    phrase("Length divided"), phrase("From molecules to reads, multiply by l̃: a long transcript gives more reads.")
)
LENGTH_IN_M_STEP = Slip(
    phrase("Length used in the M-step"),
    phrase("That gives ρ. For α, just count the reads: the E-step has already used the lengths."),
)
COUNTS_LEFT_OUT = Slip(
    phrase("Read counts left out"), phrase("Each row stands for several reads, so weight its λ by their number.")
)
WEIGHTS_LEFT_OUT = Slip(
    phrase("Weights left out"), phrase("A read fits some transcripts less well, so multiply each α / l̃ by its y.")
)


def scaled_rows(matrix: Rows) -> Rows:
    return matrix * (1 / np.maximum(matrix.sum(axis=1), 1e-280)[:, None])


def _winners(lam: Rows) -> Rows:
    if isinstance(lam, np.ndarray):
        return np.eye(lam.shape[1])[lam.argmax(axis=1)]
    rows = np.arange(lam.shape[0])
    return sparse.csr_array((np.ones(len(rows)), (rows, lam.tocsr().argmax(axis=1))), shape=lam.shape)


def slipped_lambdas(problem: rnaseq.Problem | OnPaper, alpha: Floats) -> dict[Slip, Rows]:
    """(F, K) λ after each slip in the E-step."""
    terms, lengths = problem.weights * alpha, problem.effective_lengths
    slipped = {
        LENGTH_LEFT_OUT: scaled_rows(terms * lengths),
        LENGTH_MULTIPLIED: scaled_rows(terms * lengths**2),
        WINNER: _winners(terms),
        NOT_NORMALISED: terms,
    }
    if isinstance(problem, rnaseq.Problem) and problem.is_weighted:
        slipped[WEIGHTS_LEFT_OUT] = scaled_rows((problem.weights > 0) * (alpha / lengths))
    return slipped


def slipped_alphas(problem: rnaseq.Problem | OnPaper, lam: Rows) -> dict[Slip, Floats]:
    """(K,) α after each slip in the M-step."""
    reads = (problem.counts[:, None] * lam).sum(axis=0)
    return {
        WINNER: normalised(problem.counts @ _winners(lam)),
        NOT_NORMALISED: reads,
        LENGTH_IN_M_STEP: rnaseq.to_rho(reads, problem.effective_lengths),
        COUNTS_LEFT_OUT: normalised(lam.sum(axis=0)),
    }


def slipped_rhos(alpha: Floats, lengths: Floats) -> dict[Slip, Floats]:
    return {LENGTH_LEFT_OUT: alpha, LENGTH_MULTIPLIED: normalised(alpha * lengths), NOT_NORMALISED: alpha / lengths}


def slipped_conversions(rho: Floats, lengths: Floats) -> dict[Slip, Floats]:
    """α from ρ."""
    return {LENGTH_LEFT_OUT: rho, LENGTH_DIVIDED: normalised(rho / lengths), NOT_NORMALISED: rho * lengths}
