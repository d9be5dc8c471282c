"""The slips that learners make with the motif models, and the numbers that each gives."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from emcore import motif
from emcore.arrays import Floats, normalised
from emcore.course.slips import NOT_NORMALISED, WINNER, Slip
from emcore.language import phrase

NO_PSEUDOCOUNT = Slip(phrase("Pseudocount forgotten"), phrase("Add β to each letter's count before you divide."))
PSEUDOCOUNT_ON_TOP = Slip(
    phrase("Pseudocount missing from the total"), phrase("Each letter gains β, so the total gains it for each.")
)
OFF_BY_ONE = Slip(
    phrase("Window off by one"),
    phrase("Window j starts at letter j, and its column k is letter j + k − 1, all counted from 1."),
)
LAST_WINDOW = Slip(phrase("Last window left out"), phrase("A sequence of n letters has n − W + 1 windows, not n − W."))
NO_BACKGROUND = Slip(
    phrase("Background left out"), phrase("R divides each letter's PWM value by its background probability.")
)
SITES_IN_BACKGROUND = Slip(
    phrase("Sites left in the background"),
    phrase("Take each letter's expected count inside the sites away from its total."),
)


def before_last(windows: motif.Windows) -> NDArray[np.bool_]:
    """Which windows start before the last one of their sequence."""
    return windows.start < windows.spread(windows.max_by_sequence(windows.start * 1.0))


def moved_windows(windows: motif.Windows, z: Floats) -> Iterator[Floats]:
    """Z handed to the next window, and to the one before. What falls off the end of a sequence is lost."""
    for by in (1 + windows.both_strands, -1 - windows.both_strands):
        yield np.roll(z, by) * (np.roll(windows.position, by) == windows.position - np.sign(by))


def slipped_zs(model: motif.MotifModel, params: motif.Params) -> Iterator[tuple[Slip, Floats]]:
    """Z after each slip in the E-step."""
    windows, z = model.windows, model.posterior(params)[0]
    flat = motif.Params(params.pwm, normalised(np.ones_like(params.background)), params.rate)
    yield WINNER, model.site_model.hardened(z)
    yield NOT_NORMALISED, np.exp(np.minimum(model.log_ratios(params), 600))
    yield NO_BACKGROUND, model.posterior(flat)[0]

    def rescaled(z: Floats) -> Floats:
        return z / np.maximum(windows.spread(windows.sum_by_sequence(z)), 1e-280) if model.kind == "oops" else z

    for moved in moved_windows(windows, z):
        yield OFF_BY_ONE, rescaled(moved)
    yield LAST_WINDOW, rescaled(z * before_last(windows))


def slipped_tables(model: motif.MotifModel, z: Floats) -> Iterator[tuple[Slip, Floats]]:
    """(1 + W, A) the background and the PWM after each slip in the M-step."""
    (site, elsewhere), beta = model.counts(z), model.pseudocount
    counts = np.vstack([elsewhere, site])
    yield NO_PSEUDOCOUNT, normalised(counts)
    yield PSEUDOCOUNT_ON_TOP, (counts + beta) / np.maximum(counts.sum(axis=1, keepdims=True), 1e-280)
    yield NOT_NORMALISED, counts + beta
    yield WINNER, model.m_step(model.site_model.hardened(z)).table()
    yield SITES_IN_BACKGROUND, np.vstack([model.background.without_sites, normalised(site + beta)])
