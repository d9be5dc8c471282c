"""From where plain EM stopped to the maximum."""

import numpy as np

from emcore.arrays import Floats
from emcore.language import phrase, tr
from emcore.rnaseq.model import Params, Trace
from emcore.rnaseq.solver.estimate import Fit

LEAST_JUMP = 0.005  # reads; less would not show in two decimals


def reads_from_maximum(maximum: Fit, alpha: Floats) -> Floats:
    """(K,) how many reads each transcript is from its count at the maximum, or from its range on a ridge."""
    counts, (low, high) = alpha * maximum.problem.n_reads, maximum.ranges("counts").T
    return np.abs(counts - np.clip(counts, low, high))


def with_jump(trace: Trace, maximum: Fit) -> Trace:
    """A run of plain EM, followed by a move to the maximum if it stopped short of that."""
    if reads_from_maximum(maximum, trace.params[-1].alpha).max() < LEAST_JUMP:
        return trace
    params = Params(maximum.alpha, maximum.problem.effective_lengths)
    note = tr("A faster method takes over from plain EM, and jumps to the maximum.")
    return trace.moved(phrase("Jump to the maximum"), note, params, trace.model.e_step(params).hidden)
