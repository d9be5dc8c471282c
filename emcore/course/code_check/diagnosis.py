"""“Check my code”: where a student's rows first differ from a run's, the likely slip, and what agreeing proves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from emcore.arrays import Floats
from emcore.course.code_check.iterations import columns
from emcore.course.code_check.reference import FINE, Reference, revealing_example
from emcore.course.code_check.student_table import Mask, Row, find_columns, find_rows, kind_of, read_rows, without_hash
from emcore.course.slips import SCORE, Fault, Slip
from emcore.errors import InputError, listed
from emcore.io.files import Source
from emcore.io.spreadsheets import read_cells, write_table
from emcore.labs.protocol import Run
from emcore.labs.registry import in_code
from emcore.language import phrase, tr

START = Slip(
    phrase("Another start"), phrase("Iteration 0 is the start itself. Begin from the values in the lab's row 0.")
)
STUCK = Slip(
    phrase("Stuck at the start"), phrase("Every row repeats the start. Give each M-step's result to the next E-step.")
)
AHEAD = Slip(phrase("One iteration ahead"), phrase("This is the next iteration's row. Write the start as iteration 0."))
BEHIND = Slip(
    phrase("One iteration behind"),
    phrase("This belongs to the iteration before. Row i holds the values after i M-steps, from 0."),
)
NOT_A_NUMBER = Slip(
    phrase("Not a number"), phrase("That is usually 0/0 or log 0, after a product has underflowed. Work in logs.")
)

Doubt = Literal["only the start", "empty rows", "nothing moves", "too few digits"]


@dataclass(frozen=True)
class Difference:
    iteration: int
    column: str
    theirs: str  # as written
    ours: float
    slip: Slip | None


@dataclass(frozen=True)
class Report:
    """What was compared, up to any difference, and what came of it."""

    difference: Difference | None
    iterations: tuple[int, ...]  # of the rows that agree
    columns: tuple[str, ...]  # in which those have numbers
    numbers: int  # in those rows
    notices: tuple[str, ...]
    doubt: Doubt | None = None  # why finding no difference does not show that the program works
    empty: tuple[int, ...] = ()  # the iterations whose rows have no numbers
    hidden_by_rounding: tuple[Fault, ...] = ()
    hidden_by_gaps: tuple[Fault, ...] = ()  # these show only in cells that the table lacks
    hidden_by_example: tuple[Fault, ...] = ()  # these would not change this run's table at all
    better_example: str | None = None  # the title of one that reveals those

    @property
    def rows(self) -> int:
        return len(self.iterations)

    @property
    def passed(self) -> bool:
        return self.difference is None and self.doubt is None


def _wrong_cells(ours: Reference, i: int, row: Row) -> Mask:
    """(C,) Where the lab itself has −∞, a program may write that or any stand-in for it."""
    return row.differs_from(ours.values[i]) | (row.not_finite & np.isfinite(ours.values[i]))


def _candidates(ours: Reference, i: int) -> Iterator[tuple[Slip, Floats]]:
    yield from ((fault.slip, row) for fault, row in ours.slipped(i))
    if i:
        yield BEHIND, ours.values[i - 1]
    if i + 1 < len(ours.steps) and ours.steps[i + 1].kind == "M":
        yield AHEAD, ours.values[i + 1]


def _matching_slip(ours: Reference, i: int, row: Row, cell: int) -> Slip | None:
    """The first slip that gives the student's whole row, or else its parameters, or else the cell's kind of columns."""
    candidates = [(slip, values) for slip, values in _candidates(ours, i) if np.isfinite(values[cell])]
    kind = np.array([kind_of(name) == kind_of(ours.names[cell]) for name in ours.names])
    is_parameter = np.arange(len(kind)) < len(kind) - 1
    for compared in (np.ones_like(kind), is_parameter | kind, kind):
        for slip, values in candidates:
            if not (row.differs_from(values) & compared).any():
                return slip
    return START if i == 0 and is_parameter[cell] else None


def _likely_slip(ours: Reference, rows: dict[int, Row], i: int, cell: int) -> Slip | None:
    if np.isnan(rows[i].values[cell]):
        return NOT_A_NUMBER
    if len(rows) > 1 and not any(row.differs_from(ours.values[0]).any() for row in rows.values()):
        return STUCK
    if (slip := _matching_slip(ours, i, rows[i], cell)) or cell < len(ours.names) - 1:
        return slip
    # A slip in the E-step reaches the objective a row before it reaches the parameters, which say more about it.
    for later, row in rows.items():
        if (wrong := row.differs_from(ours.values[later])[:-1]).any():
            return _matching_slip(ours, later, row, int(wrong.argmax()))
    return None


def _with_limits(report: Report, ours: Reference, rows: dict[int, Row]) -> Report:
    """The report on rows that all agree, with the slips that a program could have and still give them."""
    if report.empty or not any(rows):
        return replace(report, doubt="empty rows" if report.empty else "only the start")
    reveals, effects = ours.reveals(), ours.effects(rows)
    finely = {i: np.where(np.isnan(row.values), np.inf, FINE) for i, row in rows.items()}
    as_written = {i: np.maximum(finely[i], row.units) for i, row in rows.items()}

    def shows(fault: Fault, units: dict[int, Floats]) -> bool:
        return any((moved > units[i]).any() for i, moved in effects.get(fault, {}).items())

    def moves(units: dict[int, Floats]) -> bool:
        start = np.where(np.isfinite(ours.values[0]), ours.values[0], np.nan)
        return any((np.abs(ours.values[i] - start) > units[i]).any() for i in rows)

    unseen = [fault for fault, revealed in reveals.items() if revealed and not shows(fault, as_written)]
    rounded_off = tuple(fault for fault in unseen if shows(fault, finely))
    blind = tuple(fault for fault, revealed in reveals.items() if not revealed)
    stuck_would_pass = not any(row.differs_from(ours.values[0]).any() for row in rows.values())
    doubt: Doubt | None = "too few digits" if stuck_would_pass or rounded_off else None
    return replace(
        report,
        doubt=doubt if moves(finely) else "nothing moves",
        hidden_by_rounding=rounded_off,
        # A table with no objective makes no claim about one.
        hidden_by_gaps=tuple(fault for fault in unseen if fault not in rounded_off and fault.part != SCORE),
        hidden_by_example=blind,
        better_example=revealing_example(ours.run, blind) if blind else None,
    )


def _plain_part(ours: Reference, rows: dict[int, Row]) -> int:
    """How many of our rows to compare: those before a step that is not EM, if the student's program did not take it."""
    for i, step in enumerate(ours.steps):
        after = next((later for later in rows if later > i), None) if step.kind == "move" and i not in rows else None
        if after is not None and rows[after].differs_from(ours.values[after])[:-1].any():
            return i
    return len(ours.steps)


def check(run: Run, source: Source, reference: Callable[[bool], Reference] | None = None) -> Report:
    """Compare a table in the layout of the labs' CSV with a run. Any of its rows, columns and cells may be missing.

    To check many tables, give a `reference` that makes the run's Reference once for each `likelihood`.
    """
    table = without_hash(read_cells(source))
    has_objective, has_likelihood = bool(table.find("objective")), bool(table.find("log_likelihood"))
    has_prior = in_code(run).column_names()[-1] == "objective"
    ours = (reference or partial(Reference, run))(has_likelihood and not (has_prior and has_objective))
    across, down = find_columns(table, ours.names), find_rows(table, ours.steps)
    rows = read_rows(table, down, across, ours.names, ours.values[0])

    notices = list(table.notices)
    known = {*across.values(), *table.find("iteration", "iter", "step", "")}
    if unused := [name for j, name in enumerate(table.header) if j not in known]:
        shown = listed(name[:40] for name in unused)
        notices.append(tr("Not compared, because the lab has no such column: {columns}.", columns=shown))
    if not table.find("iteration", "iter"):
        notices.append(tr("There is no column “iteration”, so the first row was taken as the start, iteration 0."))
    if (end := _plain_part(ours, rows)) < len(ours.steps):
        rows, step = {i: row for i, row in rows.items() if i < end}, ours.steps[end]
        notices.append(
            tr(
                "After iteration {iteration} the lab takes the step “{step}”, which is not EM, "
                "so later rows were not compared.",
                iteration=step.iteration,
                step=tr(step.name),
            )
        )
    elif len(down) < len(table.rows):
        last = ours.steps[-1].iteration
        notices.append(tr("The lab's run ends at iteration {last}, so later rows were not compared.", last=last))

    difference, agreeing, empty = None, {}, []
    for i, row in rows.items():
        if (wrong := _wrong_cells(ours, i, row)).any():
            cell = int(wrong.argmax())
            slip = _likely_slip(ours, rows, i, cell)
            difference = Difference(
                ours.steps[i].iteration, ours.names[cell], row.texts[cell], ours.values[i, cell], slip
            )
            break
        if np.isnan(row.values).all():
            empty.append(ours.steps[i].iteration)
        else:
            agreeing[i] = row
    if not (difference or agreeing):
        raise InputError(tr("The table has no numbers to compare under this run's columns. Fill them in, from row 0."))
    if blank := sum(int(np.isnan(row.values[list(across)]).sum()) for row in agreeing.values()):
        notices.append(tr("Cells that have no number, and so were not compared: {n:,}.", n=blank))
    compared = np.array([np.isfinite(row.values + ours.values[i]) for i, row in agreeing.items()], dtype=bool)
    names = tuple(np.array(ours.names)[compared.reshape(-1, len(ours.names)).any(axis=0)].tolist())
    iterations = tuple(ours.steps[i].iteration for i in agreeing)
    report = Report(difference, iterations, names, int(compared.sum()), tuple(notices), empty=tuple(empty))
    return report if difference else _with_limits(report, ours, agreeing)


def first_row(run: Run) -> str:
    """The layout to continue: the header and the start."""
    names, values = columns(run)
    return write_table(["iteration", *names], [[0, *values[0].tolist()]])
