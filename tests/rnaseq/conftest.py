import numpy as np
import pytest

from emcore.rnaseq import Problem

PAIR = [[1, 0], [0, 1], [1, 1]]


@pytest.fixture
def five_reads():
    return Problem.from_matrix([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0], [1, 1, 0]], [1, 1, 1], 1)


@pytest.fixture
def steered():
    """30 and 10 unique reads, and as many shared ones as asked for."""
    return lambda shared=60: Problem.from_matrix(PAIR, [100, 100], 1, [30, 10, shared])


@pytest.fixture
def nested():
    return Problem.from_matrix([[1, 1], [0, 1]], [100, 400], 1, [200, 300])


@pytest.fixture
def undecidable():
    y = [[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
    return Problem.from_matrix(y, [500, 400, 400, 300], 1, [200, 75, 25, 75, 25])


@pytest.fixture(params=range(40))
def any_problem(request):
    """A seeded small problem. Between them they have empty classes, unread transcripts, boundaries and ridges."""
    seed = request.param
    random = np.random.default_rng(seed)
    rows, columns = random.integers(1, 9, 2)
    y = random.random((rows, columns)) < 0.5
    y[np.arange(rows), random.integers(columns, size=rows)] = True
    lengths = random.integers(50, 3000, columns) if seed % 2 else np.full(columns, 200)
    counts = [random.integers(0, 3, rows), random.integers(0, 500, rows), 10 ** random.uniform(-1, 4, rows)][seed % 3]
    counts[0] += 1
    return Problem.from_matrix(y, lengths, 50, counts)
