"""A derivation from assets/derivations/, with a run's numbers under each equation.

A derivation is Markdown. Under each displayed equation stands a comment, which a plain reader of the file never sees:

    <!-- show me: PLACE
    Markdown, in which «name» stands for one of the run's facts.
    -->

PLACE is optional, and names a step and a cell of a player. A comment that begins “say” is text that only the app shows.
A narrow page may break an equation where its source does.
"""

import html
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from emcore.arrays import Floats
from emcore.course import prose
from emcore.language import tr
from emcore.maths.listing import mechanism_alone
from emcore.maths.wording import text_of
from emcore.player.formulas import OVER
from emcore.player.payload import Player

ITERATION = 2  # the one that is shown. In the first, an even start would make many of the numbers alike
E_STEP, M_STEP = 2 * ITERATION - 1, 2 * ITERATION  # its steps
EQUATION = r"^\$\$\n((?:(?!\$\$).)*)\n\$\$$"
SHOWN = re.compile(rf"{EQUATION}\s+<!-- show me(?:: ([^\n]+))?\n(.*?)-->", re.DOTALL | re.MULTILINE)
TYPESETTING = {
    "<mi>log</mi>": '<mo lspace="0.15em" rspace="0.15em">log</mo>',
    "<mo>/</mo>": OVER,
    "<mtext>(«.*?»)</mtext>": r"<mn>\1</mn>",  # beside text alone, a sign would lose its spaces
    "<m[io]>′</m[io]>": '<mi class="em-prime">′</mi>',
}
BRACED = re.compile(r"(.*)\\underbrace\{(.*)\}_\{\\text\{(.*)\}\}")
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Numbers(NamedTuple):
    """A fact that is a table, and whose name ends in _table. Each row's first cell names it."""

    header: Sequence[object]
    rows: Sequence[Sequence[str | float]]


Fact = str | float | Numbers


@dataclass(frozen=True)
class Place:
    player: int  # index in the derivation's players
    step: int
    cell: str


@dataclass
class Worked:
    """What a lab works out for its derivation."""

    facts: dict[str, Fact] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    players: list[Player] = field(default_factory=list)

    def stage(self, stage: Player, **places: tuple[int, str]) -> None:
        """Add a stage, up to the end of the iteration that is shown, and some (step, cell) of it by name."""
        end = [step.step for step in stage.steps if step.kind == "M"][:ITERATION][-1]
        self.places |= {name: Place(len(self.players), *place) for name, place in places.items()}
        self.players.append(replace(mechanism_alone(stage), steps=stage.steps[: end + 1]))


@dataclass(frozen=True)
class Part:
    """Some text and, unless it is the last part, the equation that follows it. The texts are HTML."""

    text: str
    equation: str = ""
    example: str = ""
    place: Place | None = None


@dataclass(frozen=True)
class Derivation:
    """The payload of assets/player/40-derivation.js."""

    name: str
    parts: Sequence[Part]
    players: Sequence[Player]
    kind: Literal["derivation"] = "derivation"


def number(value: float) -> str:
    """Four significant digits, or two decimals if that is more. A negative number, being a logarithm, gets three.

    >>> [number(value) for value in (0.123456, -2535.2152, 1200, 0.00001234, 0)]
    ['0.1235', '−2,535.215', '1,200', '1.234×10⁻⁵', '0']
    """
    if not math.isfinite(value) or abs(value) < 1e-200:  # the models' stand-in for 0 is 0
        return {math.inf: "∞", -math.inf: "−∞"}.get(value, "0")
    if not 1e-4 <= abs(value) < 1e12:
        return ("−" if value < 0 else "") + exponential(math.log(abs(value)))
    places = max(3 - math.floor(math.log10(abs(value))), 3 if value < 0 else 2)
    return f"{value:,.{places}f}".rstrip("0").rstrip(".").replace("-", "−")


def exponential(log: float) -> str:
    """e^log, even where no float can hold it.

    >>> exponential(600 * math.log(0.25)), exponential(math.log(0.06))
    ('5.808×10⁻³⁶²', '0.06')
    """
    if log == -math.inf or math.log(1e-4) + 1e-9 <= log < math.log(1e12) - 1e-9:
        return number(math.exp(log))
    power = math.floor(log / math.log(10) + 2e-5)
    return f"{math.exp(log - power * math.log(10)):.4g}×10{str(power).translate(RAISED)}"


def series(terms: Iterable[str], sign: str = " + ", most: int = 5) -> str:
    """A sum or a product, written out as far as a line has room.

    >>> series("abc"), series("abcdefg", " × ")
    ('a + b + c', 'a × b × c × ⋯ × g')
    """
    terms = [term.replace(" ", "\N{NO-BREAK SPACE}") for term in terms]
    return sign.join(terms if len(terms) <= most else [*terms[: most - 2], "⋯", terms[-1]]) or "0"


def bound_facts(q_name: str, q: Sequence[float], name: str, objective: Floats) -> dict[str, Fact]:
    """The bound and the gap, from what the M-step maximises and the objective, each before and after it."""
    # The bound touches the objective at the present guess, and differs from Q by a constant.
    bound = np.array(q) - q[0] + objective[0]
    columns = np.column_stack([q, bound, objective - bound, objective]).round(9)
    rows = [[guess, *row] for guess, row in zip((tr("present guess"), tr("new guess")), columns.tolist(), strict=True)]
    table = Numbers(["", q_name, tr("the bound"), tr("the KL gap"), name], rows)
    _, bound_gain, _, gain = (columns[1] - columns[0]).tolist()
    return {"bound_table": table, "bound_gain": bound_gain, "gain": gain}


def _equation(latex: str) -> str:
    def piece(line: str) -> str:
        if alone := re.fullmatch(r"(= )?\\text\{(«[\w-]+»)\}", line):  # as text, a long sum can wrap
            return f'<span class="em-written">{alone[1] or ""}{alone[2]}</span>'
        if braced := BRACED.fullmatch(line):  # the font has no brace that stretches
            sign, inside, name = braced.groups()
            spaced = rf"\,{sign}\,"
            return f'{piece(spaced)}<div class="em-braced">{piece(inside)}<small>{name}</small></div>'
        # The empty group gives a leading = or + its left side, and so its usual spaces.
        return prose.blocks(f"$$\n{{}}{line}\n$$")

    return f'<div class="em-equation">{"".join(map(piece, latex.splitlines()))}</div>'


def typeset(markup: str) -> str:
    """MathML, with what browsers would set badly put right."""
    for pattern, better in TYPESETTING.items():
        markup = re.sub(pattern, better, markup)
    return markup


def rendered(markdown: str, facts: Mapping[str, Fact]) -> str:
    """Markdown as HTML, with its «names» filled in. Facts may be a user's names, so they go in last, and as text."""

    def as_text(formula: re.Match[str]) -> str:
        return re.sub("«.*?»", lambda name: rf"\text{{{name[0].replace('_', '-')}}}", formula[0])

    def filled(name: re.Match[str]) -> str:
        fact = facts[(name[1] or name[2]).replace("-", "_")]
        if isinstance(fact, Numbers):
            cells = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in fact.rows]
            return f'<div class="em-scrolling" tabindex="0">{prose.table(fact.header, cells)}</div>'
        return html.escape(fact if isinstance(fact, str) else number(fact))

    markdown = re.sub(r"\$\$.*?\$\$|\$.*?\$", as_text, markdown, flags=re.DOTALL)
    pieces = re.split(EQUATION, markdown, flags=re.DOTALL | re.MULTILINE)
    markup = "".join(_equation(piece) if n % 2 else prose.blocks(piece) for n, piece in enumerate(pieces))
    return re.sub(r"<p>«([\w-]+_table)»</p>|«([\w-]+)»", filled, typeset(markup))


def derivation(name: str, worked: Worked) -> Derivation:
    """The derivation in the file of this name."""
    *shown, last = SHOWN.split(re.sub(r"<!-- say\n(.*?)-->", r"\1", text_of(name), flags=re.DOTALL))
    parts = [
        Part(
            rendered(text, worked.facts),
            typeset(_equation(latex)),
            rendered(example, worked.facts),
            place and worked.places[place],
        )
        for text, latex, place, example in zip(*[iter(shown)] * 4, strict=True)
    ]
    return Derivation(name, [*parts, Part(rendered(last, worked.facts))], worked.players)
