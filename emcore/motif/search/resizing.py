"""Where should a motif begin and end? EM can neither slide a motif nor widen it, so the search asks its sites.

With the sites held in place, each column in and around them has its own evidence:

    gain = log P(the column's letters | any PWM column) − log P(those letters | background)
"""

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.motif.model import MotifModel
from emcore.motif.search.evidence import log_column_probability

PER_COLUMN = 0.5  # the prior on widths: a motif that is a column wider is e^−0.5 = 0.6 times as likely
POSSIBLE = 0.02  # a window with a lower Z is not counted


def reframed(model: MotifModel, z: Floats, widths: range, count: int) -> list[Floats]:
    """The letter counts (W, A) of the `count` stretches of columns that gain most, around the sites of Z (M,).

    Each has one of `widths`, and overlaps the present columns without being just those.
    """
    width, reach = model.windows.width, max(widths[-1] - model.windows.width, model.windows.width // 2)
    counts, log_background = _columns(model, z, np.arange(-reach, width + reach))
    so_far = np.append(0, np.cumsum(log_column_probability(counts) - log_background - PER_COLUMN))
    first, end = np.triu_indices(len(so_far), 1)
    allowed = np.isin(end - first, widths) & (first < reach + width) & (end > reach)
    allowed &= (first != reach) | (end != reach + width)
    first, end = first[allowed], end[allowed]
    return [counts[first[i] : end[i]] for i in np.argsort(so_far[first] - so_far[end], kind="stable")[:count]]


def _columns(model: MotifModel, z: Floats, columns: Ints) -> tuple[Floats, Floats]:
    """The letter counts (K, A) of some columns, which may lie outside the windows, and their log P(background) (K,)."""
    windows, sequences, size = model.windows, model.windows.sequences, len(model.windows.alphabet)
    sites = np.flatnonzero(z >= POSSIBLE)
    reverse, sequence = windows.reverse[sites, None] == 1, windows.sequence[sites, None]
    places = windows.position[sites, None] + np.where(reverse, windows.width - 1 - columns, columns)
    written = sequences.codes.take(places, mode="clip")
    inside = (places >= sequences.offsets[sequence]) & (places < sequences.offsets[sequence + 1])
    weight = z[sites, None].astype(float) * (inside & (written < size))
    letters = np.where(reverse, size - 1 - written.astype(int), written)
    counts = np.einsum("nk,nka->ka", weight, letters[..., None] == np.arange(size))
    if model.context.independent:
        q = model.background.without_sites.take(written, mode="clip")
    else:
        q = model.context.probabilities(sequences).take(places, mode="clip")
    return counts, (weight * np.log(np.maximum(q, 1e-9))).sum(axis=0)
