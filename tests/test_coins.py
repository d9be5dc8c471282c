from itertools import product

import numpy as np
import pytest

from emcore import InputError, coins

HEADS = [5, 9, 8, 4, 7]


def test_do_and_batzoglou():
    run = coins.trace(HEADS, 10, [0.6, 0.5], max_iter=10, tol=0)
    assert run.params[1] == pytest.approx([0.7130, 0.5813], abs=5e-5)
    assert run.params[10] == pytest.approx([0.7967, 0.5197], abs=5e-5)
    assert (np.diff(run.objective) > 0).all()


def test_the_e_step_agrees_with_a_sum_over_every_choice_of_coins():
    theta, heads = np.array([0.3, 0.8]), np.array(HEADS)
    choices = np.array(list(product((0, 1), repeat=5)))
    joint = (0.5 * theta[choices] ** heads * (1 - theta[choices]) ** (10 - heads)).prod(axis=1)
    lam, objective = coins.trace(HEADS, 10, theta).model.e_step(theta)
    assert objective == pytest.approx(np.log(joint.sum()))
    assert lam[:, 1] == pytest.approx(joint @ choices / joint.sum())


@pytest.mark.parametrize("heads", [[0, 0], [100, 100], [0, 100]])
def test_extreme_rounds_stay_finite(heads):
    run = coins.trace(heads, 100, [0.001, 0.999])
    assert np.isfinite(run.params).all() and np.isfinite(run.objective).all()


@pytest.mark.parametrize(
    ("heads", "flips", "start"),
    [([11], 10, [0.6, 0.5]), ([], 10, [0.6, 0.5]), ([1.5], 10, [0.6, 0.5]), ([0], 0, [0.6, 0.5]), ([5], 10, [1, 0.5])],
)
def test_bad_input_is_refused(heads, flips, start):
    with pytest.raises(InputError):
        coins.trace(heads, flips, start)
