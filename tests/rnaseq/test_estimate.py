import numpy as np
import pytest
from pytest import approx

from benchmarks.transcriptome import simulate_transcriptome
from emcore import rnaseq
from emcore.rnaseq import Problem
from emcore.rnaseq.solver import squarem


def shortfall(fit):
    """log L is concave, so the steepest slope towards a corner bounds how much higher it can go."""
    used = fit.problem.counts > 0
    weights, counts = fit.problem.weights[used], fit.problem.counts[used]
    return ((counts / (weights @ fit.alpha)) @ weights).max() - counts.sum()


@pytest.mark.parametrize("shared", [60, 3960, 4_000_000])
def test_really_converges(steered, shared):
    fit = rnaseq.fit(steered(shared))
    assert fit.converged
    assert fit.alpha == approx([0.75, 0.25], abs=1e-5)
    assert fit.notices == ()


def test_worked_examples(five_reads, nested):
    fit = rnaseq.fit(five_reads)
    assert (fit.names, fit.alpha[0], fit.log_likelihood) == (("A", "B", "C"), approx(0.640388), approx(-1.864839))
    assert rnaseq.fit(nested).counts == approx([100, 400])
    assert rnaseq.fit(nested).rho == approx([0.5, 0.5])


def test_reaches_the_maximum(any_problem):
    fit = rnaseq.fit(any_problem)
    assert fit.converged
    assert shortfall(fit) < 1e-4
    assert fit.counts.sum() == approx(any_problem.n_reads)
    assert fit.log_likelihood >= rnaseq.trace(any_problem, max_iter=50).objective[-1] - 1e-6


def test_a_transcript_that_loses_narrowly_goes_to_zero():
    assert rnaseq.fit(Problem.from_matrix([[1, 1]], [4000, 4001], 1, [50])).counts.tolist() == [approx(50), 0]


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_the_scale_of_the_counts_does_not_matter(scale):
    problem = Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [9, 9], 1, scale * np.array([30, 10, 3960]))
    assert rnaseq.fit(problem).alpha == approx([0.75, 0.25])


def test_a_transcriptome_with_a_giant_group():
    problem, shares = simulate_transcriptome(4000, 9000), []
    fit = rnaseq.fit(problem, shares.append)
    assert fit.converged
    assert shortfall(fit) / problem.n_reads < 1e-5
    assert shares == sorted(shares)
    assert len(shares) > 1 and shares[-1] == 1
    labels = rnaseq.groups(problem)
    giant = rnaseq.group_of(problem, int(np.argmax(labels == np.bincount(labels).argmax())))
    decided = ~fit.undecided[giant.transcripts]
    assert len(giant.transcripts) > 1000
    assert rnaseq.fit(giant.problem).counts[decided] == approx(fit.counts[giant.transcripts][decided], abs=0.05)


def test_says_when_it_stopped_early(monkeypatch):
    monkeypatch.setattr(squarem, "MOST_ROUNDS", 1)
    fit = rnaseq.fit(simulate_transcriptome(4000, 9000))
    assert not fit.converged
    assert "still moving" in fit.notices[0]


def test_a_tiny_effective_length_is_pointed_out():
    fit = rnaseq.fit(Problem.from_matrix(np.eye(3), [51, 2000, 52], 50, [2, 1000, 0]))
    assert fit.inflated.tolist() == [0]
    assert "inflates ρ for A (l̃ = 2): 0.2% of the reads become 66.1%" in fit.notices[0]
    assert not rnaseq.fit(Problem.from_matrix(np.eye(2), [1, 4], 1)).notices


@pytest.mark.parametrize(("short", "tiny"), [(27, True), (108, False), (600, False)])
def test_a_length_is_not_tiny_just_beside_long_ones(short, tiny):
    fit = rnaseq.fit(Problem.from_matrix(np.eye(2), [short, 60_000], 1, [100, 900]))
    assert bool(fit.inflated.size) == bool(fit.notices) == tiny
