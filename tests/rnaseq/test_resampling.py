import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq
from emcore.rnaseq.solver.profiles import QUICK_WORK, affordable


def test_without_shared_reads_it_is_the_binomial_interval():
    problem = rnaseq.Problem.from_matrix(np.eye(2), [100, 400], 1, [5000, 5000])
    result = rnaseq.bootstrap(problem, 2000)
    assert result.counts[0] == approx([5000 - 1.96 * 50, 5000 + 1.96 * 50], abs=10)
    assert result.rho[0, 0] < 0.8 < result.rho[0, 1]
    assert result.samples.sum(axis=1) == approx(1)


def test_shared_reads_add_no_certainty(steered):
    low, high = rnaseq.bootstrap(steered(3960), 1000).alpha[0]
    assert high - low == approx(2 * 1.96 * np.sqrt(0.75 * 0.25 / 40), rel=0.15)


def test_is_seeded(steered):
    first, again, other = (rnaseq.bootstrap(steered(), seed=seed).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_covers_a_ridge(undecidable):
    result, (ridge,) = rnaseq.bootstrap(undecidable), rnaseq.fit(undecidable).ridges
    for ours, range_ in (result.alpha, ridge.alpha), (result.rho, ridge.rho):
        assert (ours[:, 0] <= range_[:, 0]).all() and (ours[:, 1] > range_[:, 1]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"replicates": 1}, "at least 2"), ({"level": 1}, "level"), ({"replicates": 10**7}, "large")],
)
def test_refusals(steered, options, message):
    with pytest.raises(InputError, match=message):
        rnaseq.bootstrap(steered(), **options)


def test_has_width_where_every_replicate_is_the_same():
    result = rnaseq.bootstrap(rnaseq.Problem.from_matrix([[1, 1]], [2049, 2029], 50, [100]))
    assert np.ptp(result.samples, axis=0) == approx(0, abs=1e-6)
    assert result.counts == approx(np.array([[0, 100], [0, 100]]))


def test_a_group_of_a_larger_run_has_poisson_counts():
    alone = rnaseq.group_of(rnaseq.Problem.from_matrix(np.eye(2), [100, 100], 1, [42, 9000]), "A").problem
    result = rnaseq.bootstrap(alone)
    assert result.counts[0] == approx([30, 56], abs=2)
    assert result.alpha.tolist() == [[1, 1]]


def test_too_many_transcripts_for_profiles_still_get_width():
    """Sixty nested pairs, in each of which a 50/50 split would often give the same reads."""
    problem = rnaseq.Problem.from_matrix(np.kron(np.eye(60), [1, 1]), [2049, 2029] * 60, 50, [100] * 60)
    assert affordable(problem, QUICK_WORK) < 120
    low, high = rnaseq.bootstrap(problem, 100).counts.T
    assert (low < 50).all() and (high > 50).all()


def test_many_unread_transcripts_do_not_widen_a_plentiful_one():
    problem = rnaseq.Problem.from_matrix(np.eye(400)[:2], [100] * 400, 1, [5000, 5000])
    result = rnaseq.bootstrap(problem, 400)
    assert result.counts[0] == approx([5000 - 1.96 * 50, 5000 + 1.96 * 50], abs=20)
    assert result.counts[2:, 1].mean() == approx(3, abs=0.3)
