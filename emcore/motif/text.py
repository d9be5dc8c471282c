"""All the sequences as one text, in which thousands of words can be looked up with mismatches."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, safe_log
from emcore.motif.model import MotifModel
from emcore.motif.progress import Progress

TABLE_BYTES = 2**24
BLOCK_BYTES = 2**19


class Hits(NamedTuple):
    """The places where the words of one block nearly occur."""

    words: int  # how many the block has
    word: Ints  # index in the block
    at: Ints  # position in the text
    mismatches: Ints


class Text:
    """Each sequence stands between two unknown letters. The reverse strand, if it is searched, comes last."""

    def __init__(self, model: MotifModel) -> None:
        self.windows = windows = model.windows
        self.size = len(windows.alphabet)
        self.background = model.null_background
        letters = np.insert(windows.sequences.codes, windows.sequences.offsets, self.size)
        if windows.both_strands:
            letters = np.concatenate([letters, np.array([3, 2, 1, 0, 4], dtype=np.uint8)[letters[::-1]]])
        self.letters = letters

    def __len__(self) -> int:
        return len(self.letters)

    @cached_property
    def window_at(self) -> Ints:
        """(M,) where each window starts in the text."""
        windows = self.windows
        forward = windows.position + windows.sequence + 1
        return np.where(windows.reverse, len(self) - forward - windows.width, forward)

    @cached_property
    def _sums(self) -> tuple[Floats, Ints]:
        rarity = np.append(-safe_log(self.background * self.size), 0)[self.letters]
        return np.append(0, rarity.cumsum()), np.append(0, (self.letters == self.size).cumsum())

    def rarity(self, length: int) -> Floats:
        """A^−length / P(letters | background) for the letters from each position on; 0 if one of them is unknown."""
        logs, unknown = (sums[length:] - sums[:-length] for sums in self._sums)
        rarity = np.zeros(len(self), dtype=np.float32)
        rarity[: len(logs)] = np.exp(np.clip(logs, -30, 30)) * (unknown == 0)
        return rarity

    @cached_property
    def _tables(self) -> list[Ints]:
        """tables[n − 1][v, p] is the number of mismatches of the v-th word of n letters at position p."""
        single = (self.letters != np.arange(self.size, dtype=np.uint8)[:, None]).view(np.uint8)
        tables = [single]
        while len(tables[-1]) * self.size <= min(256, TABLE_BYTES // len(self)):
            tables.append((tables[-1][:, None] + np.roll(single, -len(tables), axis=1)).reshape(-1, len(self)))
        return tables

    def hits(self, words: Ints, most: int, progress: Progress) -> Iterator[Hits]:
        """(B, k): the positions with at most `most` mismatches. Those of rarity 0 are not real windows."""
        tables, pieces = self._tables, []
        for offset in range(0, words.shape[1], len(tables)):
            piece = words[:, offset : offset + len(tables)]
            rows = piece @ self.size ** np.arange(piece.shape[1])[::-1]
            pieces.append((offset, tables[piece.shape[1] - 1], rows))
        size = max(BLOCK_BYTES // len(self), 1)
        for first in range(0, len(words), size):
            progress(first / len(words))
            # A word's mismatches are the sum of its pieces' rows, each moved left to where the word starts.
            total = pieces[0][1].take(pieces[0][2][first : first + size], axis=0).ravel()
            for offset, table, rows in pieces[1:]:
                total[:-offset] += table.take(rows[first : first + size], axis=0).ravel()[offset:]
            near = np.flatnonzero(total <= most)
            word = near // len(self)
            yield Hits(len(total) // len(self), word, near - word * len(self), total[near])
