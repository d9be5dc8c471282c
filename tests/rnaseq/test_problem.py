import numpy as np
import pytest

from emcore import InputError
from emcore.rnaseq import Problem

GOOD = {"y": [[1, 0], [1, 1]], "lengths": [149, 449], "read_length": 50}


def test_weights_are_one_over_the_effective_length():
    problem = Problem.from_matrix(**GOOD)
    assert problem.weights.toarray().tolist() == [[1 / 100, 0], [1 / 100, 1 / 400]]
    assert (problem.names, problem.class_names, problem.n_reads) == (("A", "B"), ("a", "b"), 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": []}, "at least one read"),
        ({"y": [[1, 0], [1]]}, "equal length"),
        ({"y": [[1, 2], [1, 1]]}, "0 or 1"),
        ({"y": [[1, 0], [0, 0]]}, "Read b fits no transcript"),
        ({"lengths": [149]}, "one length for each"),
        ({"lengths": [149, np.nan]}, "filled in"),
        ({"lengths": [49, 449]}, "longer than transcript A"),
        ({"read_length": 0}, "at least 1"),
        ({"counts": [0, 0]}, "Every count is 0"),
        ({"counts": [1, -1]}, "0 or more"),
        ({"counts": [1]}, "one count for each"),
        ({"names": ["x", "x"]}, "x is used twice"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        Problem.from_matrix(**GOOD | change)
