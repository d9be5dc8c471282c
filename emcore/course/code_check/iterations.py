"""A run as a table with a row for each iteration: the layout of the labs' CSV."""

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.io.spreadsheets import write_table
from emcore.labs.protocol import Run
from emcore.labs.registry import in_code
from emcore.player.figures import params_steps


def columns(run: Run, kept: Ints | slice = slice(None)) -> tuple[list[str], Floats]:
    """The table's columns, or those at the indices `kept`: their names, and their values (frames, columns)."""
    code = in_code(run)
    return np.array(code.column_names(), dtype=object)[kept].tolist(), np.array([row[kept] for row in code.rows()])


def iterations_csv(run: Run, kept: Ints | slice = slice(None)) -> str:
    """Iteration 0 is the start. A step that is not EM has a row of its own, under its name."""
    names, values = columns(run, kept)
    steps = zip(params_steps(run.trace), values, strict=True)
    rows = ([step.iteration, step.name, *row.tolist()] for step, row in steps)
    return write_table(["iteration", "step", *names], rows)


def download_csv(run: Run) -> str:
    """The table at a size to download."""
    return iterations_csv(run, in_code(run).download_columns())
