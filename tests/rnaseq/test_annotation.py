import gzip

import pytest

from emcore import InputError, rnaseq
from emcore.io import streams


def gtf(*exons):
    lines = (f'{c}\tx\texon\t{a}\t{b}\t.\t{s}\t.\tgene_id "g"; transcript_id "{name}";\n' for name, c, s, a, b in exons)
    return ("#!exons\n1\tx\tgene\t1\t9\t.\t+\t.\tgene_id 'exon';\n" + "".join(lines)).encode()


FILE = gtf(
    ("T1.2", 1, "+", 1001, 1100),
    ("T1.2", 1, "+", 101, 200),
    ("T2", 1, "+", 151, 200),
    ("T2", 1, "+", 501, 520),
    ("M", 2, "-", 11, 20),
    ("M", 2, "-", 101, 130),
)


@pytest.mark.parametrize("name", ["T1.2", "T1", "T1.2|G1.1|-|-|X-201|"])
def test_names_match_with_or_without_a_version(name):
    annotation = rnaseq.read_gtf(FILE)
    assert annotation[name] == ((100, 200), (1000, 1100))
    assert list(annotation) == ["T1.2", "T2", "M"]
    assert "T2.7" in annotation and "T1.3" not in annotation


def test_a_gene_is_laid_out_without_introns_from_its_five_prime_end():
    exons = rnaseq.read_gtf(FILE).gene(["T1", "T2", "absent", "M"])
    assert exons == (((0, 100), (120, 220)), ((50, 100), (100, 120)), (), ((220, 250), (250, 260)))


@pytest.mark.parametrize(
    "resave",
    [
        gzip.compress,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: data.replace(b"\t", b"  "),
        lambda data: data.replace(b'"', b'""').replace(b"gene_id", b'"gene_id').replace(b";\n", b';"\n'),
    ],
)
@pytest.mark.parametrize("block", [64, 102, 10**6])
def test_as_people_save_it(resave, block, monkeypatch):
    expected = dict(rnaseq.read_gtf(FILE))
    monkeypatch.setattr(streams, "BLOCK", block)
    assert dict(rnaseq.read_gtf(resave(FILE))) == expected


@pytest.mark.parametrize(("written", "asked"), [("transcript:T1", "T1"), ("rna-T1.2", "T1"), ("T1", "transcript:T1.3")])
def test_a_prefix_from_gff3_does_not_hide_a_transcript(written, asked):
    assert rnaseq.read_gtf(gtf((written, 1, "+", 1, 50)))[asked] == ((0, 50),)


def test_a_trans_spliced_transcript_keeps_its_exons_on_both_strands():
    annotation = rnaseq.read_gtf(gtf(("T", 1, "-", 1, 100), ("T", 1, "+", 501, 560), ("T", 1, "+", 701, 740)))
    assert annotation["T"] == ((0, 100), (500, 560), (700, 740))
    assert annotation.gene(["T"]) == (((0, 100), (100, 160), (160, 200)),)


@pytest.mark.parametrize(
    "named", ['gene_name "G";', 'gene_id "S.1"; ref_gene_name "G";', 'gene "G";', 'note "a gene of mice"; gene_id "G";']
)
def test_a_genes_name_may_be_on_the_transcripts_line_alone(named):
    line = f'1\tx\ttranscript\t1\t9\t.\t+\t.\ttranscript_id "T"; {named}\n'.encode()
    assert list(rnaseq.read_gtf(line + gtf(("T", 1, "+", 1, 9))).of(["absent", "T"]).gene_names) == ["", "G"]


def test_a_chromosome_of_billions_of_bases():
    annotation = rnaseq.read_gtf(gtf(("T", 1, "-", 2**32 + 1, 2**32 + 50)))
    assert (annotation["T"], annotation.gene(["T"])) == (((2**32, 2**32 + 50),), (((0, 50),),))


def test_lines_are_counted_across_blocks(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 64)
    with pytest.raises(InputError, match="line 11 "):
        rnaseq.read_gtf(FILE + gtf(("T", 1, "+", 9, 1)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b">a\nACGT", "no exon lines"),
        (b"1\tx\texon\t1\t9\t.\t+\t.\tParent=transcript:T1", "GFF3"),
        (gtf(("T", 1, "+", 9, 1)), "line 3"),
        (gtf(("T", 1, "+", "1e3", 2000)), "whole numbers"),
    ],
)
def test_bad_input(data, message):
    with pytest.raises(InputError, match=message):
        rnaseq.read_gtf(data)
