"""Huang's experiment: planted (l,d) motifs in 20 sequences of 600 letters, found in five ways.

python -m emcore.motif.experiment      writes assets/paper.json
"""

import argparse
import json
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from emcore import em, limits
from emcore.arrays import stable_random
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.motif import starts
from emcore.motif.model import MAX_ITER, TOL, MotifModel, Params
from emcore.motif.planting import Planted, oracle, performance, plant
from emcore.motif.search.discovery import discover
from emcore.motif.search.projection import projection, trials_needed
from emcore.motif.windows import Site, Windows
from emcore.paths import ASSETS
from emcore.progress import Progress, part

T, N = 20, 600
CASES = ((12, 3), (15, 4), (18, 5), (21, 6), (24, 7))
RESULTS = ASSETS / "paper.json"
LABELS = {
    "one_start": phrase("EM, one start"),
    "best_start": phrase("EM, best start"),
    "search": phrase("Search"),
    "projection": "PROJECTION",
    "oracle": phrase("Oracle"),
}


@dataclass(frozen=True)
class Row:
    """Means over the samples, each with its standard error."""

    length: int
    mutations: int
    method: str  # an ID from METHODS
    performance: float
    performance_error: float
    seconds: float  # of CPU time on one core
    seconds_error: float

    @property
    def label(self) -> str:
        """The method's name for readers."""
        return LABELS[self.method]


@dataclass(frozen=True)
class Reported:
    """Mean performance coefficients by (l,d) as a paper reports them, not measured here."""

    label: str
    source: str
    samples: int
    performance: dict[tuple[int, int], float]


HUANG = "Huang Ying (2015), doi:10.16400/j.cnki.kjdkx.2015.08.010"
REPORTED = (
    Reported(phrase("Huang's EM"), HUANG, 10, dict(zip(CASES, (0.6474, 0.8740, 0.9810, 0.9723, 1.0), strict=True))),
    Reported(
        phrase("Huang's PROJECTION"), HUANG, 10, dict(zip(CASES, (0.6576, 0.8740, 0.9905, 0.9723, 1.0), strict=True))
    ),
    Reported(
        phrase("Buhler and Tompa's PROJECTION"),
        phrase("Buhler and Tompa, quoted at second hand"),
        100,
        {(12, 3): 0.77, (15, 4): 0.93, (14, 4): 0.71, (16, 5): 0.67, (18, 6): 0.73, (19, 6): 0.94},
    ),
)


@dataclass(frozen=True)
class _Sample:
    planted: Planted
    length: int
    mutations: int
    seed: int
    progress: Progress

    def _em_from(self, start: Callable[[MotifModel], Params]) -> tuple[Site, ...]:
        model = MotifModel(Windows.of(self.planted.sequences, self.length))
        return model.site_model.sites(model.e_step(em.run(model, start(model), MAX_ITER, TOL).params[-1]).hidden)

    def one_start(self) -> tuple[Site, ...]:
        return self._em_from(lambda model: starts.at_random(model, self.seed))

    def best_start(self) -> tuple[Site, ...]:
        return self._em_from(lambda model: starts.from_word(model, model.windows.word(starts.best_window(model))))

    def search(self) -> tuple[Site, ...]:
        sequences = self.planted.sequences
        return discover(sequences, self.length, mutations=self.mutations, seed=self.seed, progress=self.progress).sites

    def projection(self) -> tuple[Site, ...]:
        sequences, k = self.planted.sequences, _projected_columns(self.length, self.mutations)
        return projection(sequences, self.length, self.mutations, k, seed=self.seed, progress=self.progress).sites

    def oracle(self) -> tuple[Site, ...]:
        return oracle(self.planted)


METHODS: dict[str, Callable[[_Sample], tuple[Site, ...]]] = {
    "one_start": _Sample.one_start,
    "best_start": _Sample.best_start,
    "search": _Sample.search,
    "projection": _Sample.projection,
    "oracle": _Sample.oracle,
}


def _projected_columns(length: int, mutations: int) -> int:
    """PROJECTION's k: the usual 7, unless the sites keep fewer letters than that."""
    return min(7, length - mutations)


def run(
    cases: Sequence[tuple[int, int]] = CASES, samples: int = 10, seed: int = 0, progress: Progress | None = None
) -> Iterator[Row]:
    """A row for each (l,d) and method, as it finishes. The samples of an (l,d) depend only on the seed."""
    if not 2 <= samples <= limits.EXPERIMENT_SAMPLES:
        raise InputError(tr("The number of samples must be from 2 to {most}.", most=limits.EXPERIMENT_SAMPLES))
    for length, mutations in cases:
        if not 1 <= length <= limits.WIDTH:
            raise InputError(tr("l must be from 1 to {most}.", most=limits.WIDTH))
        if trials_needed(T, length, mutations, _projected_columns(length, mutations)) > limits.PROJECTION_TRIALS:
            raise InputError(
                tr(
                    "PROJECTION would need over {most:,} trials at ({length},{mutations}). Lower d.",
                    most=limits.PROJECTION_TRIALS,
                    length=length,
                    mutations=mutations,
                )
            )
    seeds = stable_random(seed).randint(2**31, size=(samples, 2), dtype=np.int64).tolist()
    done, total = 0, len(cases) * len(METHODS) * samples
    for length, mutations in cases:
        for name, method in METHODS.items():
            results = []
            for data_seed, method_seed in seeds:
                planted = plant(T, N, length, mutations, data_seed)
                stage = part(progress, done / total, (done + 1) / total)
                with threadpool_limits(1):
                    began = time.thread_time()
                    sites = method(_Sample(planted, length, mutations, method_seed, stage))
                    seconds = time.thread_time() - began
                results.append((performance(planted.sites, length, sites, length), seconds))
                done += 1
                stage(1)
            mean, error = np.mean(results, axis=0).tolist(), (np.std(results, axis=0, ddof=1) / samples**0.5).tolist()
            yield Row(length, mutations, name, mean[0], error[0], mean[1], error[1])


@dataclass(frozen=True)
class Saved:
    """One run of the command: its rows, and what is needed to repeat it."""

    seed: int
    samples: int
    machine: str
    rows: tuple[Row, ...]


def saved(path: Path = RESULTS) -> Saved:
    """What the command wrote."""
    content = json.loads(path.read_text())
    return Saved(**content | {"rows": tuple(Row(**row) for row in content["rows"])})


def main(arguments: Sequence[str] | None = None) -> None:
    """The command: run every case and write the results as JSON."""
    parser = argparse.ArgumentParser(description="Run Huang's experiment and save it for the paper page.")
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=RESULTS)
    options, rows = parser.parse_args(arguments), []
    for row in run(CASES, options.samples, options.seed):
        print(f"({row.length},{row.mutations}) {row.label}: {row.performance:.3f} in {row.seconds:.3f} s", flush=True)
        rows.append(row)
    machine = f"{platform.machine()}, Python {platform.python_version()}, numpy {np.__version__}"
    result = Saved(options.seed, options.samples, machine, tuple(rows))
    options.output.write_text(json.dumps(asdict(result), indent=1) + "\n")


if __name__ == "__main__":
    main()
