"""When the data cannot decide.

log L sees the counts only through each class's total Σ_k w_fk c_k. Moving reads in a direction that changes no total,
and makes no count negative, gives another answer that is exactly as good. Those answers form a polytope, the ridge,
and every count, α and ρ takes its least and greatest value at one of the ridge's corners. `find_ridges` also
gives the near-ridges, whose answers are almost as good.

A ridge that changes the number of molecules gives a range of ρ even to transcripts whose counts are decided. BUDGET
covers a linked set of about 1,500 transcripts that unique reads do not pin down, or a ridge of about 70 with many
corners. Past that, only identical transcripts are found.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.model import class_totals, read_factors
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.grouping import components, distinct_rows
from emcore.rnaseq.solver.near_ridges import LOSS, find_near_ridges

FLAT = 2e-6  # a singular value this small is 0; salmon rounds its weights to six digits
NARROWEST = 1e-3  # reads; a shorter range is one point
MOST_CORNERS = 2000  # to try one by one
BUDGET = 2e10  # arithmetic operations for one problem, a few seconds' worth; what they do not cover is unchecked
LINEAR_PROGRAM_COST = 2e7  # about what a small linear program costs


@dataclass(frozen=True, eq=False)
class Ridge:
    """M transcripts that can trade reads at no cost, or almost none. Each range is (M, 2): least and greatest."""

    transcripts: Ints  # (M,) columns of the problem
    names: tuple[str, ...]
    counts: Floats
    alpha: Floats
    rho: Floats
    identical: bool  # they have the same weight in every class
    exact: bool = True  # False for a near-ridge, whose answers lose up to `near_ridges.LOSS` of log L


class _Found(NamedTuple):
    """A ridge before its ranges are worked out."""

    transcripts: Ints  # (M,)
    corners: Floats  # (C, M) their counts in the extreme answers
    identical: bool = False
    exact: bool = True


class RidgeSearch(NamedTuple):
    """What `find_ridges` found, and what it could not check."""

    ridges: tuple[Ridge, ...]
    unchecked: Ints  # transcripts in linked sets too large to examine, which may lie on a ridge
    molecules: tuple[float, float]  # the least and the greatest Σ_k c_k / l̃_k, which every ρ is a share of


def _flat_directions(weights: Floats) -> Floats:
    """(K, D) an orthonormal basis of the changes that keep every class's total and the number of reads."""
    rows = np.vstack([weights, np.ones(weights.shape[1])])
    rows /= np.sqrt((rows * rows).sum(axis=1, keepdims=True))
    values, vectors = np.linalg.eigh(rows.T @ rows)
    return vectors[:, values < FLAT**2 + 1e-14 * values[-1]]


def _unpinned_sets(problem: Problem, counts: Floats, factor: Floats) -> Iterator[tuple[Ints, sparse.coo_array]]:
    """Linked sets of transcripts whose counts may be free to move, each with the weights of its classes."""
    # At the maximum, a count that EM multiplies by a factor under 1 is 0 in every best answer.
    loose = np.flatnonzero((counts > NARROWEST) | (factor > 1 - 1e-4))
    weights = problem.weights[problem.counts > 0][:, loose]
    # A class's total fixes the count of its only loose transcript. Removing that one may fix others in turn.
    for _ in range(50):
        if not (single := np.diff(weights.indptr) == 1).any():
            break
        free = np.bincount(weights[single].indices, minlength=len(loose)) == 0
        loose, weights = loose[free], weights[np.diff(weights.indptr) > 1][:, free]
    weights = weights[np.diff(weights.indptr) > 0]
    if not weights.nnz:
        return
    label = components(weights)
    row_label = label[weights.indices[weights.indptr[:-1]]]
    columns, rows = np.argsort(label, kind="stable"), np.argsort(row_label, kind="stable")
    cells = weights[rows][:, columns].tocoo()
    labels = np.arange(label.max() + 2)
    edges = [np.searchsorted(of, labels) for of in (label[columns], row_label[rows], row_label[rows][cells.row])]
    for (k0, f0, i0), (k1, f1, i1) in pairwise(np.transpose(edges).tolist()):
        where = (cells.row[i0:i1] - f0, cells.col[i0:i1] - k0)
        yield loose[columns[k0:k1]], sparse.coo_array((cells.data[i0:i1], where), shape=(f1 - f0, k1 - k0))


def _independent_sets(directions: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Split flat directions among sets of transcripts that trade only with each other."""
    projection = directions @ directions.T
    linked = np.abs(projection) > 1e-7
    left = linked.diagonal().copy()
    while left.any():
        inside = linked[left.argmax()] & left
        while ((wider := linked[inside].any(axis=0) & left) != inside).any():
            inside = wider
        left &= ~inside
        values, vectors = np.linalg.eigh(projection[inside][:, inside])
        yield np.flatnonzero(inside), vectors[:, values > 0.5]


def _all_corners(counts: Floats, directions: Floats) -> Floats:
    """(C, M) the answer itself and every corner: a corner of a D-dimensional ridge has D counts at 0."""
    zeros = np.array(list(combinations(range(len(counts)), directions.shape[1])))
    zeros = zeros[np.linalg.svd(directions[zeros], compute_uv=False)[:, -1] > 1e-7]
    corners = counts + np.linalg.solve(directions[zeros], -counts[zeros, None])[..., 0] @ directions.T
    return np.vstack([counts, corners[corners.min(axis=1) > -1e-9 * counts.sum()]])


def _extreme_corners(counts: Floats, directions: Floats, lengths: Floats, other_molecules: float) -> Floats:
    """(C, M) the answer itself and the corners where a count or a ρ is extreme, by linear programming."""
    from scipy.optimize import linprog

    # A point is t · counts + directions · z. Fixing t gives counts, and fixing the molecules gives ρ (Charnes–Cooper).
    size, total = len(counts), counts.sum()
    point = np.column_stack([counts / total, directions])
    t = np.eye(point.shape[1])[0]
    molecules = (1 / lengths) @ point + other_molecules / total * t
    corners = [counts]
    for fixed in (t, molecules / molecules[0]):
        for goal in (*point, *-point):
            best = linprog(goal, -point, np.zeros(size), [fixed], [1], bounds=(None, None))
            if best.success:
                corners.append(total * point @ best.x / best.x[0])
    return np.array(corners)


def _identical_columns(weights: sparse.coo_array) -> list[Ints]:
    """Each set of columns that are exactly alike."""
    columns = weights.T.tocsr()
    columns.data = columns.data.view(np.uint64)
    which = distinct_rows(columns)[1]
    order = np.argsort(which, kind="stable")
    return [same for same in np.split(order, 1 + np.flatnonzero(np.diff(which[order]))) if len(same) > 1]


def find_ridges(problem: Problem, counts: Floats) -> RidgeSearch:
    """The ridges and near-ridges through (K,) `counts`, a maximum of the likelihood, within BUDGET."""
    lengths, budget = problem.effective_lengths, BUDGET
    molecules = float((counts / lengths).sum())
    # EM multiplies each count by this factor.
    factor = read_factors(problem.weights_by_transcript, problem.counts, class_totals(problem.weights, counts))
    found: list[_Found] = []
    unchecked: list[int] = []

    def affordable(cost: float) -> bool:
        nonlocal budget
        if cost > max(budget, 1e5):  # tiny jobs are always done
            return False
        budget -= cost
        return True

    def keep(k: Ints, corners: Floats, same: bool) -> None:
        wide = np.ptp(corners, axis=0) > NARROWEST * min(problem.n_reads, 1)
        # Even a direction that is flat to six digits loses log L if enough reads move. Then it is no exact ridge.
        loss = corners @ np.where(counts[k] > 0, 0, 1 - factor[k])
        if wide.any() and loss.max() <= LOSS:
            found.append(_Found(k[wide], np.maximum(corners[:, wide], 0), same))

    def keep_identical(k: Ints) -> None:
        keep(k, np.eye(len(k)) * counts[k].sum(), True)

    def give_up(k: Ints, cells: sparse.coo_array) -> None:
        unchecked.extend(k)
        for same in _identical_columns(cells):
            if affordable(len(same) ** 2 * 1000):
                keep_identical(k[same])

    for unpinned, cells in sorted(_unpinned_sets(problem, counts, factor), key=lambda pair: len(pair[0])):
        if not affordable(len(unpinned) ** 2 * (4 * len(unpinned) + cells.shape[0])):
            give_up(unpinned, cells)
            continue
        weights = cells.toarray()
        for inside, directions in _independent_sets(_flat_directions(weights)):
            k, (size, dimensions) = unpinned[inside], directions.shape
            if (np.ptp(weights[:, inside], axis=1) <= FLAT * weights.max(axis=1)).all():
                keep_identical(k)
            elif not dimensions:
                continue
            elif (ways := comb(size, dimensions)) <= MOST_CORNERS and affordable(30 * ways * dimensions**3):
                keep(k, _all_corners(counts[k], directions), False)
            elif affordable(4 * size * (LINEAR_PROGRAM_COST + 100 * size * dimensions**2)):
                others = molecules - float(counts[k] @ (1 / lengths[k]))
                keep(k, _extreme_corners(counts[k], directions, lengths[k], others), False)
            else:
                give_up(k, sparse.coo_array(weights[:, inside]))

    free = np.zeros_like(counts)
    for ridge in found:
        free[ridge.transcripts] = np.ptp(ridge.corners, axis=0)
    free[unchecked] = np.inf
    near, too_costly = find_near_ridges(problem, counts, free, affordable)
    for k, corners in near:
        found = _joined(found, _Found(k, corners, exact=False), counts)
    return _with_ranges(problem, counts, found, np.array(unchecked + too_costly, dtype=int))


def _joined(found: list[_Found], near: _Found, counts: Floats) -> list[_Found]:
    """The ridges and one more near-ridge, which takes in those that share a transcript with it."""
    on_it = np.zeros(len(counts), dtype=bool)
    on_it[near.transcripts] = True
    parts = [near, *(ridge for ridge in found if on_it[ridge.transcripts].any())]
    k = np.unique(np.concatenate([part.transcripts for part in parts]))
    corners = []
    for part in parts:
        corners.append(np.tile(counts[k], (len(part.corners), 1)))
        corners[-1][:, np.searchsorted(k, part.transcripts)] = part.corners
    return [
        *(ridge for ridge in found if not on_it[ridge.transcripts].any()),
        _Found(k, np.vstack(corners), exact=False),
    ]


def _with_ranges(problem: Problem, counts: Floats, found: list[_Found], unchecked: Ints) -> RidgeSearch:
    """Ridges from their corners, widest first."""
    lengths = problem.effective_lengths
    # ρ_k is greatest when every other ridge holds its fewest molecules, and least when they hold their most.
    gains = [(corners - counts[k]) @ (1 / lengths[k]) for k, corners, *_ in found]
    fewest, most = ((counts / lengths).sum() + sum(map(end, gains)) for end in (np.min, np.max))
    ridges = []
    for (k, corners, same, exact), gain in zip(found, gains, strict=True):
        low = corners / lengths[k] / (most - gain.max() + gain)[:, None]
        high = corners / lengths[k] / (fewest - gain.min() + gain)[:, None]
        reads = np.column_stack([corners.min(axis=0), corners.max(axis=0)])
        rho = np.column_stack([low.min(axis=0), high.max(axis=0)])
        ridges.append(Ridge(k, tuple(problem.names[i] for i in k), reads, reads / problem.n_reads, rho, same, exact))
    ridges.sort(key=lambda ridge: -np.ptp(ridge.counts, axis=1).max())
    return RidgeSearch(tuple(ridges), unchecked, (fewest, most))
