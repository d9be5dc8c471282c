"""Named sequences from FASTA, FASTQ, GenBank or plain lines: motif sequences, transcripts and reads alike."""

import io
import re
import string
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from emcore import limits
from emcore.errors import InputError, listed
from emcore.io.files import Source, read_decoded
from emcore.language import joined, phrase, tr, tr_in
from emcore.language.notices import few, notice

BASES = "ACGTUNX"  # N and X stand for any base
IUPAC = BASES + "RYSWKMBDHV"
GAPS = "-.~"
SPACES = " \t\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000"
FORMATS = phrase("Use FASTA, FASTQ, GenBank, or one sequence a line.")
# What BioMart writes in place of a sequence, as `_fasta` sees it
PLACEHOLDERS = {"Sequenceunavailable", "NoUTRisannotatedforthistranscript"}
SEQUENCE_HEADINGS = {"seq", "sequence", "sequences", "peptide", "protein"}

FIRST_RECORD = re.compile(rf"^[{SPACES}]*(?:(?P<fasta>>)|(?P<fastq>@)|(?P<genbank>LOCUS\s))", re.MULTILINE)
INDENT = re.compile(rf"\n[{SPACES}]+")
# Comments, and the lines around pasted text, a GenBank block or a BioMart export
COMMENT = re.compile(r"\n(?:[;#`].*|(?:ORIGIN|//|\[success\])[^\S\n]*(?=\n|\Z))")
FULL_WIDTH_MARK = re.compile(rf"^[{SPACES}]*[＞》]", re.MULTILINE)  # a Chinese keyboard types these for >
FULL_WIDTH_LINE = re.compile(rf"^(?![{SPACES}]*[>@]).*[！-～].*", re.MULTILINE)
GENCODE = re.compile(r"([^|]*\d[^|]*)\|(?:[^|]*\|){2}")


class Records(NamedTuple):
    names: tuple[str, ...]  # each header's first word, which may be empty or repeat
    letters: tuple[str, ...]  # upper case, without gaps; U stays U
    notices: tuple[str, ...] = ()


def read_records(source: Source, most: int | None = None, what: str = "", limit: int | None = None) -> Records:
    r"""The sequences of a file. More than `most` of them (`what`, in the message) or `limit` bytes are refused.

    FASTA may have lower case, wrapped and blank lines, ; and # comments, an indented >, digits and spaces. Qualities
    and features are ignored, and a GenBank record is named by its accession and version. Without names, the sequences
    are seq1, seq2, …: one for each line, or for each block of numbered lines from below GenBank's ORIGIN. Two columns,
    as from `bedtools getfasta -tab`, may have a header row, and be separated by tabs, commas or semicolons.

    >>> read_records(b">a first\nacgt\nAC\n>b\nGG")
    Records(names=('a', 'b'), letters=('ACGTAC', 'GG'), notices=())
    """
    (text, about_encoding), most = read_decoded(source, limit), most or limits.READS
    text, what = _without_full_width(text), what or tr_in("counted", "sequences")
    first = FIRST_RECORD.search(text)
    if first is None:
        limits.check(text.count("\n") - text.count("\n\n"), 5 * most, tr_in("counted", "lines"))
        lines = [line for line in map(str.strip, _without_comments(text).split("\n")) if line]
        records = _named_lines(lines) or _bare_lines(lines)
    else:
        title, text = _without_comments(text[: first.start()]).strip(), text[first.start(first.lastindex or 0) :]
        if first["fastq"]:
            limits.check(min(text.count("\n@") + 1, (text.count("\n") + 1) // 4), most, what)
            records = _fastq(text)
        elif first["fasta"]:
            text = _without_comments(text)
            limits.check(text.count("\n>"), most, what)
            records = _fasta(text)
        else:
            limits.check(text.count("\nLOCUS") + 1, most, what)
            records = _genbank(text)
        if re.search(r"^[ACGTUN]{20,}\s*$", title, re.IGNORECASE | re.MULTILINE):
            raise InputError(tr("A sequence comes before the first name. Put a line such as >name above it."))
        if title:
            records = records._replace(notices=(_skipped_notice(title), *records.notices))
    limits.check(len(records.names), most, what)
    if not any(records.letters):
        said = tr("There are no {what} here: the text is empty, or has only names.", what=what)
        raise InputError(joined([said, tr(FORMATS)]))
    return records._replace(notices=(*about_encoding, *records.notices))


def short_names(names: Iterable[str]) -> tuple[str, ...]:
    """GENCODE's headers cut to the transcript's ID, unless that would make two names the same.

    >>> short_names(["ENST01.2|ENSG01.5|-|-|DDX11L1-202|DDX11L1|1657|", "lcl|1", "lcl|2"])
    ('ENST01.2', 'lcl|1', 'lcl|2')
    """
    names = tuple(names)
    if "|" not in "".join(names):
        return names
    short = {name: match[1] if (match := GENCODE.match(name)) else name for name in names}
    uses = Counter(short.values())
    return tuple(short[name] if uses[short[name]] == 1 else name for name in names)


def is_nucleic(letters: str) -> bool:
    """Whether upper-case letters are DNA or RNA: nine in ten are bases, or half are and the rest IUPAC codes.

    >>> is_nucleic("GATTRYACA"), is_nucleic("GATTELACA")
    (True, False)
    """
    others = letters.encode().translate(None, f"{BASES}{GAPS}?".encode())
    return len(others) <= len(letters) * (0.1 if others.translate(None, IUPAC.encode()) else 0.5)


def _as_file(text: str) -> io.TextIOWrapper:
    """Text as a file for Biopython, in a quarter of the memory that StringIO takes."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="\n")


def _without_full_width(text: str) -> str:
    """ASCII for full-width marks, letters and digits. Names stay as typed."""
    if text.isascii():
        return text
    return FULL_WIDTH_LINE.sub(lambda line: unicodedata.normalize("NFKC", line[0]), FULL_WIDTH_MARK.sub(">", text))


def _without_comments(text: str) -> str:
    return COMMENT.sub("\n", INDENT.sub("\n", "\n" + text))


def _skipped_notice(title: str) -> str:
    return notice("Skipped the text before the first sequence: “{text}”.", text=_excerpt(title))


def _excerpt(text: str) -> str:
    return " ".join(text[:40].split()) + ("…" if len(text) > 40 else "")


def _names_and_letters(parsed: Iterator[tuple[str, ...]]) -> tuple[tuple[str, ...], list[str]]:
    names, letters = [], []
    for record in parsed:
        names.append((record[0].split(None, 1) or ("",))[0])
        letters.append(record[1])
    return tuple(names), letters


def _fasta(text: str) -> Records:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    names, letters = _names_and_letters(SimpleFastaParser(_as_file(text)))
    missing = {i for i, one in enumerate(letters) if len(one) < 50 and one.strip() in PLACEHOLDERS}
    if not missing:
        return _cleaned(names, letters)
    if len(missing) == len(names):
        raise InputError(tr("Every record says that its sequence is unavailable. Export another kind of sequence."))
    kept = [i for i in range(len(names)) if i not in missing]
    records = _cleaned(tuple(names[i] for i in kept), [letters[i] for i in kept])
    left_out = few(names[i] or str(i + 1) for i in sorted(missing))
    return records._replace(
        notices=(
            notice("Left out, for having a note in place of a sequence: {names}.", names=left_out),
            *records.notices,
        )
    )


def _fastq(text: str) -> Records:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    try:
        names, letters = _names_and_letters(FastqGeneralIterator(_as_file(text)))
    except ValueError as error:
        raise InputError(
            tr(
                "This FASTQ file is truncated or damaged ({cause}). Each read needs four lines: @name, its bases, +, "
                "and one quality for each base.",
                cause=str(error)[:200].rstrip("."),
            )
        ) from None
    return _cleaned(names, [read.replace(".", "N") for read in letters])  # in a read, a dot is an uncalled base


def _genbank(text: str) -> Records:
    from Bio import BiopythonParserWarning
    from Bio.GenBank.Scanner import GenBankScanner

    lines = (line.replace("\xa0", " ").rstrip() for line in text.split("\n"))
    text = "\n".join(filter(None, lines))
    if text.rfind("\n//") < text.rfind("LOCUS  "):
        raise InputError(tr("This GenBank file is truncated: its last record does not end with //. Copy all of it."))
    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
            warnings.filterwarnings("error", "Expected sequence length")
            entries = list(GenBankScanner().parse_records(_as_file(text), do_features=False))
    except (ValueError, AssertionError, IndexError, BiopythonParserWarning):
        raise InputError(
            tr(
                "This GenBank file is damaged: lines are missing or out of shape. "
                "Download it again, or use only the numbered lines below ORIGIN."
            )
        ) from None
    if empty := [entry.id for entry in entries if not entry.seq.defined]:
        raise InputError(
            tr(
                "The GenBank record {names} has no sequence. Download it as FASTA or GenBank (full).",
                names=listed(empty),
            )
        )
    return _cleaned(tuple(entry.id for entry in entries), [str(entry.seq) for entry in entries])


def _named_lines(lines: Sequence[str]) -> Records | None:
    """Two columns, a name and its sequence, as from `bedtools getfasta -tab` or a spreadsheet. None for other text."""
    separator = next((mark for mark in "\t;," if lines and mark in lines[-1]), None)
    if separator is None:
        return None
    row = re.compile(rf'"?([^{separator}"]+)"?{separator} *"?([A-Za-z*.~-]+)"?{separator}*')
    rows = {i: (match[1].strip(), match[2]) for i, line in enumerate(lines) if (match := row.fullmatch(line))}
    if len(lines) - 1 not in rows:
        return None
    nucleic = set(rows[len(lines) - 1][1].upper()) <= set(BASES + GAPS)

    def is_heading(word: str) -> bool:
        return word.lower() in SEQUENCE_HEADINGS or (nucleic and not _could_be_bases(word.upper()))

    start = next((i for i, (_, letters) in rows.items() if not is_heading(letters)), len(lines))
    names = tuple(name for i, (name, _) in rows.items() if i >= start)
    numbered = separator == "\t" and all(name.rstrip(".):").isdecimal() for name in names)
    if numbered or all(not name.upper().strip(BASES) for name in names):
        return None  # a numbered list, or bases in groups
    for i, line in enumerate(lines):
        if i not in rows and (i > start or re.search("[ACGTUN]{8}", line.upper())):
            raise InputError(
                tr(
                    "The line “{line}” is not a name and a sequence, as the others are. Correct it.",
                    line=_excerpt(line),
                )
            )
    records = _cleaned(names, [rows[i][1] for i in range(start, len(lines))])
    return records._replace(notices=(_skipped_notice("\n".join(lines[:start])), *records.notices)) if start else records


def _bare_lines(lines: Sequence[str]) -> Records:
    """One sequence a line. Lines whose numbers count their letters, as in a GenBank block, are one sequence."""
    parsed = [_bare_line(line) for line in lines]
    bases = [line if line and _could_be_bases(line[1]) else None for line in parsed]
    if 2 * sum(len(line[1]) for line in bases if line) > sum(len(line[1]) for line in parsed if line):
        parsed = bases  # among DNA, a line of other letters is a word
    title = next((i for i, line in enumerate(parsed) if line), 0)
    sequences: list[list[str]] = []
    next_start, last_end = -1, -1
    for line, parts in zip(lines[title:], parsed[title:], strict=True):
        if parts is None:
            said = tr("The line “{line}” is not a sequence, or a name that starts with >.", line=_excerpt(line))
            raise InputError(joined([said, tr(FORMATS)]))
        start, letters, end = parts
        if not sequences or not (start == next_start if start else end and end == last_end + len(letters)):
            sequences.append([])
        sequences[-1].append(letters)
        next_start, last_end = start + len(letters), end
    records = _cleaned(tuple(f"seq{i + 1}" for i in range(len(sequences))), list(map("".join, sequences)))
    notices = [_skipped_notice("\n".join(lines[:title]))] if title else []
    if len(sequences) == len(lines) - title > 1:
        notices.append(notice("No line starts with >, so each line was read as a sequence of its own."))
    return records._replace(notices=(*notices, *records.notices))


def _could_be_bases(letters: str) -> bool:
    """A short line needs to be all bases: "DNA" and "DATA" are IUPAC codes too."""
    return not letters.strip(BASES + GAPS) or (len(letters) > 4 and is_nucleic(letters))


def _bare_line(line: str) -> tuple[int, str, int] | None:
    """The number before, the letters, and the number after (0 for none). None if the line is other text."""
    if line.isascii() and line.isalpha():
        return 0, line.upper(), 0
    words = line.split()
    start = int(words.pop(0).rstrip(".):")) if re.fullmatch(r"\d{1,12}[.):]?", words[0]) else 0
    end = int(words.pop()) if words and re.fullmatch(r"\d{1,12}", words[-1]) else 0
    letters = "".join(words).upper()
    if not re.fullmatch(r"[A-Z*?.~-]+", letters):
        return None
    # A sequence is spaced in even groups. Uneven ones are prose, or a name and a sequence.
    even = all(len(word) == len(words[0]) for word in words[:-1]) and len(words[-1]) <= len(words[0])
    grouped = len(words) == 1 or (even and (len(words[0]) == 10 or is_nucleic(letters)))
    return (start, letters, end) if grouped or set(letters) <= set("ACGTUN") else None


def _cleaned(names: tuple[str, ...], letters: Sequence[str]) -> Records:
    """Upper case, with no digits, spaces or gaps. All the sequences are treated in one pass."""
    text = "\n".join(letters)
    notices = []
    if unusual := set(text.encode().translate(None, f"{string.ascii_letters}\n".encode()).decode()):
        for ignored in unusual & set(string.digits + SPACES):
            text = text.replace(ignored, "")
        if wrong := unusual - set(string.digits + SPACES + GAPS + "*?"):
            at = min(map(text.index, wrong))
            index = text.count("\n", 0, at)
            raise InputError(
                tr(
                    "Sequence {name} holds “{character}”, which is not a base or an amino acid. Remove it, or start "
                    "its line with > if that is a name, or with ; if it is a comment.",
                    name=names[index] or index + 1,
                    character=text[at],
                )
            )
        if gaps := unusual & set(GAPS):
            gapped = [names[i] or str(i + 1) for i, one in enumerate(letters) if any(gap in one for gap in gaps)]
            notices.append(
                notice("Alignment gaps were removed from {names}. Positions count letters only.", names=few(gapped))
            )
            text = text.translate(str.maketrans("", "", GAPS))
    return Records(names, tuple(text.upper().split("\n")) if names else (), tuple(notices))
