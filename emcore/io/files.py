"""The one way in for a user's file: a path, an upload or pasted text becomes bytes, then text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import chardet

from emcore import limits
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.language.notices import notice, together

Source = str | Path | bytes | IO[bytes]  # a string is a path; pasted text comes as UTF-8 bytes

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
CODE_PAGES = {
    "cp1252": phrase("Windows Western"),
    "cp1251": phrase("Windows Cyrillic"),
    "gb18030": phrase("Chinese GBK"),
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
NOT_TEXT: dict[bytes | tuple[bytes, ...], str] = {  # by how the file begins
    b"%PDF-": phrase("This file is a PDF, which EMstep cannot read here."),
    ZIP: phrase("This file is a zip archive or an Office document, which EMstep cannot read here."),
    b"\xd0\xcf\x11\xe0": (
        phrase("This file is an old or password-protected Word or Excel document, which EMstep cannot read here.")
    ),
    b"{\\rtf": phrase("This file is a rich text (RTF) document, which EMstep cannot read here."),
    (b"<!DOCTYPE html", b"<!doctype html"): phrase("This file is a web page, which EMstep cannot read here."),
    (b"\x89PNG", b"\xff\xd8\xff"): phrase("This file is an image, which EMstep cannot read here."),
    b"BAM\x01": phrase("This file is a BAM file, which EMstep cannot read here."),
    b"BZh91AY": phrase("This file is compressed with bzip2, which EMstep cannot read here."),
    b"\xfd7zXZ": phrase("This file is compressed with xz, which EMstep cannot read here."),
}


class Decoded(NamedTuple):
    text: str
    notices: tuple[str, ...]  # names the encoding, unless it is Unicode


def read_bytes(source: Source, limit: int | None = None) -> bytes:
    """A file's contents, decompressed if it is gzip. `limit` lowers the size allowed after decompression."""
    limit = limit or limits.DECOMPRESSED_BYTES
    data = _stored_bytes(source)
    limits.check_bytes(len(data), limits.UPLOAD_BYTES)
    if not data.startswith(GZIP):
        limits.check_bytes(len(data), limit)
        return data
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    for block in read_blocks(packed, 2**20):
        unpacked.write(block)
        size = unpacked.tell()
        if size > limit / 10:  # by now the compression ratio is known: stop if it predicts twice the limit
            size = max(size, size * len(data) // packed.tell() // 2)
        if size > limit:
            raise InputError(
                tr(
                    "EMstep takes at most {limit:,.0f} MB once decompressed, and this file has more. Use a part of it.",
                    limit=limit / 2**20,
                )
            )
    return unpacked.getvalue()


def read_blocks(stored: IO[bytes], size: int) -> Iterator[bytes]:
    """A seekable file from its start, decompressed if it is gzip, in blocks of `size` bytes or, at the end, fewer."""
    stored.seek(0)
    is_gzip = stored.read(len(GZIP)) == GZIP
    stored.seek(0)
    stream = gzip.GzipFile(fileobj=stored, mode="rb") if is_gzip else stored
    try:
        while block := stream.read(size):
            yield block
    except EOFError:
        raise InputError(
            notice("This gzip file is truncated: it ends too early. Download or compress it again.")
        ) from None
    except (gzip.BadGzipFile, zlib.error):
        raise InputError(notice("This gzip file is damaged. Download or compress it again.")) from None


def _stored_bytes(source: Source) -> bytes:
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | Path):
        if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
            raise InputError(tr("Give a path, bytes, or a file opened in binary mode ('rb')."))
        if source.seekable():
            source.seek(0)  # an upload is read again on every rerun
        return source.read(limits.UPLOAD_BYTES + 1)
    if "\n" in str(source):
        raise InputError(tr("A string is taken as a path. To read the text itself, pass text.encode()."))
    try:
        path = Path(source).expanduser()
        if path.is_dir():
            raise InputError(tr("{path} is a folder. Choose a file inside it.", path=source))
        limits.check_bytes(path.stat().st_size, limits.UPLOAD_BYTES)
        with path.open("rb") as stream:
            return _stored_bytes(stream)
    except FileNotFoundError:
        raise InputError(tr("There is no file {path}. Check its name and folder.", path=source)) from None
    except OSError as error:
        raise InputError(
            tr("The file {path} cannot be read ({cause}). Choose another.", path=source, cause=error.strerror)
        ) from None


def read_text(source: Source, limit: int | None = None) -> str:
    r"""A file's text, whatever its encoding, with \n for every line end and no byte-order mark.

    >>> read_text("α\r\nβ\r".encode("utf-16"))
    'α\nβ\n'
    """
    return read_decoded(source, limit).text


def read_decoded(source: Source, limit: int | None = None) -> Decoded:
    """The text that `read_text` gives, with a notice if its encoding had to be guessed.

    The guess can fail where the letters outside ASCII are few or far apart, as in the names of a long FASTA file.
    """
    data = read_bytes(source, limit)
    for signature, refusal in NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(together(notice(refusal), notice("Save its contents as plain text.")))
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=[*UNICODE, *CODE_PAGES], compat_names=False)
    encoding = found["encoding"] or "utf-8"  # it names none for binary data, which is refused below
    text = data.decode(encoding, "replace")
    if CONTROL.search(text[:4096]) or "\0" in text:
        raise InputError(notice("This file is binary, not plain text. Save its contents as plain text and use that."))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\ufeff", "")  # files joined end to end have a mark in the middle too
    if encoding not in CODE_PAGES:
        return Decoded(text, ())
    guessed = notice(
        "The file is not Unicode, and was read as {encoding}. If names look wrong, save it as UTF-8.",
        encoding=notice(CODE_PAGES[encoding]),
    )
    return Decoded(text, (guessed,))
