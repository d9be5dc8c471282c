"""The results that the paper page shows, and where each came from."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from emcore.io.spreadsheets import write_table
from emcore.language import joined, tr
from emcore.motif import experiment
from emcore.motif.experiment import Row
from emcore.paper.figures import cases_of, named

Case = tuple[int, int]  # (l, d)


@dataclass(frozen=True)
class Results:
    """Rows of Huang's experiment that share a seed and a number of samples."""

    seed: int
    samples: int
    rows: tuple[Row, ...] = ()
    run_here: frozenset[Case] = frozenset()  # the other cases were saved with the app

    @classmethod
    def saved(cls) -> "Results":
        """The results that come with the app."""
        saved = experiment.saved()
        return cls(saved.seed, saved.samples, saved.rows)

    @classmethod
    def from_plain(cls, values: Mapping[str, Any]) -> "Results":
        """The inverse of `plain`."""
        rows, run_here = (Row(*row) for row in values["rows"]), (tuple(case) for case in values["run_here"])
        return cls(values["seed"], values["samples"], tuple(rows), frozenset(run_here))

    def plain(self) -> dict[str, Any]:
        """These results as values that JSON can hold."""
        return {**vars(self), "rows": list(map(astuple, self.rows)), "run_here": sorted(self.run_here)}

    @property
    def cases(self) -> list[Case]:
        """The cases that have a row, in order."""
        return cases_of(self.rows)

    def row(self, case: Case, method: str) -> Row:
        """A method's result on a case, which must have been run."""
        return next(row for row in self.rows if (row.length, row.mutations, row.method) == (*case, method))

    def without(self, cases: Sequence[Case]) -> "Results":
        """These results, less every row of some cases."""
        rows = tuple(row for row in self.rows if (row.length, row.mutations) not in cases)
        return replace(self, rows=rows, run_here=self.run_here.difference(cases))

    def with_new(self, row: Row) -> "Results":
        """These results and a row that was just run. Take out its case's older rows first."""
        return replace(self, rows=(*self.rows, row), run_here=self.run_here | {(row.length, row.mutations)})

    def caption(self) -> str:
        """The seed, the number of samples and each case's origin."""
        if not self.run_here:
            origin = tr("All were saved with the app.") if self.rows else ""
        elif self.run_here == set(self.cases):
            origin = tr("All were run here.")
        else:
            origin = tr(
                "Run here: {cases}. The rest were saved with the app.", cases=", ".join(named(sorted(self.run_here)))
            )
        return joined([tr("Seed {seed}, {n} samples of each (l,d).", seed=self.seed, n=self.samples), origin])

    def csv(self) -> str:
        """A line for each case and method, with what is needed to run it again."""
        measures = ["performance", "performance_standard_error", "cpu_seconds", "cpu_seconds_standard_error"]
        origins = {case: "run here" if case in self.run_here else "saved with the app" for case in self.cases}
        return write_table(
            ["l", "d", "method", *measures, "seed", "samples", "origin"],
            (
                [*astuple(replace(row, method=row.label)), self.seed, self.samples, origins[row.length, row.mutations]]
                for row in sorted(self.rows, key=lambda row: (row.length, row.mutations))
            ),
        )
