"""A model's EM in a dozen lines of numpy, from assets/listings/, beside its mechanism."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from emcore.maths.wording import commented, source
from emcore.player.payload import Player

MOST_WRITTEN = 100_000  # numbers or letters of data that a script holds
GRID = '"code mechanism" minmax(0, 1fr) / auto minmax(0, 1fr)'
MECHANISM_ALONE = '"mechanism" minmax(0, 1fr) / minmax(0, 1fr)'
CODE = '<pre class="em-code" tabindex="0">{}</pre>'
# How the first line of each stretch of a listing begins, and the kind of step that lights the stretch.
OPENINGS = {"def ": "start", "    for ": "", "        # E-step": "E", "        # M-step": "M", "    return": ""}


@dataclass(frozen=True)
class Listed:
    """The payload of assets/player/41-listing.js."""

    player: Player
    code: str  # HTML
    script: str  # the same lines as a file to run
    beyond: Sequence[str]  # what this run does that the lines do not
    kind: Literal["listing"] = "listing"


def _stretches(name: str) -> list[tuple[str, list[str]]]:
    """A listing's lines, grouped by the kind of step that lights them."""
    step, lines = "", []
    for line in filter(None, source(name).splitlines()):
        step = next((kind for opening, kind in OPENINGS.items() if line.startswith(opening)), step)
        lines.append((step, line))
    return [(step, [line for _, line in stretch]) for step, stretch in groupby(lines, lambda pair: pair[0])]


def _span(lines: Iterable[str], attributes: str = "") -> str:
    parts = (html.escape(commented(line), quote=False).partition("#") for line in lines)
    text = "".join(f"{code}<i>{sign}{comment}</i>\n" if sign else f"{code}\n" for code, sign, comment in parts)
    return f"<span{attributes}>{text}</span>"


def markup(name: str) -> str:
    """A listing as HTML. Each stretch has the kind of step that lights it in `data-step`."""
    return CODE.format("".join(_span(lines, f' data-step="{step}"') for step, lines in _stretches(name)))


def half_step(name: str, step: str) -> str:
    """A listing's E-step or M-step as HTML, without its indent and the comment that opens it."""
    return CODE.format(_span(map(str.strip, dict(_stretches(name))[step][1:])))


def mechanism_alone(stage: Player) -> Player:
    """A stage without its charts and notes."""
    panels = [panel for panel in stage.panels if panel.drawing]
    return replace(stage, panels=panels, grid=MECHANISM_ALONE, notes=())


def listed(stage: Player, name: str, call: Sequence[str], beyond: Sequence[str]) -> Listed:
    """`call` is the lines that run the listing on this run's data, or none if it cannot take that."""
    script = "\n".join([source(name), "", *call, ""]) if call else source(name)
    return Listed(replace(mechanism_alone(stage), grid=GRID), markup(name), script, beyond)
