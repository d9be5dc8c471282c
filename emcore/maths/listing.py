"""A model's EM in a dozen lines of numpy, from assets/listings/, beside its mechanism."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from emcore.maths.wording import commented, source
from emcore.player.payload import Player

MOST_WRITTEN = 100_000  # numbers or letters of data that a script holds
GRID = '"code mechanism" minmax(0, 1fr) / auto minmax(0, 1fr)'
MECHANISM_ALONE = '"mechanism" minmax(0, 1fr) / minmax(0, 1fr)'
OPENINGS = {"def ": "start", "    for ": "", "        # E-step": "E", "        # M-step": "M", "    return": ""}


@dataclass(frozen=True)
class Listed:
    """The payload of assets/player/41-listing.js."""

    player: Player
    code: str  # HTML
    script: str  # the same lines as a file to run
    beyond: Sequence[str]  # what this run does that the lines do not
    kind: Literal["listing"] = "listing"


def markup(name: str) -> str:
    """A listing as HTML. Each stretch has the kind of step that lights it in `data-step`."""
    step, lines = "", []
    for line in filter(None, source(name).splitlines()):
        step = next((kind for opening, kind in OPENINGS.items() if line.startswith(opening)), step)
        code, sign, comment = html.escape(commented(line), quote=False).partition("#")
        lines.append((step, f"{code}<i>{sign}{comment}</i>\n" if sign else f"{code}\n"))
    stretches = (
        f'<span data-step="{step}">{"".join(line for _, line in stretch)}</span>'
        for step, stretch in groupby(lines, lambda pair: pair[0])
    )
    return f'<pre class="em-code" tabindex="0">{"".join(stretches)}</pre>'


def mechanism_alone(stage: Player) -> Player:
    """A stage without its charts and notes."""
    panels = [panel for panel in stage.panels if panel.drawing]
    return replace(stage, panels=panels, grid=MECHANISM_ALONE, notes=())


def listed(stage: Player, name: str, call: Sequence[str], beyond: Sequence[str]) -> Listed:
    """`call` is the lines that run the listing on this run's data, or none if it cannot take that."""
    script = "\n".join([source(name), "", *call, ""]) if call else source(name)
    return Listed(replace(mechanism_alone(stage), grid=GRID), markup(name), script, beyond)
