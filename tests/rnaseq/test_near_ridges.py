import numpy as np
import pytest
from pytest import approx
from scipy.optimize import LinearConstraint, minimize

from benchmarks.unspliced import simulate_unspliced
from emcore import rnaseq
from emcore.rnaseq import Problem
from emcore.rnaseq.solver import near_ridges, ridges
from emcore.rnaseq.solver.near_ridges import LOSS


@pytest.fixture
def almost_twins():
    """Each read that B takes from A loses 1 / 200,001 of log L, so it can take 200."""
    return Problem.from_matrix([[1, 1, 0], [0, 0, 1]], [200_000, 200_001, 900], 1, [5000, 1000])


def test_a_near_ridge_is_named_with_its_ranges(almost_twins):
    fit = rnaseq.fit(almost_twins)
    (ridge,) = fit.ridges
    assert (ridge.names, ridge.exact, ridge.identical) == (("A", "B"), False, False)
    assert fit.undecided.tolist() == [True, True, False]
    assert fit.ranges("counts") == approx(np.array([[4800, 5000], [0, 200], [1000, 1000]]), abs=1.5)
    assert "hardly decide between A and B. Answers that are almost equally good" in fit.notices[0]
    assert "B 0.0 to 200.0" in fit.notices[0]
    assert float(rnaseq.quant_sf(fit).splitlines()[2].split("\t")[-1]) == approx(200, abs=0.1)


@pytest.mark.parametrize(
    ("y", "lengths", "counts"),
    [
        ([[1, 1]], [2000, 1980], [100]),  # uncertain, but each read that moves has its price
        ([[1, 0], [0, 1], [1, 1]], [9, 9], [1, 1, 1e6]),  # one read each is enough
        ([[1, 1], [0, 1]], [100, 400], [2e8, 3e8]),  # many reads can move, but a tiny share
    ],
)
def test_sampling_error_is_no_ridge(y, lengths, counts):
    assert rnaseq.fit(Problem.from_matrix(y, lengths, 1, counts)).ridges == ()


def test_a_near_ridge_takes_in_a_ridge_that_it_touches():
    fit = rnaseq.fit(Problem.from_matrix([[1, 1, 1]], [200_000, 200_000, 200_001], 1, [5000]))
    (ridge,) = fit.ridges
    assert not ridge.exact
    assert ridge.counts == approx(np.array([[0, 5000], [0, 5000], [0, 200]]), abs=1.5)


def profile_loss(fit, k, count):
    """The least loss of log L with transcript k held at `count`, by a general-purpose optimiser."""
    weights, reads = fit.problem.weights.toarray(), fit.problem.counts
    scale = np.sqrt(fit.counts + 100)

    def loss(z):
        change = weights @ (z * scale) / (weights @ fit.counts)
        slope = (reads / (weights @ (fit.counts + z * scale))) @ weights - 1
        return z @ scale - reads @ np.log1p(change), -slope * scale

    bounds = [(-c / s + 1e-12, None) for c, s in zip(fit.counts, scale, strict=True)]
    bounds[k] = ((count - fit.counts[k]) / scale[k],) * 2
    same_total, options = LinearConstraint(scale, 0, 0), {"ftol": 1e-12, "maxiter": 999}
    return minimize(loss, 0 * scale, (), "SLSQP", jac=True, bounds=bounds, constraints=same_total, options=options).fun


@pytest.mark.parametrize("seed", range(3))
def test_ranges_end_where_the_profile_has_lost_that_much(seed):
    fit = rnaseq.fit(simulate_unspliced(4, seed))
    near = [ridge for ridge in fit.ridges if not ridge.exact]
    assert near
    for ridge in near:
        for k, (low, high) in zip(ridge.transcripts, ridge.counts, strict=True):
            assert low <= fit.counts[k] <= high
            assert profile_loss(fit, k, high) == approx(LOSS, rel=0.15)
            assert profile_loss(fit, k, low) == approx(LOSS, rel=0.15) or low == 0


def test_a_large_group_is_searched_in_pieces(monkeypatch):
    problem = simulate_unspliced(30)
    whole = rnaseq.fit(problem).ranges("counts")
    monkeypatch.setattr(near_ridges, "LARGEST_PIECE", 20)
    assert rnaseq.fit(problem).ranges("counts") == approx(whole, rel=0.01, abs=1)


def test_what_the_budget_does_not_cover_is_unchecked(almost_twins, monkeypatch):
    monkeypatch.setattr(ridges, "BUDGET", 0)
    fit = rnaseq.fit(almost_twins)
    assert 1 in fit.unchecked
    assert "too large to check" in fit.notices[0]
