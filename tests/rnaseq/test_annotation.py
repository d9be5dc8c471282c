import gzip

import pytest

from emcore import InputError, rnaseq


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
def test_as_people_save_it(resave):
    assert dict(rnaseq.read_gtf(resave(FILE))) == dict(rnaseq.read_gtf(FILE))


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
