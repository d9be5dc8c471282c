import numpy as np
import pytest
from pytest import approx
from scipy.linalg import block_diag
from scipy.optimize import linprog

from emcore import rnaseq
from emcore.rnaseq import Problem
from emcore.rnaseq.solver import ridges


def test_the_data_cannot_decide(undecidable):
    fit = rnaseq.fit(undecidable)
    (ridge,) = fit.ridges
    assert (ridge.names, ridge.identical, fit.undecided.all()) == (("A", "B", "C", "D"), False, True)
    assert ridge.counts == approx(np.array([[0, 250], [0, 200], [0, 200], [0, 150]]), abs=1e-6)
    assert ridge.alpha == approx(ridge.counts / 400)
    assert ridge.rho == approx(np.array([[0, 0.5]] * 4), abs=1e-9)
    assert "cannot decide between A, B, C and D" in fit.notices[0]


def test_identical_transcripts_are_a_group():
    fit = rnaseq.fit(Problem.from_matrix([[1, 1, 0, 1], [1, 1, 1, 1], [0, 0, 1, 0]], [9] * 4, 1, [10, 20, 10]))
    (ridge,) = fit.ridges
    assert (ridge.names, ridge.identical) == (("A", "B", "D"), True)
    assert fit.ranges("counts") == approx(np.array([[0, 20], [0, 20], [20, 20], [0, 20]]))
    assert "A, B and D are identical" in fit.notices[0]


@pytest.mark.parametrize(
    ("y", "lengths"),
    [
        ([[1, 1]], [100, 101]),  # the same reads, but the shorter one wins
        ([[1, 1, 1], [1, 0, 0]], [9, 9, 9]),  # twins that get nothing
        ([[1, 1, 1], [1, 1, 0], [1, 0, 1]], [9, 9, 9]),
        ([[1, 1, 0, 0], [1, 0, 1, 0]], [9, 9, 9, 9]),  # fewer classes than transcripts
        ([[1, 0]], [9, 9]),
    ],
)
def test_no_false_alarm_at_a_boundary(y, lengths):
    assert rnaseq.fit(Problem.from_matrix(y, lengths, 1, [50] * len(y))).ridges == ()


@pytest.mark.parametrize("most_corners", [2000, 0])
def test_ranges_match_linear_programs(any_problem, monkeypatch, most_corners):
    monkeypatch.setattr(ridges, "MOST_CORNERS", most_corners)
    fit, size = rnaseq.fit(any_problem), len(any_problem.names)
    rows = np.vstack([100 * any_problem.weights.toarray()[any_problem.counts > 0], np.ones(size)])
    ends = [[s * linprog(s * goal, A_eq=rows, b_eq=rows @ fit.alpha).fun for s in (1, -1)] for goal in np.eye(size)]
    assert fit.ranges("alpha") == approx(np.array(ends), abs=1e-5)


@pytest.mark.parametrize("most_corners", [2000, 0])
def test_rho_allows_for_the_molecules_of_other_ridges(monkeypatch, most_corners):
    monkeypatch.setattr(ridges, "MOST_CORNERS", most_corners)
    # One long transcript explains two classes as well as two short ones, with half the molecules.
    y = [[1, 1, 0], [1, 0, 1]]
    found = rnaseq.fit(Problem.from_matrix(block_diag(y, y), [200, 100, 100] * 2, 1, [100] * 4)).ridges
    assert [ridge.names for ridge in found] in ([tuple("ABC"), tuple("DEF")], [tuple("DEF"), tuple("ABC")])
    assert found[0].rho == approx(np.array([[0, 1 / 2], [0, 1 / 3], [0, 1 / 3]]), abs=1e-6)


def test_a_ridge_can_move_the_rho_of_a_decided_transcript():
    fit = rnaseq.fit(Problem.from_matrix([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]], [200, 100, 100, 100], 1))
    assert fit.undecided.tolist() == [True, True, True, False]
    assert fit.ranges("rho")[3] == approx([1 / 3, 1 / 2])


def test_a_ridge_with_too_many_corners_is_named_and_its_twins_are_still_found():
    random = np.random.default_rng(0)
    y = np.array([random.permutation(8) < 4 for _ in range(200)]).T
    fit = rnaseq.fit(Problem.from_matrix(y, [9] * 200, 1, [100] * 8))
    assert len(fit.unchecked) == 200
    assert fit.ridges and all(ridge.identical for ridge in fit.ridges)


def test_a_tangle_too_large_is_named_and_its_twins_are_still_found():
    size = 2000
    ring = np.eye(size) + np.roll(np.eye(size), 1, axis=1)
    fit = rnaseq.fit(Problem.from_matrix(np.column_stack([ring, ring[:, 0]]), [9] * (size + 1), 1))
    assert len(fit.unchecked) == size + 1
    assert [ridge.names for ridge in fit.ridges] == [("T1", "T2001")]
    assert "too large to check" in fit.notices[-1]
