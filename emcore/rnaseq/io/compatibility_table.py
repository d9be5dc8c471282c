"""A compatibility table: a column for each transcript, and a row for each read or class of reads.

    read,A,B,C,count
    effective length,100,400,250,
    true abundance,0.5,0.3,0.2,
    r1,1,1,0,12
    r2,0,1,0.1,5

A cell is 1 if the read fits, 0 if not, or a weight in between. The count column, the effective lengths and the true
abundances are optional.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats, frozen, normalised
from emcore.errors import InputError
from emcore.io.files import Source
from emcore.io.spreadsheets import MISSING, Table, is_number, keyword, read_cells
from emcore.language import joined, tr
from emcore.language.notices import notice, notice_naming
from emcore.rnaseq.model import to_rho
from emcore.rnaseq.problem import Problem, read_names

# Headings and row names, as `_kind` spells them: in English, then in simplified and traditional Chinese.
INDEX = {"", "unnamed0", "index", "序号", "编号", "序號", "編號"}  # what stands over row numbers
READ = {"read", "reads", "readid", "readname", "class", "name", "id", "fragment"}
READ |= {"读段", "读段名", "读段名称", "读段编号", "读段id", "读序", "片段", "名称", "名字", "类别", "等价类"}
READ |= {"讀段", "讀序", "名稱", "類別", "等價類"}
COUNT = {"count", "counts", "readcount", "readcounts", "numreads", "numberofreads", "read数", "reads数"}
COUNT |= {"计数", "数量", "数目", "个数", "条数", "次数", "频数", "读数", "读段数", "读段数量", "读段数目", "读段计数"}
COUNT |= {"計數", "數量", "數目", "個數", "條數", "次數", "頻數", "讀數", "讀段數"}
LENGTH = {"effectivelength", "effectivelengths", "efflength", "efflen", "length", "lengths"}
LENGTH |= {"有效长度", "长度", "转录本长度", "有效長度", "長度", "轉錄本長度"}
_SHARES = {"abundance", "abundances", "relativeabundance", "relativeabundances", "proportion", "proportions"}
_SHARES |= {"copies", "copynumber", "copynumbers", "molecules", "expression", "rho", "ρ", "tpm"}
TRUE_RHO = {"truth", "true", "groundtruth", *_SHARES, *(f"true{name}" for name in _SHARES)}
TRUE_RHO |= {"真值", "真实值", "丰度", "真实丰度", "相对丰度", "拷贝数"}
TRUE_RHO |= {"真實值", "豐度", "真實豐度", "相對豐度", "拷貝數"}
TRUE_ALPHA = {"alpha", "α", "truealpha", "trueα", "truereads", "truecounts"}
LIKE_A_TRUTH = re.compile(r"^(true|theta|θ)\D*$|abundance|丰度|豐度")
START = {"start", "initial", "initialguess", "prior", "初始值"}
NOTE = {"note", "notes", "comment", "comments", "remark", "remarks", "description"}
NOTE |= {"备注", "注", "注释", "说明", "描述", "備註", "備注", "註", "註釋", "說明"}
TOTAL = {"total", "totals", "sum", "subtotal", "grandtotal"}
TOTAL |= {"合计", "总计", "共计", "小计", "总和", "总数", "求和", "汇总"}
TOTAL |= {"合計", "總計", "共計", "小計", "總和", "總數"}
UNIT = re.compile(r"(?<=.)\((?:bp|nt|bases|n|reads|碱基|个|条)\)$")
WEIGHT = re.compile(r"[1１]([.,．]0*)?|[0０]|[0０]?[.,．]\d*|\d([.,]\d*)?[eE]-\d+")  # a number from 0 to 1
FLAG = re.compile(rf"{WEIGHT.pattern}|[^\W\d]+")  # that, or a word such as TRUE
SAMPLE = 1000  # the rows that a column is judged by


def read_table(source: Source) -> Problem:
    r"""The problem that a compatibility table describes. Without effective lengths, each is 1.

    A row of true abundances, in any unit, becomes `problem.truth`: shares of the molecules. Under a
    name in TRUE_ALPHA it is read as reads. A heading may have a unit such as (bp), and R's and pandas' row numbers
    are passed over. Names such as NA and 001 stay as typed. The cells that a short row lacks are 0, with a notice.

    >>> problem = read_table(b"read,A,B,count\neffective length,100,400,\nr1,1,1,12\nr2,0,1,5")
    >>> problem.names, problem.effective_lengths, problem.counts
    (('A', 'B'), array([100., 400.]), array([12.,  5.]))
    """
    table = read_cells(source)
    label_columns = _label_columns(table)
    labels = [row[label_columns[-1]] if label_columns else "" for row in table.rows]
    kinds = list(map(_kind, labels))
    length_rows = [i for i, kind in enumerate(kinds) if kind in LENGTH]
    others = [j for j in range(len(table.header)) if j not in label_columns]
    # Beside a column of names, a column "reads" says how many there are.
    count_columns = _columns(table, COUNT) or [j for j in table.find("reads") if j in others]
    if len(length_rows) > 1 or len(count_columns) > 1:
        raise InputError(tr("The table has two rows of lengths or two count columns. Keep one of each."))
    _check_rows(labels, kinds)
    not_reads = LENGTH | TOTAL | TRUE_RHO | TRUE_ALPHA
    reads = [i for i, kind in enumerate(kinds) if kind not in not_reads]
    note_columns = _columns(table, NOTE)
    transcripts = [j for j in others if j not in count_columns + note_columns]
    sum_columns = _sum_columns(table, reads, transcripts)
    transcripts = [j for j in transcripts if j not in sum_columns]
    names = [table.header[j] for j in transcripts]
    _check_header(table, names)

    y = table.numbers(transcripts, reads, empty=0)
    message = tr(
        "In row {row}, column {column}, {cell} is not 0 or 1. Write 1 if the read fits, else 0. "
        "A weight must lie between the two."
    )
    advice = "" if length_rows else tr("Name a row of lengths “effective length”.")
    _require(table, reads, transcripts, (y >= 0) & (y <= 1), joined([message, advice]))
    lengths: Floats = np.ones((1, len(names)))
    counts: Floats = np.ones((len(reads), 1))
    if length_rows:
        lengths = table.numbers(transcripts, length_rows)
        _require(
            table,
            length_rows,
            transcripts,
            lengths > 0,
            tr("In row {row}, column {column}, {cell} is not a length. Give a number above 0."),
        )
    if count_columns:
        counts = table.numbers(count_columns, reads)
        _require(
            table,
            reads,
            count_columns,
            counts >= 0,
            tr("In row {row}, column {column}, {cell} is not a count. Give a number that is 0 or more."),
        )
    class_names = [labels[i] or default for i, default in zip(reads, read_names(len(reads)), strict=True)]
    problem = Problem.from_matrix(y, lengths[0], 1, counts[:, 0], names=names, class_names=class_names)
    notices = [*table.notices, *_short_row_notices(table, labels, reads, transcripts)]
    if totals := [f"“{label}”" for label, kind in zip(labels, kinds, strict=True) if kind in TOTAL]:
        notices.append(
            notice_naming(
                totals, "The row {} was left out: it is a total, not a read.", "The rows {} were left out as totals."
            )
        )
    for j in note_columns + sum_columns:
        notices.append(notice("The column “{name}” was left out: it is not a transcript.", name=table.header[j]))
    truth = _truth(table, kinds, transcripts, problem.effective_lengths)
    return replace(problem, notices=tuple(notices), truth=truth)


def _check_rows(labels: Sequence[str], kinds: Sequence[str]) -> None:
    """Refuse a row of shares that would otherwise pass for a read's weights."""
    for kind, label in dict(zip(kinds, labels, strict=True)).items():
        if kind in START:
            raise InputError(
                tr(
                    "The row “{label}” looks like a start for EM, which a table cannot hold. Delete the row.",
                    label=label,
                )
            )
        if LIKE_A_TRUTH.search(kind) and kind not in TRUE_RHO | TRUE_ALPHA:
            raise InputError(
                tr(
                    "The row “{label}” may not be a read. If it is the truth, name it “true abundance” for molecules "
                    "or “true alpha” for reads. If it is a read, give it another name.",
                    label=label[:40],
                )
            )


def _truth(table: Table, kinds: Sequence[str], transcripts: Sequence[int], lengths: Floats) -> Floats | None:
    """(K,) the true ρ, from the row that gives the molecules or the reads."""
    rows = [i for i, kind in enumerate(kinds) if kind in TRUE_RHO or kind in TRUE_ALPHA]
    if not rows:
        return None
    if len(rows) > 1:
        raise InputError(tr("The table has two rows of true abundances. Keep one."))
    amounts = table.numbers(transcripts, rows)
    message = tr("In row {row}, column {column}, {cell} is not an abundance. Give a number that is 0 or more.")
    _require(table, rows, transcripts, amounts >= 0, message)
    if not amounts.any():
        raise InputError(tr("Every true abundance is 0. Give one above 0, or delete the row."))
    return frozen(to_rho(amounts[0], lengths) if kinds[rows[0]] in TRUE_ALPHA else normalised(amounts[0]))


def _kind(name: str) -> str:
    """A heading or a row's name as a keyword, without a unit such as (bp)."""
    return UNIT.sub("", keyword(name))


def _columns(table: Table, kinds: set[str]) -> list[int]:
    return [j for j, name in enumerate(table.header) if _kind(name) in kinds]


def _sum_columns(table: Table, reads: Sequence[int], columns: Sequence[int]) -> list[int]:
    """Those of these columns that are named as a total and hold each row's sum."""
    named = [j for j in _columns(table, TOTAL) if j in columns]
    if not named:
        return []
    sums = table.numbers([j for j in columns if j not in named], reads, empty=0).sum(axis=1)
    return [j for j in named if np.allclose(table.numbers([j], reads, empty=0)[:, 0], sums, atol=0.01)]


def _short_row_notices(
    table: Table, labels: Sequence[str], reads: Sequence[int], transcripts: Sequence[int]
) -> list[str]:
    short = [i for i in reads if i in table.short_rows and table.short_rows[i] <= transcripts[-1]]
    if not short:
        return []
    rows = [f"{table.row_numbers[i]} ({labels[i]})" if labels[i] else str(table.row_numbers[i]) for i in short]
    return [
        notice_naming(
            rows,
            "Row {} has fewer cells than the header. The cells missing at its end were read as 0.",
            "Rows {} have fewer cells than the header. The cells missing at their ends were read as 0.",
        )
    ]


def _label_columns(table: Table) -> list[int]:
    """Any columns of row numbers, then the column of the reads' names. It is empty if the reads have no names."""
    named = _columns(table, READ)[:1]
    columns: list[int] = []
    for j, heading in enumerate(map(_kind, table.header)):
        cells = [row[j] for row in table.rows[:SAMPLE] if row[j].lower() not in MISSING]
        if heading in COUNT | NOTE:
            break
        if heading in READ or 2 * sum(map(is_number, cells)) < len(cells):
            return [*columns, j]
        # Numbers are labels if they differ from row to row and could not be weights.
        counting = len(set(cells)) == min(len(table.rows), SAMPLE) and not all(map(FLAG.fullmatch, cells))
        index = heading in INDEX if heading else j == 0
        if not (index or (counting and (heading == "x" or (j == 0 and not named)))):  # R renames an index X
            break
        columns.append(j)
    return columns + named


def _check_header(table: Table, names: Sequence[str]) -> None:
    if "" in names or (not table.header[0] and any(_kind(name) in READ for name in names[:1])):
        raise InputError(tr("A column has no name, or a row has more cells than the header. Give each column a name."))
    corner = _kind(table.header[0])
    all_weights = names and all(map(WEIGHT.fullmatch, names[:-1] or names))
    if corner in LENGTH or (corner not in READ | INDEX and all_weights):
        raise InputError(tr("The table has no header. Add a first row that names the transcripts, such as read,A,B,C."))


def _require(table: Table, rows: Sequence[int], columns: Sequence[int], valid: np.ndarray, message: str) -> None:
    """Refuse the first of these cells that is not `valid`, with a message for `Table.error`."""
    for i, j in np.argwhere(~valid)[:1]:
        raise table.error(rows[i], columns[j], message)
