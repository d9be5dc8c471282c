import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def em(x, pwm, bg, beta, iterations):
    W, A = pwm.shape  # x holds letters as 0, 1, …
    words = sliding_window_view(x, W, axis=1)
    has = np.eye(A)[words]  # has[i, j, k, c] is 0 or 1
    for _ in range(iterations):
        # E-step: share each site among the windows
        R = (pwm / bg)[range(W), words].prod(axis=2)
        Z = R / R.sum(axis=1, keepdims=True)
        # M-step: count letters in and out of sites
        n = np.einsum("ij,ijkc->kc", Z, has)
        n0 = np.bincount(x.flat, minlength=A) - n.sum(0)
        pwm = (n + beta) / (len(x) + A * beta)
        bg = (n0 + beta) / (n0.sum() + A * beta)
    return pwm, bg
