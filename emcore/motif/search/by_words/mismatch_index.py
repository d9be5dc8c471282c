"""All the sequences as one text, in which thousands of words can be looked up with mismatches."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.motif.model import MotifModel
from emcore.motif.windows import Windows
from emcore.progress import Progress

TABLE_ROWS, TABLE_BYTES = 625, 2**25
BLOCK_BYTES = 2**21


class Hits(NamedTuple):
    """The places where some consecutive words nearly occur."""

    words: int  # how many
    word: Ints  # index among them
    at: Ints  # position in the text
    mismatches: Ints


class MismatchIndex:
    """The text. Each sequence stands between two unknown letters. The reverse strand, if it is searched, comes last."""

    def __init__(self, model: MotifModel) -> None:
        windows = model.windows
        self.size = len(windows.alphabet)
        letters = np.insert(windows.sequences.codes, windows.sequences.offsets, self.size)
        if windows.both_strands:
            letters = np.concatenate([letters, np.array([3, 2, 1, 0, 4], dtype=np.uint8)[letters[::-1]]])
        self.letters = letters
        # How much rarer each letter is than in a uniform background. An unknown letter gets 0.
        self.letter_rarity = np.append(1 / np.maximum(model.background.without_sites * self.size, 1e-3), 0)
        self._rarity = self.letter_rarity[letters]  # the same for each position, where its context counts too
        if not model.context.independent:
            q = np.insert(model.context.probabilities(windows.sequences), windows.sequences.offsets, 1)
            self._rarity = (letters < self.size) / (self.size * np.append(q, q[::-1])[: len(letters)])

    def __len__(self) -> int:
        return len(self.letters)

    def places(self, windows: Windows) -> Ints:
        """(M,) where each window starts in the text."""
        forward = windows.position + windows.sequence + 1
        return np.where(windows.reverse, len(self) - forward - windows.width, forward)

    def letters_ahead(self, offset: int) -> Ints:
        """The letter that is `offset` further on from each position."""
        return np.roll(self.letters, -offset)

    @cached_property
    def _rarities(self) -> Floats:
        return np.tile(self._rarity, 2)

    def rarity(self, columns: Ints) -> Floats:
        """For each position, the product of the rarities of the letters that are `columns` further on."""
        product = np.ones(len(self))
        for column in (columns % len(self)).tolist():
            product *= self._rarities[column : column + len(self)]
        return np.minimum(product, 1e20).astype(np.float32)

    @cached_property
    def _tables(self) -> list[Ints]:
        """tables[n − 1][v, p] is the number of mismatches of the v-th word of n letters at position p."""
        single = np.zeros((self.size + 1, len(self)), dtype=np.uint8)
        single[:-1] = self.letters != np.arange(self.size, dtype=np.uint8)[:, None]
        tables: list[Ints] = [single]
        while len(tables[-1]) * len(single) <= min(TABLE_ROWS, TABLE_BYTES // len(self)):
            tables.append((tables[-1][:, None] + np.roll(single, -len(tables), axis=1)).reshape(-1, len(self)))
        return tables

    def hits(self, words: Ints, most: int, progress: Progress) -> Iterator[Hits]:
        """(B, k): the positions with at most `most` mismatches. In a word, the unknown letter matches anything.

        Hits of rarity 0 hold an unknown letter or leave their sequence, and must be given no weight.
        """
        tables, pieces = self._tables, []
        for offset in range(0, words.shape[1], len(tables)):
            piece = words[:, offset : offset + len(tables)]
            rows = piece @ (self.size + 1) ** np.arange(piece.shape[1])[::-1]
            pieces.append((offset, tables[piece.shape[1] - 1], rows))
        size = max(BLOCK_BYTES // len(self), 1)
        for first in range(0, len(words), size):
            progress(first / len(words))
            # A word's mismatches are the sum of its pieces' rows, each moved left to where the word starts.
            total = pieces[0][1].take(pieces[0][2][first : first + size], axis=0).ravel()
            for offset, table, rows in pieces[1:]:
                total[:-offset] += table.take(rows[first : first + size], axis=0).ravel()[offset:]
            near = _at_most(total, most)
            word = near // len(self)
            yield Hits(len(total) // len(self), word, near - word * len(self), total.take(near))


def _at_most(values: Ints, most: int) -> Ints:
    """`flatnonzero(values <= most)` where few are. It is twice as fast, because it passes over eight at a time."""
    is_near = np.empty(-(-len(values) // 8) * 8, dtype=bool)
    np.less_equal(values, most, out=is_near[: len(values)])
    is_near[len(values) :] = False
    eights = np.flatnonzero(is_near.view(np.uint64) != 0)
    among = np.flatnonzero(is_near.view(np.uint64).take(eights).view(bool))
    return 8 * eights.take(among >> 3) + (among & 7)
