"""Planted (l,d) motifs, and how a prediction is scored against them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from emcore import limits
from emcore.arrays import Ints, stable_random
from emcore.errors import InputError
from emcore.language import tr, tr_in
from emcore.motif.model import MotifModel
from emcore.motif.search.by_words.words import nearest
from emcore.motif.sequences import DNA, PROTEIN, Sequences, decode, encode
from emcore.motif.windows import Site, Windows


@dataclass(frozen=True)
class Planted:
    """Sequences, with the consensus that was planted in them and where its copies are."""

    sequences: Sequences
    consensus: str
    sites: tuple[Site, ...]


def plant(
    t: int,
    n: int,
    length: int,
    mutations: int,
    seed: int = 0,
    *,
    consensus: str | None = None,
    share: float = 1.0,
    copies: int = 1,
    both_strands: bool = False,
    at_content: float = 0.5,
    alphabet: str = DNA,
) -> Planted:
    """t random sequences of n letters, with copies of a consensus that each have exactly d letters changed.

    The defaults make OOPS data. For ZOOPS, only `share` of the sequences get a site; for TCM, each of those
    gets `copies`. `at_content` skews the letters around the sites, but not the consensus.
    """
    if min(t, n, length, copies) < 1:
        raise InputError(tr("t, n, l and the number of copies must each be at least 1."))
    if not 0 <= mutations < length:
        raise InputError(
            tr(
                "With d = {mutations} nothing is left of a motif of l = {length}. Choose d below l.",
                mutations=mutations,
                length=length,
            )
        )
    if length * copies > n:
        raise InputError(
            tr(
                "{copies} × l = {length} letters do not fit in a sequence of n = {n}. Raise n or lower l.",
                copies=copies,
                length=length,
                n=n,
            )
        )
    if not (0 <= share <= 1 and 0 <= at_content <= 1):
        raise InputError(tr("The share of sequences with a site and the A+T content must be from 0 to 1."))
    if both_strands and alphabet == PROTEIN:
        raise InputError(tr("Protein has one strand. Turn off both strands."))
    limits.check(t, limits.SEQUENCES, tr_in("counted", "sequences"))
    limits.check(t * n, limits.LETTERS, tr_in("counted", "letters"))
    size, random = len(alphabet), stable_random(seed)
    word = random.randint(size, size=length, dtype=np.int32)
    if consensus:
        word = encode("".join(consensus.split()).upper(), alphabet).astype(np.int32)
        if len(word) != length or (word == size).any():
            raise InputError(
                tr(
                    "The consensus must be l = {length} letters from {alphabet}. Change it, or change l.",
                    length=length,
                    alphabet=alphabet,
                )
            )
    skew = np.array([at_content, 1 - at_content, 1 - at_content, at_content]) / 2
    codes = random.choice(size, size=(t, n), p=skew if size == 4 else np.full(size, 1 / size))

    sites = []
    for i in np.sort(random.permutation(t)[: round(share * t)]).tolist():
        # Sorted draws, each pushed right by the copies before it, give starts that cannot overlap.
        gaps = np.sort(random.randint(n - copies * length + 1, size=copies, dtype=np.int32))
        for start in (gaps + length * np.arange(copies)).tolist():
            copy, changed = word.copy(), random.permutation(length)[:mutations]
            copy[changed] = (copy[changed] + random.randint(1, size, size=mutations, dtype=np.int32)) % size
            reverse = both_strands and random.random_sample() < 0.5
            codes[i, start : start + length] = 3 - copy[::-1] if reverse else copy
            sites.append(Site(i, start, "-" if reverse else "+"))
    sequences = Sequences.of((decode(row, alphabet) for row in codes), alphabet)
    return Planted(sequences, decode(word, alphabet), tuple(sites))


def oracle(planted: Planted, both_strands: bool = False) -> tuple[Site, ...]:
    """Told the consensus, pick each sequence's nearest window. Chance look-alikes keep this from being perfect."""
    model = MotifModel(Windows.of(planted.sequences, len(planted.consensus), both_strands))
    return model.site_model.sites(nearest(model, encode(planted.consensus, planted.sequences.alphabet), 0))


def performance(planted: Iterable[Site], length: int, predicted: Iterable[Site], width: int) -> float:
    """The performance coefficient |K ∩ P| / |K ∪ P|, over the positions of planted (K) and predicted (P) sites.

    >>> performance([Site(0, 10)], 8, [Site(0, 12)], 8)
    0.6
    """
    return overlap(places_of(planted), length, places_of(predicted), width)


def places(sequence: Ints, start: Ints) -> Ints:
    """Each start as one number, with the sequences far apart."""
    return (sequence.astype(np.int64) << 32) + start


def places_of(sites: Iterable[Site]) -> Ints:
    """`places` for some sites."""
    return places(*np.array([site[:2] for site in sites], dtype=np.int64).reshape(-1, 2).T)


def overlap(known: Ints, length: int, found: Ints, width: int) -> float:
    """The performance coefficient, from the places where the known and the found sites start."""

    def covered(starts: Ints, ends: Ints) -> int:
        # With starts and ends each in order, a site adds what lies past the end of the one before it.
        starts, ends = np.sort(starts), np.sort(ends)
        return int((ends - np.maximum(starts, np.append(starts[:1], ends[:-1]))).sum())

    union = covered(np.append(known, found), np.append(known + length, found + width))
    both = covered(known, known + length) + covered(found, found + width) - union
    return both / union if union else 1.0
