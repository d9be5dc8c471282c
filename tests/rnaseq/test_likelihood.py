import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq


def test_the_bound_touches_stays_below_and_peaks_at_the_m_step(any_problem):
    run = rnaseq.trace(any_problem, max_iter=3, tol=0)
    points = np.random.default_rng(0).dirichlet(np.ones(len(any_problem.names)), (10, 20))
    for i in 0, 2:
        old, new = run.params[i].alpha, run.params[i + 1].alpha
        bound = rnaseq.lower_bound(any_problem, old, points)
        assert bound.shape == (10, 20)
        assert rnaseq.lower_bound(any_problem, old, old) == approx(run.objective[i])
        assert (bound <= rnaseq.log_likelihood(any_problem, points) + 1e-7).all()
        assert bound.max() <= rnaseq.lower_bound(any_problem, old, new) + 1e-7 <= run.objective[i + 1] + 1e-6


def test_the_edges_are_finite(steered):
    corners = [[0, 1], [1, 0]]
    for values in rnaseq.log_likelihood(steered(), corners), rnaseq.lower_bound(steered(), [0.5, 0.5], corners):
        assert np.isfinite(values).all() and values.max() < -5000


def test_wrong_number_of_shares(steered):
    with pytest.raises(InputError, match="each of the 2"):
        rnaseq.log_likelihood(steered(), [0.2, 0.3, 0.5])


def test_acceleration_needs_far_fewer_updates(steered):
    path = rnaseq.accelerated_path(steered(3960))
    assert (path.updates[0], path.alpha[0].tolist()) == (0, [0.5, 0.5])
    assert path.updates[-1] < 780 / 20
    assert path.alpha[-1] == approx([0.75, 0.25], abs=1e-4)
    assert rnaseq.accelerated_path(steered(3960), max_updates=7, tol=0).updates.tolist() == [0, 3, 6]


def test_the_accelerated_path_climbs_to_the_maximum(any_problem):
    path = rnaseq.accelerated_path(any_problem, tol=1e-10)
    assert np.diff(path.log_likelihood).min() > -1e-7
    assert path.log_likelihood[-1] == approx(rnaseq.fit(any_problem).log_likelihood, abs=1e-4)


def test_acceleration_keeps_a_share_of_zero(five_reads):
    assert not rnaseq.accelerated_path(five_reads, [1, 0, 1]).alpha[:, 1].any()
