import numpy as np


def em(y, counts, length, alpha, iterations):
    y = np.array(y)  # a row a class of reads
    alpha = np.array(alpha)  # the guess
    for _ in range(iterations):
        # E-step: share each read among transcripts
        chance = y * alpha / length  # length is l̃
        lam = chance / chance.sum(axis=1, keepdims=True)
        # M-step: count each transcript's reads
        reads = counts @ lam
        alpha = reads / reads.sum()
    return alpha
