"""Newton's method with c ≥ 0, which finishes what EM cannot.

EM sees only the slope of log L. Where reads can move between transcripts at almost no cost, that slope is tiny and the
maximum may still be a thousand reads away. Newton's method also sees the curvature, and so knows how far to go.

    t_f = Σ_k w_fk c_k                    each class's total, for counts c_k = N α_k
    ℓ(c) = Σ_f n_f log t_f − Σ_k c_k      log L up to a constant; the last term makes the best counts sum to N
    g_k = Σ_f n_f w_fk / t_f − 1          the slope of ℓ
    H = Wᵀ diag(n / t²) W                 its curvature, which is sparse: H_jk = 0 unless j and k share a class

ℓ is concave, so c is a maximum exactly when g_k = 0 where c_k > 0, and g_k ≤ 0 where c_k = 0 (the KKT conditions).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore.arrays import Floats
from emcore.rnaseq.solver.subproblem import FLOOR, NOTHING, Subproblem

LEVEL = 1e-11  # a smaller slope is rounding
FIRST_DAMPING, LEAST_DAMPING = 1e-5, 1e-13
MOST_STEPS = 60
MOST_EXCHANGES = 8  # guesses at which counts end at 0, in one step


def slope(sub: Subproblem, counts: Floats) -> Floats:
    """(K,) g at `counts`."""
    w = sub.weights
    # g_k = Σ_f n_f w_fk / t_f − 1, where the u_k reads that fit only k add u_k / c_k
    return (sub.reads / (w @ counts + sub.held)) @ w + sub.unique / (counts + FLOOR) - 1


def curvature_root(sub: Subproblem, counts: Floats) -> sparse.csr_array:
    """(F + K, K) B = diag(√n / t) W, so that H = BᵀB. The last K rows are for the reads that fit one transcript."""
    w = sub.weights
    shared = sparse.diags_array(np.sqrt(sub.reads) / (w @ counts + sub.held)) @ w
    return sparse.vstack([shared, sparse.diags_array(np.sqrt(sub.unique) / (counts + FLOOR), format="csr")], "csr")


def factorised(matrix: sparse.sparray) -> Callable[[Floats], Floats]:
    """The function b ↦ matrix⁻¹ b, for a sparse matrix that is symmetric and positive definite."""
    from scipy.sparse.linalg import splu

    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def _bounded_step(curvature: sparse.csr_array, g: Floats, least: Floats) -> Floats:
    """The step d ≥ `least` that maximises g·d − ½ dᵀHd: guess which counts end on their bound, solve, guess again."""
    bound = (least == 0) & (g <= 0)
    for _ in range(MOST_EXCHANGES):
        step, free = np.where(bound, least, 0), np.flatnonzero(~bound)
        # The free counts go to where their slope g − Hd is 0.
        step[free] = factorised(curvature[free][:, free])((g - curvature @ step)[free])
        wrong = np.where(bound, g - curvature @ step > LEVEL / 10, step < least)
        if not wrong.any():
            break
        bound ^= wrong
    return np.maximum(step, least)


def _gain(sub: Subproblem, counts: Floats, step: Floats) -> Floats:
    """Each group's ℓ(c + d) − ℓ(c) = Σ_f n_f log(1 + Δt_f / t_f) − Σ_k d_k, a form that keeps a tiny gain's digits."""
    w = sub.weights
    with np.errstate(divide="ignore"):  # a step that leaves a read without a transcript gains −∞
        shared = sub.reads * np.log1p(np.maximum(w @ step / (w @ counts + sub.held), -1))
    own = np.bincount(sub.group, sub.unique * np.log1p(step / (counts + FLOOR) * (sub.unique > 0)) - step)
    return np.add(own, np.bincount(sub.class_group, shared, len(own)), dtype=float)


def _off_the_maximum(sub: Subproblem, counts: Floats, g: Floats) -> NDArray[np.bool_]:
    """(K,) whether each transcript's group breaks the KKT conditions."""
    return (np.bincount(sub.group, np.where(counts > sub.unique, np.abs(g), g) > LEVEL) > 0)[sub.group]


def climb(sub: Subproblem, counts: Floats) -> tuple[Floats, bool]:
    """Newton's method from (K,) counts near the maximum: the (K,) counts that it ends on, and whether it converged."""
    counts = np.maximum(np.where(counts > NOTHING, counts, 0), sub.unique)  # a transcript keeps its unique reads
    damping = np.full(sub.group.max() + 1, FIRST_DAMPING)
    for _ in range(MOST_STEPS):
        g = slope(sub, counts)
        going = _off_the_maximum(sub, counts, g)
        if not going.any():
            return counts, True
        k = np.flatnonzero(going & ((counts > 0) | (g > 0)))
        root = curvature_root(sub, counts)[:, k]
        curvature = sparse.csr_array(root.T @ root)
        # H + μ diag(H) can be inverted even on a ridge, and a larger μ gives a shorter, safer step (Marquardt).
        curvature += sparse.diags_array(damping[sub.group[k]] * curvature.diagonal() + FLOOR)
        step = np.zeros_like(counts)
        step[k] = _bounded_step(curvature, g[k], (sub.unique - counts)[k])

        # Each group keeps its step unless ℓ falls by more than rounding.
        good = _gain(sub, counts, step) >= -1e-14 * np.bincount(sub.group, np.abs(step))
        counts = np.maximum(counts + step * good[sub.group], sub.unique)
        damping = np.where(good, np.maximum(damping / 10, LEAST_DAMPING), damping * 100)
    return counts, False
