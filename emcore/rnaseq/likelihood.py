"""Why EM works: the log-likelihood, the lower bound that EM climbs, and the paths that it takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore import limits
from emcore.arrays import Floats, Ints, numbers, safe_log
from emcore.errors import InputError
from emcore.rnaseq.model import responsibilities, start_params
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.squarem import accelerated


def shares(problem: Problem, alpha: ArrayLike) -> Floats:
    """A user's α, or an array of them."""
    array = numbers(alpha, "The shares α")
    if array.shape[-1:] != (len(problem.names),):
        raise InputError(f"Each α needs one share for each of the {len(problem.names)} transcripts.")
    return array


def log_likelihood(problem: Problem, alpha: ArrayLike) -> Floats:
    """(…,) log L for α of shape (…, K). Where some read is impossible it is hugely negative, but finite.

    >>> problem = Problem.from_matrix([[1, 0], [0, 1]], [1, 1], 1, counts=[3, 1])
    >>> log_likelihood(problem, [[0.5, 0.5], [0.75, 0.25]]).round(3)
    array([-2.773, -2.249])
    """
    alpha = shares(problem, alpha)
    # log L = Σ_f n_f log Σ_k w_fk α_k
    values = problem.counts @ safe_log(problem.weights @ alpha.reshape(-1, alpha.shape[-1]).T)
    return values.reshape(alpha.shape[:-1])


def lower_bound(problem: Problem, old: ArrayLike, alpha: ArrayLike) -> Floats:
    """(…,) the bound that the E-step at `old` builds. It touches log L at `old`, and the M-step goes to its top."""
    old, alpha = shares(problem, old), shares(problem, alpha)
    # Σ_f n_f Σ_k λ_fk log(w_fk α_k / λ_fk) = log L(old) + Σ_k (Σ_f n_f λ_fk) log(α_k / old_k)
    return log_likelihood(problem, old) + (safe_log(alpha) - safe_log(old)) @ responsibilities(problem, old).counts()


class Path(NamedTuple):
    """Where a run stood after each of its P cycles; the first is the start."""

    updates: Ints  # (P,) E- and M-steps used so far, which is plain EM's number of iterations
    alpha: Floats  # (P, K)
    log_likelihood: Floats  # (P,)


def accelerated_path(
    problem: Problem, start: ArrayLike | None = None, max_updates: int = 1000, tol: float = 1e-6
) -> Path:
    """The path of `fit`'s accelerated EM, stopped by the rule of `trace`: EM would change no α by `tol`."""
    limits.check(max_updates, limits.ITERATIONS, "iterations")
    updates, path = [0], [start_params(problem, start).alpha]
    for used, alpha, change in accelerated(problem, path[0]):
        if used > max_updates:
            break
        updates.append(used)
        path.append(alpha)
        if change < tol:
            break
    return Path(np.array(updates), np.array(path), log_likelihood(problem, path))
