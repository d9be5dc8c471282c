"""Printable homework: a sheet for each variant, and a separate worked key."""

import hashlib
import html
import io
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emcore import limits
from emcore.arrays import stable_random
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS, exercise
from emcore.errors import InputError
from emcore.player.offline import bundle

TOPICS_A_BLOCK = 6  # seeds are drawn in blocks of a fixed size, so that a new topic changes no earlier seed
PRINT = """
:root:has(.em-static), body.em-static { color-scheme: light; }
body.em-static { max-width: 52em; margin: auto; font-size: 14px; }
article + article { break-before: page; margin-top: 2em; }
section { break-inside: avoid; border-top: 1px solid #999; margin-top: 0.8em; }
h2 { font-size: 1.1em; margin: 0.5em 0; }
.em-blanks { margin-top: 4em !important; display: flex; flex-wrap: wrap; gap: 0.6em 1.5em; }
.em-working { font-size: 0.9em; }
@media print { .em-working { overflow: visible; } }
"""


class Homework(NamedTuple):
    """Two whole HTML pages, and the set code that both print."""

    sheets: str
    key: str
    code: str

    def archive(self) -> bytes:
        """A ZIP file of both pages. Their names hold the code, so that unpacking another set overwrites neither."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"sheets-{self.code}.html", self.sheets)
            archive.writestr(f"key-{self.code}.html", self.key)
        return packed.getvalue()


def variants(topics: Sequence[str], count: int, seed: int) -> list[dict[str, Exercise]]:
    """A variant's exercise on a topic stays the same when topics or variants are added."""
    if not topics or not set(topics) <= set(TOPICS):
        raise InputError("Choose at least one of the topics.")
    if count < 1:
        raise InputError("Ask for at least one variant.")
    limits.check(count, limits.HOMEWORK_VARIANTS, "variants")
    # These seeds are past the last number of the Practice page, which would otherwise show their solutions.
    shape = len(TOPICS) // TOPICS_A_BLOCK + 1, limits.HOMEWORK_VARIANTS, TOPICS_A_BLOCK
    blocks = stable_random(seed).randint(2**30, 2**31 - 1, size=shape, dtype="int32")
    seeds = np.hstack(list(blocks))[:count, : len(TOPICS)].tolist()
    return [{name: exercise(name, s) for name, s in zip(TOPICS, row, strict=True) if name in topics} for row in seeds]


def set_code(drawn: Sequence[dict[str, Exercise]]) -> str:
    """A short name for these variants, such as 3F9A-07C2.

    It is a digest of the questions alone, so it says nothing that the sheets do not. A digest of the seed could be
    undone by trying all 2³² seeds, and one of the answers would let a student test guesses.
    """
    questions = "".join(task.statement for variant in drawn for task in variant.values())
    digest = hashlib.sha256(questions.encode()).hexdigest().upper()
    return f"{digest[:4]}-{digest[4:8]}"


def _question(task: Exercise) -> str:
    blanks = "".join(f"<span>{blank} = __________</span>" for blank in task.blanks)
    return f'{task.statement}<p class="em-blanks">{blanks}</p>'


def _solution(task: Exercise) -> str:
    answers = ", ".join(f"{blank} = {value:.3f}" for blank, value in zip(task.blanks, task.answer, strict=True))
    wrong = "; ".join(f"{slip.name} ({', '.join(f'{x:.3g}' for x in values)})" for slip, values in task.slips)
    return f"{task.statement}<p><strong>{answers}</strong></p>{task.solution}<p>Known slips: {html.escape(wrong)}.</p>"


def _document(title: str, code: str, above: str, written: list[dict[str, str]]) -> str:
    articles = "".join(
        f"<article><h1>{title}, set {code}, variant {number}</h1><p>{above}</p>"
        + "".join(
            f"<section><h2>{i}. {TOPICS[topic].title}</h2>{body}</section>"
            for i, (topic, body) in enumerate(variant.items(), 1)
        )
        + "</article>"
        for number, variant in enumerate(written, 1)
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}, set {code}</title>"
        f"<style>{bundle()['player.css']}{PRINT}</style></head>"
        f'<body class="em-static emstep"><main class="em-prose em-exercise">{articles}</main></body></html>\n'
    )


def homework(topics: Sequence[str], count: int, seed: int) -> Homework:
    """`count` variants, each with an exercise on each topic. The seed is printed on the key alone."""
    drawn = variants(topics, count, seed)
    sheets, key = ([{topic: part(task) for topic, task in v.items()} for v in drawn] for part in (_question, _solution))
    name = "Name: ______________________________ Show your working. Give fractions, or at least two decimals."
    warning = f"Seed {seed}. Whoever has the seed can remake this key."
    code = set_code(drawn)
    return Homework(
        _document("EM homework", code, name, sheets), _document("EM homework key", code, warning, key), code
    )
