"""The motif models: OOPS, ZOOPS and TCM (Bailey and Elkan's MEME).

    p_{c,k}  the PWM: the probability of letter c in column k of a site
    p_{c,0}  the background: the probability of letter c anywhere else
    R_ij     how much better the PWM explains window j of sequence i than the background does
    Z_ij     the probability that a site starts there

Every function also takes a batch of starts, as a leading axis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d

from emcore import em
from emcore.arrays import Floats, Ints, frozen, normalised, numbers, safe_log
from emcore.errors import InputError
from emcore.motif.sequences import Sequences, decode
from emcore.motif.windows import Site, Windows

MODELS = ("oops", "zoops", "tcm")
MAX_ITER, TOL = 200, 1e-6


def log_sum(a: Floats, b: Floats) -> Floats:
    """log(e^a + e^b) without overflow, and several times faster than np.logaddexp."""
    return np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b)))


@dataclass(frozen=True, eq=False)
class Params:
    pwm: Floats  # (W, A)
    background: Floats  # (A,)
    rate: Any = None  # γ in ZOOPS, π in TCM

    def consensus(self, alphabet: str) -> str:
        return decode(self.pwm.argmax(axis=-1), alphabet)

    def table(self) -> Floats:
        """(1 + W, A) p_{c,k}, with the background as k = 0."""
        return np.vstack([self.background, self.pwm])


@dataclass(frozen=True, eq=False)
class MotifModel(em.Model[Params, Floats]):
    """The hidden variables are Z, one value for each of the windows."""

    windows: Windows
    kind: str = "oops"
    pseudocount: float = 1.0  # β, per letter
    fit_background: bool = True
    hard: bool = False
    cap: bool = True  # TCM only

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", str(self.kind).lower())
        if self.kind not in MODELS:
            raise InputError(f"The model must be one of {', '.join(MODELS)}.")
        if not 0 <= self.pseudocount < np.inf:
            raise InputError("The pseudocount β must be 0 or more.")

    def log_ratios(self, params: Params) -> Floats:
        # log R_ij = Σ_k log(p_{c,k} / p_{c,0}), with c the window's k-th letter
        return self.windows.score(safe_log(params.pwm) - safe_log(params.background)[..., None, :])

    def e_step(self, params: Params) -> em.Expectation[Floats]:
        z, log_totals = self.posterior(params)
        # objective = Σ log P(letters | background) + Σ log total + β Σ log p
        letters = self.windows.window_letter_counts if self.kind == "tcm" else self.windows.letter_counts
        return em.Expectation(z, safe_log(params.background) @ letters + log_totals.sum(axis=-1) + self.prior(params))

    def prior(self, params: Params) -> Any:
        """β Σ log p, over the PWM and the background: the part of the objective that is not the log-likelihood."""
        return self.pseudocount * (safe_log(params.pwm).sum(axis=(-2, -1)) + safe_log(params.background).sum(axis=-1))

    def posterior(self, params: Params) -> tuple[Floats, Floats]:
        """Z, and the logs of its denominators: one for each sequence, or in TCM for each window."""
        windows, log_r = self.windows, self.log_ratios(params)
        rate = np.asarray(1.0 if self.kind == "oops" else params.rate, dtype=log_r.dtype)[..., None]
        if self.kind == "tcm":
            # Z_ij = π R_ij / (1 − π + π R_ij)
            log_site = safe_log(rate) + log_r
            log_totals = log_sum(safe_log(1 - rate), log_site)
            return np.exp(log_site - log_totals), log_totals

        # ZOOPS: Z_ij = (γ/m_i) R_ij / (1 − γ + (γ/m_i) Σ_j R_ij). OOPS is γ = 1: Z_ij = R_ij / Σ_j R_ij.
        top = windows.max_by_sequence(log_r)  # taken out of each sequence's R, so that exp cannot overflow
        log_r -= windows.spread(top)
        r = np.exp(log_r, out=log_r)
        log_scale = top + safe_log(rate / windows.per_sequence.astype(r.dtype))
        log_totals = log_scale + np.log(windows.sum_by_sequence(r))
        if self.kind == "zoops":
            log_totals = log_sum(safe_log(1 - rate), log_totals)
        r *= windows.spread(np.exp(log_scale - log_totals))
        return r, log_totals

    def counts(self, z: Floats) -> tuple[Floats, Floats]:
        """The expected letter counts of the PWM (W, A) and of the background (A,)."""
        # n_{c,k} = Σ Z_ij over the windows with c in column k
        site = self.windows.count(z)
        # n_{c,0} = (count of c) − Σ_k n_{c,k}. TCM counts over windows, so this weights each by 1 − Z.
        letters = self.windows.window_letter_counts if self.kind == "tcm" else self.windows.letter_counts
        return site, np.maximum(self.on_both_strands(letters.astype(z.dtype) - site.sum(axis=-2)), 0)

    def on_both_strands(self, background: Floats) -> Floats:
        """With both strands, a letter and its complement share their background."""
        return (background + background[..., ::-1]) / 2 if self.windows.both_strands else background

    def m_step(self, hidden: Floats) -> Params:
        site, elsewhere = self.counts(hidden)
        # p_{c,k} = (n_{c,k} + β) / Σ_b (n_{b,k} + β), and the background alike
        pwm = normalised(site + self.pseudocount)
        background = normalised(elsewhere + self.pseudocount if self.fit_background else np.ones_like(elsewhere))
        pwm.flags.writeable = background.flags.writeable = False
        if self.kind == "oops":
            return Params(pwm, background)
        # γ = ΣZ / t,  π = ΣZ / Σ m_i
        chances = len(self.windows) if self.kind == "tcm" else len(self.windows.first)
        return Params(pwm, background, np.minimum(hidden.sum(axis=-1) / chances, 1.0))

    def change(self, old: Params, new: Params) -> float:
        """The largest change in any p. The rate, γ or π, does not count."""
        return float(max(np.abs(new.pwm - old.pwm).max(), np.abs(new.background - old.background).max()))

    @property
    def adjustments(self) -> list[em.Adjustment[Floats]]:
        steps = []
        if self.kind == "tcm" and self.cap:
            note = "Sites cannot overlap, so Z is scaled down wherever W neighbouring windows sum to more than 1."
            steps.append(em.Adjustment("Cap", note, self.capped))
        if self.hard:
            note = "The likeliest windows get Z = 1 and all others 0, which throws the uncertainty away."
            steps.append(em.Adjustment("Hard assignment", note, self.hardened))
        return steps

    def capped(self, z: Floats) -> Floats:
        """Z scaled so that any W neighbouring positions sum to at most 1."""
        width, position = self.windows.width, self.windows.position
        sums = np.convolve(np.bincount(position, z), np.ones(width))  # sums[p] covers positions p − W + 1 … p
        worst = maximum_filter1d(sums, width, origin=-(width // 2))  # worst[p] = max of sums[p … p + W − 1]
        return z / np.maximum(worst[position], 1)

    def hardened(self, z: Floats) -> Floats:
        return np.bincount(self.chosen(z), minlength=len(z)).astype(float)

    def chosen(self, z: Floats) -> Ints:
        """The windows that Z calls sites. They never overlap."""
        windows = self.windows
        if self.kind != "tcm":
            best = windows.best_by_sequence(z)
            return best if self.kind == "oops" else best[windows.sum_by_sequence(z) >= 0.5]
        # The two strands of one place are the same site, so they count together.
        likely = np.flatnonzero(np.bincount(windows.position, z)[windows.position] >= 0.5)
        taken, kept = np.zeros(len(windows.sequences.codes), dtype=bool), []
        for window in likely[np.argsort(-z[likely], kind="stable")]:
            place = taken[windows.position[window] :][: windows.width]
            if not place.any():
                place[:] = True
                kept.append(window)
        return np.sort(np.array(kept, dtype=int))

    def sites(self, z: Floats) -> tuple[Site, ...]:
        return tuple(map(self.windows.site, self.chosen(z).tolist()))

    @property
    def null_background(self) -> Floats:
        """The background if there were no sites: the data's own letter frequencies, or uniform."""
        letters = self.on_both_strands(self.windows.letter_counts) + self.pseudocount
        return normalised(letters if self.fit_background else np.ones_like(letters))

    def start(self, pwm: Floats) -> Params:
        """A PWM with the usual start for the rest: the null background, γ = .5, π = t / Σ m_i."""
        windows = self.windows
        rate = {"oops": None, "zoops": 0.5, "tcm": min(len(windows.first) / len(windows), 0.5)}[self.kind]
        return Params(frozen(pwm, pwm.dtype), frozen(self.null_background, pwm.dtype), rate)

    def checked(self, start: Params) -> Params:
        """A user's start, scaled to sum to 1 and with the usual rate if it has none."""
        pwm, background = numbers(start.pwm, "The PWM's values"), numbers(start.background, "The background's values")
        size = len(self.windows.alphabet)
        if pwm.shape != (self.windows.width, size) or background.shape != (size,):
            raise InputError(f"The PWM must be W × {size} and the background {size} long: {self.windows.alphabet}.")
        if not (pwm.sum(axis=1).all() and background.any()):
            raise InputError("The background and each column of the PWM need a value above 0.")
        rate = self.start(pwm).rate if start.rate is None or self.kind == "oops" else start.rate
        if rate is not None and not 0 < rate <= 1:
            raise InputError("The starting rate of sites must be above 0 and at most 1.")
        return Params(frozen(normalised(pwm)), frozen(self.on_both_strands(normalised(background))), rate)


Trace = em.Trace[Params, Floats]


def last_z(run: Trace) -> Floats:
    """Z as a run leaves it. If its last step has none, it is what an E-step would give."""
    z = run.hidden(run.steps[-1])
    return run.model.e_step(run.params[-1]).hidden if z is None else z


def check_model(model: object) -> None:
    if not isinstance(model, MotifModel):
        raise InputError("Pass a model, such as found.model or motif.MotifModel(motif.Windows.of(sequences, width)).")


def trace(
    sequences: Sequences,
    start: Params,
    model: str = "oops",
    pseudocount: float = 1.0,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    *,
    both_strands: bool = False,
    fit_background: bool = True,
    hard: bool = False,
    cap: bool = True,
) -> Trace:
    """EM from one start, with every half-step kept. The start's PWM sets the width."""
    if not isinstance(start, Params):
        raise InputError("The start must be a motif.Params(pwm, background).")
    windows = Windows.of(sequences, len(start.pwm), both_strands)
    fitted = MotifModel(windows, model, pseudocount, fit_background, hard, cap)
    return em.run(fitted, fitted.checked(start), max_iter, tol)
