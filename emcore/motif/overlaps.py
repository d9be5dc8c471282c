"""TCM treats overlapping windows as independent, but sites cannot overlap. These two steps keep them apart."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from emcore.arrays import Floats, Ints
from emcore.motif.windows import Windows


def capped(windows: Windows, z: Floats) -> Floats:
    """Z (M,) scaled so that any W neighbouring positions sum to at most 1."""
    width, position = windows.width, windows.position
    sums = np.convolve(np.bincount(position, z), np.ones(width))  # sums[p] covers positions p − W + 1 … p
    worst = maximum_filter1d(sums, width, origin=-(width // 2))  # worst[p] = max of sums[p … p + W − 1]
    return z / np.maximum(worst[position], 1)


def non_overlapping(windows: Windows, z: Floats) -> Ints:
    """The indices of the windows with Z (M,) of at least ½, in order. Of two that overlap, the likelier stays."""
    # The two strands of one place are the same site, so they count together.
    likely = np.flatnonzero(windows.sum_over_strands(z) >= 0.5)
    taken, kept = np.zeros(len(windows.sequences.codes), dtype=bool), []
    for window in likely[np.argsort(-z[likely], kind="stable")]:
        place = taken[windows.position[window] :][: windows.width]
        if not place.any():
            place[:] = True
            kept.append(window)
    return np.sort(np.array(kept, dtype=int))
