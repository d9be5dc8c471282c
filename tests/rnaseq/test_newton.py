import numpy as np
import pytest
from pytest import approx
from scipy import sparse

from benchmarks.unspliced import simulate_unspliced
from emcore import rnaseq
from emcore.rnaseq import Problem
from emcore.rnaseq.solver import newton, squarem
from emcore.rnaseq.solver.subproblem import Subproblem


def assert_at_the_maximum(problem, counts, within=1e-9):
    """The KKT conditions: no slope where a count is positive, and none upwards where it is 0."""
    weights, reads = problem.weights[problem.counts > 0], problem.counts[problem.counts > 0]
    slope = (reads / (weights @ counts)) @ weights - 1
    assert slope.max() < within
    assert slope[counts > 0].min() > -within


@pytest.mark.parametrize("seed", range(4))
def test_converges_on_near_ridges(seed):
    fit = rnaseq.fit(simulate_unspliced(30, seed))
    assert fit.converged
    assert_at_the_maximum(fit.problem, fit.counts)


def test_small_problems_end_at_the_maximum(any_problem):
    assert_at_the_maximum(any_problem, rnaseq.fit(any_problem).counts)


def test_climbs_from_far_away(any_problem):
    sub = Subproblem.of(any_problem.weights, any_problem.counts)
    counts, arrived = newton.climb(sub, sub.update(np.ones(len(any_problem.names)))[0])
    assert arrived
    assert_at_the_maximum(any_problem, counts)


def test_a_slope_too_small_for_em_to_notice():
    # Swapping A and B swaps the classes, so with equal reads the maximum would be even. One read more moves it to
    # α_A = ½ + (n_1 − n_2) / (2 ε N).
    small, reads = 1e-4, np.array([50_001.0, 50_000.0])
    weights = sparse.csr_array([[1 + small, 1 - small], [1 - small, 1 + small]])
    counts, converged = squarem.maximise(weights, reads)
    assert converged
    assert counts[0] == approx(reads.sum() / 2 + 1 / (2 * small), abs=1)


def test_a_large_problem_hands_over_only_what_has_not_settled(monkeypatch):
    problem = simulate_unspliced(30)
    best = rnaseq.fit(problem)
    monkeypatch.setattr(squarem, "FEW_WEIGHTS", 0)
    fit = rnaseq.fit(problem)
    assert fit.converged
    assert fit.log_likelihood == approx(best.log_likelihood, abs=1e-4)


def test_identical_transcripts_keep_their_even_split():
    fit = rnaseq.fit(Problem.from_matrix([[1, 1, 0], [1, 1, 1], [0, 0, 1]], [9] * 3, 1, [30, 3960, 10]))
    assert fit.counts == approx([1500, 1500, 1000], abs=1e-3)


def test_says_when_it_stopped_early(monkeypatch):
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    monkeypatch.setattr(squarem, "MOST_ROUNDS", squarem.EM_ROUNDS + 1)
    assert not rnaseq.fit(simulate_unspliced(30)).converged
