"""The files that salmon and kallisto write."""

import io
import json
import re
import struct
import warnings
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore import limits
from emcore.arrays import Floats, Ints, frozen, index_ranges
from emcore.errors import InputError, listed
from emcore.io import streams
from emcore.io.files import Source, read_text
from emcore.io.spreadsheets import keyword, read_cells
from emcore.language import phrase, tr, tr_in
from emcore.language.notices import notice
from emcore.rnaseq.io.compatibility_table import TOTAL
from emcore.rnaseq.problem import check_distinct

HEADERS = {  # with the column of the counts
    "Name\tLength\tEffectiveLength\tTPM\tNumReads": 4,
    "target_id\tlength\teff_length\test_counts\ttpm": 3,
}
BUS_RECORD = np.dtype([("barcode", "<u8"), ("umi", "<u8"), ("class", "<i4"), ("count", "<u4"), ("flags", "<u8")])
EMPTY = phrase("It is empty. Check that the run finished, and copy it again.")
DAMAGED = phrase("It is cut short or damaged. Copy it again from the run.")


class Estimates(NamedTuple):
    """A tool's own answer. Each array is (K,)."""

    names: tuple[str, ...]
    lengths: Floats
    effective_lengths: Floats
    counts: Floats
    notices: tuple[str, ...] = ()


class ClassList(NamedTuple):
    """F classes of reads, as a tool lists them."""

    sizes: Ints  # (F,)
    members: Ints  # each class's transcripts, end to end
    counts: Floats  # (F,)
    weights: Floats | None = None  # one for each member

    def without_bins(self) -> "ClassList":
        """The first half of each class's members. In salmon 0.14 the second half are range bins, not transcripts."""
        halves = self.sizes // 2
        return self._replace(
            sizes=halves, members=self.members[index_ranges(np.cumsum(self.sizes) - self.sizes, halves)]
        )


class ClassCounts(NamedTuple):
    """kallisto's reads for each class number."""

    classes: Ints  # class numbers, which may repeat
    reads: Floats
    listed: int | None = None  # how many classes there are, if the file says
    pooled: bool = False  # whether the reads are from several samples or lanes


def _filled_text(source: Source) -> str:
    text = read_text(source)
    if not text or text.isspace():
        raise InputError(tr(EMPTY))
    return text


def read_estimates(source: Source) -> Estimates:
    """salmon's quant.sf or kallisto's abundance.tsv."""
    text = _filled_text(source)
    limits.check(text.count("\n") - 1, limits.TRANSCRIPTS, tr_in("counted", "transcripts"))
    names, values = _parse_as_written(text) or _parse_resaved(text)
    notices = []
    if len(names) > 1 and keyword(names[-1]) in TOTAL and np.allclose(values[-1, 2], values[:-1, 2].sum(), 1e-3):
        notices.append(
            notice("The last row of the estimates, {name}, adds up the others and was left out.", name=names[-1])
        )
        names, values = names[:-1], values[:-1]
    check_distinct(names)
    if (wrong := np.flatnonzero((values < 0).any(axis=1))).size:
        raise InputError(
            tr(
                "There is a negative number for {names}. Use the tool's own file.",
                names=listed(names[k] for k in wrong),
            )
        )
    if (wrong := np.flatnonzero((values[:, 1] == 0) & (values[:, 2] > 0))).size:
        raise InputError(
            tr(
                "There are reads but an effective length of 0 for {names}. Use the tool's own file.",
                names=listed(names[k] for k in wrong),
            )
        )
    lengths, effective_lengths, counts = map(frozen, values.T)
    return Estimates(names, lengths, effective_lengths, counts, tuple(notices))


def _parse_as_written(text: str) -> tuple[tuple[str, ...], Floats] | None:
    """The names and numbers of a file in the tool's own layout, which can be far larger than a spreadsheet's table."""
    header, _, body = text.partition("\n")
    if header not in HEADERS:
        return None
    cells = body.rstrip("\n").replace("\n", "\t").split("\t")
    try:
        values = np.array([cells[j::5] for j in (1, 2, HEADERS[header])], dtype=float).T
    except ValueError:
        return None
    plain = len(cells) % 5 == 0 and np.isfinite(values).all() and not re.search(r"""\n['" ]| \t""", text)
    return (tuple(cells[::5]), values) if plain else None


def _parse_resaved(text: str) -> tuple[tuple[str, ...], Floats]:
    """The names and numbers of a file that has been through a spreadsheet or R."""
    table = read_cells(text.encode())
    wanted = ("Name", "target_id"), ("Length",), ("EffectiveLength", "eff_length"), ("NumReads", "est_counts")
    columns = [table.find(*headings) for headings in wanted]
    if missing := [headings for headings, found in zip(wanted, columns, strict=True) if not found]:
        either = tr_in("between alternatives", " or ").join(missing[0])
        raise InputError(tr("There is no column {heading}. Use the file as the tool wrote it.", heading=either))
    return tuple(row[columns[0][0]] for row in table.rows), table.numbers([found[0] for found in columns[1:]])


def read_json(source: Source) -> dict[str, object]:
    """A JSON file's top-level object, or an empty one if it holds something else."""
    try:
        info = json.loads(read_text(source))
    except json.JSONDecodeError:
        raise InputError(tr(DAMAGED)) from None
    return info if isinstance(info, dict) else {}


def _numbers_by_line(text: str) -> tuple[Floats, Ints, Ints]:
    """All the numbers of a text, with the index of each line's first and how many it has. Empty lines are skipped."""
    text = text.translate(str.maketrans(',;"', "   "))
    letters = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    filled = letters > ord(" ")
    words = np.flatnonzero(filled[1:] & ~filled[:-1])
    edges = np.searchsorted(words, np.flatnonzero(letters == ord("\n")))
    try:
        with warnings.catch_warnings(action="error"):
            values = np.fromstring(text, sep=" ") if words.size else np.empty(0)
    except (ValueError, DeprecationWarning):
        raise InputError(tr("It has text where the tool writes numbers. Use the file as the tool wrote it.")) from None
    if len(values) != len(words) or not ((values >= 0) & (values < 2**53)).all():
        raise InputError(tr(DAMAGED))
    sizes = np.diff(edges)
    return values, edges[:-1][sizes > 0], sizes[sizes > 0]


def _integers(values: Floats) -> Ints:
    if (values % 1).any():
        raise InputError(tr(DAMAGED))
    return values.astype(int)


def read_salmon_classes(source: Source) -> tuple[tuple[str, ...], ClassList]:
    """K, F, K names, then F lines of: size, transcripts, weights if they were asked for, and the count."""
    head = _filled_text(source).split(None, 2)
    if len(head) < 3 or not all(word.isdecimal() and len(word) < 12 for word in head[:2]):
        raise InputError(
            tr("It does not begin with the numbers of transcripts and classes. Use it as salmon wrote it.")
        )
    *names, lines = f"{head[2]}\n.".split(None, int(head[0]))
    values, starts, lengths = _numbers_by_line(lines[:-1])
    sizes = _integers(values[starts])
    if (len(names), len(sizes)) != (int(head[0]), int(head[1])):
        raise InputError(tr(DAMAGED))
    if not sizes.size:
        raise InputError(
            tr("It is empty of classes, so no read matched a transcript. Check the run's index and reads.")
        )
    n_weights = lengths - sizes - 2
    binned = bool((2 * n_weights == sizes).all())  # salmon 0.14 has a weight for each transcript, and none for a bin
    if not (binned or (n_weights == sizes).all() or not n_weights.any()):
        raise InputError(tr(DAMAGED))
    members = _integers(values[index_ranges(starts + 1, sizes)])
    weights = values[index_ranges(starts + 1 + sizes, n_weights)] if n_weights.any() else None
    classes = ClassList(sizes, members, values[starts + lengths - 1], weights)
    return tuple(names), classes.without_bins() if binned else classes


def read_kallisto_classes(source: Source) -> tuple[Ints, Ints]:
    """Each class's size, and their transcripts end to end. A line has the class's number, then its transcripts."""
    sizes, members, count = [], [], 0
    for text in streams.texts(source):
        values, starts, lengths = _numbers_by_line(text)
        if (values[starts] != count + np.arange(len(starts))).any() or (lengths < 2).any():
            raise InputError(tr(DAMAGED))
        sizes.append(lengths - 1)
        members.append(_integers(np.delete(values, starts)))
        count += len(starts)
        limits.check_so_far(count, limits.CLASSES, tr_in("counted", "classes"))
    if not count:
        raise InputError(tr(EMPTY))
    return np.concatenate(sizes), np.concatenate(members)


def read_pseudo_counts(source: Source) -> ClassCounts:
    """Lines of: the class's number and its reads."""
    values, _, lengths = _numbers_by_line(_filled_text(source))
    if (lengths != 2).any():
        raise InputError(
            tr("Each line must have a class and a count, with a tab between. Use it as kallisto wrote it.")
        )
    return ClassCounts(_integers(values[::2]), values[1::2], len(lengths))


def read_bus(source: Source) -> ClassCounts:
    """The reads of each class, added up a block at a time. After bustools sort, a record counts many reads."""
    blocks = streams.blocks(source)
    first = next(blocks, b"")
    if not first:
        raise InputError(tr(EMPTY))
    if not first.startswith(b"BUS\0") or len(first) < 20:
        raise InputError(
            tr(
                "It is not a plain BUS file. Use the one that kallisto bus or bustools sort wrote, "
                "or undo bustools compress with bustools decompress."
            )
        )
    start = 20 + struct.unpack_from("<I", first, 16)[0]
    if start > len(first):
        raise InputError(tr(DAMAGED))
    reads, barcodes, unfinished = np.zeros(0), set(), b""
    for block in chain([first[start:]], blocks):
        data = unfinished + block
        records = np.frombuffer(data, BUS_RECORD, len(data) // BUS_RECORD.itemsize)
        unfinished = data[records.nbytes :]
        if not records.size:
            continue
        classes, barcode = records["class"], records["barcode"]
        if classes.min() < 0 or classes.max() >= limits.CLASSES:
            raise InputError(tr(DAMAGED))
        if classes.max() >= len(reads):
            reads = np.pad(reads, (0, classes.max() + 1 - len(reads)))
        np.add.at(reads, classes, records["count"].astype(float))
        barcodes |= {barcode.min(), barcode.max()}
    if unfinished:
        raise InputError(tr(DAMAGED))
    return ClassCounts(np.arange(len(reads)), reads, pooled=len(barcodes) > 1)


def read_matrix_counts(source: Source) -> ClassCounts:
    """Matrix Market, samples × classes."""
    from scipy.io import mminfo, mmread

    data = f"{_filled_text(source).strip()}\n".encode()
    try:
        samples, classes, entries, *_ = mminfo(io.BytesIO(data))
        if entries > data.count(b"\n"):  # scipy would set aside room for them all
            raise InputError(tr(DAMAGED))
        matrix = sparse.coo_array(mmread(io.BytesIO(data)))
    except (ValueError, OverflowError):
        raise InputError(tr(DAMAGED)) from None
    if np.iscomplexobj(matrix.data) or not ((matrix.data >= 0) & (matrix.data < 2**53)).all():
        raise InputError(tr(DAMAGED))
    return ClassCounts(matrix.col, matrix.data.astype(float), classes, samples > 1)
