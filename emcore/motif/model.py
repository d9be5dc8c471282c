"""The motif model (Bailey and Elkan's MEME). site_models.py has the E-steps of OOPS, ZOOPS and TCM.

    p_{c,k}  the PWM: the probability of letter c in column k of a site
    p_{c,0}  the background: the probability of letter c anywhere else
    R_ij     how much better the PWM explains window j of sequence i than the background does
    Z_ij     the probability that a site starts there

A motif has W columns, the alphabet A letters and the data M windows. In the shapes, … is an optional axis for a batch
of starts.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emcore import em
from emcore.arrays import Floats, frozen, normalised, safe_log
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.motif import narration
from emcore.motif.background import INDEPENDENT, Background, Context, ContextBackground
from emcore.motif.sequences import Sequences, decode
from emcore.motif.site_models import MODELS, SITE_MODELS, SiteModel, Tcm
from emcore.motif.validation import checked_background, checked_start
from emcore.motif.windows import Windows

MAX_ITER, TOL = 200, 1e-6


@dataclass(frozen=True, eq=False)
class Params:
    """The PWM, the background's letter frequencies and the rate of sites. A batch adds a leading axis to each."""

    pwm: Floats  # (W, A)
    background: Floats  # (A,)
    rate: Any = None  # γ in ZOOPS, π in TCM

    def consensus(self, alphabet: str) -> str:
        """The likeliest letter of each column."""
        return decode(self.pwm.argmax(axis=-1), alphabet)

    def table(self) -> Floats:
        """(1 + W, A) p_{c,k}, with the background as k = 0."""
        return np.vstack([self.background, self.pwm])


@dataclass(frozen=True, eq=False)
class MotifModel(em.Model[Params, Floats]):
    """The hidden variables are Z, one value for each of the windows."""

    windows: Windows
    kind: str = "oops"  # or "zoops" or "tcm"
    pseudocount: float = 1.0  # β, per letter
    fit_background: bool = True  # if not, it stays uniform, or as `held_background`
    hard: bool = False  # round Z to 0 or 1 before each M-step
    cap: bool = True  # TCM only: keep the Z of any W neighbours to a sum of at most 1
    context: Context = INDEPENDENT  # any other is fitted once, whatever `fit_background` is, and EM holds it fixed
    held_background: tuple[float, ...] | None = None  # (A,)
    start_background: tuple[float, ...] | None = None  # (A,) that every `start` has, in place of the usual one

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", str(self.kind).lower())
        if self.kind not in MODELS:
            raise InputError(tr("The model must be one of {models}.", models=", ".join(MODELS)))
        if not 0 <= self.pseudocount < np.inf:
            raise InputError(tr("The pseudocount β must be 0 or more."))
        if not isinstance(self.context, Context):
            raise InputError(tr("The context must be a motif.Context(order, repeats)."))
        for name in ("held_background", "start_background"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(checked_background(given, self.windows.alphabet).tolist()))

    @property
    def site_model(self) -> SiteModel:
        """The OOPS, ZOOPS or TCM that `kind` names."""
        return SITE_MODELS[self.kind](self.windows)

    @property
    def background(self) -> Background:
        """What scores a window that is not a site."""
        if self.context.independent:
            return Background(self.windows, self.pseudocount, self.fit_background, held=self.held_background)
        return ContextBackground(self.windows, self.pseudocount, True, self.context)

    def e_step(self, params: Params) -> em.Expectation[Floats]:
        """Z (…, M), and the objective (…) of `params`."""
        z, log_totals = self.posterior(params)
        # objective = log P(letters | background) + Σ log total + β Σ log p
        no_sites = self.background.log_likelihood(params.background, self.site_model)
        return em.Expectation(z, no_sites + log_totals.sum(axis=-1) + self.prior(params))

    def log_ratios(self, params: Params) -> Floats:
        """(…, M) log R."""
        return self.background.log_ratios(params.pwm, params.background)

    def posterior(self, params: Params) -> tuple[Floats, Floats]:
        """Z (…, M), and the logs of its denominators: one for each sequence, or in TCM for each window."""
        return self.site_model.posterior(self.log_ratios(params), params.rate)

    def prior(self, params: Params) -> Any:
        """β Σ log p, over the PWM and the background: the part of the objective that is not the log-likelihood."""
        return self.pseudocount * (safe_log(params.pwm).sum(axis=(-2, -1)) + safe_log(params.background).sum(axis=-1))

    def m_step(self, hidden: Floats) -> Params:
        """The parameters that best explain the letters, given Z (…, M)."""
        site, elsewhere = self.counts(hidden)
        # p_{c,k} = (n_{c,k} + β) / Σ_b (n_{b,k} + β), and the background alike
        pwm, background = normalised(site + self.pseudocount), self.background.estimate(elsewhere)
        pwm.flags.writeable = background.flags.writeable = False
        return Params(pwm, background, self.site_model.fitted_rate(hidden))

    def counts(self, z: Floats) -> tuple[Floats, Floats]:
        """The expected letter counts of the PWM (…, W, A) and of the background (…, A), given Z (…, M)."""
        # n_{c,k} = Σ Z_ij over the windows with c in column k
        site = self.windows.count(z)
        # n_{c,0} = (count of c) − Σ_k n_{c,k}. TCM counts over windows, so this weights each by 1 − Z.
        elsewhere = self.site_model.letter_counts.astype(z.dtype) - site.sum(axis=-2)
        return site, np.maximum(self.background.strand_symmetric(elsewhere), 0)

    def change(self, old: Params, new: Params) -> float:
        """The largest change in any p. The rate, γ or π, does not count."""
        return float(max(np.abs(new.pwm - old.pwm).max(), np.abs(new.background - old.background).max()))

    @property
    def adjustments(self) -> list[em.Adjustment[Floats]]:
        """What changes Z between E and M: the cap on overlapping windows, then hard assignment."""
        steps, sites = [], self.site_model
        if self.cap and isinstance(sites, Tcm):
            steps.append(em.Adjustment(phrase("Cap"), tr(narration.CAP), _for_each_start(sites.capped)))
        if self.hard:
            steps.append(em.Adjustment(phrase("Hard assignment"), tr(narration.HARD), _for_each_start(sites.hardened)))
        return steps

    def start(self, pwm: Floats) -> Params:
        """A PWM (W, A) with the usual start for the rest: the background without sites, γ = .5, π = t / Σ m_i."""
        background = self.background.without_sites
        if self.start_background and self.context.independent:
            background = self.background.strand_symmetric(np.array(self.start_background))
        return Params(frozen(pwm, pwm.dtype), frozen(background, pwm.dtype), self.site_model.starting_rate())

    def given(self, background: ArrayLike | None) -> "MotifModel":
        """This model with a user's background (A,), if there is one: to start from if it is fitted, or else to hold."""
        field = "start_background" if self.fit_background else "held_background"
        return replace(self, **{field: background})  # type: ignore[arg-type]

    def holding(self, background: Floats) -> "MotifModel":
        """This model, with a background (A,) that no M-step changes."""
        return replace(self, fit_background=False, held_background=tuple(background))

    def checked(self, start: Params) -> Params:
        """A user's start, scaled to sum to 1 and with the usual rate if it has none."""
        return checked_start(self, start)


def _for_each_start(adjust: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    """An adjustment of one Z (M,), made to take a batch (…, M) too."""
    return lambda z: np.array([adjust(row) for row in np.atleast_2d(z)], dtype=z.dtype).reshape(z.shape)


Trace = em.Trace[Params, Floats]


def last_z(run: Trace) -> Floats:
    """Z as a run leaves it. If its last step has none, it is what an E-step would give."""
    z = run.hidden(run.steps[-1])
    return run.model.e_step(run.params[-1]).hidden if z is None else z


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
    context: Context = INDEPENDENT,
    hold_background: bool = False,
    until: em.Until = "parameters",
) -> Trace:
    """EM from one start, with every half-step kept. The start's PWM sets the width.

    `model` is the `kind` of a MotifModel, which describes the other options. EM stops when no probability changes
    by `tol`, or after `max_iter` iterations; `em.run` has the other rules that `until` can name. With
    `hold_background` the start's background stays as it is.
    """
    if not isinstance(start, Params):
        raise InputError(tr("The start must be a motif.Params(pwm, background)."))
    windows = Windows.of(sequences, len(start.pwm), both_strands)
    fitted = MotifModel(windows, model, pseudocount, fit_background, hard, cap, context)
    start = fitted.checked(start)
    return em.run(fitted.holding(start.background) if hold_background else fitted, start, max_iter, tol, until=until)
