"""The isoform model on three transcripts, in plain arrays.

Grading a class draws thousands of exercises, and at this size the sparse arrays of `emcore.rnaseq` take twenty times
as long. Worked solutions come from that engine, and the tests hold the two together.
"""

from collections.abc import Sequence

import numpy as np

from emcore import em
from emcore.arrays import Floats


class OnPaper(em.Model[Floats, Floats]):
    """The parameters are α (K,), and the hidden variables λ (F, K). Each of `fits` is a row of y, such as "110"."""

    def __init__(self, lengths: Sequence[int], fits: Sequence[str], counts: Sequence[int]) -> None:
        self.fits, self.counts = fits, np.array(counts, dtype=float)
        self.effective_lengths = np.array(lengths, dtype=float)
        # w_fk = y_fk / l̃_k
        self.weights = np.array([[y == "1" for y in row] for row in fits]) / self.effective_lengths

    def e_step(self, params: Floats) -> em.Expectation[Floats]:
        # λ_fk = w_fk α_k / Σ_i w_fi α_i, and log L = Σ_f n_f log Σ_k w_fk α_k
        terms = self.weights * params
        totals = terms.sum(axis=1)
        return em.Expectation(terms / totals[:, None], float(self.counts @ np.log(totals)))

    def m_step(self, hidden: Floats) -> Floats:
        # α_k = Σ_f n_f λ_fk / N
        return self.counts @ hidden / self.counts.sum()

    def change(self, old: Floats, new: Floats) -> float:
        return float(np.abs(new - old).max())
