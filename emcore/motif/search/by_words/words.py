"""A motif as one word: its sites are the windows within d mismatches of a consensus."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from emcore.arrays import Floats, Ints
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.model import MotifModel
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows


def within(length: int, mutations: ArrayLike, size: int = 4) -> Floats:
    """q: the probability that a random word is within d mismatches of a given one.

    >>> print(within(2, [-1, 0, 1, 5]).round(4))
    [0.     0.0625 0.4375 1.    ]
    """
    mutations = np.asarray(mutations)
    return bdtr(np.clip(mutations, 0, length), length, 1 - 1 / size) * (mutations >= 0)


def check_mutations(mutations: int, width: int) -> None:
    """Refuse a d that is not a whole number below the width."""
    if not is_integer_between(mutations, 0, width - 1):
        raise InputError(tr("d must be a whole number from 0 to {most}, which is below the width.", most=width - 1))


def consensus(pwm: Floats) -> Ints:
    """(…, W, A) → (…, W): the likeliest letter of each column."""
    return pwm.argmax(axis=-1).astype(np.uint8)


def distinct(words: Ints) -> Ints:
    """Words (B, W) without their repeats, in the same order."""
    rows = np.ascontiguousarray(words, dtype=np.uint8).view(f"V{words.shape[1]}").ravel()
    return words[np.sort(np.unique(rows, return_index=True)[1])]


def mismatches(windows: Windows, word: Ints) -> Floats:
    """How many letters of each window differ from a word's: (W,) → (M,), or (B, W) → (B, M)."""
    return windows.score(1 - np.eye(len(windows.alphabet), dtype=np.float32)[word])


def nearest(model: MotifModel, word: Ints, mutations: int) -> Floats:
    """Z = 1 at the word's sites: each sequence's nearest window in OOPS, and only those within d in the others."""
    width, distance = model.windows.width, mismatches(model.windows, word)
    radius = width if model.site_model.always_a_site else mutations
    # Within the radius this falls from 1 to ½ with the distance, so the nearest windows are chosen first.
    return model.site_model.hardened((distance <= radius) * (1 - distance / (2 * width)))
