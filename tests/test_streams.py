import gzip
import io
import tracemalloc

import numpy as np
import pytest

from emcore import InputError, limits, rnaseq
from emcore.io import streams
from emcore.io.record_streams import stream_records
from emcore.io.records import read_records

RANDOM = np.random.default_rng(0)
GENE = "".join(RANDOM.choice(list("ACGT"), 400))
READS = [GENE[start : start + 70] for start in RANDOM.integers(330, size=200)]
GENBANK = "LOCUS       R                         70 bp    DNA     linear   UNK 01-JAN-1980\nACCESSION   R\n"


def numbered(read):
    tens = [read[i : i + 10].lower() for i in range(0, 70, 10)]
    return f"ORIGIN\n        1 {' '.join(tens[:6])}\n       61 {tens[6]}\n//\n"


FORMS = {
    "fasta": lambda read: f">r one\n{read}\n",
    "untidy fasta": lambda read: f"; note\n >r\n{read[:40].lower()}\n\n41 {read[40:]}\n",
    "fastq": lambda read: f"@r\n{read}\n+\n@{'I' * 69}\n",
    "wrapped fastq": lambda read: f"@r 1\n{read[:40]}\n{read[40:]}\n+r 1\n@{'I' * 39}\n+{'I' * 29}\n",
    "genbank": lambda read: GENBANK + numbered(read),
    "origin": numbered,
    "lines": lambda read: f"{read}\n",
    "list": lambda read: f"7. {read}\n",
}
SAVED = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_pieces_hold_the_records_of_the_whole_file(form, saved, monkeypatch):
    data = SAVED[saved]("".join(map(FORMS[form], READS)))
    monkeypatch.setattr(streams, "BLOCK", 1002)
    pieces = list(stream_records(data, 1000, "reads"))
    assert len(pieces) > 9
    assert [read for piece in pieces for read in piece.letters] == list(read_records(data).letters) == READS


def test_the_limit_counts_the_records_of_every_piece(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1000)
    with pytest.raises(InputError, match="at most 100 reads"):
        list(stream_records("".join(map(FORMS["fasta"], READS)).encode(), 100, "reads"))


def test_only_an_upload_has_a_limit_on_its_size(monkeypatch, tmp_path):
    for limit in "UPLOAD_BYTES", "DECOMPRESSED_BYTES", "UNPACKED_UPLOAD_BYTES":
        monkeypatch.setattr(limits, limit, 10)
    (tmp_path / "file").write_bytes(packed := gzip.compress(bytes(100)))
    assert b"".join(streams.blocks(tmp_path / "file")) == bytes(100)
    with pytest.raises(InputError, match="once decompressed"):
        list(streams.blocks(packed))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (gzip.compress(GENE.encode(), mtime=0)[:-9], "truncated"),
        (gzip.compress(GENE.encode(), mtime=0)[:-8] + bytes(8), "damaged"),
        (b"%PDF-" * 999, "a PDF"),
        ("no such file", "no file"),
        (io.StringIO("ACGT"), "binary mode"),
    ],
)
def test_bad_files(source, message, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1000)
    with pytest.raises(InputError, match=message):
        list(streams.texts(source))


def test_reads_from_a_pipe():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    assert rnaseq.pseudoalign(f">g\n{GENE}".encode(), Pipe("\n".join(READS).encode())).n_reads == 200


def test_more_reads_take_no_more_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "BLOCK", 20_000)
    peaks = []
    for copies in 5, 50:
        (tmp_path / "reads.fq").write_text("".join(map(FORMS["fastq"], READS)) * copies)
        tracemalloc.start()
        assert rnaseq.pseudoalign(f">g\n{GENE}".encode(), tmp_path / "reads.fq").n_reads == 200 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_small_file_gives_all_that_read_records_gives():
    data = f"标题\n>大肠杆菌\n{GENE}\n>酵母\nAC-GT\n".encode("gbk")
    assert list(stream_records(data, 9, "reads")) == [read_records(data)]
