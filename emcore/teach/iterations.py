"""A run as a table with a row for each iteration: the layout of the labs' CSV."""

import numpy as np

from emcore import motif, rnaseq
from emcore.arrays import Floats
from emcore.figures.common import params_steps
from emcore.figures.zeros import with_exact_zeros
from emcore.runs import RnaSeqRun, Run
from emcore.tables import write_table


def parameter_row(params: rnaseq.Params | motif.Params) -> Floats:
    """Parameters in the order of the table's columns."""
    if isinstance(params, rnaseq.Params):
        return np.concatenate([params.alpha, params.rho])
    return np.concatenate([params.pwm.ravel(), params.background, [] if params.rate is None else [params.rate]])


def columns(run: Run) -> tuple[list[str], Floats]:
    """The names of the parameters and the objective, and their values at each of the trace's parameters."""
    if isinstance(run, RnaSeqRun):
        names = [f"{share}_{name}" for share in ("alpha", "rho") for name in run.problem.names] + ["log_likelihood"]
    else:
        run = with_exact_zeros(run)
        alphabet, rate = run.model.windows.alphabet, {"oops": [], "zoops": ["gamma"], "tcm": ["pi"]}[run.model.kind]
        names = [f"p_{letter}_{k + 1}" for k in range(run.model.windows.width) for letter in alphabet]
        names += [f"background_{letter}" for letter in alphabet] + rate + ["objective"]
    return names, np.column_stack([list(map(parameter_row, run.trace.params)), run.trace.objective])


def iterations_csv(run: Run) -> str:
    """Iteration 0 is the start. A step that is not EM has a row of its own, under its name."""
    names, values = columns(run)
    steps = zip(params_steps(run.trace), values.tolist(), strict=True)
    return write_table(["iteration", "step", *names], ([step.iteration, step.name, *row] for step, row in steps))
