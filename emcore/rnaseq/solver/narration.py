"""The solver's facts as sentences."""

from typing import TYPE_CHECKING

import numpy as np

from emcore.language.notices import few, notice
from emcore.rnaseq.solver.near_ridges import LOSS
from emcore.rnaseq.solver.ridges import Ridge

if TYPE_CHECKING:
    from emcore.rnaseq.solver.estimate import Fit


def fit_notices(fit: "Fit") -> tuple[str, ...]:
    """A notice for everything that limits this answer. Only the three widest ridges are given with their ranges."""
    notices = []
    if not fit.converged:
        notices.append(notice("The fit reached its limit of updates while some counts were still moving."))
    notices += map(_ridge_notice, fit.ridges[:3])
    if rest := [name for ridge in fit.ridges[3:] if ridge.exact for name in ridge.names]:
        notices.append(notice("The data cannot decide the counts of {names} either.", names=few(rest)))
    if rest := [name for ridge in fit.ridges[3:] if not ridge.exact for name in ridge.names]:
        notices.append(notice("Other counts are almost equally good for {names} too.", names=few(rest)))
    if fit.unchecked.size:
        notices.append(
            notice(
                "{names} share reads in a tangle too large to check, so other counts for them may be equally good.",
                names=few(fit.names[k] for k in fit.unchecked),
            )
        )
    if (tiny := fit.inflated).size:
        named = few(f"{fit.names[k]} (l̃ = {fit.problem.effective_lengths[k]:.3g})" for k in tiny)
        notices.append(
            notice(
                "A tiny effective length inflates ρ for {named}: "
                "{alpha:.3g}% of the reads become {rho:.3g}% of the molecules, and every other ρ shrinks to make room.",
                named=named,
                alpha=100 * fit.alpha[tiny].sum(),
                rho=100 * fit.rho[tiny].sum(),
            )
        )
    return tuple(notices)


def _ridge_notice(ridge: Ridge) -> str:
    """A ridge in plain words."""
    if ridge.identical:
        return notice(
            "{names} are identical as far as these reads can tell. "
            "Together they have {reads:,.1f} reads, and any split of those is equally good.",
            names=few(ridge.names),
            reads=ridge.counts.max(),
        )
    # A long list is cut short, so a near-ridge puts first the transcripts that move the most.
    order = range(len(ridge.names)) if ridge.exact else np.argsort(-np.ptp(ridge.counts, axis=1).round(), kind="stable")
    names = few(ridge.names[m] for m in order)
    low, high = ridge.counts.T
    spans = few(
        notice("{name} {low:,.1f} to {high:,.1f}", name=ridge.names[m], low=low[m], high=high[m]) for m in order
    )
    if ridge.exact:
        return notice(
            "The data cannot decide between {names}. Equally good answers give, in reads, {spans}.",
            names=names,
            spans=spans,
        )
    return notice(
        "The data can hardly decide between {names}. Answers that are almost equally good, "
        "with log L within about {loss:g} of the maximum, give, in reads, {spans}.",
        names=names,
        loss=LOSS,
        spans=spans,
    )
