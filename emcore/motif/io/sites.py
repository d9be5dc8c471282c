"""Sites as people type them. Positions count from 1 along the forward strand, as on the stage."""

import re
import unicodedata
from collections.abc import Iterable

from emcore.errors import InputError
from emcore.language import joined, tr
from emcore.motif.sequences import Sequences
from emcore.motif.windows import Site


def _with_example(problem: str) -> InputError:
    example = tr("Type a position for each sequence, such as “3, 1, 2”, or a line for each site, such as “seq2 14 −”.")
    return InputError(joined([problem, example]))


def _site(sequence: int, position: str, strand: str) -> Site:
    if not position.isdecimal() or len(position) > 9:
        raise _with_example(tr("“{text}” is not a position.", text=position[:20]))
    if int(position) == 0:
        raise InputError(tr("Positions count from 1, and one of these is 0. If yours count from 0, add 1 to each."))
    return Site(sequence, int(position) - 1, strand or "+")


def read_sites(text: str, sequences: Sequences) -> tuple[Site, ...]:
    """A position for each sequence in order, or lines of a name and a position. A − after it is the reverse strand.

    >>> read_sites("3, 1-", Sequences.of(["ACGT", "ACGT"]))
    (Site(sequence=0, start=2, strand='+'), Site(sequence=1, start=0, strand='-'))
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("、", ",")
    lines = [line for typed in text.splitlines() if (line := typed.replace('"', "").strip(" \t,;`"))]
    names = {name: i for i, name in enumerate(sequences.names)}
    if not lines:
        raise _with_example(tr("There are no starting sites yet."))
    cells = [re.findall(r"\d+[+-]?|[^\s,;()\[\]]+", re.sub(r"\s+([+-])(?!\d)", r"\1", line)) for line in lines]
    only_numbers = all(re.fullmatch(r"\d+[+-]?", cell) for row in cells for cell in row)
    numbers_are_names = len(lines) > 1 and all(len(row) == 2 and row[0] in names for row in cells)
    if only_numbers and not numbers_are_names:
        positions = [cell for row in cells for cell in row]
        if len(positions) != len(sequences):
            raise _with_example(
                tr(
                    "The number of positions, {positions:,}, is not the number of sequences, {t:,}.",
                    positions=len(positions),
                    t=len(sequences),
                )
            )
        return tuple(_site(i, cell.rstrip("+-"), cell.lstrip("0123456789")) for i, cell in enumerate(positions))
    sites = []
    for n, line in enumerate(lines):
        name, *rest = re.split(r"[\s,;]+", line)
        name = name if name in names else name.removesuffix(":")
        if name not in names and not n and len(lines) > 1 and not any(cell.isdecimal() for cell in rest):
            continue  # a header, as in sites.tsv
        if name not in names or not rest:
            raise _with_example(tr("“{text}” is not the name of a sequence and a position.", text=line[:40]))
        reverse = rest[0].endswith("-") or "-" in rest
        sites.append(_site(names[name], rest[0].rstrip("+-"), "-" if reverse else "+"))
    return tuple(dict.fromkeys(sites))


def written_sites(sites: Iterable[Site], sequences: Sequences) -> str:
    """Sites as `read_sites` reads them."""
    places = [(site.sequence, f"{site.start + 1}{' −' if site.strand == '-' else ''}") for site in sites]
    if [sequence for sequence, _ in places] == list(range(len(sequences))):
        return ", ".join(place for _, place in places)
    return "\n".join(f"{sequences.names[sequence]} {place}" for sequence, place in places if sequence < len(sequences))
