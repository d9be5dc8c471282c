"""“Check my code”: the first cell in which a student's iterations differ from a run's, and the likely slip."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from emcore import em, motif, rnaseq
from emcore.arrays import Floats, safe_log
from emcore.errors import InputError, listed
from emcore.figures.common import params_steps
from emcore.files import Source
from emcore.runs import MotifRun, RnaSeqRun, Run, is_weighted
from emcore.tables import Table, keyword, read_cells, write_table
from emcore.teach import slips
from emcore.teach.iterations import columns
from emcore.teach.slips import Slip

NOT_FINITE = {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"}
SINGLE_PRECISION = 2e-6  # relative; code in float32 is not wrong
MOST_DATA_CELLS = 1_000_000

START = Slip("Another start", "Iteration 0 is the start itself. Begin from the values in the lab's row 0.")
AHEAD = Slip("One iteration ahead", "This is the next iteration's row. Write the start as iteration 0.")
BEHIND = Slip(
    "One iteration behind", "This belongs to the iteration before. Row i holds the values after i M-steps, from 0."
)
NOT_A_NUMBER = Slip("Not a number", "That is usually 0/0 or log 0, after a product has underflowed. Work in logs.")
LOG_BASE = Slip("Another logarithm", "Use the natural logarithm.")
NO_PRIOR = Slip("Prior left out", "The objective adds β Σ log p, over the PWM and the background.")
NO_WINDOW_PRIOR = Slip("1/m left out", "Each of a sequence's m windows has the prior probability 1/m.")
FIXED_BACKGROUND = Slip("Background not updated", "The M-step recounts the background as well as the PWM.")
NO_CAP = Slip("A step left out", "This run changes Z between its E-step and its M-step. See the step in the player.")


@dataclass(frozen=True)
class Difference:
    iteration: int
    column: str
    theirs: str  # as written
    ours: float
    slip: Slip | None


@dataclass(frozen=True)
class Report:
    difference: Difference | None
    rows: int  # that agree, before any difference
    notices: tuple[str, ...]


def find_columns(table: Table, names: list[str]) -> dict[int, int]:
    """The table's column for each of ours that it has. Case and punctuation count only where names need them."""
    exact, loose, ours = {name: j for j, name in enumerate(table.header)}, defaultdict(list), set(names)
    for j, name in enumerate(table.header):
        if name not in ours:
            loose[keyword(name.replace("α", "alpha").replace("ρ", "rho"))].append(j)
    found = {}
    for i, name in enumerate(names):
        if len(matches := [exact[name]] if name in exact else loose.pop(keyword(name), [])) > 1:
            raise InputError(f"The table has more than one column {name}. Keep one.")
        if matches:
            found[i] = matches[0]
    if not found:
        raise InputError(
            f"The table has none of this run's columns. Name them {listed(names, 4)}, as in the lab's CSV."
        )
    return found


def find_rows(table: Table, steps: list[em.Step]) -> dict[int, int]:
    """The table's row for each of ours that it has. Steps that are not EM repeat an iteration's number."""
    if not (column := table.find("iteration", "iter")):
        return {i: i for i in range(min(len(steps), len(table.rows)))}
    waiting, found = defaultdict(list), {}
    for i, step in enumerate(steps):
        waiting[step.iteration].append(i)
    for row, iteration in enumerate(table.numbers(column[:1])[:, 0].tolist()):
        if iteration < 0 or iteration % 1:
            raise table.error(row, column[0], "is not an iteration. Number them 0, 1, 2 and so on.")
        if waiting[int(iteration)]:
            found[waiting[int(iteration)].pop(0)] = row
        elif iteration <= steps[-1].iteration:
            raise table.error(row, column[0], "is there twice. Give one row for each iteration, after its M-step.")
    if not found:
        raise InputError(f"This run ends at iteration {steps[-1].iteration}, before the table begins. Start at 0.")
    return dict(sorted(found.items()))


def last_place(value: float) -> float:
    """How far rounding may have moved a value: one unit in its last place. A probability has at least two places."""
    places = -int(Decimal(repr(value)).normalize().as_tuple().exponent) if np.isfinite(value) else 0
    return 10.0 ** -max(places, 2 if abs(value) <= 1 else 0)


def row_of(run: Run, params: object, objective: float = np.nan) -> Floats:
    """Parameters in the layout of the CSV."""
    trace = replace(run.trace, params=(params,), objective=np.array([objective]))  # type: ignore[arg-type]
    return columns(replace(run, trace=trace))[1][0]  # type: ignore[arg-type]


def rnaseq_rows(run: RnaSeqRun, i: int, ours: Floats) -> Iterator[tuple[Slip, Floats]]:
    """What row i would be after each slip. NaN stands for a cell that the slip says nothing about."""
    problem, lengths, now = run.problem, run.problem.effective_lengths, run.trace.params[i].alpha
    unknown = np.full(len(now), np.nan)
    for slip, rho in slips.slipped_rhos(now, lengths).items():
        yield slip, np.concatenate([now, rho, [np.nan]])
    yield slips.LENGTH_LEFT_OUT, np.append(ours[:-1], problem.counts @ safe_log(problem.weights @ (now * lengths)))
    if i:
        before = run.trace.params[i - 1].alpha
        lambdas = slips.slipped_lambdas(problem, before)
        alphas = [(slip, problem.counts @ lam / problem.n_reads) for slip, lam in lambdas.items()]
        alphas += slips.slipped_alphas(problem, slips.scaled_rows(lambdas[slips.NOT_NORMALISED])).items()
        for slip, alpha in alphas:
            yield slip, np.concatenate([alpha, unknown, [np.nan]])
            yield slip, row_of(run, rnaseq.Params(alpha, lengths))


def motif_rows(run: MotifRun, i: int, ours: Floats) -> Iterator[tuple[Slip, Floats]]:
    model, trace = run.model, run.trace
    yield NO_PRIOR, np.append(ours[:-1], ours[-1] - model.prior(trace.params[i]))
    yield NO_WINDOW_PRIOR, np.append(ours[:-1], ours[-1] + np.log(model.windows.per_sequence).sum())
    if (step := params_steps(trace)[i]).kind == "M":
        before, z = trace.params[i - 1], trace.hidden(step)
        assert z is not None
        for slip, table in slips.slipped_tables(model, z):
            yield slip, row_of(run, motif.Params(table[1:], table[0], np.nan))
        yield FIXED_BACKGROUND, row_of(run, replace(trace.params[i], background=before.background))
        for slip, wrong in [(NO_CAP, model.e_step(before).hidden), *slips.slipped_zs(model, before)]:
            yield slip, row_of(run, model.m_step(wrong))
        for moved in slips.moved_windows(model.windows, z):
            yield slips.OFF_BY_ONE, row_of(run, model.m_step(moved))


def slipped_rows(run: Run, values: Floats, i: int) -> Iterator[tuple[Slip, Floats]]:
    ours = values[i]
    yield from rnaseq_rows(run, i, ours) if isinstance(run, RnaSeqRun) else motif_rows(run, i, ours)
    for base in (2, 10):
        yield LOG_BASE, np.append(ours[:-1], ours[-1] / np.log(base))
    if i:
        yield BEHIND, values[i - 1]
        yield BEHIND, np.append(ours[:-1], values[i - 1, -1])
    if i + 1 < len(values):
        yield AHEAD, values[i + 1]


def differing(theirs: Floats, ours: Floats) -> NDArray[np.bool_]:
    """Which cells differ by more than rounding. NaN on either side differs from nothing."""
    slack = np.array(list(map(last_place, theirs.tolist()))) + SINGLE_PRECISION * np.maximum(np.abs(ours), 1)
    return np.abs(theirs - ours) > slack


def likely_slip(run: Run, values: Floats, i: int, theirs: Floats, cell: int) -> Slip | None:
    """The first slip that gives the student's whole row or, failing that, at least the cell's own kind of columns."""
    names, rows = columns(run)[0], list(slipped_rows(run, values, i))
    kind = np.array([name.partition("_")[0] == names[cell].partition("_")[0] for name in names])
    for compared in (theirs, np.where(kind, theirs, np.nan)):
        for slip, row in rows:
            if not np.isnan(row[cell]) and not differing(compared, row).any():
                return slip
    return START if i == 0 and cell < len(names) - 1 else None


def check(run: Run, source: Source) -> Report:
    """Compare a table in the layout of the labs' CSV with a run. Any of its rows, columns and cells may be missing."""
    table, steps, (names, values) = read_cells(source), params_steps(run.trace), columns(run)
    across, down = find_columns(table, names), find_rows(table, steps)
    notices = list(table.notices)
    known = {*across.values(), *table.find("iteration", "iter", "step", "")}
    if unused := [name for j, name in enumerate(table.header) if j not in known]:
        notices.append(f"Not compared, because the lab has no such column: {listed(name[:40] for name in unused)}.")
    if not table.find("iteration", "iter"):
        notices.append("There is no column “iteration”, so the first row was taken as the start, iteration 0.")
    if len(down) < len(table.rows):
        notices.append(f"The lab's run ends at iteration {steps[-1].iteration}, so later rows were not compared.")

    finite = replace(
        table, rows=[["" if cell.casefold() in NOT_FINITE else cell for cell in row] for row in table.rows]
    )
    typed = np.full((len(down), len(names)), np.nan)
    typed[:, list(across)] = finite.numbers(list(across.values()), list(down.values()), empty=np.nan)
    for agreeing, (theirs, (i, row)) in enumerate(zip(typed, down.items(), strict=True)):
        wrong = differing(theirs, values[i])
        wrong[[k for k, j in across.items() if table.rows[row][j] != finite.rows[row][j]]] = True
        if wrong.any():
            cell = int(wrong.argmax())
            slip = NOT_A_NUMBER if np.isnan(theirs[cell]) else likely_slip(run, values, i, theirs, cell)
            difference = Difference(
                steps[i].iteration, names[cell], table.rows[row][across[cell]], values[i, cell], slip
            )
            return Report(difference, agreeing, tuple(notices))
    if np.isnan(typed).all():
        raise InputError("The table has no numbers under this run's columns. Fill them in.")
    return Report(None, int((~np.isnan(typed)).any(axis=1).sum()), tuple(notices))


def first_row(run: Run) -> str:
    """The layout to continue: the header and the start."""
    names, values = columns(run)
    return write_table(["iteration", *names], [[0, *values[0].tolist()]])


def data_file(run: Run) -> tuple[str, str] | None:
    """The name and text of the run's data, for a student's program to read, if a plain file can hold it."""
    if isinstance(run, MotifRun):
        sequences = run.model.windows.sequences
        records = zip(sequences.names, sequences.letters, strict=True)
        return "sequences.fa", "".join(f">{' '.join(name.split())}\n{letters}\n" for name, letters in records)
    problem = run.problem
    if is_weighted(problem) or np.prod(problem.weights.shape) > MOST_DATA_CELLS:
        return None
    fits, counts = (problem.weights.toarray() > 0).astype(int).tolist(), problem.counts.tolist()
    rows = [[f"r{f}", *row, count] for f, (row, count) in enumerate(zip(fits, counts, strict=True), 1)]
    lengths = ["effective length", *problem.effective_lengths.tolist(), None]
    return "reads.csv", write_table(["read", *problem.names, "count"], [lengths, *rows])
