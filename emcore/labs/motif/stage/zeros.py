"""A motif run as the mathematics has it, where a probability is exactly 0.

EM takes log 0 as about −708 (`safe_log`). That leaves a trace of about 10⁻³⁰⁸ where 0 belongs, which can grow with each
iteration, and a finite objective where −∞ belongs. The run keeps those numbers, and what is shown does not.
"""

from dataclasses import replace

import numpy as np

from emcore import motif
from emcore.arrays import Floats, frozen
from emcore.labs.motif.run import MotifRun
from emcore.player.panel import NOTHING

WITHOUT_EFFECT = 1e-20  # a trace that has outgrown this is about to steer the run, so it is shown


def _restored(params: motif.Params, before: motif.Params) -> motif.Params:
    """A 0 stays 0, unless the step really gave it something."""
    zero = params.pwm < np.where(before.pwm == 0, WITHOUT_EFFECT, NOTHING)
    rate = params.rate if params.rate is None or params.rate >= NOTHING else 0.0
    return replace(params, pwm=frozen(np.where(zero, 0, params.pwm)), rate=rate)


def _is_log_of_zero(model: motif.MotifModel, params: motif.Params) -> bool:
    """Whether the objective is −∞. It then depends on which tiny number stands in for 0."""
    if params.table().all():
        return False
    lifted = replace(params, pwm=np.maximum(params.pwm, NOTHING), background=np.maximum(params.background, NOTHING))
    return bool(model.objective(lifted) - model.objective(params) > 1e-6)


def with_exact_zeros(run: MotifRun) -> MotifRun:
    """The run to show: the same steps, with 0 in its parameters and −∞ in its objective where those belong."""
    params = [run.trace.params[0]]
    for new in run.trace.params[1:]:
        params.append(_restored(new, params[-1]))
    objective = np.where([_is_log_of_zero(run.model, p) for p in params], -np.inf, run.trace.objective)
    return replace(run, trace=replace(run.trace, params=tuple(params), objective=frozen(objective)))


def log_likelihoods(run: MotifRun) -> Floats:
    """(frames,) the objective without the pseudocounts' prior. It is −∞ only where the data is impossible."""
    plain = replace(run.model, pseudocount=0)
    values = [
        -np.inf if _is_log_of_zero(plain, p) else value - run.model.prior(p)
        for p, value in zip(run.trace.params, run.trace.objective, strict=True)
    ]
    return np.array(values)
