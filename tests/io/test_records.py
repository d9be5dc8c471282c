import gzip

import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from emcore import InputError
from emcore.io.records import read_records, short_names

A, B = "GATCCTCCATATACAACGGTATCTC", "CCGACATGAGACAGTTAGGT"
FASTA = f">a first\n{A}\n>b\n{B}\n"
FASTQ = f"@a first\n{A}\n+\n{'@' * 25}\n@b\n{B}\n+b\n{'+' * 20}\n"
GENBANK = "".join(
    SeqRecord(Seq(letters), name, name, annotations={"molecule_type": "DNA"}).format("genbank")
    for name, letters in [("a", A), ("b", B)]
)
BLOCK = "        1 gatcctccat atacaacggt\n       21 atctc\n"
RESAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "title": lambda text: f"My séquences, 2024\n\n{text}".encode("cp1252"),
    "comment": lambda text: f"; made > today\n{text}".encode(),
    "blank ends": lambda text: f"\n\n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
}


@pytest.mark.parametrize("save", RESAVED.values(), ids=RESAVED)
@pytest.mark.parametrize("text", [FASTA, FASTQ, GENBANK, f"{A}\n{B}\n"], ids=["fasta", "fastq", "genbank", "bare"])
def test_each_format_however_it_is_saved(text, save):
    records = read_records(save(text))
    assert records.letters == (A, B)
    assert records.names == (("seq1", "seq2") if text.startswith(A) else ("a", "b"))


@pytest.mark.parametrize(
    "text",
    [
        f">a\n{A[:9]}\n\n{A[9:].lower()}\n\n>b\n{B}",
        f">a\n;a cat\n{A}\n  ; GATTACA\n>b\n{B}",
        f"  >a\n{A}\n\t\xa0> b\n\t{B}",
        f">a\nORIGIN\n{BLOCK}//\n>b\n{B}",
        f">a\n{A}\n\ufeff>b\n{B}",
        f"＞a\n{A.replace('A', 'Ａ')}\u3000２５\n；注\n》b\n{B}",
        f"{FASTA}[success]\n",
        f"a\t{A}\nb\t{B.lower()}\t\n",
        f'"a","{A}"\n"b","{B}"',
        f"a；{A}\nb；{B}",
        f"```fasta\n{FASTA}```",
    ],
)
def test_untidy_named_sequences(text):
    assert read_records(text.encode()) == (("a", "b"), (A, B), ())


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        (BLOCK, (A,)),
        (f"ORIGIN  \n{BLOCK}//\nORIGIN\n{BLOCK}//", (A, A)),
        ("gatcctccat atacaacggt 20\natctc 25", (A,)),
        (f"1 {A}\n2 {B}", (A, B)),
        (f"1\t{A}\n2\t{B}", (A, B)),
        ("p1\tMKVLEEF\np2\tGAGKSTT", ("MKVLEEF", "GAGKSTT")),
        ("ATG\tGCC", ("ATGGCC",)),
        (f"1. {A}\n2) {B}", (A, B)),
        (f"DNA\n{A}\n{B}", (A, B)),
        (f"Promoters\n{A}", (A,)),
        ("ATG GCC TA\nAC-GT", ("ATGGCCTA", "ACGT")),
        ("MKVLEEF\nMKILEQF", ("MKVLEEF", "MKILEQF")),
        ("1 mkvleefpqr stvw", ("MKVLEEFPQRSTVW",)),
    ],
)
def test_sequences_without_names(text, letters):
    assert read_records(text.encode()).letters == letters


def test_what_is_skipped_or_removed_is_reported():
    records = read_records(b"Title\n>a\nAC--G.T\n>b\nACGU\n>\n>b\nAC")
    assert records[:2] == (("a", "b", "", "b"), ("ACGT", "ACGU", "", "AC"))
    assert "“Title”" in records.notices[0] and "gaps were removed from a." in records.notices[1]


def test_a_dot_in_a_read_keeps_its_place():
    assert read_records(b"@r\nAC.T\n+\nIIII").letters == ("ACNT",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no sequences"),
        (">a\n>b\n", "only names"),
        (f"a\n{A}\n>b\n{B}", "before the first name"),
        (f">a\n{A}>b\n{B}", "Sequence a holds “>”"),
        (">a\nACGT\n>b\nAСGT", "Sequence b holds “С”"),
        (f"geneA\n{A}\ngeneB\n{B}", "“geneB” is not a sequence"),
        (f"dnaA {A}\ndnaB {B}", "is not a sequence"),
        (f"{A},{B}", "is not a sequence"),
        (f"x\t{A}\ny\nz\t{B}", "“y” is not a name and a sequence"),
        (f"x\ty\tGATTACAT\nz\t{B}", "is not a name and a sequence"),
        (">a\nSequence unavailable", "unavailable"),
        ("These are some words", "is not a sequence"),
        ("read,A\nr1,1", "is not a sequence"),
        (FASTQ[:-8], "FASTQ file is truncated"),
        (GENBANK[:-12], "GenBank file is truncated"),
        (GENBANK.replace(" atctc", ""), "GenBank file is damaged"),
        (GENBANK.replace("ORIGIN\n        1 gatcctccat atacaacggt atctc", "CONTIG      join(X:1..25)"), "no sequence"),
    ],
)
def test_the_message_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_records(text.encode())


@pytest.mark.parametrize("text", [FASTA, FASTQ, GENBANK, f"{A}\n{B}"])
def test_the_limit_on_records(text):
    assert len(read_records(text.encode(), most=2).names) == 2
    with pytest.raises(InputError, match="at most 1 reads"):
        read_records(text.encode(), most=1, what="reads")


def test_short_names_never_merge():
    kept = ("lcl|1", "lcl|2", "gi|7|ref|NM_1|", "sp|P1|X", "T2|G|a|b|", "T2|G|c|d|", "T3", "T3|G|-|-|")
    assert short_names(["ENST1.2|ENSG1.1|-|-|X-201|X|9|", *kept]) == ("ENST1.2", *kept)


@pytest.mark.parametrize("heading", ["name\tsequence", "名称\t序列", "My promoters\nid\tpromoter"])
def test_two_columns_under_a_heading(heading):
    records = read_records(f"{heading}\nchr1:0-25(+)\t{A}\nchr1:40-60\t{B}\n".encode())
    assert records[:2] == (("chr1:0-25(+)", "chr1:40-60"), (A, B)) and "Skipped" in records.notices[0]


@pytest.mark.parametrize("note", ["Sequence unavailable", "No UTR is annotated for this transcript"])
def test_biomart_placeholders_are_left_out_by_name(note):
    records = read_records(f">g3\n{note}\n{FASTA}".encode())
    assert records[:2] == (("a", "b"), (A, B)) and "g3" in records.notices[0]


def test_gbk():
    records = read_records(">大肠杆菌\nACGTACGTAGGCT\n>酵母\nTTGACATATAAT\n".encode("gbk"))
    assert records.names == ("大肠杆菌", "酵母") and "GBK" in records.notices[0]
