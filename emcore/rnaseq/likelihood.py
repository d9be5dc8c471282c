"""Why EM works: the log-likelihood, and the lower bound that EM climbs."""

from math import inf

from numpy.typing import ArrayLike

from emcore.arrays import Floats, numbers, safe_log
from emcore.errors import InputError
from emcore.language import tr
from emcore.rnaseq.model import responsibilities, to_alpha
from emcore.rnaseq.problem import Problem


def _checked_alpha(problem: Problem, alpha: ArrayLike) -> Floats:
    """A user's α, or an array of them, as floats of shape (…, K)."""
    array = numbers(alpha, tr("The shares α"))
    if array.shape[-1:] != (len(problem.names),):
        raise InputError(
            tr("Each α needs one share for each of the {transcripts} transcripts.", transcripts=len(problem.names))
        )
    return array


def log_likelihood(problem: Problem, alpha: ArrayLike) -> Floats:
    """(…,) log L for α of shape (…, K). Where some read is impossible it is hugely negative, but finite.

    >>> problem = Problem.from_matrix([[1, 0], [0, 1]], [1, 1], 1, counts=[3, 1])
    >>> log_likelihood(problem, [[0.5, 0.5], [0.75, 0.25]]).round(3)
    array([-2.773, -2.249])
    """
    alpha = _checked_alpha(problem, alpha)
    # log L = Σ_f n_f log Σ_k w_fk α_k
    values = problem.counts @ safe_log(problem.weights @ alpha.reshape(-1, alpha.shape[-1]).T)
    return values.reshape(alpha.shape[:-1])


def log_likelihood_of_rho(problem: Problem, rho: Floats) -> float:
    """log L for (K,) shares of the molecules. It is −∞ if some read fits only transcripts that have none."""
    alpha = to_alpha(rho, problem.effective_lengths)
    return float(log_likelihood(problem, alpha)) if (problem.weights @ alpha)[problem.counts > 0].all() else -inf


def lower_bound(problem: Problem, old: ArrayLike, alpha: ArrayLike) -> Floats:
    """(…,) the bound that the E-step at (K,) `old` builds, for α of shape (…, K).

    It touches log L at `old`, and the M-step goes to its top.
    """
    old, alpha = _checked_alpha(problem, old), _checked_alpha(problem, alpha)
    # Σ_f n_f Σ_k λ_fk log(w_fk α_k / λ_fk) = log L(old) + Σ_k (Σ_f n_f λ_fk) log(α_k / old_k)
    return log_likelihood(problem, old) + (safe_log(alpha) - safe_log(old)) @ responsibilities(problem, old).counts()
