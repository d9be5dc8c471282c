"""The models side by side under the general algorithm, with the bound and its gap from a real run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats
from emcore.course import prose
from emcore.language import tr
from emcore.maths import listing
from emcore.maths.derivation import rendered, typeset
from emcore.maths.wording import english, text_of
from emcore.player.panel import ORANGE, Panel, table
from emcore.player.payload import Player, steps_of

READS, START, ITERATIONS = (30, 10, 120), 0.1, 6  # the reads that fit A, B and both; A's first share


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
    coins: str  # HTML: their derivation, which no lab has
    kind: Literal["algorithm"] = "algorithm"


def climb() -> Player:
    """EM on two transcripts, whose one free share can be drawn along an axis."""
    problem = rnaseq.Problem.from_matrix([[1, 0], [0, 1], [1, 1]], [1, 1], 1, READS)
    run = rnaseq.trace(problem, [START, 1 - START], ITERATIONS, until="iterations")
    alphas, guesses = np.array([params.alpha for params in run.params]), np.linspace(0.005, 0.995, 199)
    every = np.column_stack([guesses, 1 - guesses])
    tops = np.array([rnaseq.lower_bound(problem, old, new) for old, new in pairwise(alphas)])
    climbs, gaps = tops - run.objective[:-1], run.objective[1:] - tops
    start = tr("A real run: {a} reads fit transcript A, {b} fit B and {both} fit both. EM sees only the dot.")
    e_step = tr("The E-step builds a bound that touches log L at the guess, so the gap there is 0.")
    m_step = tr("The M-step climbs the bound by {climb:.2f}. A gap of {gap:.2f} opens, so log L rises by {gain:.2f}.")
    sentences, rows = [start.format(a=READS[0], b=READS[1], both=READS[2])], []
    for i, (climbed, gap) in enumerate(zip(climbs.round(2), gaps.round(2), strict=True)):
        sentences += [e_step, m_step.format(climb=climbed, gap=gap, gain=climbed + gap)]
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
        {
            "likelihood": "log L",
            "bound": tr("the bound"),
            "gap": tr("KL gap {0}"),
            "guess": tr("the guess: A's share of the reads"),
        },
    )
    columns = [tr("new guess"), tr("bound"), tr("KL gap"), "log L"]
    numbers = table(tr("M-step"), range(1, ITERATIONS + 1), columns, values=np.round(rows, 3))
    hint = tr("log L for every guess, and the bound that each E-step builds under it. The KL gap lies between the two.")
    panel = Panel("mechanism", tr("The bound and its gap"), hint, {}, numbers, drawing=drawing)
    return Player(steps_of(run, sentences), [panel], listing.MECHANISM_ALONE)


def _step_of(text: str) -> str:
    """E or M, if an English text begins with the name of that half-step. The text then lights up with it."""
    return named[1] if (named := re.match(r"\W*([EM])-step", text)) else ""


def _parts(markdown: str) -> tuple[list[str], list[list[str]], str]:
    """The paragraphs that begin in bold, the cells of the table, and the section under the table."""
    markdown, _, section = markdown.partition("\n## ")
    general, header, _, *rows = re.split(r"^\|", markdown, flags=re.MULTILINE)
    cells = [[cell.strip() for cell in line.split("|")[:-1]] for line in (header, *rows)]
    return re.split(r"\n\n(?=\*\*)", general), cells, section


def _folded(title: str, markup: str) -> str:
    return f"<details><summary>{prose.line(title)}</summary>{markup}</details>"


def _model(labels: Sequence[str], column: Sequence[str], steps: Sequence[str]) -> str:
    """One column of the table. Its last cell links to a listing, whose half-steps go under their equations."""
    title, *cells, link = column
    name = Path(link.removesuffix(")")).stem
    rows = "".join(
        f'<dl data-step="{step}"><dt>{prose.line(label)}</dt><dd>{prose.line(cell)}</dd>'
        + (f"<dd>{listing.half_step(name, step)}</dd></dl>" if step else "</dl>")
        for label, cell, step in zip(labels[1:-1], cells, steps[1:-1], strict=True)
    )
    return f"<section><h2>{title}</h2>{rows}{_folded(labels[-1], listing.markup(name))}</section>"


def algorithm() -> Algorithm:
    """From assets/derivations/algorithm.md."""
    parts, cells, section = _parts(text_of("algorithm"))
    english_parts, english_cells, _ = _parts(english("algorithm"))
    general = "".join(
        f'<div data-step="{_step_of(original)}">{rendered(part, {})}</div>'
        for part, original in zip(parts, english_parts, strict=True)
    )
    labels, *columns = zip(*cells, strict=True)
    steps = [_step_of(row[0]) for row in english_cells]
    models = typeset("".join(_model(labels, column, steps) for column in columns))
    title, _, text = section.partition("\n")
    return Algorithm(general, climb(), models, _folded(title, rendered(text, {})))
