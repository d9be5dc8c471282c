"""The data of transcript quantification: transcripts, and classes of reads that fit them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from emcore import limits
from emcore.arrays import Floats, Ints, frozen, normalised, numbers
from emcore.errors import InputError, listed, naming
from emcore.language import tr, tr_in

FAINTEST = 1e-100  # that a read's largest weight can be; the solver squares it


def transcript_names(count: int) -> tuple[str, ...]:
    """A, B, C, … or, past Z, T1, T2, …"""
    return tuple(ascii_uppercase[:count] if count <= 26 else (f"T{k + 1}" for k in range(count)))


def read_names(count: int) -> tuple[str, ...]:
    """a, b, c, … or, past z, r1, r2, …"""
    return tuple(ascii_lowercase[:count] if count <= 26 else (f"r{f + 1}" for f in range(count)))


@dataclass(frozen=True, eq=False)
class Tool:
    """What salmon or kallisto itself made of a problem."""

    name: str
    counts: Floats  # (K,) its estimated reads
    reason: str  # why those can differ from ours, in English whatever the language


@dataclass(frozen=True, eq=False)
class Problem:
    """K transcripts and F classes. A class is a number of reads that fit the same transcripts."""

    names: tuple[str, ...]  # (K,)
    lengths: Floats  # (K,) l_k
    effective_lengths: Floats  # (K,) l̃_k = l_k − m + 1
    weights: sparse.csr_array  # (F, K) w_fk = y_fk / l̃_k, or a tool's own weights
    counts: Floats  # (F,) n_f
    class_names: tuple[str, ...] = ()  # (F,), or empty
    notices: tuple[str, ...] = ()
    tool: Tool | None = None
    unmatched: int = 0  # reads that fit no transcript, and so are in no class
    total_is_fixed: bool = True  # False for one group of a larger run: chance also decides its number of reads
    truth: Floats | None = None  # (K,) the true ρ, if the data came with it

    @cached_property
    def n_reads(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def weights_by_transcript(self) -> sparse.sparray:
        """(K, F) a transposed view of the weights."""
        return self.weights.T

    @property
    def y(self) -> sparse.csr_array:
        """(F, K) y_fk = w_fk l̃_k: how well each class fits each transcript. Unless `is_weighted`, it is 0 or 1."""
        w = self.weights
        return sparse.csr_array((w.data * self.effective_lengths[w.indices], w.indices, w.indptr), shape=w.shape)

    @cached_property
    def is_weighted(self) -> bool:
        """Whether some y is neither 0 nor 1."""
        return not np.allclose(self.y.data, 1, rtol=1e-12)

    @property
    def has_tool_weights(self) -> bool:
        """Whether a tool's own weights stand in place of y / l̃."""
        return self.tool is not None and self.is_weighted

    def index(self, name: str | int) -> int:
        """The column of a transcript, given by name or index."""
        index = self.names.index(name) if name in self.names else name
        if isinstance(index, str) or not 0 <= index < len(self.names):
            raise InputError(tr("There is no transcript {name}. Choose one of this problem's transcripts.", name=name))
        return index

    def part(self, classes: Ints, transcripts: Ints) -> "Problem":
        """The problem of these rows and columns alone."""
        truth = None if self.truth is None else self.truth[transcripts]
        return Problem(
            tuple(self.names[k] for k in transcripts),
            frozen(self.lengths[transcripts]),
            frozen(self.effective_lengths[transcripts]),
            self.weights[classes][:, transcripts],
            frozen(self.counts[classes]),
            self.class_names and tuple(self.class_names[f] for f in classes),
            tool=self.tool and replace(self.tool, counts=frozen(self.tool.counts[transcripts])),
            truth=frozen(normalised(truth)) if truth is not None and truth.any() else None,
        )

    @classmethod
    def from_matrix(
        cls,
        y: ArrayLike,
        lengths: ArrayLike,
        read_length: int,
        counts: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        class_names: Sequence[str] | None = None,
    ) -> "Problem":
        """A problem from the matrix y (reads × transcripts). With `counts`, each row stands for that many reads.

        A cell of y is 1 if the read fits and 0 if not, or a weight in between: the chance that the transcript is read
        as these letters, say, when there are sequencing errors.

        `y` is (F, K), `lengths` (K,) in bases, and `counts` (F,). Transcripts are named A, B, C, … and rows a, b, c, …
        unless `names` and `class_names` are given.

        >>> Problem.from_matrix([[1, 1], [0, 1]], [149, 449], read_length=50).effective_lengths
        array([100., 400.])
        """
        fits = numbers(y, tr("The cells of the compatibility matrix"))
        if fits.ndim != 2 or 0 in fits.shape:
            raise InputError(tr("The table needs at least one read and one transcript. Add what is missing."))
        if (fits > 1).any():
            raise InputError(tr("Each cell of the compatibility matrix must be 0 or 1, or a weight in between."))
        rows, columns = fits.shape
        limits.check(columns, limits.TRANSCRIPTS, tr_in("counted", "transcripts"))
        names = transcript_names(columns) if names is None else tuple(names)
        class_names = read_names(rows) if class_names is None else tuple(class_names)
        length = numbers(lengths, tr("The transcript lengths"))
        n = np.ones(rows) if counts is None else numbers(counts, tr("The read counts"))
        if length.shape != (columns,) or len(names) != columns:
            raise InputError(tr("Give one name and one length for each of the {columns} transcripts.", columns=columns))
        if n.shape != (rows,) or len(class_names) != rows:
            raise InputError(tr("Give one name and one count for each of the {rows} rows of reads.", rows=rows))
        check_distinct(names)
        effective = effective_lengths(names, length, read_length)
        if lost := list(compress(class_names, fits.sum(axis=1) == 0)):
            raise InputError(
                naming(
                    lost,
                    "Read {} fits no transcript. Mark one in each such row, or delete the row.",
                    "Reads {} fit no transcript. Mark one in each such row, or delete the row.",
                )
            )
        if faint := list(compress(class_names, fits.max(axis=1) < FAINTEST)):
            raise InputError(
                naming(
                    faint,
                    "Read {} has only weights under {least:g}. Scale the row up: only the ratios within it matter.",
                    "Reads {} have only weights under {least:g}. Scale each row up: only the ratios within it matter.",
                    least=FAINTEST,
                )
            )
        if n.sum() == 0:
            raise InputError(tr("Every count is 0. Give at least one row a count of 1 or more."))
        return cls(names, frozen(length), effective, sparse.csr_array(fits / effective), frozen(n), class_names)


def weights_of(sizes: Ints, members: Ints, effective: Floats, values: Floats | None = None) -> sparse.csr_array:
    """(F, K) weights from each class's size and its transcripts laid end to end: 1 / l̃_k unless `values` are given."""
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    values = 1 / effective[members] if values is None else values
    return sparse.csr_array((values, members.astype(np.int32), starts), shape=(len(sizes), len(effective)))


def check_distinct(names: Sequence[str]) -> None:
    """Refuse a transcript name that is used twice, since results are looked up by name."""
    if len(set(names)) < len(names):
        unique, times = np.unique(names, return_counts=True)
        raise InputError(
            tr("The transcript name {names} is used twice. Give each its own name.", names=listed(unique[times > 1]))
        )


def effective_lengths(names: Sequence[str], lengths: Floats, read_length: int) -> Floats:
    """(K,) l̃_k = l_k − m + 1: the places where a read of length m can start. `names` are for the error."""
    if not read_length >= 1:
        raise InputError(tr("The read length must be at least 1."))
    effective = lengths - read_length + 1
    if short := list(compress(names, effective <= 0)):
        raise InputError(
            naming(
                short,
                "Reads of {bases} bases are longer than transcript {}. Shorten the reads or lengthen the transcript.",
                "Reads of {bases} bases are longer than transcripts {}. Shorten the reads or lengthen the transcript.",
                bases=read_length,
            )
        )
    return frozen(effective)
