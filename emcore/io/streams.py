"""Files that may be too large to hold in memory, read a piece at a time."""

import codecs
import io
import json
import os
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from emcore import limits
from emcore.errors import InputError
from emcore.io.files import GZIP, Source, read_blocks, read_bytes, read_text
from emcore.language import tr_in
from emcore.language.notices import notice
from emcore.progress import Progress

BLOCK = 8 * 2**20  # bytes at a time


def rereadable(source: Source) -> Source:
    """The source itself if it can be read again from its start. Anything else, such as a pipe, is read whole."""
    if isinstance(source, str | Path):
        path = os.path.expanduser(source)
        if os.path.isfile(path) and os.access(path, os.R_OK):
            return path
    elif isinstance(source, bytes) or (
        hasattr(source, "seekable") and source.seekable() and not isinstance(source, io.TextIOBase)
    ):
        return source
    return read_bytes(source)


def blocks(source: Source, progress: Progress | None = None) -> Iterator[bytes]:
    """A file's contents, decompressed if it is gzip, in blocks of BLOCK bytes. Only the last is shorter.

    `progress` is told the share of the file that has been used. A file on disk may have any size.
    """
    source = rereadable(source)
    limit = limits.UNPACKED_UPLOAD_BYTES if isinstance(source, bytes) and source.startswith(GZIP) else None
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    with open(source, "rb") if isinstance(source, str | Path) else nullcontext(source) as stored:
        size, unpacked = stored.seek(0, io.SEEK_END), 0
        for block in read_blocks(stored, BLOCK):
            unpacked += len(block)
            if limit and unpacked > limit:
                raise InputError(
                    notice(
                        "An upload can hold at most {limit:,.0f} MB once decompressed, and this one has more. Use a "
                        "part of it, or give its path to EMstep in Python.",
                        limit=limit / 2**20,
                    )
                )
            yield block
            if progress:
                progress(stored.tell() / size)


def texts(source: Source, progress: Progress | None = None) -> Iterator[str]:
    r"""A file's text in pieces of whole lines, with \n for every line end. There is always at least one piece.

    A file of one block is read by `read_text`. A longer one is taken to be Unicode.

    >>> list(texts(b"a\r\nb"))
    ['a\nb']
    """
    pieces = blocks(source, progress)
    first = next(pieces, b"")
    if len(first) < BLOCK:
        yield read_text(first)
        next(pieces, None)  # lets `blocks` finish, and tell `progress`
        return
    read_text(first[:4096])  # refuses what is not text
    unicode = codecs.getincrementaldecoder(json.detect_encoding(first))(errors="replace")
    decoder, unfinished = io.IncrementalNewlineDecoder(unicode, translate=True), ""
    for block in chain([first], pieces):
        lines, end, unfinished = (unfinished + decoder.decode(block).replace("\ufeff", "")).rpartition("\n")
        limits.check_so_far(len(unfinished), limits.TEXT_BYTES, tr_in("counted", "characters in a line"))
        if end:
            yield lines + end
    if last := unfinished + decoder.decode(b"", final=True):
        yield last
