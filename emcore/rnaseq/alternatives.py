"""What people do about shared reads in place of EM."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, normalised
from emcore.language import joined, tr
from emcore.rnaseq.likelihood import log_likelihood_of_rho
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.squarem import maximise


class Shortcut(NamedTuple):
    """What one simpler method makes of a problem."""

    name: str
    note: str
    alpha: Floats  # (K,)
    rho: Floats  # (K,)
    log_likelihood: float  # of its ρ, under the whole model. It is −∞ if that leaves a read with no source


def shortcuts(problem: Problem) -> tuple[Shortcut, ...]:
    """Drop shared reads, split them evenly, winner takes all, and EM that ignores length.

    If the reads have weights of their own, a fifth gives each read to its best match.

    >>> problem = Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [100, 100], 1, counts=[30, 10, 60])
    >>> [round(float(shortcut.alpha[0]), 2) for shortcut in shortcuts(problem)]
    [0.75, 0.6, 0.9, 0.75]
    """
    y, n, lengths = problem.weights.copy(), problem.counts, problem.effective_lengths
    y.data[:] = 1

    def split(among: sparse.csr_array) -> Floats:
        return (n / among.sum(axis=1)) @ among

    def scored(name: str, note: str, alpha: Floats, rho: Floats) -> Shortcut:
        return Shortcut(name, note, alpha, rho, log_likelihood_of_rho(problem, rho))

    def counted(name: str, note: str, counts: Floats) -> Shortcut:
        alpha = normalised(counts)
        return scored(name, note, alpha, to_rho(alpha, lengths))

    def highest(values: Floats) -> sparse.csr_array:
        """(F, K) 1 where a class has its highest value, from one value for each of the weights."""
        tops = np.repeat(np.maximum.reduceat(values, y.indptr[:-1]), sizes)
        return sparse.csr_array(((values >= tops * (1 - 1e-12)).astype(float), y.indices, y.indptr), shape=y.shape)

    sizes, weighted = np.diff(y.indptr), problem.is_weighted and not problem.has_tool_weights
    unique = (n * (sizes == 1)) @ y
    drop_note = tr("Only reads that fit one transcript are counted.")
    if not unique.any():
        none = tr("There are none here, so every transcript gets the same share of the reads.")
        drop_note = joined([drop_note, none])

    winner_note = tr("A shared read goes to the transcript with the most unique reads. Ties are split.")
    without_lengths = normalised(maximise(problem.y if weighted else y, n)[0])
    blind_note = tr("EM as if all transcripts were equally long, so that ρ = α.")
    usual = (
        counted(tr("Drop shared reads"), drop_note, unique),
        counted(tr("Split evenly"), tr("A shared read is split equally among the transcripts that it fits."), split(y)),
        counted(tr("Winner takes all"), winner_note, split(highest(unique[y.indices]))),
        scored(tr("Ignore length"), blind_note, without_lengths, without_lengths),
    )
    if not weighted:
        return usual
    best_note = tr("A read goes to the transcript where its weight is highest. Ties are split.")
    return (*usual, counted(tr("Best match"), best_note, split(highest(problem.y.data))))
