"""A large file of sequences, cut between records into pieces that `read_records` reads one at a time."""

import re
from collections.abc import Iterator

from emcore import limits
from emcore.io import streams
from emcore.io.files import Source
from emcore.io.records import FIRST_RECORD, SPACES, Records, read_records
from emcore.language import tr_in
from emcore.progress import Progress

# For each form, a line where a record with letters surely begins.
BEGINNINGS = {
    "fasta": rf"[{SPACES}]*>.*\n[\s\d]*[A-Za-z]",
    "fastq": r"@(.*)\n[A-Za-z.][^@+]*\n\+\1?[ \t]*\n",  # a line of qualities can begin with @ too
    "genbank": r"LOCUS\s",
    # Not a line such as "61 acgt…", which goes on from the one before.
    None: r"(?: *1 +| *\d+[.):] *|[^\s\d]\S*[\t;,])?[ACGTUNacgtun][ACGTUNacgtun ]*\n",
}


def stream_records(source: Source, most: int, what: str, progress: Progress | None = None) -> Iterator[Records]:
    """A file's sequences, a few megabytes at a time. More than `most` of them (`what`, in the message) are refused."""
    source, count = streams.rereadable(source), 0
    head = next(streams.blocks(source), b"")
    if 0 < len(head) < streams.BLOCK:  # a small file goes as it is, so that a notice can name its encoding
        pieces = streams.blocks(source, progress)
    else:
        pieces = map(str.encode, _pieces(streams.texts(source, progress)))
    for piece in pieces:
        records = read_records(piece, most, what)
        count += len(records.letters)
        limits.check_so_far(count, most, what)
        yield records


def _pieces(texts: Iterator[str]) -> Iterator[str]:
    waiting = [next(texts)]
    first = FIRST_RECORD.search(waiting[0])
    beginning = re.compile(f"^{BEGINNINGS[first.lastgroup if first else None]}", re.MULTILINE)
    for text in texts:
        if found := beginning.search(text):
            yield "".join([*waiting, text[: found.start()]])
            waiting = [text[found.start() :]]
        else:
            waiting.append(text)
            limits.check_so_far(
                sum(map(len, waiting)), limits.UPLOAD_BYTES, tr_in("counted", "characters in one record")
            )
    yield "".join(waiting)
