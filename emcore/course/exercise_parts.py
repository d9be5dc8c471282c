"""What an exercise is, and the parts that the labs build theirs from."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from emcore.arrays import Floats
from emcore.course import prose
from emcore.course.slips import Slip
from emcore.player.formulas import Sheet


@dataclass(frozen=True, eq=False)
class Exercise:
    statement: str  # HTML
    blanks: tuple[str, ...]  # what is asked for
    answer: Floats
    slips: list[tuple[Slip, Floats]]  # what each slip would give
    hint: str  # HTML
    solution: str  # HTML


def pick(random: RandomState, values: Iterable, count: int) -> list:
    """Some of the values, all different, in random order."""
    values = list(values)
    return [values[i] for i in random.permutation(len(values))[:count]]


def tenths(random: RandomState, parts: int) -> Floats:
    """Shares that are whole tenths, none of them 0."""
    return np.diff([0, *sorted(pick(random, range(1, 10), parts - 1)), 10]) / 10


def tied(values: Floats) -> bool:
    """Whether “winner takes all” would have a choice of winners in some row."""
    return bool((np.diff(np.sort(values)[..., -2:]) < 1e-9).any())


def plain(values: Iterable[float]) -> list[str]:
    return [f"{value:.4g}" for value in values]


def stated(before: str, tables: Iterable[str], after: str) -> str:
    return f'{prose.blocks(before)}<div class="em-tables">{"".join(tables)}</div>{prose.blocks(after)}'


def working(math: str) -> str:
    return f'<div class="em-working" tabindex="0" role="group" aria-label="Formula">{math}</div>'


def worked(sheet: Sheet, cells: list[str], frame: int, words: str = "") -> str:
    lines = "".join(working(sheet.filled(cell, frame)) for cell in cells)
    return f"<p>{html.escape(words)}</p>{lines}"


class Topic(NamedTuple):
    title: str
    draw: Callable[[RandomState], Exercise | None]
