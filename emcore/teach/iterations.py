"""A run as a table with a row for each iteration: the layout of the labs' CSV."""

import numpy as np

from emcore.arrays import Floats
from emcore.figures.common import params_steps
from emcore.runs import RnaSeqRun, Run
from emcore.tables import write_table


def columns(run: Run) -> tuple[list[str], Floats]:
    """The names of the parameters and the objective, and their values at each of the trace's parameters."""
    if isinstance(run, RnaSeqRun):
        names = [f"{share}_{name}" for share in ("alpha", "rho") for name in run.problem.names] + ["log_likelihood"]
        rows = [[params.alpha, params.rho] for params in run.trace.params]
    else:
        alphabet, rate = run.model.windows.alphabet, {"oops": [], "zoops": ["gamma"], "tcm": ["pi"]}[run.model.kind]
        names = [f"p_{letter}_{k + 1}" for k in range(run.model.windows.width) for letter in alphabet]
        names += [f"background_{letter}" for letter in alphabet] + rate + ["objective"]
        rows = [[p.pwm.ravel(), p.background, np.full(len(rate), p.rate, dtype=float)] for p in run.trace.params]
    return names, np.column_stack([[np.concatenate(row) for row in rows], run.trace.objective])


def iterations_csv(run: Run) -> str:
    """Iteration 0 is the start. A step that is not EM has a row of its own, under its name."""
    names, values = columns(run)
    steps = zip(params_steps(run.trace), values.tolist(), strict=True)
    return write_table(["iteration", "step", *names], ([step.iteration, step.name, *row] for step, row in steps))
