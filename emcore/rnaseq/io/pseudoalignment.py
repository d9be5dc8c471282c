"""Pseudoalignment: a read fits the transcripts that hold all of its 31-mers, on either strand.

31-mers that are in no transcript, such as those over a sequencing error, say nothing and are passed over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emcore import limits
from emcore.arrays import Ints, frozen
from emcore.errors import InputError
from emcore.io import streams
from emcore.io.files import Source
from emcore.io.record_streams import stream_records
from emcore.io.records import Records, is_nucleic
from emcore.language import tr, tr_in
from emcore.language.notices import few, notice
from emcore.progress import Progress, part
from emcore.rnaseq.problem import Problem, check_distinct, effective_lengths, weights_of
from emcore.rnaseq.solver.grouping import distinct_rows

K = 31
BATCH = 250_000  # bases at a time, few enough for the processor's cache
MOST_NOTICES = 5  # about a file of reads, where every piece could add one
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # multiplying by an odd number spreads words evenly and merges none
CODES = bytes({"A": 0, "C": 1, "G": 2, "T": 3, "U": 3}.get(chr(byte), 4) for byte in range(256))


def _batches(lengths: Ints) -> Iterator[slice]:
    """Runs of sequences with about BATCH bases in all."""
    cuts = [0, *(1 + np.flatnonzero(np.diff(np.cumsum(lengths) // BATCH))), len(lengths)]
    return map(slice, cuts[:-1], cuts[1:])


def _packed(codes: Ints) -> Ints:
    """The 31-mer at each position, at two bits a base. Each pass joins two words into one twice as long."""
    for size, dtype in (1, np.uint8), (2, np.uint8), (4, np.uint16), (8, np.uint32), (16, np.uint64):
        codes = np.left_shift(codes[:-size], 2 * size, dtype=dtype) | codes[size:]
    return codes >> 2


def _kmers(sequences: Sequence[str], lengths: Ints) -> tuple[Ints, Ints]:
    """Every 31-mer without an unknown base, as one word for both strands, and the sequence that it is in."""
    codes = np.frombuffer(f"N{'N'.join(sequences)}N".encode("ascii", "replace").translate(CODES), np.uint8)
    unknown = np.cumsum(codes == 4, dtype=np.int32)
    starts = np.flatnonzero(unknown[K:] == unknown[:-K])  # counted from after the first N
    if not starts.size:
        return np.empty(0, np.uint64), np.empty(0, np.int32)
    forward, reverse = _packed(codes[1:] & 3), _packed(~codes[-2::-1] & 3)[::-1]
    owner = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths + 1)
    return np.minimum(forward, reverse)[starts] * SCRAMBLE, owner[starts]


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


@dataclass(frozen=True, eq=False)
class _Index:
    words: Ints  # (W,) the transcripts' 31-mers, sorted
    word_set: Ints  # (W,) each one's row of `sets`
    sets: sparse.csr_array  # (S, K) the transcripts that hold a 31-mer

    @cached_property
    def buckets(self) -> tuple[Ints, int]:
        """Where the words with each value of the leading bits begin, and the shift that gives those bits."""
        shift = 63 - len(self.words).bit_length()
        sizes = np.bincount((self.words >> shift).view(np.int64) + 1, minlength=2 ** (64 - shift))
        return np.cumsum(sizes, dtype=np.int32), shift

    def find(self, words: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        """Each word's place in the index, and whether it is really there."""
        starts, shift = self.buckets
        place = starts.take((words >> shift).view(np.int64))
        found = self.words.take(place, mode="clip")
        behind = np.flatnonzero(found < words)
        while behind.size:
            place[behind] = ahead = place[behind] + 1
            found[behind] = word = self.words.take(ahead, mode="clip")
            behind = behind[(word < words[behind]) & (ahead < len(self.words))]
        return place, found == words

    @classmethod
    def of(cls, transcripts: Sequence[str], lengths: Ints) -> "_Index":
        parts = [(batch.start, *_kmers(transcripts[batch], lengths[batch])) for batch in _batches(lengths)]
        words = np.concatenate([found for _, found, _ in parts])
        owner = np.concatenate([owner + int(first) for first, _, owner in parts])
        del parts
        if not words.size:
            raise InputError(
                tr(
                    "No transcript has {bases} bases in a row without an unknown one. Check the transcript file.",
                    bases=K,
                )
            )
        order = words.argsort()
        words, owner = words[order], owner[order]
        new = np.concatenate([[True], words[1:] != words[:-1]])
        word = np.cumsum(new, dtype=np.int32) - 1
        sets, word_set = distinct_rows(_incidence(word, owner, (word[-1] + 1, len(lengths))))
        return cls(words[new], word_set.astype(np.int32), sets.astype(np.int32))

    def classes(self, reads: Sequence[str], lengths: Ints) -> Iterator[tuple[bytes, int]]:
        """The sets of transcripts that reads fit, as int32 bytes, each with a number of reads."""
        words, read = _kmers(reads, lengths)
        place, known = self.find(words)
        read, sets = read[known], self.word_set.take(place[known])
        new = (np.diff(read, prepend=-1) != 0) | (np.diff(sets, prepend=-1) != 0)  # neighbours mostly share their set
        met = _incidence(read[new], sets[new], (len(reads), self.sets.shape[0]))
        kinds, kind = distinct_rows(met)
        # A transcript is in the intersection when it is in as many sets as the read has met.
        fits = kinds.astype(np.int32) @ self.sets
        fits.data = fits.data == np.repeat(np.diff(kinds.indptr), np.diff(fits.indptr))
        fits.eliminate_zeros()
        fits.sort_indices()
        members, edges = fits.indices.astype(np.int32).tobytes(), (4 * fits.indptr).tolist()
        for start, end, reads_of_kind in zip(edges[:-1], edges[1:], np.bincount(kind).tolist(), strict=True):
            if end > start:
                yield members[start:end], reads_of_kind


def _nucleotides(source: Source, are_reads: bool, progress: Progress | None = None) -> Iterator[Records]:
    """A file's sequences, a piece at a time. An error says which of the two files it is about."""
    if are_reads:
        most, counted, message = limits.READS, tr_in("counted", "reads"), tr("In the reads: {error}")
    else:
        most, counted, message = limits.TRANSCRIPTS, tr_in("counted", "transcripts"), tr("In the transcripts: {error}")
    try:
        yield from stream_records(source, most, counted, progress)
    except InputError as error:
        raise InputError(message.format(error=error)) from None


def _lengths(letters: Sequence[str]) -> Ints:
    return np.fromiter(map(len, letters), int, len(letters))


def _read_transcripts(source: Source) -> Records:
    pieces, bases = [], 0
    for piece in _nucleotides(source, are_reads=False):
        pieces.append(piece)
        bases += sum(map(len, piece.letters))
        if bases > limits.TRANSCRIPT_BASES:
            raise InputError(
                tr(
                    "EMstep pseudoaligns to at most {most:,} bases of transcripts, and these have more. "
                    "Use fewer, or run salmon or kallisto and load its output.",
                    most=limits.TRANSCRIPT_BASES,
                )
            )
    if not is_nucleic("".join(pieces[0].letters[:1000])):
        raise InputError(tr("The transcripts look like protein. Give their DNA or RNA sequences."))
    return Records(
        names=tuple(name for piece in pieces for name in piece.names),
        letters=tuple(letters for piece in pieces for letters in piece.letters),
        notices=tuple(dict.fromkeys(one for piece in pieces for one in piece.notices)),
    )


def _measure_reads(source: Source, progress: Progress) -> tuple[Counter[int], list[str]]:
    """How many reads have each length, and the first few notices about the file."""
    lengths: Counter[int] = Counter()
    notices: list[str] = []
    for piece in _nucleotides(source, are_reads=True, progress=progress):
        if not lengths and not is_nucleic("".join(piece.letters[:1000])):
            raise InputError(tr("The reads look like protein. Give their DNA or RNA sequences."))
        lengths.update(map(len, piece.letters))
        notices = list(dict.fromkeys([*notices, *piece.notices]))[:MOST_NOTICES]
    return lengths, notices


def _count_classes(index: _Index, reads: Source, progress: Progress) -> Counter[bytes]:
    classes: Counter[bytes] = Counter()
    for piece in _nucleotides(reads, are_reads=True, progress=progress):
        lengths = _lengths(piece.letters)
        for batch in _batches(lengths):
            for members, number in index.classes(piece.letters[batch], lengths[batch]):
                classes[members] += number
    return classes


def pseudoalign(transcripts: Source, reads: Source, progress: Progress | None = None) -> Problem:
    """The problem that transcripts and single-end reads pose. `progress` is told the share that is done.

    `transcripts` is FASTA, and `reads` FASTQ or FASTA. Reads that fit nothing are counted in `unmatched`.
    The reads are never all in memory. They are read twice, since their length decides which transcripts to index.
    """
    known, reads = _read_transcripts(transcripts), streams.rereadable(reads)
    names, letters, lengths = known.names, known.letters, _lengths(known.letters)
    if "" in names:
        raise InputError(tr("Transcript {number} has no name. Write one after its >.", number=names.index("") + 1))
    check_distinct(names)
    read_lengths, about_reads = _measure_reads(reads, part(progress, 0, 0.2))
    usable = Counter({length: number for length, number in read_lengths.items() if length >= K})
    if not usable:
        raise InputError(
            tr("Every read is shorter than {bases} bases, so none can be matched. Use longer reads.", bases=K)
        )
    notices = [*known.notices, *about_reads]
    read_length = round(sum(length * number for length, number in usable.items()) / usable.total())
    if len(usable) > 1:
        notices.append(
            notice(
                "The reads have {least:,} to {most:,} bases. Effective lengths use the mean, {read_length:,}.",
                least=min(usable),
                most=max(usable),
                read_length=read_length,
            )
        )

    long = lengths >= read_length
    if not long.any():
        raise InputError(
            tr(
                "Every transcript is shorter than the reads, which have {read_length:,} bases. "
                "Check that the two files are not swapped.",
                read_length=read_length,
            )
        )
    if not long.all():
        notices.append(
            notice("Left out for being shorter than the reads: {names}.", names=few(compress(names, ~long), most=20))
        )
        names, letters, lengths = tuple(compress(names, long)), tuple(compress(letters, long)), lengths[long]

    classes, total = _count_classes(_Index.of(letters, lengths), reads, part(progress, 0.2, 1)), read_lengths.total()
    if not classes:
        raise InputError(
            tr(
                "None of the {total:,} reads matches these transcripts. "
                "Check that the reads are RNA-seq from the same species, and that the transcripts include their genes.",
                total=total,
            )
        )

    unmatched, too_short = total - classes.total(), total - usable.total()
    if unmatched:
        notices.append(_unmatched_notice(unmatched, total, too_short))
    if twins := _identical_transcripts(names, letters):
        same = few(map(" = ".join, twins))
        notices.append(notice("Kept although their sequences are identical: {names}.", names=same))
    sets, counts = zip(*classes.most_common(), strict=True)
    effective = effective_lengths(names, lengths.astype(float), read_length)
    weights = weights_of(np.array([len(s) // 4 for s in sets]), np.frombuffer(b"".join(sets), np.int32), effective)
    return Problem(names, frozen(lengths), effective, weights, frozen(counts), (), tuple(notices), unmatched=unmatched)


def _unmatched_notice(unmatched: int, total: int, too_short: int) -> str:
    facts = {"unmatched": unmatched, "total": total, "share": unmatched / total}
    if not too_short:
        return notice("{unmatched:,} of {total:,} reads ({share:.1%}) matched no transcript.", **facts)
    return notice(
        "{unmatched:,} of {total:,} reads ({share:.1%}) matched no transcript, "
        "including {short:,} with under {bases} bases.",
        **facts,
        short=too_short,
        bases=K,
    )


def _identical_transcripts(names: Sequence[str], letters: Sequence[str]) -> list[list[str]]:
    """The names of each set of transcripts with one sequence."""
    named = defaultdict(list)
    for name, sequence in zip(names, letters, strict=True):
        named[sequence].append(name)
    return [same for same in named.values() if len(same) > 1]
