"""What a row of a run's table would hold after each known slip, and so which slips a run can reveal."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from emcore import scenario as sc
from emcore.arrays import Floats
from emcore.course.code_check.iterations import columns
from emcore.course.code_check.student_table import SINGLE_PRECISION
from emcore.course.slips import LOG_BASE, SCORE, Fault
from emcore.labs.protocol import Run
from emcore.labs.registry import in_code
from emcore.player.figures import params_steps
from emcore.presets import presets
from emcore.runs import run_of

FINE = 1e-6  # the last place of a table that is written finely enough


class Reference:
    """A run's table. With `likelihood`, its last column is log L, which lacks any prior."""

    def __init__(self, run: Run, likelihood: bool = False) -> None:
        self.run, self.steps = run, params_steps(run.trace)
        self.names, self.values = columns(run)
        self.likelihood = likelihood
        self.slipped = cache(lambda i: list(self._slipped(i)))  # a class's files all ask for the same rows
        if likelihood:
            self.values[:, -1] = in_code(run).log_likelihoods()
        self.names[-1] = "log_likelihood" if likelihood else "objective"

    def _slipped(self, i: int) -> Iterator[tuple[Fault, Floats]]:
        """(C,) row i after each fault, if all was right until then. NaN is a cell that the fault says nothing about."""
        yield from in_code(self.run).slipped(i, self.values[i], self.likelihood)
        for base in (2, 10):
            yield Fault(LOG_BASE, SCORE), np.append(self.values[i, :-1], self.values[i, -1] / np.log(base))

    def effects(self, rows: Iterable[int]) -> dict[Fault, dict[int, Floats]]:
        """How far each fault moves the cells (C,) of some of these rows, beyond what single precision would.

        To save time, only the first four are tried, where EM moves most, and the middle one and the last.
        """
        plain = [i for i in rows if self.steps[i].kind != "move"]
        found: dict[Fault, dict[int, Floats]] = {}
        for i in sorted({*plain[:4], *plain[len(plain) // 2 :][:1], *plain[-1:]}):
            ours = np.where(np.isfinite(self.values[i]), self.values[i], np.nan)
            for fault, row in self.slipped(i):
                moved = np.nan_to_num(np.abs(row - ours) - SINGLE_PRECISION * np.maximum(np.abs(ours), 1))
                by_row = found.setdefault(fault, {})
                by_row[i] = np.maximum(by_row.get(i, 0), moved)
        return found

    def reveals(self) -> dict[Fault, bool]:
        """For each fault that a program for this run could have, whether it would change the table."""
        effects = self.effects(range(len(self.steps)))
        return {fault: any((moved > FINE).any() for moved in rows.values()) for fault, rows in effects.items()}


@cache
def _revealed_by(scenario: sc.Scenario) -> frozenset[Fault]:
    reveals = Reference(run_of(sc.changed(scenario, max_iter=3))).reveals()
    return frozenset(fault for fault, revealed in reveals.items() if revealed)


def revealing_example(run: Run, faults: Iterable[Fault]) -> str | None:
    """The title of the first example in a run's lab that reveals all of these faults, if there is one."""
    wanted, examples = set(map(in_code(run).in_objective, faults)), presets(run.scenario.lab).values()
    return next((preset.title for preset in examples if wanted <= _revealed_by(preset.scenario)), None)
