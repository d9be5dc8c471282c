"""A toy gene built from exons, and reads simulated from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from emcore import limits
from emcore.arrays import Floats, Ints, normalised, numbers, stable_random
from emcore.errors import InputError, naming
from emcore.language import tr, tr_in
from emcore.rnaseq.model import to_alpha
from emcore.rnaseq.problem import Problem, effective_lengths

Blocks = tuple[tuple[int, int], ...]  # half-open (start, end) stretches along a gene


@dataclass(frozen=True, eq=False)
class Simulation:
    """Simulated reads. Positions run along the gene's exons laid end to end."""

    problem: Problem
    exons: tuple[Blocks, ...]  # of each isoform
    rho: Floats  # (K,) the truth
    read_length: int
    origin: Ints  # (N,) the isoform that each read came from
    start: Ints  # (N,) where in that isoform
    read_class: Ints  # (N,) its row of the problem

    def read_blocks(self, read: int) -> Blocks:
        """The stretches that a read covers: more than one if it crosses a junction."""
        blocks, skip, left = [], int(self.start[read]), self.read_length
        for begin, end in self.exons[self.origin[read]]:
            taken = min(end - begin - skip, left)
            if taken > 0:
                blocks.append((begin + skip, begin + skip + taken))
                left -= taken
            skip = max(skip - (end - begin), 0)
        return tuple(blocks)


def simulate(
    names: Sequence[str],
    exon_lengths: Sequence[int],
    has_exon: ArrayLike,
    copies: ArrayLike,
    read_length: int,
    n_reads: int,
    seed: int = 0,
) -> Simulation:
    """Draw `n_reads` reads of `read_length` bases from K isoforms. Reads that fit the same isoforms share a class.

    `exon_lengths` is (E,), `has_exon` (K, E) says which exons each isoform has, and `copies` (K,) how many molecules.
    The result holds the `problem` and the true `rho`. The same `seed` always gives the same reads.
    """
    has, size = (
        numbers(has_exon, tr("The ticks for exons")) > 0,
        numbers(exon_lengths, tr("The exon lengths")).astype(int),
    )
    if has.size == 0:
        raise InputError(tr("The gene needs at least one exon and one isoform. Add a row."))
    weight = numbers(copies, tr("The copy numbers"))
    if has.shape != (len(names), len(size)) or weight.shape != (len(names),):
        raise InputError(tr("Each isoform needs a name, a copy number and a yes or no for every exon."))
    if (size < 1).any():
        raise InputError(tr("Every exon needs a length of at least 1."))
    if empty := list(compress(names, has.sum(axis=1) == 0)):
        raise InputError(
            naming(empty, "Isoform {} has no exon. Tick at least one.", "Isoforms {} have no exon. Tick at least one.")
        )
    if weight.sum() == 0 or n_reads < 1:
        raise InputError(tr("There are no reads to simulate. Ask for at least 1 read and give an isoform some copies."))
    limits.check(n_reads, limits.READS, tr_in("counted", "reads"))
    lengths = has @ size
    places = effective_lengths(names, lengths.astype(float), read_length)
    rho, random = normalised(weight), stable_random(seed)

    # A read picks isoform k with probability α_k, then one of its l̃_k starts.
    origin = random.choice(len(names), size=n_reads, p=to_alpha(rho, places))
    start = (random.random_sample(n_reads) * places[origin]).astype(int)

    # It fits every isoform that has the same exons as its own, from its first exon to its last.
    first, last = np.empty((2, n_reads), dtype=int)
    for k, ends in enumerate(np.cumsum(has * size, axis=1)):
        mine = origin == k
        first[mine], last[mine] = np.searchsorted(ends, [start[mine], start[mine] + read_length - 1], side="right")
    shape = (len(names), len(size), len(size))
    kinds, kind = np.unique(np.ravel_multi_index((origin, first, last), shape), return_inverse=True)
    spans = zip(*np.unravel_index(kinds, shape), strict=True)
    fits = np.array([(has[:, a : b + 1] == has[k, a : b + 1]).all(axis=1) for k, a, b in spans])
    misses, row = np.unique(~fits, axis=0, return_inverse=True)
    y, read_class = ~misses, row.ravel()[kind]

    class_names = ["+".join(compress(names, fit)) for fit in y]
    problem = Problem.from_matrix(
        y, lengths, read_length, np.bincount(read_class), names=names, class_names=class_names
    )
    edges = [0, *np.cumsum(size).tolist()]
    exons = tuple(tuple((edges[e], edges[e + 1]) for e in np.flatnonzero(isoform)) for isoform in has)
    return Simulation(problem, exons, rho, read_length, origin, start, read_class)
