"""The paper page's results, and the conclusions drawn from them."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from emcore.motif.experiment import CASES, LABELS, METHODS, REPORTED, Row
from emcore.paper.conclusions import conclusions
from emcore.paper.figures import result_panels
from emcore.paper.results import Results

SAVED = Results.saved()


def changed(method, cases=CASES, **values):
    rows = [
        replace(row, **values) if row.method == method and (row.length, row.mutations) in cases else row
        for row in SAVED.rows
    ]
    return replace(SAVED, rows=tuple(rows))


def with_case(case, scores=(0.5,) * 5):
    results = SAVED.without([case])
    for method, score in zip(METHODS, scores, strict=True):
        results = results.with_new(Row(*case, method, score, 0.01, 0.1, 0.01))
    return results


def test_the_verdicts_on_the_saved_results():
    verdicts = [conclusion.verdict for conclusion in conclusions(SAVED)]
    assert verdicts == ["Holds", "Holds, but not for EM alone", "Does not hold", "Half holds"]
    em, projection = (list(reported.performance.values()) for reported in REPORTED[:2])
    assert sorted(np.sign(np.subtract(em, projection))) == [-1, -1, 0, 0, 0]  # "three ties and two losses"


@pytest.mark.parametrize(
    ("results", "claim", "verdict", "words"),
    [
        (changed("oracle", CASES[:1], performance=0.99), 0, "Too close to call", "from 0.99 to 1.00"),
        (changed("search", CASES[-1:], performance=0.4), 0, "Does not hold", "to 0.40"),
        (changed("best_start", performance=0.9), 1, "Holds", "best start 0.90"),
        (changed("search", performance=0.6), 1, "Does not hold", "averages 0.60"),
        (changed("projection", performance=0.6), 2, "Holds, but not for EM alone", "averages 0.60"),
        (changed("projection", performance=0.1), 2, "Holds", "averages 0.10"),
        (changed("projection", performance=0.93), 2, "Too close to call", "averages 0.93"),
        (with_case((14, 4), (0, 0, 0.9, 0.1, 0.9)), 2, "Holds, but not for EM alone", "all 6 cases"),
        (changed("projection", CASES[-1:], seconds=9), 3, "Holds", "to 9.000 s"),
        (changed("one_start", CASES[-1:], seconds=9), 3, "Does not hold", "to 9.000 s"),
        (with_case(CASES[0]), 3, "Cannot be judged", "same machine"),
    ],
)
def test_verdicts_and_their_numbers_follow_the_rows(results, claim, verdict, words):
    conclusion = conclusions(results)[claim]
    assert conclusion.verdict == verdict and words in conclusion.evidence


def test_each_case_keeps_its_origin():
    assert SAVED.caption().endswith("All were saved with the app.")
    assert replace(SAVED, run_here=frozenset(CASES)).caption().endswith("All were run here.")
    results = with_case((15, 4))
    assert results.caption().endswith("Run here: (15,4). The rest were saved with the app.")
    lines = list(csv.DictReader(io.StringIO(results.csv())))
    assert len(lines) == len(CASES) * len(METHODS)
    method_ids = {label: method for method, label in LABELS.items()}
    for line in lines:
        row = results.row((int(line["l"]), int(line["d"])), method_ids[line["method"]])
        assert (float(line["performance"]), float(line["cpu_seconds"])) == (row.performance, row.seconds)
        assert line["origin"] == ("run here" if line["l"] == "15" else "saved with the app")


@pytest.mark.parametrize("seconds", [1e-5, 300])
def test_every_time_is_inside_its_axis(seconds):
    low, high = result_panels(changed("search", seconds=seconds).rows)[1].figure["layout"]["yaxis"]["range"]
    assert 10**low < seconds < 10**high
