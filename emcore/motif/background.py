"""The background: what explains the letters outside the sites."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from emcore.arrays import Floats, Ints, normalised, safe_log
from emcore.motif.context import Context
from emcore.motif.site_models import SiteModel
from emcore.motif.windows import Windows


@dataclass(frozen=True)
class Background:
    """Independent letters. Their frequencies p_{c,0} are parameters, so they are passed in, as (…, A) arrays."""

    windows: Windows
    pseudocount: float  # β, per letter
    fitted: bool  # if not, it stays as `held`
    held: tuple[float, ...] | None = field(default=None, kw_only=True)  # uniform by default

    def log_ratios(self, pwm: Floats, frequencies: Floats) -> Floats:
        """(…, M) each window's log R under a PWM (…, W, A), against this background."""
        # log R_ij = Σ_k log(p_{c,k} / p_{c,0}), with c the window's k-th letter
        return self.windows.score(safe_log(pwm) - safe_log(frequencies)[..., None, :])

    def letter_probabilities(self, frequencies: Floats, which: Ints) -> Floats:
        """(…, n, W) what R divides p_{c,k} by, for each letter of n windows, given by index, on their own strands."""
        return frequencies[..., self.windows.codes[which]]

    def score(self, frequencies: Floats, which: Ints) -> Floats:
        """(…, n) log P(window | background) for the windows with these indices."""
        return safe_log(self.letter_probabilities(frequencies, which)).sum(axis=-1)

    def log_likelihood(self, frequencies: Floats, site_model: SiteModel) -> Floats:
        """(…) log P(letters | background) = Σ_c (count of c) log p_{c,0}."""
        return safe_log(frequencies) @ site_model.letter_counts

    def estimate(self, counts: Floats) -> Floats:
        """The M-step, from counts (…, A): p_{c,0} = (n_{c,0} + β) / Σ_b (n_{b,0} + β)."""
        if self.fitted:
            return normalised(counts + self.pseudocount)
        return normalised(self.strand_symmetric(np.ones_like(counts) * np.array(self.held or 1, counts.dtype)))

    def strand_symmetric(self, values: Floats) -> Floats:
        """With both strands, a letter and its complement share the mean of their values (…, A)."""
        return (values + values[..., ::-1]) / 2 if self.windows.both_strands else values

    @property
    def without_sites(self) -> Floats:
        """(A,) the frequencies if there were no sites: the data's own, or the held ones."""
        return self.estimate(self.strand_symmetric(self.windows.letter_counts))


@dataclass(frozen=True)
class ContextBackground(Background):
    """Each letter has its own probability q, given the letters before it (context.py). EM holds these fixed.

    A window covers the same letters on either strand, so both divide by the same q. The frequencies are not used.
    """

    context: Context

    def log_ratios(self, pwm: Floats, frequencies: Floats) -> Floats:
        # log R_ij = Σ_k log p_{c,k} − Σ_k log q
        log_r = self.windows.score(safe_log(pwm))
        log_r -= self._window_scores(log_r.dtype)
        return log_r

    def letter_probabilities(self, frequencies: Floats, which: Ints) -> Floats:
        windows, k = self.windows, np.arange(self.windows.width)
        places = windows.position[which][..., None] + np.where(windows.reverse[which][..., None], k[::-1], k)
        q = self.context.probabilities(windows.sequences)[places]
        return np.broadcast_to(q, frequencies.shape[:-1] + q.shape)

    def log_likelihood(self, frequencies: Floats, site_model: SiteModel) -> Floats:
        # Σ log q, over the letters of the sequences that take part. TCM counts a letter once for each of its windows.
        if site_model.many_per_sequence:
            return self._window_scores(np.dtype(float)).sum()
        return self._fixed[2]

    def estimate(self, counts: Floats) -> Floats:
        held = super().estimate(self.strand_symmetric(self.windows.letter_counts))
        return np.broadcast_to(held, counts.shape).astype(counts.dtype)

    def _window_scores(self, dtype: np.dtype) -> Floats:
        """(M,) Σ_k log q."""
        return self._fixed[1] if dtype == np.float32 else self._fixed[0]

    @property
    def _fixed(self) -> tuple[Floats, Floats, Floats]:
        """Σ log q for each window, in double and in single precision, and for all the sequences that take part."""
        windows, known = self.windows, _FIXED.setdefault(self.windows, {})
        if self.context not in known:
            so_far = np.append(0, np.log(self.context.probabilities(windows.sequences)).cumsum())
            scores = so_far[windows.position + windows.width] - so_far[windows.position]
            total = np.diff(so_far[windows.sequences.offsets])[windows.sequence[windows.first]].sum()
            known[self.context] = scores, scores.astype(np.float32), total
        return known[self.context]


_FIXED: WeakKeyDictionary[Windows, dict[Context, tuple[Floats, Floats, Floats]]] = WeakKeyDictionary()
