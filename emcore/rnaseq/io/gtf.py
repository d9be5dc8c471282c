"""Exons and names from a GTF file, for finding and drawing a gene."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emcore import limits
from emcore.arrays import Ints, index_ranges
from emcore.errors import InputError
from emcore.io import streams
from emcore.io.files import Source
from emcore.io.packing import Names
from emcore.language import tr_in
from emcore.language.notices import notice
from emcore.progress import Progress
from emcore.rnaseq.simulation import Blocks

# Each pattern starts with its key and then checks that no letter precedes it: several times faster than a leading \b.
TRANSCRIPT_ID, TRANSCRIPT_NAME, GENE_NAME, STRINGTIE_GENE, GENE_ID = (
    re.compile(rf'{key}(?<!\w{key})[\s=]+"*([^";\0]+)')
    for key in ("transcript_id", "transcript_name", "gene_name", "ref_gene_name", "gene_id")
)
NCBI_GENE = re.compile(r'; gene "+([^";\0]+)')  # the bare word may also be in a description
VERSION = re.compile(r"\.\d+(?=(_PAR_Y)?$)")
PREFIX = re.compile(r"^(transcript:|rna-)", re.IGNORECASE)  # left by converting Ensembl's or NCBI's GFF3


@dataclass(frozen=True, eq=False)
class Features:
    """What a GTF file says about K transcripts. One that is not in the file has no exons, and empty names."""

    edges: Ints  # (K + 1,) transcript k has the exons from edges[k] up to edges[k + 1]
    exons: Ints  # (E, 3) strand, start and end; strand is 2 × the chromosome's number, plus 1 for the minus strand
    gene_names: Names
    transcript_names: Names

    def __post_init__(self) -> None:
        if self.exons.max(initial=0) < 2**31:  # half the memory, for all but the very longest chromosomes
            object.__setattr__(self, "exons", self.exons.astype(np.int32))

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in vars(self).values())

    def exons_of(self, transcript: int) -> Ints:
        """(E, 3) the rows of `exons` that belong to one transcript."""
        return self.exons[self.edges[transcript] : self.edges[transcript + 1]]

    def gene(self, transcripts: Sequence[int]) -> tuple[Blocks, ...]:
        """These transcripts' exons as `Simulation.exons` has them: 5′ to 3′, with the introns that all share cut out.

        Other chromosomes and strands follow end to end.
        """
        strands: dict[int, dict[int, Ints]] = {}
        for position, own in enumerate(map(self.exons_of, transcripts)):
            for strand in dict.fromkeys(own[:, 0].tolist()):
                exons = own[own[:, 0] == strand, 1:]
                strands.setdefault(strand, {})[position] = -exons[::-1, ::-1] if strand % 2 else exons
        drawn: list[Blocks] = [()] * len(transcripts)
        offset = 0
        for on_strand in strands.values():
            exons = np.vstack(list(on_strand.values()))
            edges = np.unique(exons)
            starts, ends = (np.searchsorted(np.sort(side), edges[:-1], side="right") for side in exons.T)
            place = offset + np.concatenate([[0], np.cumsum(np.diff(edges) * (starts > ends))])
            for position, own in on_strand.items():
                drawn[position] += tuple(map(tuple, place[np.searchsorted(edges, own)].tolist()))
            offset = place[-1]
        return tuple(drawn)


@dataclass(frozen=True, eq=False)
class Annotation(Mapping[str, Blocks]):
    """Each transcript's exons on its chromosome. A name is found with or without its version and GENCODE's | fields."""

    rows: Mapping[str, int]  # the row of `features` for each of the file's own IDs
    features: Features
    scattered: frozenset[int]  # rows with exons on several chromosomes, of which only the first is kept

    @cached_property
    def _unprefixed(self) -> dict[str, int]:
        return {PREFIX.sub("", name): row for name, row in self.rows.items()} | dict(self.rows)

    @cached_property
    def _unversioned(self) -> dict[str, int]:
        """The row that each bare name stands for, where there is only one."""
        bare = {row: VERSION.sub("", PREFIX.sub("", name)) for name, row in self.rows.items()}
        uses = Counter(bare.values())
        return {name: row for row, name in bare.items() if uses[name] == 1}

    def row(self, name: str) -> int | None:
        """A transcript's row in `features`, or None if the file does not have it."""
        if name in self.rows:
            return self.rows[name]
        first = name.split("|")[0]
        short = PREFIX.sub("", first)
        for spelling in (name, first, short, VERSION.sub("", first), VERSION.sub("", short)):
            if spelling in self._unprefixed:
                return self._unprefixed[spelling]
        # In AT1G01010.2 the number is an isoform and not a version, so two different numbers never match.
        return self._unversioned.get(short)

    def __getitem__(self, name: str) -> Blocks:
        if (row := self.row(name)) is None:
            raise KeyError(name)
        return tuple(map(tuple, self.features.exons_of(row)[:, 1:].tolist()))

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def of(self, names: Sequence[str]) -> Features:
        """The exons and names of these transcripts alone, in this order."""
        rows = np.array([-1 if row is None else row for row in map(self.row, names)], int)
        features, found = self.features, rows >= 0
        sizes = (features.edges[rows + 1] - features.edges[rows]) * found
        genes, transcripts = (
            Names.of(known[row] if row >= 0 else "" for row in rows.tolist())
            for known in (features.gene_names, features.transcript_names)
        )
        edges = np.concatenate([[0], np.cumsum(sizes)])
        return Features(edges, features.exons[index_ranges(features.edges[rows], sizes)], genes, transcripts)

    def gene(self, names: Sequence[str]) -> tuple[Blocks, ...]:
        """These transcripts' exons, laid out for drawing by `Features.gene`. One that is not in the file has none."""
        return self.of(names).gene(range(len(names)))


def read_gtf(source: Source, progress: Progress | None = None) -> Annotation:
    r"""The exons and names in a GTF file, which is read a piece at a time. `progress` is told the share that is done.

    >>> read_gtf(b'chr1\t.\texon\t11\t20\t.\t+\t.\ttranscript_id "T1";')["T1.4"]
    ((10, 20),)
    """
    rows: dict[str, int] = {}
    chromosomes: dict[str, int] = {}
    names: dict[str, tuple[str, str]] = {}
    homes: list[int] = []  # each row's chromosome
    scattered, exons = set(), array("q")
    for number, fields in _feature_lines(source, progress):
        named = TRANSCRIPT_ID.search(fields[8]) if len(fields) == 9 else None
        name = named[1].strip() if named else ""
        if name and name not in names:
            names[name] = _names(fields[8], name)
            limits.check_so_far(len(names), limits.TRANSCRIPTS, tr_in("counted", "transcripts"))
        if fields[2] != "exon":
            continue
        if not name:
            raise InputError(
                notice(
                    "The exon on line {number:,} has no transcript_id in its ninth column. Use a GTF file, not GFF3.",
                    number=number,
                )
            )
        start, end = (int(field) if field.isdecimal() and len(field) < 16 else 0 for field in fields[3:5])
        if not 1 <= start <= end:
            raise InputError(
                notice(
                    "The exon on line {number:,} needs whole numbers for its start and end, in that order.",
                    number=number,
                )
            )
        chromosome, row = chromosomes.setdefault(fields[0], len(chromosomes)), rows.setdefault(name, len(rows))
        if row == len(homes):
            homes.append(chromosome)
        if homes[row] == chromosome:
            exons.extend((row, start - 1, end, 2 * chromosome + (fields[6] == "-")))
        else:  # a transcript on both X and Y is drawn once
            scattered.add(row)
    if not rows:
        raise InputError(
            notice("There are no exon lines here. Use a GTF file, with its nine columns separated by tabs.")
        )
    table = np.frombuffer(exons, np.int64).reshape(-1, 4)
    table = table[np.lexsort(table.T[::-1])]
    table = table[np.concatenate([[True], (table[1:] != table[:-1]).any(axis=1)])]
    edges = np.searchsorted(table[:, 0], np.arange(len(rows) + 1))
    genes, transcripts = (Names.of(names[name][column] for name in rows) for column in (0, 1))
    return Annotation(rows, Features(edges, table[:, [3, 1, 2]], genes, transcripts), frozenset(scattered))


def _feature_lines(source: Source, progress: Progress | None) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line that describes an exon or a transcript."""
    lines = (line for text in streams.texts(source, progress) for line in text.removesuffix("\n").split("\n"))
    for number, line in enumerate(lines, 1):
        fields = line.split("\t" if "\t" in line else None, 8)
        if len(fields) > 2 and fields[2].strip(' "') in ("exon", "transcript") and not line.startswith("#"):
            yield number, [field.strip(' "') for field in fields]


def _names(attributes: str, transcript_id: str) -> tuple[str, str]:
    """The names of a transcript's gene and of itself. The gene's ID stands in for a missing name."""
    gene = next(filter(None, (key.search(attributes) for key in (GENE_NAME, STRINGTIE_GENE, NCBI_GENE, GENE_ID))), None)
    gene_name, name = (found[1].strip() if found else "" for found in (gene, TRANSCRIPT_NAME.search(attributes)))
    return "" if gene_name == transcript_id else gene_name, "" if name == transcript_id else name
