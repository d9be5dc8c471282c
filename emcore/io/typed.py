"""Numbers as people type them into a lab's editors."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from emcore.errors import InputError
from emcore.language import tr


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("。", ".").replace("、", ",").strip()


def read_number(text: str) -> float | None:
    """A number that is 0 or more. A comma before groups of three digits marks thousands, and any other decimals.

    >>> [read_number(text) for text in ("1,200", "1 200", "0,125", "2.5e3", "-1", "12 b")]
    [1200.0, 1200.0, 0.125, 2500.0, None, None]
    """
    text = _plain(text)
    if re.fullmatch(r"[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?", text):
        text = re.sub("[, ']", "", text)
    return float(text.replace(",", ".")) if re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", text) else None


def read_exon_lengths(text: str, most: int) -> list[int]:
    """Up to `most` whole numbers, separated by commas, semicolons or spaces.

    >>> read_exon_lengths("240, 1,200, 90", 9), read_exon_lengths("90,140,220", 9)
    ([240, 1200, 90], [90, 140, 220])
    """
    chunks, parts = re.findall(r"[^\s,;]+(?:,[^\s,;]+)*", _plain(text)), []
    for chunk in chunks:
        pieces = chunk.split(",")
        # No exon is one base long or begins with 0, so such a comma is more likely to mark thousands.
        thousands = any(len(b) == 3 and (len(a) == 1 or b[0] == "0") for a, b in pairwise(pieces))
        if thousands and len(pieces) == 2:
            pieces = ["".join(pieces)]
        elif thousands or (len(chunks) > 1 and re.fullmatch(r"\d\d,\d{3}", chunk)):
            raise InputError(
                tr(
                    "In “{typed}”, a comma could mark thousands or part two exons. Leave it out of a number, and put a "
                    "space after it between two.",
                    typed=chunk[:40],
                )
            )
        parts += pieces
    if not 0 < len(parts) <= most or not all(part.isdecimal() and len(part) < 9 for part in parts):
        raise InputError(
            tr("Type the exon lengths as whole numbers, such as 200, 120, 160: from 1 to {most} of them.", most=most)
        )
    return list(map(int, parts))


def exons_matched(old: Sequence[int], new: Sequence[int]) -> list[int | None]:
    """Which of the old exons each new one is, judging by their lengths. None is an exon that was added.

    >>> exons_matched([240, 140, 220], [240, 220]), exons_matched([240, 220], [240, 50, 225])
    ([0, 2], [0, None, 1])
    """
    if len(old) == len(new):
        return list(range(len(new)))
    sources: list[int | None] = [None] * len(new)
    for _, first, last, begin, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        # Within a stretch that differs, each exon of the shorter side is the one that is nearest to it in length.
        pairs = sorted(
            (abs(old[i] - new[j]), abs(i - first - j + begin), i, j)
            for i in range(first, last)
            for j in range(begin, end)
        )
        for *_, i, j in pairs:
            if sources[j] is None and i not in sources:
                sources[j] = i
    return sources
