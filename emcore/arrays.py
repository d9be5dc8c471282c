"""Array types and the few operations that every model shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from emcore.errors import InputError
from emcore.language import tr

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def frozen(values: ArrayLike, dtype: DTypeLike = float) -> NDArray[Any]:
    """A copy that cannot be written to."""
    array = np.array(values, dtype=dtype)
    array.flags.writeable = False
    return array


def normalised(weights: Floats) -> Floats:
    """Scale the last axis to sum to 1. Weights that are all zero become uniform."""
    weights = weights + (weights.sum(axis=-1, keepdims=True) == 0)
    return weights / weights.sum(axis=-1, keepdims=True)


def safe_log(p: ArrayLike) -> Floats:
    """log p, with log 0 very negative but finite, so that 0 · log 0 = 0."""
    p = np.asarray(p)
    return np.log(np.maximum(p, np.finfo(p.dtype).tiny))


def index_ranges(starts: Ints, sizes: Ints) -> Ints:
    """start, start + 1, …, start + size − 1 for each start and size, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def numbers(values: ArrayLike, what: str) -> Floats:
    """A user's values as finite floats that are not negative. `what` names them in an error: tr("The reads")."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(tr("{what} must be numbers, in rows of equal length.", what=what)) from None
    if not np.isfinite(array).all() or (array < 0).any():
        raise InputError(tr("{what} must all be filled in, with numbers that are 0 or more.", what=what))
    return array


def stable_random(seed: int) -> np.random.RandomState:
    """The generator for data that a link stores as a seed: numpy never changes RandomState's stream."""
    if not 0 <= seed < 2**32:
        raise InputError(tr("The seed must be a whole number from 0 to {most:,}.", most=2**32 - 1))
    return np.random.RandomState(seed)
