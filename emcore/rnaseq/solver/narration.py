"""The solver's facts as sentences."""

from typing import TYPE_CHECKING

import numpy as np

from emcore.errors import listed
from emcore.rnaseq.solver.near_ridges import LOSS
from emcore.rnaseq.solver.ridges import Ridge

if TYPE_CHECKING:
    from emcore.rnaseq.solver.estimate import Fit

JUMP_NAME = "Jump to the maximum"
JUMP_NOTE = "A faster method takes over from plain EM, and jumps to the maximum."


def fit_notices(fit: "Fit") -> tuple[str, ...]:
    """A notice for everything that limits this answer. Only the three widest ridges are given with their ranges."""
    notices = []
    if not fit.converged:
        notices.append("The fit reached its limit of updates while some counts were still moving.")
    notices += map(_ridge_notice, fit.ridges[:3])
    if rest := [name for ridge in fit.ridges[3:] if ridge.exact for name in ridge.names]:
        notices.append(f"The data cannot decide the counts of {listed(rest)} either.")
    if rest := [name for ridge in fit.ridges[3:] if not ridge.exact for name in ridge.names]:
        notices.append(f"Other counts are almost equally good for {listed(rest)} too.")
    if fit.unchecked.size:
        notices.append(
            f"{listed(fit.names[k] for k in fit.unchecked)} share reads in a tangle too large to check, "
            "so other counts for them may be equally good."
        )
    if (tiny := fit.inflated).size:
        named = listed(f"{fit.names[k]} (l̃ = {fit.problem.effective_lengths[k]:.3g})" for k in tiny)
        notices.append(
            f"A tiny effective length inflates ρ for {named}: {100 * fit.alpha[tiny].sum():.3g}% of the reads "
            f"become {100 * fit.rho[tiny].sum():.3g}% of the molecules, and every other ρ shrinks to make room."
        )
    return tuple(notices)


def _ridge_notice(ridge: Ridge) -> str:
    """A ridge in plain words."""
    if ridge.identical:
        return (
            f"{listed(ridge.names)} are identical as far as these reads can tell. "
            f"Together they have {ridge.counts.max():,.1f} reads, and any split of those is equally good."
        )
    # A long list is cut short, so a near-ridge puts first the transcripts that move the most.
    order = range(len(ridge.names)) if ridge.exact else np.argsort(-np.ptp(ridge.counts, axis=1).round(), kind="stable")
    names = listed(ridge.names[m] for m in order)
    spans = listed(f"{ridge.names[m]} {ridge.counts[m, 0]:,.1f} to {ridge.counts[m, 1]:,.1f}" for m in order)
    if ridge.exact:
        return f"The data cannot decide between {names}. Equally good answers give, in reads, {spans}."
    return (
        f"The data can hardly decide between {names}. Answers that are almost equally good, "
        f"with log L within about {LOSS:g} of the maximum, give, in reads, {spans}."
    )
