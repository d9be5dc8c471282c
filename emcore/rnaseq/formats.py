"""The files that salmon and kallisto write."""

import json
import re
import struct
import warnings
from typing import NamedTuple

import numpy as np

from emcore import limits
from emcore.arrays import Floats, Ints, frozen
from emcore.errors import InputError, listed
from emcore.files import Source, read_bytes, read_text
from emcore.rnaseq.problem import check_distinct
from emcore.tables import read_cells

HEADERS = {  # with the column of the counts
    "Name\tLength\tEffectiveLength\tTPM\tNumReads": 4,
    "target_id\tlength\teff_length\test_counts\ttpm": 3,
}
BUS_RECORD = np.dtype([("barcode", "<u8"), ("umi", "<u8"), ("class", "<i4"), ("count", "<u4"), ("flags", "<u8")])
DAMAGED = "It is cut short or damaged. Copy it again from the run."


class Estimates(NamedTuple):
    names: tuple[str, ...]
    lengths: Floats
    effective_lengths: Floats
    counts: Floats


class Classes(NamedTuple):
    sizes: Ints  # (F,)
    members: Ints  # each class's transcripts, end to end
    counts: Floats  # (F,)
    weights: Floats | None = None  # one for each member


class Counts(NamedTuple):
    classes: Ints  # which may repeat
    reads: Floats
    listed: int | None = None  # how many classes there are, if the file says
    pooled: bool = False  # whether the reads are from several samples or lanes


def read_estimates(source: Source) -> Estimates:
    """salmon's quant.sf or kallisto's abundance.tsv."""
    text = read_text(source)
    limits.check(text.count("\n") - 1, limits.TRANSCRIPTS, "transcripts")
    names, values = as_written(text) or as_resaved(text)
    check_distinct(names)
    if (wrong := np.flatnonzero((values < 0).any(axis=1) | (values[:, 1] == 0))).size:
        raise InputError(f"{listed(names[k] for k in wrong)} has a negative number or an effective length of 0.")
    return Estimates(names, *map(frozen, values.T))


def as_written(text: str) -> tuple[tuple[str, ...], Floats] | None:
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


def as_resaved(text: str) -> tuple[tuple[str, ...], Floats]:
    """The names and numbers of a file that has been through a spreadsheet or R."""
    table = read_cells(text.encode())
    wanted = ("Name", "target_id"), ("Length",), ("EffectiveLength", "eff_length"), ("NumReads", "est_counts")
    columns = [table.find(*headings) for headings in wanted]
    if missing := [" or ".join(headings) for headings, found in zip(wanted, columns, strict=True) if not found]:
        raise InputError(f"There is no column {missing[0]}. Use the file as the tool wrote it.")
    return tuple(row[columns[0][0]] for row in table.rows), table.numbers([found[0] for found in columns[1:]])


def read_json(source: Source) -> dict[str, object]:
    try:
        info = json.loads(read_text(source))
    except json.JSONDecodeError:
        raise InputError(DAMAGED) from None
    return info if isinstance(info, dict) else {}


def ragged(text: str) -> tuple[Floats, Ints, Ints]:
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
        raise InputError("It has text where the tool writes numbers. Use the file as the tool wrote it.") from None
    if len(values) != len(words) or not ((values >= 0) & (values < 2**53)).all():
        raise InputError(DAMAGED)
    sizes = np.diff(edges)
    return values, edges[:-1][sizes > 0], sizes[sizes > 0]


def whole_numbers(values: Floats) -> Ints:
    if (values % 1).any():
        raise InputError(DAMAGED)
    return values.astype(int)


def spans(starts: Ints, sizes: Ints) -> Ints:
    """start, start + 1, …, start + size − 1 for each start and size, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def read_salmon_classes(source: Source) -> tuple[tuple[str, ...], Classes]:
    """K, F, K names, then F lines of: size, transcripts, weights if they were asked for, and the count."""
    head = read_text(source).split(None, 2)
    if len(head) < 3 or not all(word.isdecimal() and len(word) < 12 for word in head[:2]):
        raise InputError("It does not begin with the numbers of transcripts and classes. Use it as salmon wrote it.")
    *names, lines = f"{head[2]}\n.".split(None, int(head[0]))
    values, starts, lengths = ragged(lines[:-1])
    sizes = whole_numbers(values[starts])
    weighted = bool((lengths == 2 * sizes + 2).all())
    if (len(names), len(sizes)) != (int(head[0]), int(head[1])) or not (weighted or (lengths == sizes + 2).all()):
        raise InputError(DAMAGED)
    members = whole_numbers(values[spans(starts + 1, sizes)])
    if members.max(initial=0) >= len(names):
        raise InputError(DAMAGED)
    weights = values[spans(starts + 1 + sizes, sizes)] if weighted else None
    return tuple(names), Classes(sizes, members, values[starts + lengths - 1], weights)


def read_kallisto_classes(source: Source) -> tuple[Ints, Ints]:
    """Lines of: the class's number, and its transcripts with commas between."""
    values, starts, lengths = ragged(read_text(source))
    if not len(starts) or (values[starts] != np.arange(len(starts))).any() or (lengths < 2).any():
        raise InputError(DAMAGED)
    return lengths - 1, whole_numbers(np.delete(values, starts))


def read_pseudo_counts(source: Source) -> Counts:
    """Lines of: the class's number and its reads."""
    values, _, lengths = ragged(read_text(source))
    if (lengths != 2).any():
        raise InputError("Each line must have a class and a count, with a tab between. Use it as kallisto wrote it.")
    return Counts(whole_numbers(values[::2]), values[1::2], len(lengths))


def read_bus(source: Source) -> Counts:
    """The class and the count of each record."""
    data = read_bytes(source)
    if not data.startswith(b"BUS\0") or len(data) < 20:
        raise InputError("It is not a plain BUS file. Use the output.bus that kallisto bus wrote, not compressed.")
    start = 20 + struct.unpack_from("<I", data, 16)[0]
    if start > len(data) or (len(data) - start) % BUS_RECORD.itemsize:
        raise InputError(DAMAGED)
    records = np.frombuffer(data, BUS_RECORD, offset=start)
    if (records["class"] < 0).any():
        raise InputError(DAMAGED)
    several = bool((records["barcode"] != records["barcode"][:1]).any())
    return Counts(records["class"], records["count"].astype(float), pooled=several)


def read_matrix_counts(source: Source) -> Counts:
    """Matrix Market, samples × classes: the shape, then lines of sample, class and reads, counted from 1."""
    values, _, lengths = ragged(re.sub(r"%.*", "", read_text(source)))
    if not lengths.size or (lengths != 3).any() or values[2] != len(lengths) - 1 or (values[4::3] < 1).any():
        raise InputError(DAMAGED)
    return Counts(whole_numbers(values[4::3]) - 1, values[5::3], int(values[1]), values[0] > 1)
