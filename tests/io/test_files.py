import gzip
import io

import pytest

from emcore import InputError, limits
from emcore.io.files import read_bytes, read_decoded, read_text

TEXT = ">Müller’s gene\nACGTACGTTTGA\n>b\nGGATCGATTAGC\n"


def test_every_kind_of_source_gives_the_same_bytes(tmp_path):
    data = TEXT.encode()
    (plain := tmp_path / "ä b.fa").write_bytes(data)
    (packed := tmp_path / "no_suffix").write_bytes(gzip.compress(data[:9]) + gzip.compress(data[9:]))
    upload = io.BytesIO(data)
    for source in (data, plain, str(plain), packed, upload, upload):
        assert read_bytes(source) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert read_text(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((f"read,{name},B\nr1,1,0\n", "utf-8") for name in ["ÅÄÖ", "基因", "جين", "😀", "$x$ ![a](b) ±µ"]),
        (">a protein coding: cp1251 é\nACGT\n", "utf-8"),
        (">a\n1\xa0acgtacgtac\xa0ggatcg\n", "cp1252"),
        ("read,protéine A,protéine B\nr1,1,0\n", "cp1252"),
        (">a\n" + "ACGT" * 100_000 + "\n>gène\nACGT\n", "cp1252"),
        (">a\n" + "ACGT" * 100_000 + "\n>基因\nACGT\n", "utf-8"),
        *((f"{gene},B\n1,0\n", "utf-8") for gene in ["ID3", "BMP4", "MZF1"]),  # as binary formats begin
        ("чтение,Транскрипт А,Транскрипт Б\nчтение 1,1,0\nчтение 2,1,1\n", "cp1251"),
        ("", "utf-8"),
    ],
    ids=lambda value: value[:20],
)
def test_texts_that_mislead_a_detector(text, encoding):
    assert read_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [(TEXT, "cp1252", "Western"), (">дрожжи\nACGT", "cp1251", "Cyrillic"), ("read,甲,乙\nr1,1,0", "gbk", "GBK")],
)
def test_an_encoding_is_named_unless_it_is_unicode(text, encoding, name):
    decoded = read_decoded(text.encode(encoding))
    assert decoded.text == text and name in decoded.notices[0]
    for unicode in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert read_decoded(text.encode(unicode)) == (text, ())


def test_too_few_letters_to_tell_the_encoding_are_never_read_silently():
    text, notices = read_decoded("read,é,è\nr1,1,0\n".encode("cp1252"))
    assert text.endswith("\nr1,1,0\n") and "save it as UTF-8" in notices[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n>a\nACGT\n", "PDF"),
        (b"{\\rtf1 >a\nACGT}", "RTF"),
        (b"PK\x03\x04abc", "zip"),
        (bytes(range(256)) * 9, "binary"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-12], "truncated"),
        (b"\x1f\x8b" + b"not gzip at all", "damaged"),
    ],
)
def test_other_files_are_named(data, cause):
    with pytest.raises(InputError, match=cause):
        read_text(data)


def test_sources_that_are_no_file(tmp_path):
    cases = {tmp_path: "folder", tmp_path / "x": "no file", TEXT: "encode", io.StringIO(TEXT): "binary mode"}
    for source, cause in {**cases, "A" * 5000: "cannot be read"}.items():
        with pytest.raises(InputError, match=cause):
            read_bytes(source)


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 2**20)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 2**21)
    (path := tmp_path / "big").write_bytes(big := bytes(2**20 + 1))
    for source in (big, path, io.BytesIO(big)):
        with pytest.raises(InputError, match="at most 1 MB"):
            read_bytes(source)
    assert len(read_bytes(gzip.compress(bytes(2**21)))) == 2**21
    with pytest.raises(InputError, match="2 MB once decompressed"):  # it stops before it reaches the cut
        read_bytes(gzip.compress(bytes(2**23))[:-20])


def test_a_gzip_far_past_the_limit_is_refused_from_its_beginning():
    member = gzip.compress(bytes(2**24))
    with pytest.raises(InputError, match="1,000 MB once decompressed"):  # the damage is never reached
        read_bytes(member * 12 + b"damage" * 600_000)
