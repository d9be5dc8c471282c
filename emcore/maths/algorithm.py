"""The models side by side under the general algorithm, with the bound and its gap from a real run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats
from emcore.course import prose
from emcore.maths import listing
from emcore.maths.derivation import rendered, text_of, typeset
from emcore.player.panel import ORANGE, Panel, table
from emcore.player.payload import Player, steps_of

READS, START, ITERATIONS = (30, 10, 120), 0.1, 6  # the reads that fit A, B and both; A's first share
HINT = "log L for every guess, and the bound that each E-step builds under it. The KL gap lies between the two."
WORDS = {"likelihood": "log L", "bound": "the bound", "gap": "KL gap {0}", "guess": "the guess: A's share of the reads"}
SENTENCES = {
    "start": "A real run: {} reads fit transcript A, {} fit B and {} fit both. EM sees only the dot.".format(*READS),
    "E": "The E-step builds a bound that touches log L at the guess, so the gap there is 0.",
    "M": "The M-step climbs the bound by {climb:.2f}. A gap of {gap:.2f} opens, so log L rises by {gain:.2f}.",
}


@dataclass(frozen=True)
class BoundDrawing:
    """The numbers of assets/player/42-algorithm.js."""

    guesses: Floats  # (points,) evenly spaced
    likelihood: Floats  # (points,)
    bounds: Floats  # (iterations, points)
    path: Floats  # (iterations + 1,) EM's guesses
    gaps: Sequence[str]  # after each M-step
    heights: tuple[float, float]  # the lowest and the highest log L that are drawn
    colour: str
    words: Mapping[str, str]
    kind: Literal["bound"] = "bound"


@dataclass(frozen=True)
class Algorithm:
    general: str  # HTML
    player: Player
    models: str  # HTML
    kind: Literal["algorithm"] = "algorithm"


def climb() -> Player:
    """EM on two transcripts, whose one free share can be drawn along an axis."""
    problem = rnaseq.Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [1, 1], 1, READS)
    run = rnaseq.trace(problem, [START, 1 - START], ITERATIONS, until="iterations")
    alphas, guesses = np.array([params.alpha for params in run.params]), np.linspace(0.005, 0.995, 199)
    every = np.column_stack([guesses, 1 - guesses])
    tops = np.array([rnaseq.lower_bound(problem, old, new) for old, new in pairwise(alphas)])
    climbs, gaps = tops - run.objective[:-1], run.objective[1:] - tops
    sentences, rows = [SENTENCES["start"]], []
    for i, (climbed, gap) in enumerate(zip(climbs.round(2), gaps.round(2), strict=True)):
        sentences += [SENTENCES["E"], SENTENCES["M"].format(climb=climbed, gap=gap, gain=climbed + gap)]
        rows.append([alphas[i + 1, 0], tops[i], gaps[i], run.objective[i + 1]])
    depth = np.ptp(run.objective)
    drawing = BoundDrawing(
        guesses.round(3),
        rnaseq.log_likelihood(problem, every).round(2),
        np.array([rnaseq.lower_bound(problem, old, every) for old in alphas[:-1]]).round(2),
        alphas[:, 0].round(4),
        [f"{gap:.2f}" for gap in gaps],
        (run.objective[0] - 0.25 * depth, run.objective[-1] + 0.15 * depth),
        ORANGE,
        WORDS,
    )
    columns = ["new guess", "bound", "KL gap", "log L"]
    numbers = table("M-step", range(1, ITERATIONS + 1), columns, values=np.round(rows, 3))
    panel = Panel("mechanism", "The bound and its gap", HINT, {}, numbers, drawing=drawing)
    return Player(steps_of(run, sentences), [panel], listing.MECHANISM_ALONE)


def _step_of(text: str) -> str:
    """The attribute that makes a text light up with its half-step, if it begins with the name of one."""
    return f' data-step="{named[1]}"' if (named := re.match(r"\W*([EM])-step", text)) else ""


def _cell(text: str) -> str:
    """A link to a listing stands for the listing itself."""
    linked = re.fullmatch(r"\[.*\]\(\.\./listings/(\w+)\.py\)", text)
    return listing.markup(linked[1]) if linked else prose.line(text)


def algorithm() -> Algorithm:
    """From assets/derivations/algorithm.md: paragraphs that begin in bold, and a table with a column for each model."""
    general, *lines = re.split(r"^\|", text_of("algorithm"), flags=re.MULTILINE)
    paragraphs = (f"<div{_step_of(part)}>{rendered(part, {})}</div>" for part in re.split(r"\n\n(?=\*\*)", general))
    header, _, *rows = ([cell.strip() for cell in line.split("|")[:-1]] for line in lines)
    models = [
        f"<section><h2>{title}</h2>"
        + "".join(f"<dl{_step_of(row[0])}><dt>{prose.line(row[0])}</dt><dd>{_cell(row[n])}</dd></dl>" for row in rows)
        + "</section>"
        for n, title in enumerate(header[1:], 1)
    ]
    return Algorithm("".join(paragraphs), climb(), typeset("".join(models)))
