"""All the sequences as one text, in which thousands of words can be looked up with mismatches.

Each position of the text is one bit, so that one machine instruction counts mismatches at 64 positions or more.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints
from emcore.motif.model import MotifModel
from emcore.motif.windows import Windows
from emcore.progress import Progress

Bits = NDArray[np.uint64]  # along the last axis, a bit for each position, in blocks of 64
TABLE_BITS, TABLES = 2**23, 64  # the most in a digit of a table of several columns, and how many tables are kept
BLOCK_BITS = 2**22  # words × positions that are compared at once, and then stay in the processor's cache


class Hits(NamedTuple):
    """The places where some consecutive words nearly occur, in no order."""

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
        self.letters, self._padded = letters, -(-len(letters) // 64) * 64
        self._tables: LRUCache[tuple[int, ...], list[Bits]] = LRUCache(TABLES)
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

    def _table(self, columns: tuple[int, ...]) -> list[Bits]:
        """The mismatches at each position of every word in k columns: binary digits, each (A^k, blocks)."""
        if (table := self._tables.get(columns)) is not None:
            return table
        if len(columns) == 1:
            unlike = np.ones((self.size, self._padded), dtype=bool)
            unlike[:, : len(self)] = self.letters_ahead(*columns) != np.arange(self.size, dtype=np.uint8)[:, None]
            table = [np.packbits(unlike, axis=1, bitorder="little").view("<u8")]
        else:
            letters = np.indices([self.size] * len(columns)).reshape(len(columns), -1)
            table = _sum([[self._table((c,))[0][letter]] for c, letter in zip(columns, letters, strict=True)])
        self._tables[columns] = table
        return table

    def hits(self, words: Ints, most: int, progress: Progress) -> Iterator[Hits]:
        """The positions with at most `most` mismatches to words (B, k). That must be fewer than a word's letters.

        A column that has the unknown letter must have it in all the words, and matches anything.
        Hits of rarity 0 hold an unknown letter or leave their sequence, and must be given no weight.
        """
        known, stride = np.flatnonzero(words[0] < self.size).tolist(), self._padded
        together = 3 if self.size**3 * stride <= TABLE_BITS else 1  # columns that are added up in advance
        parts = [tuple(known[i : i + together]) for i in range(0, len(known), together)]
        tables = [(self._table(part), words[:, part] @ self.size ** np.arange(len(part))[::-1]) for part in parts]
        size = max(BLOCK_BITS // stride, 1)
        for first in range(0, len(words), size):
            progress(first / len(words))
            digits = _sum(
                [[digit.take(rows[first : first + size], axis=0) for digit in table] for table, rows in tables]
            )
            near = _set_bits(~_above(digits, most).ravel())
            byte, bit, mismatches = near >> 3, (near & 7).astype(np.uint8), np.zeros(len(near), dtype=np.uint8)
            for power, digit in enumerate(digits[: int(most).bit_length()]):
                mismatches += (digit.view(np.uint8).take(byte) >> bit & 1) * np.uint8(2**power)
            word = near // stride
            yield Hits(len(digits[0]), word, near - word * stride, mismatches)


def _sum(numbers: list[list[Bits]]) -> list[Bits]:
    """Column addition, at every position at once. A number is a list of its binary digits, the lowest first.

    The digits are overwritten.
    """
    total, carries = list[Bits](), list[Bits]()
    while terms := [number[len(total)] for number in numbers if len(number) > len(total)] + carries:
        digit, carries = terms.pop(), []
        while terms:
            other = terms.pop()
            carries.append(digit & other)
            digit ^= other
            if terms:  # three digits still carry at most 1
                carries[-1] |= np.bitwise_and(digit, terms[-1], out=other)
                digit ^= terms.pop()
        total.append(digit)
    return total


def _above(digits: list[Bits], most: int) -> Bits:
    """Where a number is above `most`. The highest digit in which they differ decides."""
    above = np.zeros_like(digits[0])
    for power, digit in enumerate(digits):
        (np.bitwise_and if most >> power & 1 else np.bitwise_or)(above, digit, out=above)
    return above


def _set_bits(bits: Bits) -> Ints:
    """The places of the bits that are 1, in no order."""
    left = np.flatnonzero(bits != 0)
    bits, first, found = bits.take(left), 64 * left, []
    while len(bits) > 200:  # take the lowest bit of each block, until few are left
        less = bits - 1  # this clears the lowest bit, and sets all below it
        found.append(first + np.bitwise_count(less & ~bits))
        bits &= less
        left = np.flatnonzero(bits != 0)
        bits, first = bits.take(left), first.take(left)
    rest = np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool))
    return np.concatenate([*found, first.take(rest >> 6) + (rest & 63)])
