"""How often 95% intervals hold the truth, and how wide they are. Prints a Markdown table.

    python -m benchmarks.intervals [--runs 1000] [--method intervals|bootstrap]

Coverage is that of the transcript which is covered least. Width is the largest ratio, over transcripts and over α and
ρ, of the mean width to that of a plain percentile bootstrap. It is given only where reads are plentiful.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, stable_random

Method = Callable[[rnaseq.Problem], rnaseq.Intervals | rnaseq.Bootstrap]


class Case(NamedTuple):
    places: dict[str, int]  # where a read can start, by the transcripts that it then fits
    alpha: tuple[float, ...]
    reads: int
    total_is_fixed: bool = True


FEW_UNIQUE = {"A": 20, "B": 20, "AB": 1980}
RIDGE = {"ABCD": 200, "AB": 150, "CD": 50, "AC": 150, "BD": 50}
SIX = {"ABCDEF": 900, "ABC": 200, "DEF": 150, "AD": 60, "BE": 40, "A": 15, "C": 30, "F": 10, "CF": 80}
HARD = {
    "Nested": Case({"A": 20, "AB": 1980}, (0.5, 0.5), 100),
    "Few unique reads, 1,000 in all": Case(FEW_UNIQUE, (0.9, 0.1), 1000),
    "Few unique reads, 300 in all": Case(FEW_UNIQUE, (0.7, 0.3), 300),
    "Nested, two unique reads expected": Case({"A": 20, "AB": 1980}, (0.2, 0.8), 1000),
    "The same beside a third": Case({"A": 20, "AB": 1980, "C": 500}, (0.2, 0.6, 0.2), 1050),
    "Three nested": Case({"A": 30, "AB": 30, "ABC": 1500}, (0.3, 0.3, 0.4), 200),
    "Four reads": Case({"A": 100, "B": 100}, (0.5, 0.5), 4),
    "Ten reads, three transcripts": Case({"A": 100, "AB": 300, "BC": 200, "C": 50}, (0.5, 0.3, 0.2), 10),
    "A rare transcript": Case({"A": 500, "B": 500}, (0.98, 0.02), 100),
    "Absent transcripts": Case({"A": 50, "AB": 400, "ABC": 600, "C": 40, "CD": 90}, (0.7, 0, 0.3, 0), 150),
    "A ridge": Case(RIDGE, (0.45, 0.05, 0.05, 0.45), 400),
    "Identical transcripts": Case({"AB": 500, "ABC": 500, "C": 100}, (0.05, 0.55, 0.4), 60),
    "Very unequal lengths": Case({"AB": 10, "B": 9000, "BC": 900, "C": 5}, (0.02, 0.78, 0.2), 120),
    "Six transcripts": Case(SIX, (0.3, 0.05, 0.2, 0.25, 0, 0.2), 300),
    "Alone in a larger run, 42 reads": Case({"A": 1000}, (1,), 42, False),
    "Alone in a larger run, 5 reads": Case({"A": 1000}, (1,), 5, False),
    "A group in a larger run": Case({"A": 60, "AB": 900, "B": 30, "BC": 200}, (0.5, 0.4, 0.1), 80, False),
}
PLENTIFUL = {
    "Plenty of reads, two transcripts": Case({"A": 300, "B": 100, "AB": 700}, (0.7, 0.3), 5000),
    "Plenty of reads, nested": Case({"A": 300, "AB": 100}, (0.8, 0.2), 5000),
    "Plenty of reads, six transcripts": Case(SIX, (0.2, 0.15, 0.2, 0.15, 0.15, 0.15), 200_000),
}


def samples(case: Case, runs: int) -> Iterator[rnaseq.Problem]:
    """Seeded simulations of a case, each with at least one read."""
    y = np.array([[name in fits for name in "ABCDEF"[: len(case.alpha)]] for fits in case.places])
    places, random = np.array(list(case.places.values())), stable_random(0)
    lengths = places @ y
    chances = places * (y @ (case.alpha / lengths))
    for _ in range(runs):
        reads = case.reads if case.total_is_fixed else max(random.poisson(case.reads), 1)
        problem = rnaseq.Problem.from_matrix(y, lengths, 1, random.multinomial(reads, chances))
        yield replace(problem, total_is_fixed=case.total_is_fixed)


def coverage(case: Case, runs: int, method: Method = rnaseq.intervals) -> Floats:
    """(3, K) how often the intervals for counts, α and ρ hold the truth."""
    alpha, held = np.array(case.alpha, dtype=float), []
    for problem in samples(case, runs):
        truth = np.array([case.reads * alpha, alpha, rnaseq.to_rho(alpha, problem.effective_lengths)])
        ends = np.array(method(problem)[:3])
        held.append((ends[..., 0] <= truth + 1e-9) & (truth - 1e-9 <= ends[..., 1]))
    return np.mean(held, axis=0)


def width(case: Case, runs: int, method: Method = rnaseq.intervals) -> float:
    """The largest ratio of a mean width to that of a plain percentile bootstrap."""
    ours, plain = [], []
    for seed, problem in enumerate(samples(case, runs)):
        alpha = rnaseq.bootstrap(problem, seed=seed).samples
        shares = [alpha, rnaseq.to_rho(alpha, problem.effective_lengths)]
        plain.append(np.ptp(np.quantile(shares, [0.025, 0.975], axis=1), axis=0))
        ours.append(np.ptp(np.array(method(problem)[1:3]), axis=-1))
    return float((np.mean(ours, axis=0) / np.mean(plain, axis=0)).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--method", choices=["intervals", "bootstrap"], default="intervals")
    options = parser.parse_args()
    method = getattr(rnaseq, options.method)
    print("| Case | Counts | α | ρ | Width |\n|---|---|---|---|---|")
    for name, case in (HARD | PLENTIFUL).items():
        least = " | ".join(f"{share:.1%}" for share in coverage(case, options.runs, method).min(axis=1))
        ratio = f"{width(case, min(options.runs, 20), method):.2f}" if name in PLENTIFUL else ""
        print(f"| {name} | {least} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
