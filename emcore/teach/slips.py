"""The slips that learners make, and the numbers that each one gives. Exercises and code checks share them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore import motif, rnaseq
from emcore.arrays import Floats, normalised


class Slip(NamedTuple):
    name: str
    advice: str


LENGTH_LEFT_OUT = Slip(
    "Length left out",
    "That is the same as taking α for ρ. A long transcript gives more reads for each molecule, so l̃ must come in.",
)
LENGTH_MULTIPLIED = Slip(
    "Length multiplied",
    "Divide α by l̃. A long transcript spreads its reads over more places, so each place gets fewer.",
)
LENGTH_DIVIDED = Slip("Length divided", "From molecules to reads, multiply by l̃: a long transcript gives more reads.")
LENGTH_IN_M_STEP = Slip(
    "Length used in the M-step", "That gives ρ. For α, just count the reads: the E-step has already used the lengths."
)
COUNTS_LEFT_OUT = Slip("Read counts left out", "Each row stands for several reads, so weight its λ by their number.")
WINNER = Slip(
    "Winner takes all", "The likeliest choice got everything. EM keeps the fractions, so every choice gets its share."
)
NOT_NORMALISED = Slip("Not normalised", "These must add up to 1, so divide each by their sum.")
NO_PSEUDOCOUNT = Slip("Pseudocount forgotten", "Add β to each letter's count before you divide.")
PSEUDOCOUNT_ON_TOP = Slip("Pseudocount missing from the total", "Each letter gains β, so the total gains it for each.")
OFF_BY_ONE = Slip(
    "Window off by one", "Window j starts at letter j, and its column k is letter j + k − 1, all counted from 1."
)
LAST_WINDOW = Slip("Last window left out", "A sequence of n letters has n − W + 1 windows, not n − W.")
NO_BACKGROUND = Slip("Background left out", "R divides each letter's PWM value by its background probability.")
SITES_IN_BACKGROUND = Slip(
    "Sites left in the background", "Take each letter's expected count inside the sites away from its total."
)


def scaled_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(matrix.multiply(1 / np.maximum(matrix.sum(axis=1), 1e-280)[:, None]))


def winners(lam: sparse.csr_array) -> sparse.csr_array:
    rows = np.arange(lam.shape[0])
    return sparse.csr_array((np.ones(len(rows)), (rows, lam.argmax(axis=1))), shape=lam.shape)


def slipped_lambdas(problem: rnaseq.Problem, alpha: Floats) -> dict[Slip, sparse.csr_array]:
    """(F, K) λ after each slip in the E-step."""
    terms, lengths = sparse.csr_array(problem.weights.multiply(alpha)), problem.effective_lengths
    return {
        LENGTH_LEFT_OUT: scaled_rows(terms.multiply(lengths)),
        LENGTH_MULTIPLIED: scaled_rows(terms.multiply(lengths**2)),
        WINNER: winners(terms),
        NOT_NORMALISED: terms,
    }


def slipped_alphas(problem: rnaseq.Problem, lam: sparse.csr_array) -> dict[Slip, Floats]:
    """(K,) α after each slip in the M-step."""
    reads = problem.counts @ lam
    return {
        WINNER: normalised(problem.counts @ winners(lam)),
        NOT_NORMALISED: reads,
        LENGTH_IN_M_STEP: rnaseq.to_rho(reads, problem.effective_lengths),
        COUNTS_LEFT_OUT: normalised(lam.sum(axis=0)),
    }


def slipped_rhos(alpha: Floats, lengths: Floats) -> dict[Slip, Floats]:
    return {LENGTH_LEFT_OUT: alpha, LENGTH_MULTIPLIED: normalised(alpha * lengths), NOT_NORMALISED: alpha / lengths}


def slipped_conversions(rho: Floats, lengths: Floats) -> dict[Slip, Floats]:
    """α from ρ."""
    return {LENGTH_LEFT_OUT: rho, LENGTH_DIVIDED: normalised(rho / lengths), NOT_NORMALISED: rho * lengths}


def moved_windows(windows: motif.Windows, z: Floats) -> Iterator[Floats]:
    """Z handed to the next window, and to the one before. What falls off the end of a sequence is lost."""
    for by in (1 + windows.both_strands, -1 - windows.both_strands):
        yield np.roll(z, by) * (np.roll(windows.position, by) == windows.position - np.sign(by))


def slipped_zs(model: motif.MotifModel, params: motif.Params) -> Iterator[tuple[Slip, Floats]]:
    """Z after each slip in the E-step."""
    windows, z = model.windows, model.e_step(params).hidden
    flat = motif.Params(params.pwm, normalised(np.ones_like(params.background)), params.rate)
    yield WINNER, model.hardened(z)
    yield NOT_NORMALISED, np.exp(np.minimum(model.log_ratios(params), 600))
    yield NO_BACKGROUND, model.e_step(flat).hidden

    def rescaled(z: Floats) -> Floats:
        return z / np.maximum(windows.spread(windows.sum_by_sequence(z)), 1e-280) if model.kind == "oops" else z

    for moved in moved_windows(windows, z):
        yield OFF_BY_ONE, rescaled(moved)
    yield LAST_WINDOW, rescaled(z * (windows.start < windows.spread(windows.max_by_sequence(windows.start * 1.0))))


def slipped_tables(model: motif.MotifModel, z: Floats) -> Iterator[tuple[Slip, Floats]]:
    """(1 + W, A) the background and the PWM after each slip in the M-step."""
    (site, elsewhere), beta = model.counts(z), model.pseudocount
    counts = np.vstack([elsewhere, site])
    yield NO_PSEUDOCOUNT, normalised(counts)
    yield PSEUDOCOUNT_ON_TOP, (counts + beta) / np.maximum(counts.sum(axis=1, keepdims=True), 1e-280)
    yield NOT_NORMALISED, counts + beta
    yield WINNER, model.m_step(model.hardened(z)).table()
    yield SITES_IN_BACKGROUND, np.vstack([model.null_background, normalised(site + beta)])
