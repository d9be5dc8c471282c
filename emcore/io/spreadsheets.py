"""Tables as people and spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import numpy as np

from emcore import limits
from emcore.arrays import Floats
from emcore.errors import InputError
from emcore.io.files import ZIP, Source, read_bytes, read_decoded
from emcore.language import tr, tr_in
from emcore.language.notices import notice

HEAD = 50  # the rows that the separator and the header are judged by
MISSING = {"", "na", "nan", "<na>", "n/a", "#n/a"}
TRUTH = {  # spreadsheets write these in their own language
    **dict.fromkeys(["true", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "是", "真"], 1.0),
    **dict.fromkeys(["false", "no", "falsch", "faux", "falso", "onwaar", "否", "假"], 0.0),
}
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # its mark could be for decimals or for thousands
NUMBER = {  # by decimal mark
    mark: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}([{other} '’])\d{{3}}(?:\1\d{{3}})*|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:e[+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
FULL_WIDTH = {"，": ",", "、": ",", "；": ";", "\u3000": " "}  # separators as a Chinese keyboard types them
FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@].)", re.DOTALL)  # how one starts; a lone + or - is a strand


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as text, without the spaces around them. Every row is as long as the header."""

    header: tuple[str, ...]
    rows: Sequence[Sequence[str]]
    row_numbers: Sequence[int]  # as a spreadsheet shows them
    decimal_point: bool = False  # whether the format itself says that 1.234 is a little over 1
    notices: tuple[str, ...] = ()
    short_rows: Mapping[int, int] = field(default_factory=dict)  # how many cells each row that was padded came with
    long_rows: frozenset[int] = frozenset()  # those that came with more cells than the header, if only empty ones

    def find(self, *names: str) -> list[int]:
        """The columns with one of these names, whatever their case and spacing."""
        wanted = set(map(keyword, names))
        return [j for j, name in enumerate(self.header) if keyword(name) in wanted]

    def numbers(self, columns: Sequence[int], rows: Sequence[int] | None = None, empty: float | None = None) -> Floats:
        """(rows, columns) these cells as finite numbers. An empty or NA cell is `empty`, or by default refused."""
        picked = range(len(self.rows)) if rows is None else rows
        cells = [self.rows[i][j] for i in picked for j in columns]
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = self._number(cell, empty)
            except InputError as problem:
                i, j = divmod(cells.index(cell), len(columns))
                raise self.error(picked[i], columns[j], str(problem)) from None
        return np.fromiter(map(values.__getitem__, cells), float, len(cells)).reshape(len(picked), len(columns))

    def error(self, row: int, column: int, message: str) -> InputError:
        """An error about a cell, given by its indices. `message` has the fields {row}, {column} and {cell}."""
        cell = self.rows[row][column]
        shown = f"“{cell[:40]}”" if cell else tr("an empty cell")
        return InputError(
            message.format(row=self.row_numbers[row], column=self.header[column] or column + 1, cell=shown)
        )

    def _number(self, cell: str, empty: float | None) -> float:
        """A cell's value. An InputError holds a message for `error` to fill in."""
        text = _plain(cell)
        if text in MISSING:
            if empty is None:
                raise InputError(
                    tr("In row {row}, column {column}, {cell} stands where a number is needed. Fill it in.")
                )
            return empty
        if text in TRUTH:
            return TRUTH[text]
        marks = _decimal_marks(text)
        if ambiguous := AMBIGUOUS.fullmatch(text):
            marks = "".join(self._marks_in_use | ({ambiguous[1]} & {"."} if self.decimal_point else set()))
            if len(marks) != 1:
                thousands, fraction = text.replace(ambiguous[1], ""), text.replace(",", ".")
                message = tr(
                    "In row {row}, column {column}, {cell} is ambiguous: "
                    "its “{mark}” could mark thousands or decimals. Write {thousands} or {fraction}0."
                )
                place = {name: f"{{{name}}}" for name in ("row", "column", "cell")}  # left for `error`
                raise InputError(message.format(mark=ambiguous[1], thousands=thousands, fraction=fraction, **place))
        if marks and math.isfinite(value := float(re.sub(rf"[^\de+\-{marks[0]}]", "", text).replace(",", "."))):
            return value
        raise InputError(tr("In row {row}, column {column}, {cell} is not a number. Correct it."))

    @cached_property
    def _marks_in_use(self) -> set[str]:
        """The decimal marks of the cells that can be read only one way, names in the first column apart."""
        cells = set(chain.from_iterable(row[1:] for row in self.rows))
        return {_decimal_marks(_plain(cell)) for cell in cells} & {".", ","}


def keyword(name: str) -> str:
    """A heading without its case, spaces and punctuation.

    >>> keyword(" Effective_Length")
    'effectivelength'
    """
    return re.sub(r"[\s_.:-]", "", _plain(name))


def is_number(cell: str) -> bool:
    """Whether a cell could be read as a number. TRUE and FALSE can."""
    return _plain(cell) in TRUTH or bool(_decimal_marks(_plain(cell)))


def _plain(cell: str) -> str:
    """Lower case, with ASCII for full-width forms. A full-width comma separates things, and is never in a number."""
    return unicodedata.normalize("NFKC", cell.replace("，", "、")).casefold().replace("−", "-").replace("。", ".")


def _decimal_marks(text: str) -> str:
    """The decimal marks under which this is a number."""
    return "".join(mark for mark, pattern in NUMBER.items() if pattern.fullmatch(text))


def read_cells(source: Source, is_header: Callable[[Sequence[str]], bool] | None = None) -> Table:
    r"""The table in a text file or an .xlsx workbook, from its header row on, without empty rows and columns.

    A caller that knows its headings gives `is_header`. Otherwise the header is told by the table's shape.

    >>> table = read_cells(b"My reads\n\nread;A\nNA;0,5\n")
    >>> table.header, table.rows, table.numbers([1])
    (('read', 'A'), [['NA', '0,5']], array([[0.5]]))
    """
    data = read_bytes(source, limits.TEXT_BYTES)
    if data.startswith(ZIP):
        (grid, notices), decimal_point = _workbook_cells(data), True
    else:
        text, about_encoding = read_decoded(data)
        separator = _separator(text)
        grid, about_separators = _text_cells(text, separator)
        notices, decimal_point = [*about_encoding, *about_separators], separator == ","
    widths = list(map(len, grid))
    width = max(widths, default=0)
    limits.check(width, limits.TABLE_COLUMNS, tr_in("counted", "columns"))
    limits.check(width * len(grid), limits.TABLE_CELLS, tr_in("counted", "cells"))
    for typed in grid:
        typed += [""] * (width - len(typed))
    clean = {cell: _unguarded(cell.strip()) for cell in set(chain.from_iterable(grid))}
    cells = np.array([list(map(clean.__getitem__, row)) for row in grid], dtype=object, ndmin=2)
    filled = cells != ""
    for row in np.flatnonzero(filled.sum(axis=1) == 1):
        filled[row] &= not cells[row, 0].startswith(("#", "```"))  # a comment, or the fence around pasted text
    used = np.flatnonzero(filled.any(axis=1))
    if not used.size:
        raise InputError(tr("The table is empty. Paste or upload a header row and at least one row below it."))
    known = next((n for n, row in enumerate(used[:HEAD]) if is_header and is_header(cells[row])), None)
    used = used[_header_row(cells[used], filled[used]) if known is None else known :]
    columns = np.flatnonzero(filled[used].any(axis=0))
    header, *rows = cells[np.ix_(used, columns)].tolist()
    if not rows:
        raise InputError(tr("The table has no row below its header. Add at least one."))
    extra = np.take(widths, used[1:]) - widths[used[0]]  # cells that each row has more than the header
    may_lack_one = known is None or (extra == 1).all()
    if may_lack_one and header[0] and not header[-1] and 2 * sum(bool(row[-1]) for row in rows) >= len(rows):
        header, extra = ["", *header[:-1]], extra - 1  # R's write.table has no heading over the row names
    given = np.searchsorted(columns, np.take(widths, used[1:])).tolist()
    short_rows = {i: count for i, count in enumerate(given) if count < len(header)}
    long_rows = frozenset(np.flatnonzero(extra > 0).tolist())
    return Table(tuple(header), rows, (used[1:] + 1).tolist(), decimal_point, tuple(notices), short_rows, long_rows)


def _header_row(cells: np.ndarray, filled: np.ndarray) -> int:
    """The first row that spans the table, since titles are narrower."""
    reach = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    rows = np.flatnonzero(reach > filled.argmax(axis=1).min() + 1)[:HEAD]
    if not rows.size:
        raise InputError(tr("The table has only one column. Separate its cells with commas, semicolons or tabs."))

    def is_words(row: int) -> bool:
        return 2 * sum(map(is_number, cells[row])) < filled[row].sum()

    widest = rows[reach[rows].argmax()]
    if is_words(widest):
        return widest
    # The widest row is mostly numbers, so it is data if a shorter row above it can be the header.
    headers = [row for row in rows[rows < widest] if is_words(row) or reach[row] == reach[widest] - 1]
    return max(headers, key=reach.__getitem__, default=widest)


def _separator(text: str) -> str:
    """The separator that splits the most of the first lines into equally many cells."""
    head = islice(filter(str.strip, text[: 2**20].split("\n")), HEAD)
    lines = [line[:100_000].translate(str.maketrans(FULL_WIDTH)) for line in head]

    def agreeing(separator: str) -> tuple[int, int]:
        widths = Counter(len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines)
        del widths[1]
        return widths.total(), max(widths.values(), default=0)

    best = max("\t;,", key=agreeing)
    return best if 2 * agreeing(best)[0] > len(lines) else max((best, " "), key=agreeing)


def _text_cells(text: str, separator: str) -> tuple[list[list[str]], list[str]]:
    """Each row's cells, and a notice if full-width separators were needed.

    These split only a row that is too short without them, since a name or a note may hold one as punctuation.
    """
    rows = _split(text, separator)
    marks = [mark for mark, plain in FULL_WIDTH.items() if mark in text and (plain == " ") == (separator == " ")]
    if not marks:
        return rows, []
    split_rows = _split(re.sub("|".join(marks), separator, text), separator)
    if len(split_rows) != len(rows):  # a cell of several lines, quoted after a full-width separator
        rows = [row[:1] for row in split_rows]
    pairs = [
        (row, row if row and row[0].startswith("#") else split) for row, split in zip(rows, split_rows, strict=True)
    ]
    votes = Counter(width for pair in pairs for width in set(map(len, pair)) if width > 1)
    width = max(sorted(votes, reverse=True), key=votes.__getitem__, default=0)
    chosen = [split if len(row) < width else row for row, split in pairs]
    return chosen, [notice("Full-width punctuation between cells was read as a separator.")] if chosen != rows else []


def _split(text: str, separator: str) -> list[list[str]]:
    limits.check(text.count(separator) + text.count("\n"), limits.TABLE_CELLS, tr_in("counted", "cells"))
    # An empty line is added, which is a row of its own unless an open quotation takes it in.
    reader = csv.reader(io.StringIO(text.rstrip("\n") + "\n\n"), delimiter=separator, skipinitialspace=True)
    try:
        *rows, added = reader
    except csv.Error:
        raise InputError(tr('A cell is far too long, or a quotation mark (") is never closed. Correct it.')) from None
    if added:
        raise InputError(tr('A quotation mark (") in the table is never closed. Close it or remove it.'))
    return rows


def _workbook_cells(data: bytes) -> tuple[list[list[str]], list[str]]:
    """The cells of the first sheet that has a table, and a notice if there are other sheets."""
    from openpyxl import load_workbook

    grid: list[list[str]] = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            size = sum(part.file_size for part in archive.infolist())
            if size > limits.WORKBOOK_BYTES:
                raise InputError(
                    tr(
                        "EMstep takes at most {limit:,.0f} MB inside a workbook (CSV can be larger), and this file has "
                        "more. Use a part of it.",
                        limit=limits.WORKBOOK_BYTES / 2**20,
                    )
                )
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # the stored ones can be wrong
                grid, width = [], 0
                for row in sheet.iter_rows(values_only=True):
                    grid.append(["" if cell is None else str(cell) for cell in row])
                    width = max(width, len(row))
                    limits.check(width * len(grid), limits.TABLE_CELLS, tr_in("counted", "cells"))
                if sum(len(row) - row.count("") > 1 for row in grid) > 1:
                    break
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            tr("This is not an .xlsx workbook, or it is damaged. Save the table as .xlsx or CSV.")
        ) from None
    notices = [notice("The table was read from the sheet “{title}”.", title=sheet.title)] if len(sheets) > 1 else []
    return [row + [""] * (width - len(row)) for row in grid], notices


def write_table(header: Sequence[object], rows: Iterable[Sequence[object]], sep: str = ",") -> str:
    """CSV, or with a tab TSV. Text that a spreadsheet would take for a formula gets a ', which `read_cells` removes.

    >>> print(write_table(["name", "x"], [["=1+1", -0.5]]), end="")
    name,x
    '=1+1,-0.5
    """

    def written(cell: object) -> object:
        if isinstance(cell, float | int | np.number):  # 1.2340 cannot be taken for a thousand and more
            return f"{cell!s}0" if sep != "," and AMBIGUOUS.fullmatch(str(cell)) else cell
        text = "" if cell is None else str(cell).replace("\r", "\n")
        return f"'{text}" if FORMULA.match(text) and not NUMBER["."].fullmatch(text.lower()) else text

    out = io.StringIO()
    csv.writer(out, delimiter=sep, lineterminator="\n").writerows(map(written, row) for row in chain([header], rows))
    return out.getvalue()


def for_spreadsheet(text: str) -> bytes:
    r"""CSV or TSV text as a file to download. Excel reads UTF-8 only after a byte-order mark.

    ASCII gets no mark: it needs none, and a simple program would take it for part of the first heading.

    >>> for_spreadsheet("read,A"), for_spreadsheet("read,α")
    (b'read,A', b'\xef\xbb\xbfread,\xce\xb1')
    """
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _unguarded(cell: str) -> str:
    """A cell without the ' that `write_table` puts before a formula."""
    return cell[1:].strip() if cell.startswith("'") and FORMULA.match(cell) else cell
