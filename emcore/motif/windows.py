"""Every place where a site could be: the usable windows of a set of sequences."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from emcore import limits
from emcore.arrays import Floats, Ints
from emcore.errors import InputError
from emcore.language import tr, tr_in
from emcore.motif import narration
from emcore.motif.pieces import Pieces
from emcore.motif.sequences import PROTEIN, Sequences, decode
from emcore.motif.validation import is_integer_between


class Site(NamedTuple):
    """Where a site is. Its width is the motif's."""

    sequence: int  # index
    start: int  # 0-based, on the forward strand
    strand: str = "+"  # or "-"


class _Table(NamedTuple):
    codes: Ints
    sequence: Ints
    start: Ints
    reverse: Ints

    def rows(self, which: Ints) -> "_Table":
        return _Table(*(column[which] for column in self))


@dataclass(frozen=True, eq=False)
class Windows:
    """M windows in one flat list, ordered by sequence, then start, then strand.

    A window that holds an unknown letter is not in the list. A sequence with no window takes no part.
    """

    sequences: Sequences
    width: int
    both_strands: bool
    kept: Ints | None = None  # for a subset, its indices among all the windows

    @classmethod
    def of(cls, sequences: Sequences, width: int, both_strands: bool = False) -> "Windows":
        """Every window of `width` known letters, on the forward strand or on both. There is at least one."""
        if not isinstance(sequences, Sequences):
            raise InputError(tr("Pass the result of motif.read_sequences(file) or of motif.Sequences.of(strings)."))
        if not is_integer_between(width, 1, limits.WIDTH):
            raise InputError(tr("The width W must be a whole number from 1 to {most}.", most=limits.WIDTH))
        width, both_strands = int(width), bool(both_strands)
        if both_strands and sequences.alphabet == PROTEIN:
            raise InputError(tr("These are protein sequences, which have one strand. Turn off both strands."))
        if width > (longest := np.diff(sequences.offsets).max()):
            raise InputError(
                tr(
                    "W = {width} is longer than the sequences. Choose a width of at most {longest}.",
                    width=width,
                    longest=longest,
                )
            )
        windows = cls(sequences, width, both_strands)
        if not len(windows):
            raise InputError(tr("No sequence has {width} known letters in a row. Choose a smaller width.", width=width))
        return windows

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out the table, which is large and quick to make again when it is next read.

        A page needs only to count the windows, and the table of 10,000 × 500 letters takes 180 MB.
        """
        return {name: getattr(self, name) for name in ("sequences", "width", "both_strands", "kept", "_count", "first")}

    def __len__(self) -> int:
        return self._count

    def only(self, kept: Ints) -> "Windows":
        """The windows with these indices, which must be in rising order."""
        some = replace(self, kept=kept if self.kept is None else self.kept[kept])
        vars(some)["_table"] = self._table.rows(kept)  # quicker than making it from the sequences
        return some

    @cached_property
    def _table(self) -> _Table:
        table = _every_window(self.sequences, self.width, self.both_strands)
        return table if self.kept is None else table.rows(self.kept)

    @cached_property
    def _count(self) -> int:
        return len(self.codes)

    @property
    def codes(self) -> Ints:
        """(M, W) the letters, as read on the window's own strand."""
        return self._table.codes

    @property
    def sequence(self) -> Ints:
        """(M,) the index of each window's sequence."""
        return self._table.sequence

    @property
    def start(self) -> Ints:
        """(M,) where each window starts on the forward strand."""
        return self._table.start

    @property
    def reverse(self) -> Ints:
        """(M,) 1 on the reverse strand."""
        return self._table.reverse

    @property
    def alphabet(self) -> str:
        return self.sequences.alphabet

    @cached_property
    def first(self) -> Ints:
        """(t,) index of the first window of each sequence that takes part."""
        return np.flatnonzero(np.diff(self.sequence, prepend=-1))

    @cached_property
    def per_sequence(self) -> Ints:
        """(t,) m_i."""
        return np.diff(self.first, append=len(self))

    @cached_property
    def position(self) -> Ints:
        """(M,) where each window starts in the sequences laid end to end."""
        return self.sequences.offsets[self.sequence] + self.start

    @cached_property
    def letter_counts(self) -> Floats:
        """(A,) how often each letter occurs in the sequences that take part."""
        taking_part = np.isin(np.arange(len(self.sequences)), self.sequence[self.first])
        letters = self.sequences.codes[np.repeat(taking_part, np.diff(self.sequences.offsets))]
        return np.bincount(letters, minlength=len(self.alphabet) + 1)[:-1].astype(float)

    @cached_property
    def window_letter_counts(self) -> Floats:
        """(A,) how often each letter occurs in the windows, which overlap."""
        return self.count(np.ones(len(self))).sum(axis=0)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """A sentence that names the sequences with no window, if there are any."""
        idle = np.setdiff1d(np.arange(len(self.sequences)), self.sequence[self.first])
        return (narration.left_out((self.sequences.names[i] for i in idle), self.width),) if idle.size else ()

    @cached_property
    def _one_hot(self) -> tuple[Any, Any]:
        """(M, W·A) and its transpose: 1 where a window has letter c in column k.

        Being sparse, it gives a start the same digits alone and in a batch.
        """
        columns = (self.codes + np.arange(self.width, dtype=np.int32) * len(self.alphabet)).ravel()
        rows = np.arange(0, columns.size + 1, self.width, dtype=np.int32)
        shape = (len(self), self.width * len(self.alphabet))
        one_hot = sparse.csr_array((np.ones(columns.size), columns, rows), shape=shape)
        return one_hot, one_hot.T

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self.codes, len(self.alphabet))

    def score(self, table: Floats) -> Floats:
        """(…, W, A) → (…, M): Σ_k table[k, c], with c each window's k-th letter."""
        if table.dtype == np.float32:
            return self._pieces.score(table)
        return np.ascontiguousarray((self._one_hot[0] @ table.reshape(*table.shape[:-2], -1).T).T)

    def count(self, z: Floats) -> Floats:
        """(…, M) → (…, W, A): Σ z over the windows with letter c in column k."""
        if z.dtype == np.float32:
            return self._pieces.count(z)
        return np.ascontiguousarray((self._one_hot[1] @ z.T).T).reshape(*z.shape[:-1], self.width, -1)

    def sum_over_strands(self, z: Floats) -> Floats:
        """(M,) each window's value, plus that of the window at the same place on the other strand."""
        return np.bincount(self.position, z).astype(float)[self.position]

    def sum_by_sequence(self, values: Floats) -> Floats:
        """(…, M) → (…, t)."""
        return np.add.reduceat(values, self.first, axis=-1)

    def max_by_sequence(self, values: Floats) -> Floats:
        """(…, M) → (…, t)."""
        return np.maximum.reduceat(values, self.first, axis=-1)

    def spread(self, values: Floats) -> Floats:
        """(…, t) → (…, M): each sequence's value, at each of its windows."""
        return np.repeat(values, self.per_sequence, axis=-1)

    def best_by_sequence(self, values: Floats) -> Ints:
        """(…, M) → (…, t): each sequence's first window with the highest value."""
        tops = np.flatnonzero(values == self.spread(self.max_by_sequence(values)))
        rows = np.arange(0, values.size, len(self)).reshape(*values.shape[:-1], 1)
        return tops[np.searchsorted(tops, rows + self.first)] - rows

    def word(self, window: int) -> str:
        """A window's letters, as read on its own strand."""
        return decode(self.codes[window], self.alphabet)

    def site(self, window: int) -> Site:
        """Where the window with this index is."""
        return Site(int(self.sequence[window]), int(self.start[window]), "+-"[self.reverse[window]])

    def index(self, site: Site) -> int:
        """The window at a site."""
        here = (self.sequence == site.sequence) & (self.start == site.start) & (self.reverse == (site.strand == "-"))
        if not here.any():
            raise InputError(
                tr(
                    "Sequence {sequence} has no window of {width} known letters "
                    "at position {position}. Choose another sequence or position.",
                    sequence=site.sequence + 1,
                    width=self.width,
                    position=site.start + 1,
                )
            )
        return int(here.argmax())


def _every_window(sequences: Sequences, width: int, both_strands: bool) -> _Table:
    offsets, letters = sequences.offsets, sequences.codes
    unknown = np.concatenate([[0], np.cumsum(letters == len(sequences.alphabet))])
    at = np.flatnonzero(unknown[width:] == unknown[:-width])
    sequence = np.searchsorted(offsets, at, side="right") - 1
    inside = at + width <= offsets[sequence + 1]
    at, sequence = at[inside], sequence[inside]
    strands = 1 + both_strands
    limits.check(at.size * strands * width, limits.WINDOW_LETTERS, tr_in("counted", "letters in all windows together"))
    codes = sliding_window_view(letters, width)[at]
    if both_strands:  # in the order ACGT, the complement of letter c is 3 − c
        codes = np.stack([codes, 3 - codes[:, ::-1]], axis=1).reshape(-1, width)
    start, reverse = np.repeat(at - offsets[sequence], strands), np.tile(np.arange(strands), at.size)
    return _Table(codes, np.repeat(sequence, strands), start, reverse)
