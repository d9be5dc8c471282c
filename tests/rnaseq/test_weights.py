"""Reads that fit with a weight between 0 and 1, and tables that carry the truth."""

import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq
from emcore.rnaseq.solver.profiles import cutoff

Y, LENGTHS, COUNTS = np.array([[1, 0.1], [0.125, 1], [0, 0.5]]), np.array([100, 400]), np.array([30, 50, 5])
CLEAN = "read,A,B,count\neffective length,100,400,\ntrue abundance,3,1,\nr1,1,0.1,30\nr2,0.125,1,50\nr3,0,0.5,5\n"
GRID = np.linspace(0, 1, 100_001)[1:-1]


def weighted(y=Y):
    return rnaseq.Problem.from_matrix(y, LENGTHS, 1, COUNTS)


def log_l(share):
    return np.log(np.column_stack([share, 1 - np.asarray(share)]) / LENGTHS @ Y.T) @ COUNTS


def test_one_iteration_by_hand():
    run = rnaseq.trace(weighted())
    lam = [1 / (1 + 0.025), 0.125 / (0.125 + 0.25), 0]
    assert run.hidden(run.steps[1]).matrix().toarray()[:, 0] == approx(lam)
    assert run.params[1].alpha[0] == approx(COUNTS @ lam / 85)
    assert run.objective[0] == approx(log_l([0.5])[0])


@pytest.mark.parametrize("scale", [1, 1e-8, 1e-99])
def test_the_fit_and_its_interval_match_a_search_of_every_share(scale):
    problem, values = weighted(Y * [[scale], [1], [scale]]), log_l(GRID)
    fit, inside = rnaseq.fit(problem), GRID[values > values.max() - cutoff(reads=85)]
    assert fit.alpha[0] == approx(GRID[values.argmax()], abs=2e-5) and not fit.ridges
    assert rnaseq.intervals(problem).alpha[0] == approx(inside[[0, -1]], abs=5e-4)


def test_weights_decide_what_ticks_cannot():
    ticks, weights = (
        rnaseq.Problem.from_matrix(y, [1, 1], 1, [7, 3]) for y in (np.ones((2, 2)), 0.1 + 0.8 * np.eye(2))
    )
    assert rnaseq.fit(ticks).ridges and not rnaseq.fit(weights).ridges
    assert rnaseq.fit(weights).alpha[0] == approx((0.7 - 0.1) / 0.8)


@pytest.mark.parametrize(("y", "cause"), [(2 * Y, "weight in between"), (1e-200 * Y, "Scale each row up")])
def test_weights_out_of_range_are_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        weighted(y)


def test_each_shortcut_has_the_log_likelihood_of_its_molecules():
    dropped, *others = rnaseq.shortcuts(weighted())
    assert others[-1].name == "Best match" and others[-1].alpha == approx([30 / 85, 55 / 85])
    for shortcut in (dropped, *others):
        assert shortcut.log_likelihood == approx(log_l(rnaseq.to_alpha(shortcut.rho, LENGTHS)[:1])[0])
        assert shortcut.log_likelihood < rnaseq.fit(weighted()).log_likelihood
    assert others[2].rho == approx(rnaseq.fit(rnaseq.Problem.from_matrix(Y, [1, 1], 1, COUNTS)).rho)


def test_a_shortcut_that_leaves_a_read_without_a_source():
    problem = rnaseq.Problem.from_matrix([[1, 0, 0], [0, 1, 1]], [1, 1, 1], 1)
    assert rnaseq.shortcuts(problem)[0].log_likelihood == -np.inf


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("0.1,", "1E-01,").replace("0.5", ".5").replace(",0,", ",,"),
        CLEAN.replace("true abundance,3,1", "True TPM,750000,250000"),
        CLEAN.replace("true abundance,3,1", "真实丰度,0.75,0.25"),
        CLEAN.replace("true abundance,3,1", "true α,300,400"),
    ],
)
def test_a_table_of_weights_and_its_truth(text):
    problem = rnaseq.read_table(text.encode())
    assert problem.y.toarray() == approx(Y) and problem.counts == approx(COUNTS)
    assert problem.truth == approx([0.75, 0.25]) and not problem.notices


@pytest.mark.parametrize("text", ["A,B\n0.9,0.1\n2e-1,0.7", "read,A,B,total\na,0.9,0.1,1\nb,0.2,0.7,0.9"])
def test_a_column_of_weights_is_not_taken_for_names_or_totals(text):
    problem = rnaseq.read_table(text.encode())
    assert problem.names == ("A", "B") and problem.truth is None
    assert problem.y.toarray().tolist() == [[0.9, 0.1], [0.2, 0.7]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("0.5", "1.5"), "row 6, column B, “1.5” is not 0 or 1.*A weight must"),
        (CLEAN.replace("0.5", "-0.5"), "“-0.5” is not 0 or 1"),
        (CLEAN.replace("3,1,", "3,,"), "row 3, column B, an empty cell"),
        (CLEAN.replace("3,1,", "3,-1,"), "not an abundance"),
        (CLEAN.replace("3,1,", "0,0,"), "Every true abundance is 0"),
        (CLEAN + "copies,1,2,", "two rows of true abundances"),
        ("read,A,B\nstart,0.5,0.5\nr1,1,0", "looks like a start"),
        ("read,A,B\nTrue θ,0.5,0.5\nr1,1,0", "“True θ” may not be a read"),
        ("read,A,B\nabundance (fraction),0.5,0.5\nr1,1,0", "may not be a read"),
        ("r1,0.9,0.1\nr2,0.2,0.8", "no header"),
    ],
)
def test_the_message_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        rnaseq.read_table(text.encode())
