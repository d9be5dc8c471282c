"""Huang's claims, each judged by a set of results."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from emcore.motif.experiment import CASES, LABELS, REPORTED
from emcore.paper.figures import named
from emcore.paper.results import Case, Results

HOLDS, FAILS, UNCLEAR = "Holds", "Does not hold", "Too close to call"
SHORTEST, LONGEST = CASES[0], CASES[-1]
_FIRST, _LAST = named([SHORTEST, LONGEST])
RULES = (
    "A score counts as higher only by more than two standard errors. The paper's own times are lost, so none are drawn."
)


class Conclusion(NamedTuple):
    verdict: str
    claim: str
    evidence: str


class _Score(NamedTuple):
    """A performance coefficient with its standard error."""

    mean: float
    error: float

    def beats(self, other: "_Score") -> bool:
        return self.mean - other.mean > 2 * math.hypot(self.error, other.error)


def conclusions(results: Results) -> list[Conclusion]:
    """A verdict on each of four claims. The results hold every method on the paper's cases, and may hold more cases."""
    return [claim(results) for claim in (_longer_is_easier, _reported_accuracy, _em_beats_projection, _growth_of_time)]


def _score(results: Results, method: str, cases: Sequence[Case]) -> _Score:
    """The mean over n cases, whose standard error is √(Σ error²) / n."""
    rows = [results.row(case, method) for case in cases]
    error = math.hypot(*(row.performance_error for row in rows)) / len(rows)
    return _Score(fmean(row.performance for row in rows), error)


def _longer_is_easier(results: Results) -> Conclusion:
    search, oracle = ([_score(results, name, [case]) for case in (SHORTEST, LONGEST)] for name in ("search", "oracle"))
    if all(long.beats(short) for short, long in (search, oracle)):
        verdict = HOLDS
    else:
        verdict = FAILS if any(short.beats(long) for short, long in (search, oracle)) else UNCLEAR
    evidence = (
        f"From {_FIRST} to {_LAST}, Search goes from {search[0].mean:.2f} to {search[1].mean:.2f}. The oracle, which "
        f"is told the consensus and errs only on chance look-alikes, goes from {oracle[0].mean:.2f} to "
        f"{oracle[1].mean:.2f}."
    )
    return Conclusion(verdict, "in the paper's cases, longer motifs are easier", evidence)


def _reported_accuracy(results: Results) -> Conclusion:
    reported = _Score(fmean(REPORTED[0].performance.values()), 0)
    one, best, search = (_score(results, method, CASES) for method in ("one_start", "best_start", "search"))
    if not (reported.beats(one) and reported.beats(best)):
        verdict = HOLDS
    else:
        verdict = FAILS if reported.beats(search) else "Holds, but not for EM alone"
    evidence = (
        f"Over the paper's five cases, Huang's EM averages {reported.mean:.2f}, from a start that is not described. "
        f"Here one random start averages {one.mean:.2f} and the best start {best.mean:.2f}. Search, which adds a "
        f"search over words and a last step that is not EM, averages {search.mean:.2f}."
    )
    return Conclusion(verdict, "the reported accuracy", evidence)


def _em_beats_projection(results: Results) -> Conclusion:
    methods = ("one_start", "best_start", "search")
    scores = {method: _score(results, method, results.cases) for method in methods}
    best = max(scores, key=lambda method: scores[method].mean)
    projection = _score(results, "projection", results.cases)
    if scores[best].beats(projection):
        alone = any(scores[method].beats(projection) for method in methods[:2])
        verdict = HOLDS if alone else "Holds, but not for EM alone"
    else:
        verdict = UNCLEAR if round(scores[best].mean, 2) > round(projection.mean, 2) else FAILS
    evidence = (
        f"The paper's own table has three ties and two losses. Over all {len(results.cases)} cases above, PROJECTION "
        f"averages {projection.mean:.2f}, and the best of the three ways to run EM (“{LABELS[best]}”) "
        f"{scores[best].mean:.2f}."
    )
    return Conclusion(verdict, "EM is more accurate than PROJECTION", evidence)


def _growth_of_time(results: Results) -> Conclusion:
    claim = "EM's time grows slowly with l, and PROJECTION's quickly"
    if (SHORTEST in results.run_here) != (LONGEST in results.run_here):
        evidence = f"{_FIRST} and {_LAST} were not timed on the same machine. Rerun to compare them."
        return Conclusion("Cannot be judged", claim, evidence)
    em, projection = (
        [results.row(case, method).seconds for case in (SHORTEST, LONGEST)] for method in ("one_start", "projection")
    )
    em_is_quick, projection_is_quick = (long / LONGEST[0] > short / SHORTEST[0] for short, long in (em, projection))
    verdict, growth = {
        (False, True): (HOLDS, "Only PROJECTION's grows faster than l."),
        (False, False): ("Half holds", "Neither grows faster than l."),
        (True, True): ("Half holds", "Both grow faster than l."),
        (True, False): (FAILS, "Only EM's grows faster than l."),
    }[em_is_quick, projection_is_quick]
    evidence = (
        f"{growth} From {_FIRST} to {_LAST}, one run of EM goes from {em[0]:.3f} to {em[1]:.3f} s, and PROJECTION "
        f"from {projection[0]:.3f} to {projection[1]:.3f} s. Our PROJECTION stops once a consensus is within d of "
        "every sequence."
    )
    return Conclusion(verdict, claim, evidence)
