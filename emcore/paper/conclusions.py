"""Huang's claims, each judged by a set of results."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from emcore.language import joined, phrase, tr
from emcore.motif.experiment import CASES, LABELS, REPORTED
from emcore.paper.figures import named
from emcore.paper.results import Case, Results

HOLDS, FAILS, UNCLEAR = phrase("Holds"), phrase("Does not hold"), phrase("Too close to call")
HALF, NOT_ALONE = phrase("Half holds"), phrase("Holds, but not for EM alone")
SHORTEST, LONGEST = CASES[0], CASES[-1]
_FIRST, _LAST = named([SHORTEST, LONGEST])
RULES = phrase(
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
    evidence = tr(
        "From {first} to {last}, Search goes from {search_first:.2f} to {search_last:.2f}. The oracle, which "
        "is told the consensus and errs only on chance look-alikes, goes from {oracle_first:.2f} to "
        "{oracle_last:.2f}.",
        first=_FIRST,
        last=_LAST,
        search_first=search[0].mean,
        search_last=search[1].mean,
        oracle_first=oracle[0].mean,
        oracle_last=oracle[1].mean,
    )
    return Conclusion(tr(verdict), tr("in the paper's cases, longer motifs are easier"), evidence)


def _reported_accuracy(results: Results) -> Conclusion:
    reported = _Score(fmean(REPORTED[0].performance.values()), 0)
    one, best, search = (_score(results, method, CASES) for method in ("one_start", "best_start", "search"))
    if not (reported.beats(one) and reported.beats(best)):
        verdict = HOLDS
    else:
        verdict = FAILS if reported.beats(search) else NOT_ALONE
    evidence = tr(
        "Over the paper's five cases, Huang's EM averages {reported:.2f}, from a start that is not "
        "described. Here one random start averages {one:.2f} and the best start {best:.2f}. Search, which "
        "adds a search over words and a last step that is not EM, averages {search:.2f}.",
        reported=reported.mean,
        one=one.mean,
        best=best.mean,
        search=search.mean,
    )
    return Conclusion(tr(verdict), tr("the reported accuracy"), evidence)


def _em_beats_projection(results: Results) -> Conclusion:
    methods = ("one_start", "best_start", "search")
    scores = {method: _score(results, method, results.cases) for method in methods}
    best = max(scores, key=lambda method: scores[method].mean)
    projection = _score(results, "projection", results.cases)
    if scores[best].beats(projection):
        alone = any(scores[method].beats(projection) for method in methods[:2])
        verdict = HOLDS if alone else NOT_ALONE
    else:
        verdict = UNCLEAR if round(scores[best].mean, 2) > round(projection.mean, 2) else FAILS
    evidence = tr(
        "The paper's own table has three ties and two losses. Over all {n} cases above, PROJECTION averages "
        "{projection:.2f}, and the best of the three ways to run EM (“{method}”) {best:.2f}.",
        n=len(results.cases),
        projection=projection.mean,
        method=tr(LABELS[best]),
        best=scores[best].mean,
    )
    return Conclusion(tr(verdict), tr("EM is more accurate than PROJECTION"), evidence)


def _growth_of_time(results: Results) -> Conclusion:
    claim = tr("EM's time grows slowly with l, and PROJECTION's quickly")
    if (SHORTEST in results.run_here) != (LONGEST in results.run_here):
        evidence = tr(
            "{first} and {last} were not timed on the same machine. Rerun to compare them.", first=_FIRST, last=_LAST
        )
        return Conclusion(tr("Cannot be judged"), claim, evidence)
    em, projection = (
        [results.row(case, method).seconds for case in (SHORTEST, LONGEST)] for method in ("one_start", "projection")
    )
    em_is_quick, projection_is_quick = (long / LONGEST[0] > short / SHORTEST[0] for short, long in (em, projection))
    verdict, growth = {
        (False, True): (HOLDS, tr("Only PROJECTION's grows faster than l.")),
        (False, False): (HALF, tr("Neither grows faster than l.")),
        (True, True): (HALF, tr("Both grow faster than l.")),
        (True, False): (FAILS, tr("Only EM's grows faster than l.")),
    }[em_is_quick, projection_is_quick]
    evidence = tr(
        "From {first} to {last}, one run of EM goes from {em_first:.3f} to {em_last:.3f} s, and PROJECTION "
        "from {projection_first:.3f} to {projection_last:.3f} s. Our PROJECTION stops once a consensus is "
        "within d of every sequence.",
        first=_FIRST,
        last=_LAST,
        em_first=em[0],
        em_last=em[1],
        projection_first=projection[0],
        projection_last=projection[1],
    )
    return Conclusion(tr(verdict), claim, joined([growth, evidence]))
