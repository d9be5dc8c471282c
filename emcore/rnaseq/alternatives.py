"""What people do about shared reads in place of EM."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, normalised
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.squarem import maximise


class Shortcut(NamedTuple):
    """What one simpler method makes of a problem."""

    name: str
    note: str
    alpha: Floats  # (K,)
    rho: Floats  # (K,)


def shortcuts(problem: Problem) -> tuple[Shortcut, ...]:
    """Drop shared reads, split them evenly, winner takes all, and EM that ignores length.

    >>> problem = Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [100, 100], 1, counts=[30, 10, 60])
    >>> [round(float(shortcut.alpha[0]), 2) for shortcut in shortcuts(problem)]
    [0.75, 0.6, 0.9, 0.75]
    """
    y, n, lengths = (problem.weights > 0).astype(float), problem.counts, problem.effective_lengths

    def split(among: sparse.csr_array) -> Floats:
        return (n / among.sum(axis=1)) @ among

    def counted(name: str, note: str, counts: Floats) -> Shortcut:
        alpha = normalised(counts)
        return Shortcut(name, note, alpha, to_rho(alpha, lengths))

    sizes = np.diff(y.indptr)
    unique = (n * (sizes == 1)) @ y
    drop_note = "Only reads that fit one transcript are counted."
    if not unique.any():
        drop_note += " There are none here, so every transcript gets the same share of the reads."

    unique_of_member, winners = unique[y.indices], y.copy()
    winners.data = (unique_of_member == np.repeat(np.maximum.reduceat(unique_of_member, y.indptr[:-1]), sizes)).astype(
        float
    )
    winner_note = "A shared read goes to the transcript with the most unique reads. Ties are split."

    without_lengths = normalised(maximise(y, n)[0])
    return (
        counted("Drop shared reads", drop_note, unique),
        counted("Split evenly", "A shared read is split equally among the transcripts that it fits.", split(y)),
        counted("Winner takes all", winner_note, split(winners)),
        Shortcut(
            "Ignore length",
            "EM as if all transcripts were equally long, so that ρ = α.",
            without_lengths,
            without_lengths,
        ),
    )
