"""Named sequences and their alphabet."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emcore import limits
from emcore.arrays import Floats, Ints
from emcore.errors import InputError
from emcore.language import tr, tr_in

DNA = "ACGT"
RNA = "ACGU"
PROTEIN = "ACDEFGHIKLMNPQRSTVWY"
Span = tuple[int, int, int]  # the index of a sequence, and the start and stop of a slice of it


def encode(text: str, alphabet: str) -> Ints:
    """Each letter's place in the alphabet; an unknown letter gets len(alphabet). T and U are the same base.

    >>> encode("GANTU", DNA)
    array([2, 0, 4, 3, 3], dtype=uint8)
    """
    table = np.full(256, len(alphabet), dtype=np.uint8)
    table[list(alphabet.encode())] = range(len(alphabet))
    if alphabet in (DNA, RNA):
        table[list(b"TU")] = 3
    return table[np.frombuffer(text.encode("ascii", "replace"), dtype=np.uint8)]


def decode(codes: Ints, alphabet: str) -> str:
    """The letters of an encoded word (W,), none of which may be unknown."""
    return np.frombuffer(alphabet.encode(), dtype=np.uint8)[codes].tobytes().decode()


@dataclass(frozen=True)
class Sequences:
    """A name and a string for each sequence, with any notices from reading them."""

    names: tuple[str, ...]
    letters: tuple[str, ...]  # upper case; a letter outside the alphabet is unknown
    alphabet: str = DNA
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.letters:
            raise InputError(tr("There are no sequences. Paste or upload at least one."))
        limits.check(len(self.letters), limits.SEQUENCES, tr_in("counted", "sequences"))
        limits.check(sum(map(len, self.letters)), limits.LETTERS, tr_in("counted", "letters"))

    def __len__(self) -> int:
        return len(self.letters)

    @classmethod
    def of(cls, letters: Iterable[str], alphabet: str = DNA) -> "Sequences":
        """Clean strings of a known alphabet, named seq1, seq2, …"""
        letters = tuple(letters)
        return cls(tuple(f"seq{i + 1}" for i in range(len(letters))), letters, alphabet)

    @cached_property
    def codes(self) -> Ints:
        """All the sequences end to end, encoded."""
        return encode("".join(self.letters), self.alphabet)

    @cached_property
    def offsets(self) -> Ints:
        """(t + 1,) where each sequence begins in `codes`."""
        return np.cumsum([0, *map(len, self.letters)])

    @property
    def letter_counts(self) -> Floats:
        """(A,) how often each known letter occurs."""
        return np.bincount(self.codes, minlength=len(self.alphabet) + 1)[:-1].astype(float)

    @property
    def known_before(self) -> Ints:
        """For each of `codes`, how many known letters of its sequence come right before it; −1 if it is unknown."""
        place, unknown = np.arange(len(self.codes), dtype=np.int32), self.codes == len(self.alphabet)
        sequence_start = np.repeat(self.offsets[:-1].astype(np.int32), np.diff(self.offsets))
        return place - np.maximum.accumulate(np.where(unknown, place + 1, sequence_start))

    @property
    def longest_known(self) -> int:
        """The most known letters in a row."""
        return int(self.known_before.max(initial=-1)) + 1

    def without(self, erased: Iterable[Span]) -> "Sequences":
        """These sequences, with some stretches turned into unknown letters.

        >>> Sequences.of(["GATTACA"]).without([(0, 1, 3)]).letters
        ('GNNTACA',)
        """
        letters = [bytearray(text.encode("ascii", "replace")) for text in self.letters]
        for sequence, start, stop in erased:
            if not (0 <= sequence < len(letters) and 0 <= start < stop <= len(letters[sequence])):
                raise InputError(tr("An erased site lies outside these sequences. Run the search again."))
            letters[sequence][start:stop] = (b"X" if self.alphabet == PROTEIN else b"N") * (stop - start)
        return replace(self, letters=tuple(text.decode() for text in letters))
