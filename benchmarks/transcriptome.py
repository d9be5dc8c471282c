"""A simulated transcriptome with the structure that makes EM slow: shared exons, paralogues and one giant group."""

import numpy as np
from scipy import sparse

from emcore.rnaseq.problem import Problem, weights_of


def simulate_transcriptome(transcripts: int = 200_000, classes: int = 500_000, seed: int = 0) -> Problem:
    """Exactly this many transcripts and classes with reads, at 60 reads a class."""
    random = np.random.default_rng(seed)

    # A gene is a row of stretches, and each isoform has some of them. Big genes have more of both.
    stretches: list[list[int]] = []
    genes: list[range] = []
    first = 0
    while first < transcripts:
        isoforms = min(int(random.geometric(0.2)), transcripts - first)
        has = random.random((4 + 5 * isoforms, isoforms)) < random.beta(0.8, 1.2, (4 + 5 * isoforms, 1))
        has[0] = True
        rows = [(first + np.flatnonzero(row)).tolist() for row in has if row.any()]
        genes.append(range(len(stretches), len(stretches) + len(rows)))
        stretches += rows
        first += isoforms

    def share(gene: range, other: range) -> None:
        a, b = (rows[random.integers(len(rows))] for rows in (gene, other))
        stretches.append(sorted({*stretches[a], *stretches[b]}))

    # One gene in five is a paralogue of the one before, and repeats tie a quarter of all genes into one group.
    for g in 1 + np.flatnonzero(random.random(len(genes) - 1) < 0.2):
        for _ in range(6):
            share(genes[g], genes[g - 1])
    tied = random.permutation(len(genes))[: len(genes) // 4]
    for i in range(1, len(tied)):
        share(genes[tied[i]], genes[tied[random.integers(i)]])
        share(genes[tied[i]], genes[tied[random.integers(i)]])

    sets = list(dict.fromkeys(map(tuple, stretches)))
    sizes, members = np.array([len(s) for s in sets]), np.concatenate(sets)
    y = weights_of(sizes, members, np.ones(transcripts))
    places = np.ceil(random.lognormal(4.5, 1, len(sets)))
    lengths = places @ y

    # Expression spans orders of magnitude between genes and isoforms, and a third of the isoforms are off.
    gene_of = np.searchsorted([stretches[gene[0]][0] for gene in genes], np.arange(transcripts), side="right") - 1
    rho = random.lognormal(0, 1.5, len(genes))[gene_of] * random.lognormal(0, 1.2, transcripts)
    rate = places * (y @ (rho * (random.random(transcripts) > 1 / 3)))
    counts = random.poisson(rate * 60 * classes / rate.sum())
    kept = random.permutation(np.flatnonzero(counts))[:classes]
    if len(kept) < classes:
        raise ValueError(f"{transcripts:,} transcripts gave only {len(kept):,} classes with reads.")
    weights = sparse.csr_array(y[kept] @ sparse.diags_array(1 / lengths))
    weights.sort_indices()
    return Problem(
        tuple(f"T{k}" for k in range(transcripts)), lengths + 49, lengths, weights, counts[kept].astype(float)
    )
