"""How many sites a sequence can hold: exactly one (OOPS), at most one (ZOOPS), or any number (TCM).

There are t sequences and M windows, of which sequence i has m_i. R_ij is a window's likelihood ratio, and Z_ij the
probability that a site starts there. In the shapes, … is an optional axis for a batch of starts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.ndimage import maximum_filter1d

from emcore.arrays import Floats, Ints, safe_log
from emcore.motif.windows import Site, Windows


@dataclass(frozen=True)
class SiteModel(ABC):
    """What the three share. Unless one says otherwise, each sequence is one chance of a site."""

    windows: Windows
    always_a_site: ClassVar[bool] = False  # whether every sequence must hold one
    many_per_sequence: ClassVar[bool] = False

    @abstractmethod
    def posterior(self, log_r: Floats, rate: Any) -> tuple[Floats, Floats]:
        """The E-step: from log R (…, M) and the rate (…), Z (…, M) and the logs of its denominators (…, chances)."""

    @abstractmethod
    def chosen(self, z: Floats) -> Ints:
        """The indices of the windows that Z (M,) calls sites, in rising order. They never overlap."""

    def fitted_rate(self, z: Floats) -> Any:
        """The M-step of the rate, from Z (…, M): γ = ΣZ / t, or π = ΣZ / Σ m_i."""
        return np.minimum(z.sum(axis=-1) / self.chances, 1.0)

    def starting_rate(self) -> float | None:
        """One site a sequence, but at most half of the chances: γ = .5, or π = t / Σ m_i."""
        return min(len(self.windows.first) / self.chances, 0.5)

    @property
    def chances(self) -> int:
        """How many times the model asks whether there is a site."""
        return len(self.windows.first)

    @property
    def rivals(self) -> Ints:
        """(M,) how many windows share each window's chance, itself included."""
        return np.repeat(self.windows.per_sequence, self.windows.per_sequence)

    @property
    def letter_counts(self) -> Floats:
        """(A,) the letters that the PWM and the background must explain between them."""
        return self.windows.letter_counts

    def sites(self, z: Floats) -> tuple[Site, ...]:
        """Where the `chosen` windows of Z (M,) are."""
        return tuple(map(self.windows.site, self.chosen(z).tolist()))

    def hardened(self, z: Floats) -> Floats:
        """(M,) 1 at the `chosen` windows of Z (M,), and 0 at the rest."""
        return np.bincount(self.chosen(z), minlength=len(z)).astype(float)


class Oops(SiteModel):
    """One occurrence per sequence. There is no rate to fit."""

    always_a_site = True

    def posterior(self, log_r: Floats, rate: Any) -> tuple[Floats, Floats]:
        # Z_ij = (1/m_i) R_ij / ((1/m_i) Σ_j R_ij)
        windows = self.windows
        r, log_unit = scaled_ratios(log_r, windows.first, windows.per_sequence)
        log_weight = log_unit + safe_log(1 / windows.per_sequence.astype(r.dtype))
        log_total = log_weight + np.log(windows.sum_by_sequence(r))
        return r * windows.spread(np.exp(log_weight - log_total)), log_total

    def chosen(self, z: Floats) -> Ints:
        return self.windows.best_by_sequence(z)

    def fitted_rate(self, z: Floats) -> None:
        return None

    def starting_rate(self) -> None:
        return None


class Zoops(SiteModel):
    """Zero or one occurrence per sequence. The rate γ is the share of sequences with a site."""

    def posterior(self, log_r: Floats, rate: Any) -> tuple[Floats, Floats]:
        # Z_ij = (γ/m_i) R_ij / (1 − γ + (γ/m_i) Σ_j R_ij)
        windows, gamma = self.windows, np.asarray(rate, log_r.dtype)[..., None]
        r, log_unit = scaled_ratios(log_r, windows.first, windows.per_sequence)
        log_weight = log_unit + safe_log(gamma / windows.per_sequence.astype(r.dtype))
        log_total = log_site_or_none(gamma, log_weight + np.log(windows.sum_by_sequence(r)))
        return r * windows.spread(np.exp(log_weight - log_total)), log_total

    def chosen(self, z: Floats) -> Ints:
        return self.windows.best_by_sequence(z)[self.windows.sum_by_sequence(z) >= 0.5]


class Tcm(SiteModel):
    """The two-component mixture. Each window is a chance of its own, and the rate π is the share that are sites."""

    many_per_sequence = True

    def posterior(self, log_r: Floats, rate: Any) -> tuple[Floats, Floats]:
        # Z_ij = π R_ij / (1 − π + π R_ij)
        pi = np.asarray(rate, log_r.dtype)[..., None]
        log_site = safe_log(pi) + log_r
        log_total = log_site_or_none(pi, log_site)
        return np.exp(log_site - log_total), log_total

    def chosen(self, z: Floats) -> Ints:
        # Of two likely windows that overlap, the likelier stays. The two strands of one place count together.
        windows = self.windows
        likely = np.flatnonzero(windows.sum_over_strands(z) >= 0.5)
        taken, kept = np.zeros(len(windows.sequences.codes), dtype=bool), []
        for window in likely[np.argsort(-z[likely], kind="stable")]:
            place = taken[windows.position[window] :][: windows.width]
            if not place.any():
                place[:] = True
                kept.append(window)
        return np.sort(np.array(kept, dtype=int))

    def capped(self, z: Floats) -> Floats:
        """Z (M,) scaled so that any W neighbouring positions sum to at most 1.

        The E-step treats overlapping windows as independent, but sites cannot overlap.
        """
        width, position = self.windows.width, self.windows.position
        sums = np.convolve(np.bincount(position, z), np.ones(width))  # sums[p] covers positions p − W + 1 … p
        worst = maximum_filter1d(sums, width, origin=-(width // 2))  # worst[p] = max of sums[p … p + W − 1]
        return z / np.maximum(worst[position], 1)

    @property
    def chances(self) -> int:
        return len(self.windows)

    @property
    def rivals(self) -> Ints:
        return np.ones(len(self.windows), dtype=int)

    @property
    def letter_counts(self) -> Floats:
        return self.windows.window_letter_counts


SITE_MODELS: dict[str, type[SiteModel]] = {"oops": Oops, "zoops": Zoops, "tcm": Tcm}
MODELS = tuple(SITE_MODELS)


def log_site_or_none(rate: Floats, log_site: Floats) -> Floats:
    """log(1 − rate + e^log_site): the likelihood ratio of one chance, given the log of its term for "a site"."""
    log_none = safe_log(1 - rate)
    # This is np.logaddexp, written out because that is several times slower.
    return np.maximum(log_none, log_site) + np.log1p(np.exp(-np.abs(log_none - log_site)))


def scaled_ratios(log_r: Floats, first: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """R (…, M) in units of its group's largest, so that it cannot overflow, and the log of each unit (…, groups).

    A group is `sizes` consecutive windows from `first`, such as those of one sequence.
    """
    log_unit = np.maximum.reduceat(log_r, first, axis=-1)
    scaled = np.repeat(-log_unit, sizes, axis=-1)
    scaled += log_r
    return np.exp(scaled, out=scaled), log_unit
