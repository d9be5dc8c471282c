"""The built-in real gene."""

from dataclasses import replace
from typing import NamedTuple

from emcore.language import per_language
from emcore.paths import ASSETS
from emcore.rnaseq.io.gtf import read_gtf
from emcore.rnaseq.io.pseudoalignment import pseudoalign
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.simulation import Blocks


class ExampleGene(NamedTuple):
    problem: Problem
    exons: tuple[Blocks, ...]  # of each isoform, along the gene's exons laid end to end


@per_language()
def ugt3a2() -> ExampleGene:
    """The three isoforms of human UGT3A2, with simulated 50-base reads."""
    folder = ASSETS / "examples"
    problem = pseudoalign(folder / "ugt3a2.fa", folder / "ugt3a2-reads.fa.gz")
    class_names = tuple("+".join(problem.names[k] for k in row) for row in problem.weights.tolil().rows)
    return ExampleGene(replace(problem, class_names=class_names), read_gtf(folder / "ugt3a2.gtf").gene(problem.names))
