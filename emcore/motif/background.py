"""The background: what explains the letters outside the sites."""

from dataclasses import dataclass

import numpy as np

from emcore.arrays import Floats, Ints, normalised, safe_log
from emcore.motif.windows import Windows


@dataclass(frozen=True)
class Background:
    """Independent letters. Their frequencies p_{c,0} are parameters, so they are passed in, as (…, A) arrays."""

    windows: Windows
    pseudocount: float  # β, per letter
    fitted: bool  # if not, it stays uniform

    def log_ratios(self, pwm: Floats, frequencies: Floats) -> Floats:
        """(…, M) each window's log R under a PWM (…, W, A), against this background."""
        # log R_ij = Σ_k log(p_{c,k} / p_{c,0}), with c the window's k-th letter
        return self.windows.score(safe_log(pwm) - safe_log(frequencies)[..., None, :])

    def score(self, frequencies: Floats, which: Ints) -> Floats:
        """log P(window | background) for the windows with these indices. It takes no batch."""
        return safe_log(frequencies)[self.windows.codes[which]].sum(axis=1)

    def log_likelihood(self, frequencies: Floats, letter_counts: Floats) -> Floats:
        """(…) log P(letters | background) = Σ_c (count of c) log p_{c,0}."""
        return safe_log(frequencies) @ letter_counts

    def estimate(self, counts: Floats) -> Floats:
        """The M-step, from counts (…, A): p_{c,0} = (n_{c,0} + β) / Σ_b (n_{b,0} + β)."""
        return normalised(counts + self.pseudocount if self.fitted else np.ones_like(counts))

    def strand_symmetric(self, values: Floats) -> Floats:
        """With both strands, a letter and its complement share the mean of their values (…, A)."""
        return (values + values[..., ::-1]) / 2 if self.windows.both_strands else values

    @property
    def without_sites(self) -> Floats:
        """(A,) the frequencies if there were no sites: the data's own, or uniform."""
        return self.estimate(self.strand_symmetric(self.windows.letter_counts))
