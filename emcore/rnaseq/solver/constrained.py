"""The best fit in which one transcript's count or share is held at a given value.

The code works in counts c, and maximises Σ_f n_f log Σ_k w_fk c_k − Σ_k cost_k c_k. With costs of 1 that is log L
when each class's reads are Poisson. Holding a share lets the total settle at N, which gives the usual log L.

EM crawls where log L is nearly flat, and that is where an interval's ends lie. So this uses Newton's method, kept
inside c > 0 by a barrier τ Σ_k log c_k that fades away (a primal-dual interior-point method). That keeps
every transcript in its equations. A large problem with a count held is quicker by `refit`, which drops those at 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.rnaseq.solver.newton import factorised
from emcore.rnaseq.solver.squarem import refit
from emcore.rnaseq.solver.subproblem import Subproblem

PRECISION = 1e-4  # of log L
MOST_STEPS = 100
MOST_DENSE = 200  # transcripts; past this, sparse matrices one at a time are faster than dense ones side by side
DIAGONAL_FACTOR = 1 + 1e-13  # times the curvature's diagonal, which keeps it invertible on a ridge
MOST_CELLS = 2_000_000  # in the matrices of the fits that are worked out side by side


@dataclass(frozen=True, eq=False)
class Surface:
    """The likelihood around its maximum."""

    weights: sparse.csr_array  # (F, K) of the classes that have reads
    reads: Floats  # (F,)
    best: Floats  # (K,) the counts at the maximum
    cost: Floats  # (K,)

    @cached_property
    def _by_transcript(self) -> sparse.sparray:
        return self.weights.T

    @cached_property
    def _pairs(self) -> sparse.sparray:
        """(K², F) w_fi w_fj, so that one product gives the curvature Wᵀ diag(d) W for many d."""
        w, size = self.weights.tocoo(), len(self.best)
        partners = self.weights[w.row].tocoo()  # for each weight, all those of its class
        first = partners.row
        places = w.col[first].astype(np.int64) * size + partners.col, w.row[first]
        return sparse.csc_array((w.data[first] * partners.data, places), shape=(size**2, len(self.reads)))

    def fall(self, held: Ints, ratio: Floats, others: Floats) -> tuple[Floats, Floats]:
        """For B fits: (B,) how far log L is below its maximum, and (B,) the slope of that against log(ratio).

        In each, transcript k = `held` has c_k = ratio × Σ_i others_i c_i. `others` is (B, K), with 0 for k itself.
        Where its whole row is 0, c_k = ratio.
        """
        if len(self.best) > MOST_DENSE and not others.any():
            return self._fall_by_refitting(held, ratio)
        size = max(MOST_CELLS // (len(self.best) ** 2 + len(self.reads)), 1)
        parts = [
            self._fall(held[at : at + size], ratio[at : at + size], others[at : at + size])
            for at in range(0, len(held), size)
        ]
        fall, slope = np.concatenate(parts, axis=1)
        return fall, slope

    def _totals(self, counts: Floats) -> Floats:
        """(B, F) t_f = Σ_k w_fk c_k."""
        return (self.weights @ counts.T).T

    def _below_the_maximum(self, counts: Floats) -> Floats:
        """(B,) how far log L at (B, K) counts is below its maximum."""
        gain = np.log(self._totals(counts) / (self.weights @ self.best)) @ self.reads - (counts - self.best) @ self.cost
        return np.maximum(-gain, 0)

    def _fall_by_refitting(self, held: Ints, values: Floats) -> tuple[Floats, Floats]:
        """`fall` for B fits that each hold a count at a value."""
        # In units of cost_k c_k every cost is 1, as `refit` has it.
        whole = Subproblem.of(sparse.csr_array(self.weights @ sparse.diags_array(1 / self.cost)), self.reads)
        counts = np.tile(self.best, (len(held), 1))
        counts[np.arange(len(held)), held] = values
        for k, row in zip(held, counts, strict=True):
            rest, start = np.arange(len(row)) != k, row * self.cost
            row[rest] = refit(whole.only(rest, start), start[rest]) / self.cost[rest]
        # The others are at their best, so the slope along c_k is the profile's: Σ_f n_f w_fk / t_f − cost_k.
        slopes = (self.reads / self._totals(counts)) @ self.weights - self.cost
        return self._below_the_maximum(counts), -values * slopes[np.arange(len(held)), held]

    def _fall(self, held: Ints, ratio: Floats, others: Floats) -> tuple[Floats, Floats]:
        size, total, rows = len(self.best), self.reads.sum(), np.arange(len(held))
        # Start near the maximum, with the constraint met. Every step then keeps it: constraint · step = 0.
        is_share = others.any(axis=1)
        counts = np.tile(self.best + 0.1 * total / size, (len(held), 1))
        counts[rows, held] = ratio * np.where(is_share, (others * counts).sum(axis=1), 1)
        counts[is_share] *= total / counts[is_share].sum(axis=1, keepdims=True)
        constraint = -ratio[:, None] * others
        constraint[rows, held] = 1

        # The dual variables y and z are unknowns of their own. At the answer, y_f t_f = n_f and z_k c_k = τ.
        class_duals, count_duals = self.reads / self._totals(counts), 0.1 * total / size / counts
        multiplier, shrink = np.zeros(len(held)), np.full(len(held), 0.1)
        for _ in range(MOST_STEPS):
            c, y, z = counts[rows], class_duals[rows], count_duals[rows]
            t, gap = self._totals(c), (c * z).sum(axis=1)
            barrier = np.maximum(shrink[rows] * gap, PRECISION / 10)[:, None] / size / c  # τ / c
            slope = (self._by_transcript @ (self.reads / t).T).T - self.cost + barrier
            dc, multiplier[rows] = self._newton(y / t, z / c, slope, constraint[rows])
            dt = self._totals(dc)
            dy, dz = self.reads / t - y - y * dt / t, barrier - z - z * dc / c
            forward, dual = _longest_step(dc / c), _longest_step(np.hstack([dy / y, dz / z]))
            counts[rows], class_duals[rows], count_duals[rows] = c + forward * dc, y + dual * dy, z + dual * dz
            shrink[rows] = np.clip(1 - np.minimum(forward, dual)[:, 0], 0.15, 0.9) ** 2
            to_gain = (self.reads * (dt / t) ** 2).sum(axis=1) + np.abs(dc * z).sum(axis=1)
            rows = rows[(gap + to_gain > PRECISION + 1e-14 * total) | (dual[:, 0] < 1)]
            if not rows.size:
                break
        return self._below_the_maximum(counts), -multiplier * counts[np.arange(len(held)), held]

    def _newton(self, of_classes: Floats, own: Floats, slope: Floats, constraint: Floats) -> tuple[Floats, Floats]:
        """The step and ν that solve H step + ν constraint = slope and constraint · step = 0.

        H = Wᵀ diag(of_classes) W + diag(own).
        """
        size = len(self.best)
        if size > MOST_DENSE:
            steps, multipliers = zip(*map(self._sparse_newton, of_classes, own, slope, constraint), strict=True)
            return np.array(steps), np.array(multipliers)
        curvature, diagonal = (self._pairs @ of_classes.T).T.reshape(-1, size, size), np.arange(size)
        curvature[:, diagonal, diagonal] = curvature[:, diagonal, diagonal] * DIAGONAL_FACTOR + own
        scale = curvature[:, diagonal, diagonal] ** -0.5
        norm = np.abs(constraint * scale).max(axis=1)
        system = np.zeros((len(slope), size + 1, size + 1))
        system[:, :size, :size] = curvature * scale[:, :, None] * scale[:, None, :]
        system[:, size, :size] = system[:, :size, size] = constraint * scale / norm[:, None]
        solved = np.linalg.solve(system, np.hstack([slope * scale, np.zeros((len(slope), 1))])[..., None])[..., 0]
        return solved[:, :size] * scale, solved[:, size] / norm

    def _sparse_newton(
        self, of_classes: Floats, own: Floats, slope: Floats, constraint: Floats
    ) -> tuple[Floats, float]:
        """The same for one fit: step = H⁻¹ slope − ν H⁻¹ constraint, with the ν that keeps the constraint."""
        curvature = self._by_transcript @ (sparse.diags_array(of_classes) @ self.weights)
        solve = factorised(curvature + sparse.diags_array((DIAGONAL_FACTOR - 1) * curvature.diagonal() + own))
        free, back = solve(slope), solve(constraint)
        multiplier = float(constraint @ free / (constraint @ back))
        return free - multiplier * back, multiplier


def _longest_step(change: Floats) -> Floats:
    """(B, 1) how much of a step can be taken while everything stays above 0, given its relative changes."""
    return 0.995 / np.maximum(-change.min(axis=1, keepdims=True), 0.995)
