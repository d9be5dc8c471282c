"""A compatibility table: a column for each transcript, and a row for each read or class of reads.

    read,A,B,C,count
    effective length,100,400,250,
    r1,1,1,0,12
    r2,0,1,1,5

The count column and the row of effective lengths are optional.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats
from emcore.errors import InputError
from emcore.files import Source
from emcore.rnaseq.problem import Problem, read_names
from emcore.tables import MISSING, Table, is_number, keyword, read_cells

# Headings and row names, as `keyword` spells them.
INDEX = {"", "unnamed0", "index"}  # what R and pandas put over their row numbers
READ = {"read", "reads", "readid", "readname", "class", "name", "id", "fragment"}
COUNT = {"count", "counts", "readcount", "readcounts", "numreads"}
LENGTH = {"effectivelength", "effectivelengths", "efflength", "efflen", "length", "lengths"}
NOTE = {"note", "notes", "comment", "comments", "remark", "remarks", "description"}
TOTAL = {"total", "totals", "sum"}
FLAG = re.compile(r"[01]([.,]0*)?|[a-z]+", re.IGNORECASE)  # a cell that is 0 or 1, if it is a number
SAMPLE = 1000  # the rows that a column is judged by


def read_table(source: Source) -> Problem:
    r"""The problem that a compatibility table describes. Without effective lengths, each is 1.

    >>> problem = read_table(b"read,A,B,count\neffective length,100,400,\nr1,1,1,12\nr2,0,1,5")
    >>> problem.names, problem.effective_lengths, problem.counts
    (('A', 'B'), array([100., 400.]), array([12.,  5.]))
    """
    table = read_cells(source)
    label_columns = _label_columns(table)
    labels = [row[label_columns[-1]] if label_columns else "" for row in table.rows]
    kinds = list(map(keyword, labels))
    length_rows = [i for i, kind in enumerate(kinds) if kind in LENGTH]
    count_columns, note_columns = table.find(*COUNT), table.find(*NOTE)
    if len(length_rows) > 1 or len(count_columns) > 1:
        raise InputError("The table has two rows of lengths or two count columns. Keep one of each.")
    reads = [i for i, kind in enumerate(kinds) if kind not in LENGTH]
    notices = list(table.notices)
    if reads and kinds[reads[-1]] in TOTAL:
        notices.append(f"The last row, “{labels[reads.pop()]}”, was left out: it is a total, not a read.")
    notices += [f"The column “{table.header[j]}” was left out: it is not a transcript." for j in note_columns]
    transcripts = sorted(set(range(len(table.header))) - {*label_columns, *count_columns, *note_columns})
    names = [table.header[j] for j in transcripts]
    _check_header(table, names)

    y = table.numbers(transcripts, reads, empty=0)
    fix = "Write 1 if the read fits, else 0." + " Name a row of lengths “effective length”." * (not length_rows)
    _require(table, reads, transcripts, np.isin(y, (0, 1)), f"is not 0 or 1. {fix}")
    lengths: Floats = np.ones((1, len(names)))
    counts: Floats = np.ones((len(reads), 1))
    if length_rows:
        lengths = table.numbers(transcripts, length_rows)
        _require(table, length_rows, transcripts, lengths > 0, "is not a length. Give a number above 0.")
    if count_columns:
        counts = table.numbers(count_columns, reads)
        _require(table, reads, count_columns, counts >= 0, "is not a count. Give a number that is 0 or more.")
    class_names = [labels[i] or default for i, default in zip(reads, read_names(len(reads)), strict=True)]
    problem = Problem.from_matrix(y, lengths[0], 1, counts[:, 0], names=names, class_names=class_names)
    return replace(problem, notices=(*notices, *problem.notices))


def _label_columns(table: Table) -> list[int]:
    """Any columns of row numbers, then the column of the reads' names. It is empty if the reads have no names."""
    named = table.find(*READ)[:1]
    columns: list[int] = []
    for j, heading in enumerate(map(keyword, table.header)):
        cells = [row[j] for row in table.rows[:SAMPLE] if row[j].lower() not in MISSING]
        if heading in COUNT | NOTE:
            break
        if heading in READ or 2 * sum(map(is_number, cells)) < len(cells):
            return [*columns, j]
        # Numbers are labels if they differ from row to row and are not just 0 and 1.
        counting = len(set(cells)) == min(len(table.rows), SAMPLE) and not all(map(FLAG.fullmatch, cells))
        index = heading in INDEX if heading else j == 0
        if not (index or (counting and (heading == "x" or (j == 0 and not named)))):  # R renames an index X
            break
        columns.append(j)
    return columns + named


def _check_header(table: Table, names: Sequence[str]) -> None:
    if "" in names or (not table.header[0] and any(keyword(name) in READ for name in names[:1])):
        raise InputError("A column has no name, or a row has more cells than the header. Give each column a name.")
    corner = keyword(table.header[0])
    if corner in LENGTH or (corner not in READ | INDEX and names and set(names[:-1] or names) <= {"0", "1"}):
        raise InputError("The table has no header. Add a first row that names the transcripts, such as read,A,B,C.")


def _require(table: Table, rows: Sequence[int], columns: Sequence[int], valid: np.ndarray, problem: str) -> None:
    for i, j in np.argwhere(~valid)[:1]:
        raise table.error(rows[i], columns[j], problem)
