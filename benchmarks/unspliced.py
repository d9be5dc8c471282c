"""A simulated salmon run on unspliced transcripts, which overlap so much that log L has near-ridges."""

import numpy as np
from scipy import sparse

from emcore.rnaseq.problem import Problem


def simulate_unspliced(genes: int = 100, seed: int = 0) -> Problem:
    """Eight transcripts and 30 classes a gene, and classes of repeats that tie all genes into one group."""
    random, isoforms, classes = np.random.default_rng(seed), 8, 30
    lengths = np.repeat(random.lognormal(10, 0.7, genes), isoforms)
    blocks = []
    for _ in range(genes):
        # Isoforms come in pairs that fit the same classes, with weights that differ by 0.001% to 1%.
        fits = random.random((classes, isoforms // 2)) < 0.7
        fits[np.arange(classes), random.integers(isoforms // 2, size=classes)] = True
        difference = random.normal(size=(classes, isoforms)) * 10 ** random.uniform(-5, -2, isoforms)
        block = np.repeat(fits, 2, axis=1) * random.lognormal(0, 1, (classes, 1)) * (1 + difference)
        blocks.append(block / block.sum(axis=0))
    repeats = np.repeat(random.random((2 * genes, genes)) < 4 / genes, isoforms, axis=1) / 100
    chances = sparse.vstack([sparse.block_diag([*map(sparse.csr_array, blocks)]), sparse.csr_array(repeats)], "csr")
    counts = random.poisson(chances @ random.lognormal(6, 1.5, len(lengths)))
    weights = sparse.csr_array(chances[counts > 0])
    names = tuple(f"G{k // isoforms}.{k % isoforms}" for k in range(len(lengths)))
    return Problem(names, lengths + 49, lengths, weights, counts[counts > 0].astype(float))
