"""A student's table of iterations, laid over a run's own: which cell is which, and how finely each is written."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from emcore import em
from emcore.arrays import Floats
from emcore.errors import InputError, listed
from emcore.io.spreadsheets import Table, keyword
from emcore.language import tr

NOT_FINITE = re.compile(r"[+\-−]?(nan|inf|infinity|∞)|#(div/0|num)!", re.IGNORECASE)
SINGLE_PRECISION = 2e-6  # relative; code in float32 is not wrong

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Row:
    """One of the student's rows, in the run's C columns."""

    texts: list[str]  # (C,) as written
    values: Floats  # (C,) NaN where there is no finite number
    units: Floats  # (C,) one unit in the last place that was written

    @property
    def not_finite(self) -> Mask:
        """(C,) the cells that say NaN or infinity."""
        return np.array([bool(NOT_FINITE.fullmatch(text)) for text in self.texts])

    def differs_from(self, exact: Floats) -> Mask:
        """(C,) the cells that are not `exact`, rounded or cut off. What is not finite differs from nothing."""
        slack = SINGLE_PRECISION * np.maximum(np.abs(exact), 1)
        short_by = (exact - self.values) * np.where(exact < 0, -1, 1)
        return np.isfinite(exact) & ((short_by >= self.units + slack) | (-short_by > self.units / 2 + slack))


def without_hash(table: Table) -> Table:
    """numpy's savetxt begins its header with “# ”. Where spaces separate the cells, that has shifted every heading."""
    first, *others = table.header
    if first == "#" and len(table.short_rows) == len(table.rows):
        short_rows = {i: count for i, count in table.short_rows.items() if count < len(others)}
        return replace(table, header=tuple(others), rows=[row[:-1] for row in table.rows], short_rows=short_rows)
    return replace(table, header=(first.removeprefix("# "), *others))


def kind_of(name: str) -> str:
    """What a column holds: alpha, rho, p, background and so on."""
    return name.partition("_")[0]


def find_columns(table: Table, names: list[str]) -> dict[int, int]:
    """The table's column for each of ours that it has. Case and punctuation count only where names need them."""
    exact, loose, ours = {name: j for j, name in enumerate(table.header)}, defaultdict(list), set(names)
    for j, name in enumerate(table.header):
        if name not in ours:
            loose[keyword(name.replace("α", "alpha").replace("ρ", "rho"))].append(j)
    found = {}
    for i, name in enumerate(names):
        if len(matches := [exact[name]] if name in exact else loose.pop(keyword(name), [])) > 1:
            raise InputError(tr("The table has more than one column {name}. Keep one.", name=name))
        if matches:
            found[i] = matches[0]
    if not found:
        raise InputError(
            tr(
                "The table has none of this run's columns. Name them {names}, as in the lab's CSV.",
                names=listed(names, 4),
            )
        )
    return found


def find_rows(table: Table, steps: list[em.Step]) -> dict[int, int]:
    """The table's row for each of ours that it has. A move repeats an iteration's number, or has no row."""
    if not (column := table.find("iteration", "iter")):
        plain = [i for i, step in enumerate(steps) if step.kind != "move"]
        return dict(zip(plain, range(len(table.rows)), strict=False))
    waiting, found = defaultdict(list), {}
    for i, step in enumerate(steps):
        waiting[step.iteration].append(i)
    for row, iteration in enumerate(table.numbers(column[:1])[:, 0].tolist()):
        if iteration < 0 or iteration % 1:
            raise table.error(
                row,
                column[0],
                tr("In row {row}, column {column}, {cell} is not an iteration. Number them 0, 1, 2 and so on."),
            )
        if waiting[int(iteration)]:
            found[waiting[int(iteration)].pop(0)] = row
        elif iteration <= steps[-1].iteration:
            raise table.error(
                row,
                column[0],
                tr(
                    "In row {row}, column {column}, {cell} is there twice. "
                    "Give one row for each iteration, after its M-step."
                ),
            )
    if not found:
        last = steps[-1].iteration
        raise InputError(tr("This run ends at iteration {last}, before the table begins. Start at 0.", last=last))
    return dict(sorted(found.items()))


def _written(text: str, value: float) -> tuple[int, int, bool]:
    """A number's decimal places, its significant digits, and whether its writer keeps trailing zeros.

    >>> _written("0,500", 0.5), _written("2.5e-03", 0.0025), _written("1.0", 1.0)
    ((3, 3, True), (4, 2, False), (1, 2, False))
    """
    if np.isnan(value):
        return 0, 0, False
    digits = re.sub(r"\D", "", text.casefold().partition("e")[0])
    significant = len(digits.lstrip("0"))
    places = significant - 1 - Decimal(repr(value)).adjusted() if value else len(digits) - 1
    return places, significant, places > 1 and digits.endswith("0")


def _units(texts: list[list[str]], values: Floats, later: Mask, names: list[str], start: Floats) -> Floats:
    """(rows, C) one unit in each number's last place. `later` marks the rows after the start.

    Spreadsheets and most programs write 0.500000 as 0.5. So a number with no trailing zero counts as having the digits
    that are usual for its kind of column. Numbers that still equal the start say nothing about what is usual.
    """
    written = np.array([list(map(_written, *row)) for row in zip(texts, values.tolist(), strict=True)])
    places, significant, keeps_zeros = written.transpose(2, 0, 1)
    kinds, is_probability = np.array(list(map(kind_of, names))), np.arange(len(names)) < len(names) - 1
    present = ~np.isnan(values)
    moved = present & later[:, None] & (values != 0) & ~np.isclose(values, start, rtol=1e-9, atol=0)
    meant = places.copy()
    for kind in set(kinds):
        own = kinds == kind
        if (like := moved & own).any() or (is_probability[own].all() and (like := moved & is_probability).any()):
            usual_places, usual_digits = median_low(places[like]), median_low(significant[like])
        elif is_probability[own].all():
            usual_places, usual_digits = places.max(), significant.max()
        else:
            continue
        # The writer may fix the places or the significant digits, so the coarser of the two is taken.
        usual = np.where(values == 0, usual_places, np.minimum(usual_places, places - significant + usual_digits))
        meant = np.where(own & later[:, None] & (keeps_zeros == 0), np.maximum(places, usual), meant)
    # No one rounds a probability to a whole number, so 0, 1 and 1.0 have at least two places.
    meant = np.where(is_probability & (values % 1 == 0), np.maximum(meant, 2), meant)
    return 10.0**-meant


def read_rows(
    table: Table, down: dict[int, int], across: dict[int, int], names: list[str], start: Floats
) -> dict[int, Row]:
    """The student's rows, by the index of ours. `down` and `across` are from `find_rows` and `find_columns`.

    `names` are our C columns, with the objective last, and `start` (C,) is our row 0.
    """
    finite = replace(table, rows=[["" if NOT_FINITE.fullmatch(cell) else cell for cell in row] for row in table.rows])
    values = np.full((len(down), len(names)), np.nan)
    values[:, list(across)] = finite.numbers(list(across.values()), list(down.values()), empty=np.nan)
    texts = [[table.rows[row][across[k]] if k in across else "" for k in range(len(names))] for row in down.values()]
    units = _units(texts, values, np.array(list(down)) > 0, names, start)
    return dict(zip(down, map(Row, texts, values, units), strict=True))
