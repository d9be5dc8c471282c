"""Groups: transcripts that are linked by shared reads. Each group is a problem of its own."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from emcore.arrays import Ints
from emcore.rnaseq.problem import Problem


def components(weights: sparse.csr_array) -> Ints:
    """(K,) a label from 0 up for each column, the same for columns that a chain of rows links."""
    from scipy.sparse.csgraph import connected_components

    size, sizes = weights.shape[1], np.diff(weights.indptr)
    # Linking each member of a row to the row's first member links them all.
    first = weights.indices[np.repeat(weights.indptr[:-1], sizes)]
    links = sparse.coo_array((np.ones(len(first), dtype=bool), (first, weights.indices)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def distinct_rows(matrix: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
    """The distinct rows of a matrix of whole numbers, and which of them each row is, by a 64-bit hash."""
    keys = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    hashes, which = np.unique(matrix @ keys, return_inverse=True)
    example = np.empty(len(hashes), dtype=int)
    example[which] = np.arange(len(which))
    return matrix[example], which


def groups(problem: Problem) -> Ints:
    """(K,) the group of each transcript, numbered from 0. A class without reads links nothing."""
    return components(problem.weights[problem.counts > 0])


@dataclass(frozen=True, eq=False)
class Group:
    """One group. Its counts are those of the whole problem; its α and ρ are shares of the group."""

    problem: Problem
    transcripts: Ints  # its columns in the whole problem
    classes: Ints  # its rows


def group_of(problem: Problem, name: str | int) -> Group:
    """The group of a transcript, given by name or index. One that no read fits is alone, with no classes.

    If the problem has other reads, chance decides how many fall to the group, so its `total_is_fixed` is False.

    >>> problem = Problem.from_matrix([[1, 0, 1], [0, 1, 0]], [100, 100, 100], 1)
    >>> group_of(problem, "C").problem.names
    ('A', 'C')
    """
    index = problem.index(name)
    group = groups(problem)
    inside = group == group[index]
    classes = np.flatnonzero((problem.weights @ inside > 0) & (problem.counts > 0))
    transcripts = np.flatnonzero(inside)
    has_all_reads = len(classes) == np.count_nonzero(problem.counts) and not problem.unmatched
    part = replace(problem.part(classes, transcripts), total_is_fixed=problem.total_is_fixed and has_all_reads)
    return Group(part, transcripts, classes)
