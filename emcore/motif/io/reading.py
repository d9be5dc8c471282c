"""A user's sequences, made ready for motif discovery."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal

from emcore import limits
from emcore.errors import InputError, listed
from emcore.io.files import Source
from emcore.io.records import BASES, is_nucleic, read_records, short_names
from emcore.language import tr, tr_in
from emcore.language.notices import few, notice
from emcore.motif.sequences import DNA, PROTEIN, RNA, Sequences

AlphabetName = Literal["dna", "rna", "protein"]
ALPHABETS = {"dna": DNA, "rna": RNA, "protein": PROTEIN}

# From this length on, a sequence's own letters tell protein from DNA.
TELLING_LENGTH = 30
NEVER_BASES = "EFIJLOPQZ"  # one or two of these in DNA are slips; more are protein or prose


def read_sequences(source: Source, *, alphabet: AlphabetName | None = None) -> Sequences:
    r"""The sequences of a file, in its order.

    `alphabet` is "dna", "rna" or "protein". By default the letters decide.
    RNA is stored with T, so that it gives the same result as DNA. Its alphabet spells that letter U.

    >>> sequences = read_sequences(b">a\nacgu\n>b\nGGUA")
    >>> sequences.letters, sequences.alphabet
    (('ACGT', 'GGTA'), 'ACGU')
    """
    if alphabet not in (None, *ALPHABETS):
        raise InputError(
            tr("There is no alphabet “{alphabet}”. Choose dna, rna or protein, or leave it out.", alphabet=alphabet)
        )
    records = read_records(source, limits.SEQUENCES, limit=limits.TEXT_BYTES)
    limits.check(sum(map(len, records.letters)), limits.LETTERS, tr_in("counted", "letters"))
    names, notices = _display_names(records.names)
    letters = tuple(one.rstrip("*") for one in records.letters)  # a protein's stop
    if alphabet in ("dna", "rna") and (others := list(compress(names, map(_is_other_than_bases, letters)))):
        raise InputError(
            tr("Letters that are not bases occur in {names}. Choose the protein alphabet.", names=listed(others))
        )
    known = ALPHABETS[alphabet] if alphabet else _alphabet(names, letters)
    if known != PROTEIN:
        letters = tuple(one.replace("U", "T") for one in letters)
    elif alphabet is None:
        notices.append(notice("These are protein sequences, so the motif has 20 letters and one strand."))
    notices += _unknown_letters(names, letters, PROTEIN if known == PROTEIN else DNA)
    return Sequences(names, letters, known, (*records.notices, *notices))


def _display_names(headers: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """Short, distinct names, and the notices that say what changed."""
    short = short_names(headers)
    taken, seen, last_suffix = set(short), {""}, dict[str, int]()
    names, unnamed, repeated = [], list[str](), list[str]()
    for i, given in enumerate(short):
        name = stem = given or f"seq{i + 1}"
        if given in seen:
            while name in taken:
                last_suffix[stem] = last_suffix.get(stem, 1) + 1
                name = f"{stem}_{last_suffix[stem]}"
            (repeated if given else unnamed).append(name)
        seen.add(given)
        taken.add(name)
        names.append(name)
    notices = []
    if short != tuple(headers):
        notices.append(notice("Long headers were shortened to the ID before their first |."))
    if unnamed:
        notices.append(notice("Sequences with an empty name were named {names}.", names=few(unnamed)))
    if repeated:
        notices.append(notice("Sequences with a duplicate name were kept, as {names}.", names=few(repeated)))
    return tuple(names), notices


def _alphabet(names: Sequence[str], letters: Sequence[str]) -> str:
    text = "".join(letters)
    nucleic = is_nucleic(text) and not _is_peptide_of_base_codes(text)
    if nucleic:
        odd = list(map(_is_other_than_bases, letters))
    else:
        odd = [len(one) >= TELLING_LENGTH and set("ACG") <= set(one) <= set("ACGTUN") for one in letters]
    if any(odd):
        if nucleic:
            said = tr("Unlike the rest, sequence {names} holds protein or other text. Keep one kind of sequence.")
        else:
            said = tr("Unlike the rest, sequence {names} holds DNA or RNA, not protein. Keep one kind of sequence.")
        raise InputError(said.format(names=listed(compress(names, odd))))
    if not nucleic:
        return PROTEIN
    return RNA if text.count("U") > text.count("T") else DNA


def _is_other_than_bases(letters: str) -> bool:
    return sum(letter in letters for letter in NEVER_BASES) > 1 + is_nucleic(letters)


def _is_peptide_of_base_codes(letters: str) -> bool:
    """Most amino acids are IUPAC codes too. Many such codes, with a base all but absent, are no DNA.

    >>> _is_peptide_of_base_codes("GSGKSTA"), _is_peptide_of_base_codes("GATTRYACA")
    (True, False)
    """
    codes = len(letters.encode().translate(None, f"{BASES}?*".encode()))
    bases = [letters.replace("U", "T").count(base) for base in DNA]
    return codes > 0.1 * len(letters) and min(bases) < 0.05 * sum(bases)


def _unknown_letters(names: Sequence[str], letters: Sequence[str], known: str) -> list[str]:
    unknown = [one.encode().translate(None, known.encode()).decode() for one in letters]
    blank = [len(left) == len(one) for left, one in zip(unknown, letters, strict=True)]
    if all(blank):
        raise InputError(tr("Every letter is N or another unknown code. Use sequences with known letters."))
    notices = []
    if found := "".join(unknown):
        notices.append(
            notice(
                "Unknown letters ({letters}) occur in {names}. No window that covers one can be a site.",
                letters=", ".join(sorted(set(found))),
                names=few(compress(names, unknown)),
            )
        )
    if any(blank):
        notices.append(
            notice("Left out, for being empty or all unknown letters: {names}.", names=few(compress(names, blank)))
        )
    return notices
