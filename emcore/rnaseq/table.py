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

from emcore.errors import InputError
from emcore.files import Source
from emcore.rnaseq.problem import Problem, read_names
from emcore.tables import MISSING, Table, is_number, keyword, read_cells

# Headings and row names, as `keyword` spells them.
INDEX = {"", "unnamed0", "index"}  # what R and pandas put over their row numbers
READ = {"read", "reads", "readid", "readname", "class", "name", "id", "fragment"}
COUNT = {"count", "counts", "readcount", "readcounts", "numreads"}
LENGTH = {"effectivelength", "effectivelengths", "efflength", "efflen", "length", "lengths"}
TOTAL = {"total", "totals", "sum"}
FLAG = re.compile(r"[01]([.,]0*)?|[a-z]+", re.IGNORECASE)


def read_table(source: Source) -> Problem:
    r"""The problem that a compatibility table describes. Without effective lengths, each is 1.

    >>> problem = read_table(b"read,A,B,count\neffective length,100,400,\nr1,1,1,12\nr2,0,1,5")
    >>> problem.names, problem.effective_lengths, problem.counts
    (('A', 'B'), array([100., 400.]), array([12.,  5.]))
    """
    table = read_cells(source)
    first = _first_data_column(table)
    labels = [row[first - 1] if first else "" for row in table.rows]
    kinds = list(map(keyword, labels))
    length_rows = [i for i, kind in enumerate(kinds) if kind in LENGTH]
    count_columns = [j for j in table.find(*COUNT) if j >= first]
    if len(length_rows) > 1 or len(count_columns) > 1:
        raise InputError("The table has two rows of lengths or two count columns. Keep one of each.")
    reads = [i for i, kind in enumerate(kinds) if kind not in LENGTH]
    notices = list(table.notices)
    if reads and kinds[reads[-1]] in TOTAL:
        notices.append(f"The last row, “{labels[reads.pop()]}”, was left out: it is a total, not a read.")
    transcripts = [j for j in range(first, len(table.header)) if j not in count_columns]
    names = [table.header[j] for j in transcripts]
    _check_header(table, names)

    y = table.numbers(transcripts, reads, empty=0)
    _require(table, reads, transcripts, np.isin(y, (0, 1)), "is not 0 or 1. Write 1 if the read fits, else 0.")
    lengths, counts = np.ones((1, len(names))), np.ones((len(reads), 1))
    if length_rows:
        lengths = table.numbers(transcripts, length_rows)
        _require(table, length_rows, transcripts, lengths > 0, "is not a length. Give a number above 0.")
    if count_columns:
        counts = table.numbers(count_columns, reads)
        _require(table, reads, count_columns, counts >= 0, "is not a count. Give a number that is 0 or more.")
    class_names = [labels[i] or default for i, default in zip(reads, read_names(len(reads)), strict=True)]
    problem = Problem.from_matrix(y, lengths[0], 1, counts[:, 0], names=names, class_names=class_names)
    return replace(problem, notices=(*notices, *problem.notices))


def _first_data_column(table: Table) -> int:
    """The column after the reads' names, which row numbers may precede. It is 0 if the reads have no names."""
    first = 0
    for j, heading in enumerate(map(keyword, table.header)):
        cells = [row[j] for row in table.rows if row[j].lower() not in MISSING]
        if heading in READ or 2 * sum(map(is_number, cells)) < len(cells):
            return j + 1
        # Numbers are names if they count the rows, or at least differ from row to row and are not just 0 and 1.
        if len(set(cells)) < len(table.rows) or heading in COUNT:
            break
        if heading in INDEX or (j == 0 and not all(map(FLAG.fullmatch, cells))):
            first = j + 1
        else:
            break
    return first if table.header[0] else max(first, 1)


def _check_header(table: Table, names: Sequence[str]) -> None:
    if "" in names or (names and keyword(names[0]) in READ):
        raise InputError("A column has no name, or a row has more cells than the header. Give each column a name.")
    corner = keyword(table.header[0])
    if corner in LENGTH or (corner not in READ | INDEX and names and set(names[:-1] or names) <= {"0", "1"}):
        raise InputError("The table has no header. Add a first row that names the transcripts, such as read,A,B,C.")


def _require(table: Table, rows: Sequence[int], columns: Sequence[int], valid: np.ndarray, problem: str) -> None:
    for i, j in np.argwhere(~valid)[:1]:
        raise table.error(rows[i], columns[j], problem)
