import numpy as np


def em(heads, flips, theta, iterations):
    h = np.array(heads)[:, None]  # a row a round
    theta = np.array(theta)  # the guess
    for _ in range(iterations):
        # E-step: share each round between the coins
        chance = theta**h * (1 - theta) ** (flips - h)
        lam = chance / chance.sum(axis=1, keepdims=True)
        # M-step: count each coin's heads and flips
        its_heads = (lam * h).sum(axis=0)
        its_flips = (lam * flips).sum(axis=0)
        theta = its_heads / its_flips
    return theta
