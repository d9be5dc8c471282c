"""Which of a PWM's best windows are sites?

In ZOOPS and TCM, EM lets each window vote for itself: its letters are in the PWM that judges it. Look-alikes get in
that way, and they and the pseudocounts blur the PWM, which lets in more. Here a window is judged by the others alone.
"""

import numpy as np
from scipy.special import expit

from emcore.arrays import Floats
from emcore.motif.model import MotifModel, Params

PRIOR = 1.0  # the Dirichlet prior of a column, summed over its letters: most real columns favour one or two
POSSIBLE = 0.02  # a window with a lower Z is not considered
ROUNDS = 30


def selected(model: MotifModel, params: Params) -> Floats:
    """Z (M,) with 1 at the sites, of which there is at least one. In OOPS they are the likeliest windows."""
    windows, site_model, z = model.windows, model.site_model, model.posterior(params)[0]
    if site_model.always_a_site:
        return site_model.hardened(z)
    # Scaling Z into ½ … 1 makes `chosen` accept every possible window, in the same order of preference.
    candidates = site_model.chosen((z >= min(POSSIBLE, z.max())) * (1 + z) / 2)
    some, q = windows.only(candidates), z[candidates].astype(float)
    against = np.log(site_model.rivals[candidates]) + model.background.score(model.background.without_sites, candidates)
    for _ in range(ROUNDS):
        # With n and n_{c,k} summed over the other candidates, a window's odds of being a site are
        # (n + 1) / (chances − n) / m_i · Π_k (n_{c,k} + PRIOR / A) / (n + PRIOR) / p_{c,0}
        n, alike = q.sum() - q, some.count(q)[np.arange(some.width), some.codes] - q[:, None]
        letters = np.log((alike + PRIOR / len(some.alphabet)) / (n[:, None] + PRIOR)).sum(axis=1)
        q = expit(np.log((n + 1) / (site_model.chances - n)) + letters - against)
    sites = candidates[q >= 0.5] if q.max() >= 0.5 else [z.argmax()]
    return np.bincount(sites, minlength=len(windows)).astype(float)
