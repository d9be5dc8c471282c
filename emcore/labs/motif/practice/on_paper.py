"""The windows of a few sequences of six letters, in plain arrays.

Grading a class draws thousands of exercises, and at this size the engine's general windows take most of the time.
"""

from functools import cached_property

import numpy as np

from emcore import motif
from emcore.arrays import Floats, Ints
from emcore.motif.sequences import DNA

LENGTH, WIDTH = 6, 3
STARTS, COLUMNS = np.arange(LENGTH - WIDTH + 1), np.arange(WIDTH)


class PaperWindows(motif.Windows):
    """Windows of WIDTH letters in DNA of LENGTH letters, on one strand and with no unknown letters."""

    @cached_property
    def codes(self) -> Ints:
        return self.sequences.codes.reshape(-1, LENGTH)[:, STARTS[:, None] + COLUMNS].reshape(-1, WIDTH)

    @cached_property
    def sequence(self) -> Ints:
        return np.arange(len(self)) // len(STARTS)

    @cached_property
    def start(self) -> Ints:
        return np.arange(len(self)) % len(STARTS)

    @cached_property
    def letter_counts(self) -> Floats:
        return np.bincount(self.sequences.codes, minlength=len(DNA)).astype(float)

    def score(self, table: Floats) -> Floats:
        return table[COLUMNS, self.codes].sum(axis=1)

    def count(self, z: Floats) -> Floats:
        cells = self.codes + len(DNA) * COLUMNS
        return np.bincount(cells.ravel(), z.repeat(WIDTH), WIDTH * len(DNA)).astype(float).reshape(WIDTH, -1)
