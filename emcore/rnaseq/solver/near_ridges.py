"""When the data can hardly decide.

On a ridge reads move at no cost. On a near-ridge many reads move for a loss of log L that nobody could care about. With
the slope g and the curvature H of `newton`, a move d from the maximum c loses

    loss(d) = −g·d + ½ dᵀHd,   where c + d ≥ 0

Every count can move a little for such a loss: about a tenth of its standard error. That is sampling error, and no
ridge. A count with even one read of its own stays within a tenth of itself, so a near-ridge must move it further.

A group of more than LARGEST_PIECE transcripts is cut at its weakest links, which can narrow a range a little.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.grouping import components
from emcore.rnaseq.solver.newton import curvature_root, factorised, slope
from emcore.rnaseq.solver.subproblem import FLOOR, Subproblem

LOSS = 1e-3  # of log L; an answer that loses no more is almost equally good
MANY_READS, LARGE_SHARE = 50, 0.1  # a near-ridge moves at least this many reads, and this share of some count
PARTNER = 0.1  # a transcript that gives or takes this share of the moved reads is on the near-ridge too
STEEP = 0.01  # a count of 0 that loses more than this for each read stays 0
STIFFNESS = 1e-10  # H + this × diag(H) can be inverted even on a ridge
PROBES = 12  # random draws that tell roughly how far every count can move
LARGEST_PIECE = 500  # transcripts that are searched together
MOST_BENDS = 100  # of one path


def _upper_bounds(sub: Subproblem, counts: Floats) -> Floats:
    """(K,) a bound on each count: w_fk c_k ≤ t_f in every class, and a loss of LOSS hardly changes t_f."""
    w, largest = sub.weights, np.full(len(counts), FLOOR)
    np.maximum.at(largest, w.indices, w.data / np.repeat(w @ counts, np.diff(w.indptr)))
    return 1.25 / largest


def _pieces(curvature: sparse.csr_array) -> Ints:
    """(K,) a label for each set of linked transcripts. A set that is too large is cut at its weakest links."""
    cells, scale = curvature.tocoo(), np.sqrt(curvature.diagonal())
    strength = cells.data / scale[cells.row] / scale[cells.col]  # H_jk / √(H_jj H_kk), from 0 to 1
    label = components(curvature)
    for weakest in (0.01, 0.03, 0.1, 0.3, 0.6):
        too_large = (np.bincount(label) > LARGEST_PIECE)[label]
        if not too_large.any():
            break
        kept = (label[cells.row] == label[cells.col]) & (~too_large[cells.row] | (strength > weakest))
        label = components(sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), cells.shape))
    return label


def _rough_widths(root: sparse.csr_array, curvature: sparse.csr_array, g: Floats, label: Ints) -> Floats:
    """(K,) roughly how far each count can move: 2 √(2 LOSS (H⁻¹)_kk), without working out H⁻¹."""
    cells, random = curvature.tocoo(), np.random.default_rng(0)
    inside = label[cells.row] == label[cells.col]
    # A count of 0 can take LOSS / |g| reads. An added curvature of g² / LOSS holds it to about the same.
    added = g**2 / LOSS + STIFFNESS * curvature.diagonal()
    matrix = sparse.coo_array((cells.data[inside], (cells.row[inside], cells.col[inside])), cells.shape)
    # For standard normal z, Bᵀz has covariance BᵀB = H, so H⁻¹Bᵀz has covariance H⁻¹.
    noise = [random.normal(size=root.shape[0]) @ root + random.normal(0, np.sqrt(added)) for _ in range(PROBES)]
    draws = factorised(matrix + sparse.diags_array(added))(np.transpose(noise))
    return 2 * np.sqrt(2 * LOSS * (draws**2).mean(axis=1))


def _farthest(k: int, sign: int, counts: Floats, g: Floats, inverse: Callable[[int], Floats]) -> Floats:
    """The counts at which c_k is greatest (sign 1) or least (sign −1) within LOSS. `inverse(j)` is column j of H⁻¹.

    Pull on c_k with a force τ that grows from 0, and follow the c that minimises loss − sign τ c_k. That path is
    straight, but for a bend wherever a count reaches 0 or leaves it.
    """
    counts, hold, at_zero = counts.copy(), -g, counts == 0  # hold_j is the force that keeps c_j from going under 0
    force = loss = 0.0
    for _ in range(MOST_BENDS):
        if sign < 0 and at_zero[k]:
            break
        # dc/dτ = H⁻¹ (sign e_k + d hold/dτ), where the holds change so that their counts stay at 0.
        zeros, speed = np.flatnonzero(at_zero), sign * inverse(k)
        columns = np.reshape([inverse(j) for j in zeros.tolist()], (len(zeros), len(counts)))
        hold_speed = np.zeros_like(counts)
        hold_speed[zeros] = np.linalg.solve(columns[:, zeros].T, -speed[zeros])
        speed = np.where(at_zero, 0, speed + hold_speed[zeros] @ columns)

        left, falling = np.where(at_zero, hold, counts), -np.where(at_zero, hold_speed, speed)
        to_bend = np.divide(np.maximum(left, 0), falling, out=np.full_like(left, np.inf), where=falling > 1e-9)
        # d loss/dτ = τ |dc_k/dτ|, so the loss grows by ½ |dc_k/dτ| (τ'² − τ²).
        rate, bend = abs(speed[k]), int(to_bend.argmin())
        to_end = np.sqrt(force**2 + 2 * max(LOSS - loss, 0) / rate) - force if rate else np.inf
        more = min(to_bend[bend], to_end)
        if more == np.inf:
            break
        counts, hold = counts + more * speed, hold + more * hold_speed
        loss, force = loss + rate * more * (force + more / 2), force + more
        if more == to_end:
            break
        counts[bend], hold[bend], at_zero[bend] = 0, 0, not at_zero[bend]
    return np.maximum(counts, 0)


def _search(
    curvature: sparse.csr_array, counts: Floats, g: Floats, suspects: Ints, free: Floats, total: float
) -> Iterator[tuple[Ints, Floats]]:
    """The near-ridges of one piece that hold a suspect. `free` is how far exact ridges let each count move."""
    solve = factorised(curvature + sparse.diags_array(STIFFNESS * curvature.diagonal()))
    inverse = cache(lambda j: solve(np.eye(1, len(counts), j)[0]))

    @cache
    def ends(k: int) -> Floats:
        both = np.array([_farthest(k, sign, counts, g, inverse) for sign in (-1, 1)])
        # Scaling back to N reads can only raise log L.
        return both * total / (total + (both - counts).sum(axis=1, keepdims=True))

    def traders(k: int) -> Ints:
        moved = np.ptp(ends(k), axis=0)
        next_most = np.delete(moved, k).max(initial=0)
        return np.flatnonzero(moved >= min(PARTNER * moved[k], next_most))

    sets = []
    for k in suspects:
        low, high = ends(k)[:, k]
        if high - low - free[k] >= max(MANY_READS, LARGE_SHARE * high):
            sets.append(np.isin(np.arange(len(counts)), traders(k)))
    if sets:
        label, named = components(sparse.csr_array(np.array(sets))), np.any(sets, axis=0)
        for one in np.unique(label[named]):
            members = np.flatnonzero(label == one)
            yield members, np.vstack([counts, *map(ends, members)])[:, members]


def find_near_ridges(
    problem: Problem, counts: Floats, free: Floats, affordable: Callable[[float], bool]
) -> tuple[list[tuple[Ints, Floats]], list[int]]:
    """The near-ridges through (K,) `counts`, a maximum, and the transcripts that it would cost too much to check.

    `free` is the (K,) width of each count's range on exact ridges, or infinite to pass it over. `affordable` is asked
    about each piece's cost in arithmetic operations. A near-ridge is its (M,) transcripts and their (C, M) counts in
    the answers where one of them is least or greatest.
    """
    sub = Subproblem.of(problem.weights, problem.counts)
    g = np.where(counts > 0, 0, np.minimum(slope(sub, counts), 0))
    # A count at 0 cannot take more than LOSS / |g| reads, and a read of its own holds a count in place.
    suspect = (_upper_bounds(sub, counts) >= free + MANY_READS) & (-g * MANY_READS <= LOSS) & (sub.unique < 1)
    loose = np.flatnonzero((np.bincount(sub.group, suspect) > 0)[sub.group] & (g > -STEEP))
    if not loose.size:
        return [], []
    root = curvature_root(sub, counts)[:, loose]
    curvature = sparse.csr_array(root.T @ root)
    label = _pieces(curvature)
    # By chance a rough width can be a few times too small.
    wide = 3 * _rough_widths(root, curvature, g[loose], label) >= np.maximum(MANY_READS, LARGE_SHARE * counts[loose])
    suspect = suspect[loose] & wide

    found: list[tuple[Ints, Floats]] = []
    unchecked: list[int] = []
    for piece in np.unique(label[suspect]):
        inside = np.flatnonzero(label == piece)
        k, suspects = loose[inside], np.flatnonzero(suspect[inside])
        zeros = np.count_nonzero(counts[k] == 0)
        if not affordable(len(suspects) * (2e6 + 3 * zeros**3 + 30 * zeros * len(k) + 3000 * len(k))):
            unchecked += k[suspects].tolist()
            continue
        near = _search(curvature[inside][:, inside], counts[k], g[k], suspects, free[k], problem.n_reads)
        found += [(k[members], corners) for members, corners in near]
    return found, unchecked
