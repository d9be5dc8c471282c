"""A PWM and a background as people write them: a table either way round, a JASPAR file or a MEME file.

Biopython does not serve here. Its MEME reader rounds the probabilities to whole counts and takes no protein, and a
JASPAR matrix is only one of the tables that are read anyway.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np

from emcore import limits
from emcore.arrays import Floats, frozen, normalised
from emcore.errors import InputError, listed
from emcore.io.files import Source, read_text
from emcore.io.spreadsheets import AMBIGUOUS
from emcore.io.typed import read_number
from emcore.language import joined, tr, tr_in
from emcore.motif.sequences import DNA, RNA

BACKGROUND, TOTAL = {"background", "bg", "背景"}, {"total", "sum", "合计"}
MEME_MATRIX = re.compile("(?i)letter-probability matrix.*")
APART = r'%?(?:[ \t;|&]+|"?,"|",)'  # between two numbers
COMMA_IN_A_NUMBER = re.compile(rf"\d,\d+{APART}\d|\d{APART}\d+,\d|\d,\d+,? +(?:[A-Za-z][ =:]+)?\d+,\d")


@dataclass(frozen=True, eq=False)
class Matrix:
    """A PWM as it was read, scaled to probabilities. No pseudocount is added."""

    pwm: Floats  # (W, A)
    background: Floats | None  # (A,) if the text has one
    values: Literal["counts", "probabilities"]  # what was written
    motifs: int = 1  # in the file, of which this is the first


class _Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def values(self) -> list[float]:
        return [value for cell in self.cells if (value := _value(cell)) is not None]

    @property
    def words(self) -> list[str]:
        return [cell for cell in self.cells if _value(cell) is None]

    def numbers(self, first: int) -> list[float]:
        """The cells from `first` on, which must all be numbers."""
        for cell in self.cells[first:]:
            if cell.startswith("-") and _value(cell[1:]) is not None:
                raise InputError(
                    tr(
                        "Line {line} has {cell}. Give counts or probabilities, not log-odds.",
                        line=self.number,
                        cell=cell[:20],
                    )
                )
            if _value(cell) is None:
                raise InputError(
                    tr(
                        "In line {line}, “{cell}” stands where a number is needed. Correct it.",
                        line=self.number,
                        cell=cell[:20],
                    )
                )
        return _Line(self.number, self.cells[first:]).values


def _asking_for_letters(problem: str) -> InputError:
    return InputError(joined([problem, tr("Put each letter before its row or above its column.")]))


def _value(cell: str) -> float | None:
    """A number such as 12, .25, 0,25, 25% or 1/4."""
    top, is_fraction, bottom = cell.replace("%", "/100").partition("/")
    above, below = read_number(top), read_number(bottom) if is_fraction else 1
    return above / below if above is not None and below and np.isfinite(above) else None


def _lines(text: str, first: int = 1) -> list[_Line]:
    """The cells of each line, without comments and the punctuation of Python, LaTeX, Markdown and CSV."""
    text = (
        unicodedata.normalize("NFKC", text.replace("，", " ")).replace("−", "-").replace("。", ".").replace("、", " ")
    )
    text = re.sub(r"(?m)#(?!N/A|[A-Z/0]+[!?]).*$|\\(begin|end)\S*|\\hline|\b(np\.)?array\b", "", text)
    if endless := re.search(r"[\d.]{50}", text):
        raise InputError(
            tr("“{text}…” is too long for a number. Put spaces between the numbers.", text=endless[0][:20])
        )
    # A comma marks decimals or thousands only where something else parts the numbers.
    in_numbers = COMMA_IN_A_NUMBER.search(re.sub(r"[\d.]+(,[\d.]+){2,}", "x", text))
    commas = r"(?<!\d),|,(?!\d)" if in_numbers else ","
    lines = []
    for number, line in enumerate(text.split("\n"), first):
        for row in re.split(r"[\])}]\s*,\s*(?=[\[({\"'])|\\\\", line):
            cells = re.sub(rf"{commas}|[\[\](){{}}|&;:=\"'$*`]", " ", row).split()
            if cells := [cell for cell in cells if cell.strip("-/")]:
                lines.append(_Line(number, cells))
    return lines


def _places(names: list[str], alphabet: str) -> list[int]:
    """Where in the alphabet each of these names is, or −1. T and U are one base."""
    spelled = {"T": 3, "U": 3} if alphabet in (DNA, RNA) else {}
    places = {letter: c for c, letter in enumerate(alphabet)} | spelled
    return [places.get(name.upper(), -1) for name in names]


def _order(places: list[int], alphabet: str) -> list[int]:
    """Where each letter of the alphabet is among these, which must hold each once."""
    if missing := [letter for c, letter in enumerate(alphabet) if c not in places]:
        raise InputError(
            tr(
                "These letters have no numbers: {letters}. Give each of {alphabet}.",
                letters=listed(missing),
                alphabet=alphabet,
            )
        )
    if len(places) > len(alphabet):
        twice = next(alphabet[c] for c in places if places.count(c) > 1)
        raise InputError(
            tr("The letter {letter} is given twice. Give each of {alphabet} once.", letter=twice, alphabet=alphabet)
        )
    return [places.index(c) for c in range(len(alphabet))]


def _table(lines: list[_Line], rows: list[list[float]]) -> Floats:
    if not rows or not rows[0]:
        raise InputError(tr("There is no table of numbers. Give a row for each letter, such as “A 0.1 0.5 0.2”."))
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                tr(
                    "The rows differ in length: line {first} has {wanted} numbers, "
                    "and line {line} has {given}. Fill in every cell.",
                    first=lines[0].number,
                    wanted=len(rows[0]),
                    line=line.number,
                    given=len(row),
                )
            )
    return np.array(rows)


def _counts_up(values: Floats | list[float]) -> bool:
    """Whether these could number the positions, from 0 or from 1."""
    return len(values) > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _adds_up(table: Floats) -> np.ndarray:
    """Whether each row sums to 1, as far as rounding to two decimals allows."""
    return np.abs(table.sum(axis=-1) - 1) <= 0.005 * (table.shape[-1] + 1)


def _is_background(word: str) -> bool:
    return word.lower() in BACKGROUND


def _numbered(table: Floats, names: list[str]) -> tuple[Floats, Floats | None]:
    """The PWM and the background in a table with a row for each name."""
    if names and names[-1].lower() in TOTAL:
        table, names = table[:-1], names[:-1]
    named = [k for k, name in enumerate(names) if _is_background(name)]
    if not named and names and _value(names[0]) == 0:
        raise InputError(
            tr(
                "The first position is numbered 0, so it could be the background or a part of the motif. "
                "Name it bg if it is the background, or else number the positions from 1."
            )
        )
    return (np.delete(table, named[0], axis=0), table[named[0]]) if named else (table, None)


def _letters_before_rows(lines: list[_Line], alphabet: str) -> tuple[Floats, Floats | None]:
    rows = [line for line in lines if _places(line.cells[:1], alphabet) != [-1] and line.values]
    order = _order(_places([line.cells[0] for line in rows], alphabet), alphabet)
    table = _table(rows, [line.numbers(1) for line in rows])[order].T
    for line in lines[lines.index(rows[0]) :]:
        if line not in rows and not line.words:
            raise _asking_for_letters(tr("Line {line} has numbers but no letter.", line=line.number))
    above = lines[: lines.index(rows[0])]
    names = above[-1].cells[-len(table) :] if above else []
    is_header = len(names) == len(table) and (
        _counts_up(above[-1].values) or any(name.lower() in BACKGROUND | TOTAL for name in names)
    )
    return _numbered(table, names if is_header else [])


def _letters_above_columns(header: _Line, lines: list[_Line], alphabet: str) -> tuple[Floats, Floats | None]:
    size = len(alphabet)
    places = _places(header.cells, alphabet)
    order = _order([c for c in places if c >= 0], alphabet)
    after = next(n for n, c in enumerate(reversed(places)) if c >= 0)  # columns to the right of the letters'
    rows = [_Line(line.number, line.cells[: len(line.cells) - after]) for line in lines if line.values]
    # TRANSFAC ends each row with its likeliest letter.
    rows = [_Line(n, cells[:-1] if len(cells) == size + 2 and cells[-1].isalpha() else cells) for n, cells in rows]
    for line in rows:
        if len(line.values) not in (size, size + 1) or len(line.cells) > size + 2:
            line.numbers(1)
            raise InputError(
                tr("Line {line} needs {size} numbers, one for each letter. Correct it.", line=line.number, size=size)
            )
    names = [" ".join(line.cells[:-size]) for line in rows]
    if len(set(map(bool, names))) > 1:
        _table(rows, [line.values for line in rows])  # says which rows differ
    if places[0] < 0 and not any(names) and _counts_up([line.values[0] for line in rows]):
        raise InputError(
            tr("After its position, each row needs {size} numbers, one for each letter. Fill in every cell.", size=size)
        )
    return _numbered(_table(rows, [line.numbers(-size) for line in rows])[:, order], names)


def _without_letters(lines: list[_Line], size: int) -> tuple[Floats, Floats | None]:
    while lines and (not lines[0].values or len(lines[0].words) >= max(len(lines[0].values), 1)):
        lines = lines[1:]  # a title
    rows = [line for line in lines if line.values]
    table = _table(rows, [line.numbers(int(_value(line.cells[0]) is None)) for line in rows])
    for numbered in (table, table.T):
        if numbered.shape[1] == size + 1 and len(numbered) > 1 and _counts_up(numbered[:, 0]):
            if not _adds_up(numbered[:, 1:]).all():
                raise _asking_for_letters(tr("The first row or column could be counts, or number the positions."))
            return _numbered(numbered[:, 1:], [f"{numbered[0, 0]:g}"])
    ways = [way for way in (table, table.T) if way.shape[1] == size]
    if not ways:
        raise _asking_for_letters(
            tr(
                "The table is {rows} × {columns}, but a PWM has a row or a column for each of {size} letters.",
                rows=table.shape[0],
                columns=table.shape[1],
                size=size,
            )
        )
    if len(ways) == 2 and not np.array_equal(table, table.T):  # the positions are what has equal totals
        ways = [way for way in ways if _adds_up(way).all() or np.ptp(way.sum(axis=1)) < 1e-9]
        if len(ways) != 1:
            raise _asking_for_letters(
                tr("The table is {size} × {size}, so its rows could be letters or positions.", size=size)
            )
    return ways[0], None


def _typed(lines: list[_Line], alphabet: str) -> tuple[Floats, Floats | None]:
    """(W, A) the numbers of a table, and (A,) those of a background in it or beside it."""
    with_points = [cell for line in lines for cell in line.cells if "." in cell and _value(cell) is not None]
    if any(_value(cell) != 1 for cell in with_points) and all(map(AMBIGUOUS.fullmatch, with_points)):
        raise InputError(
            tr("In {cell}, the point could mark thousands or decimals. Leave it out, or add a 0.", cell=with_points[0])
        )
    for n, line in enumerate(lines):
        places = _places(line.cells, alphabet)
        if not line.values and len(places) - places.count(-1) >= max(3, len(places) - 2):
            return _letters_above_columns(line, lines[n + 1 :], alphabet)
    beside = [line for line in lines if _is_background(line.cells[0]) and line.values and not _counts_up(line.values)]
    taken = {line.number for line in beside}
    lines = [line for line in lines if line.number not in taken]
    if sum(_places(line.cells[:1], alphabet) != [-1] and bool(line.values) for line in lines) > 1:
        table, background = _letters_before_rows(lines, alphabet)
    else:
        table, background = _without_letters(lines, len(alphabet))
    return table, _frequencies(beside, alphabet) if beside else background


def _frequencies(lines: list[_Line], alphabet: str) -> Floats:
    """(A,) a number for each letter: in the alphabet's order, or in the order in which the letters are named."""
    for line in lines:
        _Line(line.number, [cell for cell in line.cells if re.search(r"\d", cell)]).numbers(0)
    values = [value for line in lines for value in line.values]
    places = [c for line in lines for c in _places(line.words, alphabet) if c >= 0]
    order = _order(places, alphabet) if places else range(len(alphabet))
    if len(values) != len(alphabet):
        raise InputError(
            tr(
                "The background needs {size} numbers, one for each of {alphabet}, and this has {given}.",
                size=len(alphabet),
                alphabet=alphabet,
                given=len(values),
            )
        )
    return np.array(values)[list(order)]


def _below(heading: re.Match[str], longest_word: int) -> list[_Line]:
    """The unbroken lines of numbers after a heading's line."""
    text, end = heading.string, heading.end()
    lines = _lines(text[end : end + limits.PWM_CHARACTERS], 1 + text.count("\n", 0, end))
    return list(takewhile(lambda line: line.values and all(len(word) <= longest_word for word in line.words), lines))


def _meme(heading: re.Match[str], alphabet: str) -> tuple[Floats, Floats | None]:
    """The motif under a MEME_MATRIX, in MEME's minimal format or in the text that MEME writes."""
    stated = re.search(r"ALPHABET= *(\S+)", heading.string)
    if stated and _places(list(stated[1]), alphabet) != list(range(len(alphabet))):
        raise InputError(
            tr(
                "This motif's alphabet is {stated}, but the sequences' is {alphabet}.",
                stated=stated[1][:30],
                alphabet=alphabet,
            )
        )
    rows = _below(heading, 0)
    table, width = _table(rows, [line.values for line in rows]), re.search(r"\bw= *(\d{1,9})", heading[0])
    if table.shape[1] != len(alphabet):
        raise InputError(
            tr(
                "This motif has {columns} letters, but the sequences have {size}.",
                columns=table.shape[1],
                size=len(alphabet),
            )
        )
    if width and int(width[1]) != len(table):
        raise InputError(
            tr(
                "The file says w= {width}, but its matrix has {rows} whole rows. Copy it again.",
                width=width[1],
                rows=len(table),
            )
        )
    background = re.search("Background letter frequencies.*", heading.string)
    return table, _frequencies(_below(background, 1), alphabet) if background else None


def _scaled_background(values: Floats) -> Floats:
    if not values.all():
        raise InputError(tr("Every letter needs a background above 0, because R divides by it."))
    if values.max() < 1 and not _adds_up(values):
        raise InputError(
            tr("The background's probabilities add up to {total:.3g}, not 1. Correct them.", total=values.sum())
        )
    return frozen(normalised(values))


def _scaled(table: Floats, background: Floats | None) -> Matrix:
    limits.check(len(table), limits.WIDTH, tr_in("counted", "columns in a PWM"))
    if not len(table):
        raise InputError(tr("There is a background, but no PWM. Give a row for each letter, such as “A 0.1 0.5 0.2”."))
    whole = (table == table.round()).all()
    are_probabilities = not whole and (table.max() <= 1 or 2 * _adds_up(table).sum() >= len(table))
    for k in np.flatnonzero(~_adds_up(table) if are_probabilities else table.sum(axis=1) == 0):
        raise InputError(
            tr("Column {k} of the PWM adds up to {total:.3g}, not 1. Correct it.", k=k + 1, total=table[k].sum())
        )
    background = None if background is None else _scaled_background(background)
    return Matrix(frozen(normalised(table)), background, "probabilities" if _adds_up(table).all() else "counts")


def read_pwm(source: Source, alphabet: str = DNA) -> Matrix:
    r"""The first PWM in a file or in pasted text, with its background if it has one.

    >>> read_pwm(b"A 3 0\nT 1 2\nG 0 2\nC 0 0").pwm
    array([[0.75, 0.  , 0.  , 0.25],
           [0.  , 0.  , 0.5 , 0.5 ]])
    """
    text = read_text(source, limits.PWM_BYTES).replace("\N{NO-BREAK SPACE}", " ")
    if matrices := list(MEME_MATRIX.finditer(text)):
        return replace(_scaled(*_meme(matrices[0], alphabet)), motifs=len(matrices))
    # JASPAR begins each motif with a > line, which is blanked so that the others keep their numbers.
    heads = list(re.finditer(r"(?m)^[ \t]*>", text))
    text = re.sub(r"(?m)^[ \t]*>.*", "", text[: heads[1].start()] if len(heads) > 1 else text)
    limits.check(len(text), limits.PWM_CHARACTERS, tr_in("counted", "characters in a PWM"))
    return replace(_scaled(*_typed(_lines(text), alphabet)), motifs=max(len(heads), 1))


def read_background(source: Source, alphabet: str = DNA) -> Floats:
    """(A,) a count or a probability for each letter, scaled to sum to 1.

    >>> read_background(b"A 0.3, T 0.3, G 0.2, C 0.2")
    array([0.3, 0.2, 0.2, 0.3])
    """
    return _scaled_background(_frequencies(_lines(read_text(source, limits.PWM_CHARACTERS)), alphabet))


def written_pwm(pwm: Iterable[Iterable[float]], background: Iterable[float] | None, alphabet: str) -> str:
    """A row for each letter, as `read_pwm` reads it. A background is the first column."""
    columns = [[f"{p:.6g}" for p in column] for column in ([] if background is None else [background]) + list(pwm)]
    header = [] if background is None else ["\t".join(["", "bg", *map(str, range(1, len(columns)))])]
    return "\n".join([*header, *map("\t".join, zip(alphabet, *columns, strict=False))])
