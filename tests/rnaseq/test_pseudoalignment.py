import gzip
import io
from collections import Counter

import numpy as np
import pytest

from emcore import InputError, limits, rnaseq
from emcore.rnaseq.io import pseudoalignment as kmers

RANDOM = np.random.default_rng(0)
E1, E2, E3, FOREIGN = ("".join(RANDOM.choice(list("ACGT"), 80)) for _ in range(4))
GENE = {"full": E1 + E2 + E3, "skip": E1 + E3, "tail": E2 + E3}


def fasta(sequences):
    named = sequences.items() if isinstance(sequences, dict) else enumerate(sequences)
    return "".join(f">{name}\n{letters}\n" for name, letters in named).encode()


def other_strand(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def classes(problem):
    rows = problem.weights.tolil().rows
    return {tuple(problem.names[k] for k in row): n for row, n in zip(rows, problem.counts, strict=True)}


@pytest.mark.parametrize("batch", [100, 10**6])
def test_matches_plain_loops(monkeypatch, batch):
    monkeypatch.setattr(kmers, "BATCH", batch)
    random, reads, expected = np.random.default_rng(1), [], Counter()
    sources = [*GENE.values(), FOREIGN + E1, E1[40:] + E3[:40] + E2]
    for _ in range(400):
        letters = list(sources[random.integers(5)][random.integers(100) :][: random.integers(20, 90)])
        letters[random.integers(len(letters))] = random.choice(list("ACGTN"))
        read = "".join(letters) if random.random() < 0.5 else other_strand("".join(letters))
        reads.append(read)
        words = [read[i : i + 31] for i in range(len(read) - 30)]
        sets = [{name for name, s in GENE.items() if word in s or other_strand(word) in s} for word in words]
        fits = set.intersection(*[one for one in sets if one] or [set()])
        expected[tuple(sorted(fits))] += 1
    shares = []
    problem = rnaseq.pseudoalign(fasta(GENE), fasta(reads), shares.append)
    assert problem.unmatched == expected.pop(())
    assert classes(problem) == expected
    assert shares == sorted(shares) and shares[-1] == 1


def test_paths_uploads_gzip_fastq_and_rna_agree(tmp_path):
    reads = [E1[:50], E1[-25:] + E3[:25], other_strand(E2[:50])]
    fastq = "".join(f"@r\n{read}\n+\n{'I' * 50}\n" for read in reads).encode()
    (tmp_path / "reads.fq.gz").write_bytes(gzip.compress(fastq))
    rna = fasta({name: letters.replace("T", "U").lower() for name, letters in GENE.items()})
    for transcripts, source in (fasta(GENE), tmp_path / "reads.fq.gz"), (rna, io.BytesIO(fasta(reads))):
        problem = rnaseq.pseudoalign(transcripts, source)
        assert classes(problem) == {("full", "skip"): 1, ("skip",): 1, ("full", "tail"): 1}
        assert (problem.effective_lengths.tolist(), problem.notices) == ([191, 111, 111], ())


def test_notices():
    transcripts = GENE | {"twin": GENE["skip"], "stub": FOREIGN[:49]}
    problem = rnaseq.pseudoalign(fasta(transcripts), fasta([E1[:40], E1[:60], FOREIGN[30:], E1[:30]]))
    assert problem.names == ("full", "skip", "tail", "twin")
    assert problem.notices == (
        "The reads have 40 to 60 bases. Effective lengths use the mean, 50.",
        "Left out for being shorter than the reads: stub.",
        "2 of 4 reads (50.0%) matched no transcript, including 1 with under 31 bases.",
        "Kept although their sequences are identical: skip = twin.",
    )


def test_one_read_of_31_bases_and_gencode_names():
    header = "ENST1.2|ENSG1.1|-|-|X-201|X|31|"
    problem = rnaseq.pseudoalign(fasta({header: E1[:31]}), fasta([E1[:31]]))
    assert (classes(problem), problem.effective_lengths.tolist()) == ({(header,): 1}, [1])


@pytest.mark.parametrize(
    ("transcripts", "reads", "message"),
    [
        (fasta(GENE), fasta([FOREIGN, "N" * 80]), "None of the 2 reads"),
        (fasta(GENE), fasta(["N" * 80]), "None of the 1 reads"),
        (fasta(GENE), fasta([E1[:30]]), "shorter than 31"),
        (fasta(GENE), b"", "In the reads"),
        (fasta(GENE) * 2, fasta([E1]), "used twice"),
        (fasta({"": E1}), fasta([E1]), "no name"),
        (fasta([E1[:50]]), fasta(GENE), "swapped"),
        (fasta(["N" * 99]), fasta([E1]), "unknown"),
        (fasta(["MKVLEEFPQRW" * 9]), fasta([E1]), "protein"),
    ],
)
def test_bad_input(transcripts, reads, message):
    with pytest.raises(InputError, match=message):
        rnaseq.pseudoalign(transcripts, reads)


@pytest.mark.parametrize("limit", ["TRANSCRIPT_BASES", "READS", "TRANSCRIPTS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="at most 2 "):
        rnaseq.pseudoalign(fasta(GENE), fasta([E1, E2, E3]))
