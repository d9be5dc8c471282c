"""A run as a table with a row for each iteration: the layout of the labs' CSV."""

import numpy as np

from emcore import em, motif, rnaseq
from emcore.arrays import Floats, Ints
from emcore.io.spreadsheets import write_table
from emcore.labs.motif.stage.zeros import with_exact_zeros
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part, largest
from emcore.player.figures import params_steps
from emcore.runs import Run

MOST_NUMBERS = 500_000  # in a download of an RNA-seq run, which is then about 11 MB


def parameter_row(params: rnaseq.Params | motif.Params) -> Floats:
    """Parameters in the order of the table's columns."""
    if isinstance(params, rnaseq.Params):
        return np.concatenate([params.alpha, params.rho])
    return np.concatenate([params.pwm.ravel(), params.background, [] if params.rate is None else [params.rate]])


def column_names(run: Run) -> list[str]:
    """The names of the parameters and the objective."""
    if isinstance(run, RnaSeqRun):
        return [f"{share}_{name}" for share in ("alpha", "rho") for name in run.problem.names] + ["log_likelihood"]
    alphabet, rate = run.model.windows.alphabet, {"oops": [], "zoops": ["gamma"], "tcm": ["pi"]}[run.model.kind]
    names = [f"p_{letter}_{k + 1}" for k in range(run.model.windows.width) for letter in alphabet]
    return names + [f"background_{letter}" for letter in alphabet] + rate + ["objective"]


def columns(run: Run, kept: Ints | slice = slice(None)) -> tuple[list[str], Floats]:
    """The table's columns, or those at the indices `kept`: their names, and their values (frames, columns)."""
    trace: em.Trace = (run if isinstance(run, RnaSeqRun) else with_exact_zeros(run)).trace
    rows = zip(trace.params, trace.objective, strict=True)
    values = np.array([np.append(parameter_row(params), objective)[kept] for params, objective in rows])
    return np.array(column_names(run), dtype=object)[kept].tolist(), values


def iterations_csv(run: Run, kept: Ints | slice = slice(None)) -> str:
    """Iteration 0 is the start. A step that is not EM has a row of its own, under its name."""
    names, values = columns(run, kept)
    steps = zip(params_steps(run.trace), values, strict=True)
    rows = ([step.iteration, step.name, *row.tolist()] for step, row in steps)
    return write_table(["iteration", "step", *names], rows)


def _transcripts_that_fit(run: RnaSeqRun) -> int:
    return MOST_NUMBERS // (2 * len(run.trace.params))


def download_label(run: Run) -> str:
    """What `download_csv` holds."""
    if isinstance(run, RnaSeqRun) and (count := _transcripts_that_fit(run)) < len(run.problem.names):
        return f"Every iteration, for {count:,} of the {len(run.problem.names):,} transcripts (CSV)"
    return "Every iteration (CSV)"


def download_csv(run: Run) -> str:
    """The table at a size to download. Of a giant group it has the drawn transcripts, and then the largest."""
    if not isinstance(run, RnaSeqRun):
        return iterations_csv(run)
    priority = run.trace.params[-1].alpha.copy()
    priority[drawn_part(run)[0]] = np.inf
    chosen, size = largest(priority, _transcripts_that_fit(run)), len(priority)
    return iterations_csv(run, np.concatenate([chosen, size + chosen, [2 * size]]))
