import math

import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq
from emcore.rnaseq import Problem
from emcore.rnaseq.model import responsibilities


def test_five_reads(five_reads):
    run = rnaseq.trace(five_reads, max_iter=200, tol=0)
    assert [params.alpha[0] for params in run.params[:4]] == approx([1 / 3, 7 / 15, 452 / 825, 0.592739], abs=1e-6)
    assert run.params[-1].alpha[0] == approx((1 + math.sqrt(17)) / 8)
    assert run.objective[[0, -1]] == approx([-2.315008, -1.864839], abs=1e-6)


def test_reads_are_not_molecules():
    params = rnaseq.trace(Problem.from_matrix(np.eye(2), [100, 400], 1, [100, 100])).params[1]
    assert params.alpha == approx([0.5, 0.5])
    assert params.rho == approx([0.8, 0.2])


@pytest.mark.parametrize(("shared", "iterations"), [(60, 24), (360, 98), (3960, 780)])
def test_unique_reads_steer_shared_ones(steered, shared, iterations):
    run = rnaseq.trace(steered(shared), tol=1e-6)
    assert (run.converged, run.iterations) == (True, iterations)
    assert run.params[-1].alpha[0] == approx(0.75, abs=1e-4)


def test_slow_is_not_finished(steered):
    assert rnaseq.trace(steered(3960), tol=1e-2).params[-1].alpha[0] == approx(0.5025)
    assert not rnaseq.trace(steered(3960), max_iter=50).converged


def test_no_unique_reads(nested):
    params = rnaseq.trace(nested, tol=1e-12).params[-1]
    assert params.alpha == approx([0.2, 0.8])
    assert params.rho == approx([0.5, 0.5])


@pytest.mark.parametrize(("start", "rho"), [([1, 1, 1, 1], 0.2455), ([9, 1, 1, 9], 0.4482), ([1, 9, 9, 1], 0.0486)])
def test_on_a_ridge_the_start_decides(undecidable, start, rho):
    run = rnaseq.trace(undecidable, start, tol=1e-12)
    assert run.params[-1].rho[0] == approx(rho, abs=1e-4)
    assert run.objective[-1] == approx(-2535.215255, abs=1e-6)


def test_matches_plain_loops(any_problem):
    y, n, length = (any_problem.weights > 0).toarray(), any_problem.counts, any_problem.effective_lengths
    transcripts = range(len(length))
    run = rnaseq.trace(any_problem, max_iter=5, tol=0)
    alpha = [1 / len(length) for _ in transcripts]
    for params, objective in zip(run.params, run.objective, strict=True):
        assert params.alpha == approx(alpha)
        counts, likelihood = [0.0 for _ in transcripts], 0.0
        for f in np.flatnonzero(n):
            total = sum(y[f, k] * alpha[k] / length[k] for k in transcripts)
            likelihood += n[f] * math.log(total)
            for k in transcripts:
                counts[k] += n[f] * y[f, k] * alpha[k] / length[k] / total
        assert objective == approx(likelihood)
        alpha = [count / sum(n) for count in counts]


def test_rows_of_lambda_sum_to_one_and_the_likelihood_never_falls(any_problem):
    run = rnaseq.trace(any_problem, max_iter=30, tol=0)
    assert np.diff(run.objective).min() > -1e-8
    for params in run.params[::10]:
        hidden = responsibilities(any_problem, params.alpha)
        assert hidden.matrix().sum(axis=1)[any_problem.counts > 0] == approx(1)
        assert hidden.counts() == approx(any_problem.counts @ hidden.matrix())


def test_the_recursion_in_rho_agrees(any_problem):
    used = any_problem.counts > 0
    y, n = (any_problem.weights > 0).toarray()[used], any_problem.counts[used]
    run = rnaseq.trace(any_problem, max_iter=8, tol=0)
    rho = run.params[0].rho
    for params in run.params[1:]:
        rho = n @ (y * rho / (y @ rho)[:, None]) / any_problem.effective_lengths
        rho /= rho.sum()
        assert params.rho == approx(rho)
        assert rnaseq.to_alpha(rho, any_problem.effective_lengths) == approx(params.alpha)


def test_a_share_of_zero_stays_zero(five_reads):
    assert rnaseq.trace(five_reads, [1, 0, 1]).params[-1].alpha[1] == 0


@pytest.mark.parametrize(
    ("start", "message"),
    [([1, 1], "each of the 3"), ([0, 0, 0], "not all"), ([0, 1, 1], "Read d"), ([1, -1, 1], "0 or more")],
)
def test_bad_start(five_reads, start, message):
    with pytest.raises(InputError, match=message):
        rnaseq.trace(five_reads, start)
