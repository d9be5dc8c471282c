"""Exons from a GTF file, for drawing a gene."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emcore.errors import InputError
from emcore.files import Source, read_text
from emcore.rnaseq.gene import Blocks

TRANSCRIPT_ID = re.compile(r'(?<!\w)transcript_id[\s=]+"*([^";]+)')
VERSION = re.compile(r"\.\d+(?=(_PAR_Y)?$)")


class Locus(NamedTuple):
    chromosome: str
    strand: str
    exons: Blocks  # on the chromosome, counted from 0


@dataclass(frozen=True, eq=False)
class Annotation(Mapping[str, Blocks]):
    """Each transcript's exons on its chromosome. A name is found with or without its version and GENCODE's | fields."""

    loci: Mapping[str, Locus]  # by the file's own IDs
    unversioned: Mapping[str, str]  # the ID that each bare name stands for, where there is only one

    def locus(self, name: str) -> Locus | None:
        short = name.split("|")[0]
        bare = VERSION.sub("", short)
        found = self.loci.get(name) or self.loci.get(short) or self.loci.get(bare)
        # In AT1G01010.2 the number is an isoform and not a version, so two different numbers never match.
        return found or self.loci.get(self.unversioned.get(short, ""))

    def __getitem__(self, name: str) -> Blocks:
        if locus := self.locus(name):
            return locus.exons
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.loci)

    def __len__(self) -> int:
        return len(self.loci)

    def gene(self, names: Sequence[str]) -> tuple[Blocks, ...]:
        """These transcripts' exons as `Simulation.exons` has them: 5′ to 3′, with the introns that all share cut out.

        A transcript that is not in the file has none. Other chromosomes and strands follow end to end.
        """
        strands: dict[tuple[str, str], dict[int, np.ndarray]] = defaultdict(dict)
        for k, locus in enumerate(map(self.locus, names)):
            if locus:
                exons = np.array(locus.exons)
                strands[locus.chromosome, locus.strand][k] = -exons[::-1, ::-1] if locus.strand == "-" else exons
        drawn: list[Blocks] = [()] * len(names)
        offset = 0
        for transcripts in strands.values():
            exons = np.vstack(list(transcripts.values()))
            edges = np.unique(exons)
            starts, ends = (np.searchsorted(np.sort(side), edges[:-1], side="right") for side in exons.T)
            position = offset + np.concatenate([[0], np.cumsum(np.diff(edges) * (starts > ends))])
            for k, own in transcripts.items():
                drawn[k] = tuple(map(tuple, position[np.searchsorted(edges, own)].tolist()))
            offset = position[-1]
        return tuple(drawn)


def read_gtf(source: Source) -> Annotation:
    r"""The exon lines of a GTF file.

    >>> read_gtf(b'chr1\t.\texon\t11\t20\t.\t+\t.\ttranscript_id "T1";')["T1.4"]
    ((10, 20),)
    """
    exons: dict[str, set[tuple[int, int]]] = defaultdict(set)
    places: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(read_text(source).split("\n"), 1):
        if "exon" not in line or line.startswith("#"):
            continue
        fields = [field.strip(' "') for field in line.split("\t" if "\t" in line else None, 8)]
        if len(fields) < 3 or fields[2] != "exon":
            continue
        named = len(fields) == 9 and TRANSCRIPT_ID.search(fields[8])
        if not named:
            raise InputError(
                f"The exon on line {number:,} has no transcript_id in its ninth column. Use a GTF file, not GFF3."
            )
        if not (fields[3].isdecimal() and fields[4].isdecimal() and 1 <= int(fields[3]) <= int(fields[4]) < 2**53):
            raise InputError(f"The exon on line {number:,} needs whole numbers for its start and end, in that order.")
        name, place = named[1].strip(), (fields[0], fields[6])
        if places.setdefault(name, place) == place:  # a transcript on both X and Y is drawn once
            exons[name].add((int(fields[3]) - 1, int(fields[4])))
    if not exons:
        raise InputError("There are no exon lines here. Use a GTF file, with its nine columns separated by tabs.")
    versions = defaultdict(list)
    for name in exons:
        versions[VERSION.sub("", name)].append(name)
    loci = {name: Locus(*places[name], tuple(sorted(blocks))) for name, blocks in exons.items()}
    return Annotation(loci, {bare: names[0] for bare, names in versions.items() if len(names) == 1})
