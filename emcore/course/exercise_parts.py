"""What an exercise is, and the parts that the labs build theirs from."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import RandomState

from emcore.arrays import Floats
from emcore.course import prose
from emcore.course.slips import Slip
from emcore.language import current, speaking, tr
from emcore.player.formulas import Sheet

SMALLEST = 0.04  # of the shares that are not 0, so that two decimals say something

Kind = Literal["shares", "logarithm", "yes or no"]


class Text(NamedTuple):
    """An exercise in words. Each part is HTML."""

    statement: str
    hint: str
    solution: str


@dataclass(frozen=True, eq=False)
class Exercise:
    """Its numbers are quick to draw. Its text is slow to write and grading needs none, so it waits to be read."""

    blanks: tuple[str, ...]  # what is asked for
    answer: Floats  # yes is 1 and no is 0
    slips: list[tuple[Slip, Floats]]  # what each slip would give. NaN is a blank that it says nothing about
    write: Callable[[], Text]
    kind: Kind = "shares"
    language: str = field(default_factory=current)  # that of `blanks`, which the text must share

    @cached_property
    def _text(self) -> Text:
        with speaking(self.language):
            return self.write()

    @property
    def statement(self) -> str:
        return self._text.statement

    @property
    def hint(self) -> str:
        return self._text.hint

    @property
    def solution(self) -> str:
        return self._text.solution


class Topic(NamedTuple):
    """A kind of exercise. Once it is released, what `draw` gives for a seed must never change."""

    title: str  # a `phrase`
    draw: Callable[[RandomState], Exercise | None]  # None if the numbers that came up do not suit
    columns: Sequence[str] = ("",)  # what follows the topic's ID in each blank's heading in a table of answers


def pick(random: RandomState, values: Iterable, count: int) -> list:
    """Some of the values, all different, in random order."""
    random.shuffle(shuffled := list(values))
    return shuffled[:count]


def tenths(random: RandomState, parts: int) -> Floats:
    """Shares that are whole tenths, none of them 0."""
    return np.array([b - a for a, b in pairwise([0, *sorted(pick(random, range(1, 10), parts - 1)), 10])]) / 10


def tied(values: Floats) -> bool:
    """Whether “winner takes all” would have a choice of winners in some row."""
    return any(row[-1] - row[-2] < 1e-9 for row in map(sorted, np.atleast_2d(values).tolist()))


def too_small(shares: Floats) -> bool:
    return any(0 < share < SMALLEST for share in shares.tolist())


def plain(values: Iterable[float]) -> list[str]:
    return [f"{value:.4g}" for value in values]


def for_each(symbol: str, names: Iterable[str]) -> tuple[str, ...]:
    """Labels for blanks or for a table's columns.

    >>> for_each("λ", "AB")
    ('λ for A', 'λ for B')
    """
    return tuple(tr("{symbol} for {name}", symbol=symbol, name=name) for name in names)


def stated(before: str, tables: Iterable[str], after: str) -> str:
    return f'{prose.blocks(before)}<div class="em-tables">{"".join(tables)}</div>{prose.blocks(after)}'


def working(math: str) -> str:
    label = tr("Formula")
    return f'<div class="em-working" tabindex="0" role="group" aria-label="{label}">{math}</div>'


def worked(sheet: Sheet, cells: list[str], frame: int, words: str = "") -> str:
    lines = "".join(working(sheet.filled(cell, frame)) for cell in cells)
    return f"<p>{html.escape(words)}</p>{lines}"
