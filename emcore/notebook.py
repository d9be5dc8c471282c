"""The player in a notebook. It needs no server and no extension."""

import html
from dataclasses import dataclass

from emcore import em
from emcore.errors import InputError
from emcore.labs.protocol import Run
from emcore.labs.registry import LABS
from emcore.language import tr
from emcore.player import offline
from emcore.player.any_model import plain_stage
from emcore.player.payload import Player, pack
from emcore.runs import stage

HEIGHT = 640  # pixels


@dataclass(frozen=True, repr=False)
class Shown:
    """A player that a notebook draws. `page` is a whole HTML file."""

    page: str
    height: int

    def _repr_html_(self) -> str:
        # A frame of its own keeps the notebook's keys and styles apart from the player's, and one player from another.
        style = f"width: 100%; height: {self.height}px; border: 0"
        title = html.escape(tr("EMstep player"))
        return f'<iframe title="{title}" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'

    def __repr__(self) -> str:
        return tr("An EMstep player. If it is not drawn here, run the cell again or trust the notebook.")


def _stage_of(result: object) -> Player:
    if isinstance(result, Run):
        return stage(result)
    trace = getattr(result, "trace", result)
    if not isinstance(trace, em.Trace):
        raise InputError(tr("Pass a run of EM, such as what rnaseq.trace, motif.trace or motif.discover gives."))
    runs = (lab.adopt(result) for lab in LABS.values())
    return stage(run) if (run := next(filter(None, runs), None)) else plain_stage(trace)


def show(run: object, step: int = 0, height: int = HEIGHT) -> Shown:
    """The player for a trace, a search's result or a scenario's run, open at `step`. −1 is the last step."""
    player = _stage_of(run)
    if not -len(player.steps) <= step < len(player.steps):
        raise InputError(tr("This run's steps go from 0 to {last}.", last=len(player.steps) - 1))
    return Shown(offline.page("", offline.holder(pack(player), step % len(player.steps))), height)
