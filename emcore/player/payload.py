"""What the browser is sent. The scripts in assets/player/ read these same fields, by name."""

import base64
import gzip
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
import orjson

from emcore import em
from emcore.language import tr
from emcore.player.figures import hidden_frames
from emcore.player.formulas import Sheet
from emcore.player.panel import Panel, Role


class Payload(Protocol):
    """A dataclass that a script can draw. `kind` chooses the script."""

    @property
    def kind(self) -> str: ...


@dataclass(frozen=True)
class PlayerStep:
    kind: Literal["start", "E", "adjust", "M", "move"]
    name: str  # on the button that takes this step
    label: str
    sentence: str  # what it did
    changed: Role  # the panels that it changed
    # The frame that it shows, for each role that a panel can have:
    hidden: int
    params: int
    step: int
    cell: str | None = None  # the cell that its sentence is about, if that is not the player's own


@dataclass(frozen=True)
class Player:
    """A run to step through."""

    steps: Sequence[PlayerStep]
    panels: Sequence[Panel]
    grid: str  # a CSS grid-template of the panels' ids
    sheets: Sequence[Sheet] = ()
    cell: str | None = None  # whose formula is shown until the learner chooses another
    notes: Sequence[str] = ()
    kind: Literal["player"] = "player"


@dataclass(frozen=True)
class Loop:
    """One panel that goes through some steps by itself, over and over."""

    steps: Sequence[PlayerStep]
    panel: Panel
    kind: Literal["loop"] = "loop"


@dataclass(frozen=True)
class Gallery:
    """Panels that do not step."""

    panels: Sequence[Panel]
    columns: int = 2
    height: float = 20  # of each row, in lines of text
    kind: Literal["gallery"] = "gallery"


@dataclass(frozen=True)
class Prose:
    html: str  # built and escaped by Python
    kind: Literal["prose"] = "prose"


def _label(step: em.Step) -> str:
    if step.kind in ("start", "move"):
        return tr(step.name)
    return tr("Iteration {n} · {step}", n=step.iteration, step=tr(step.name))


def steps_of(
    trace: em.Trace, sentences: Sequence[str], cell_of: Callable[[em.Step], str | None] = lambda _: None
) -> list[PlayerStep]:
    """A trace's steps, each with its sentence and the cell that the sentence is about."""
    return [
        PlayerStep(
            step.kind,
            tr(step.name),
            _label(step),
            sentence,
            "hidden" if step.kind in ("E", "adjust") else "params",
            hidden,
            step.params,
            number,
            cell_of(step),
        )
        for number, (step, sentence, hidden) in enumerate(
            zip(trace.steps, sentences, hidden_frames(trace), strict=True)
        )
    ]


def _plain(array: np.ndarray) -> object:
    """An array that orjson does not take as it is: one that is not contiguous, or that holds text."""
    return array.tolist() if array.flags.c_contiguous else array.copy()


def to_json(payload: object) -> bytes:
    return orjson.dumps(payload, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def packed_bytes(content: bytes, level: int) -> str:
    """Gzipped at a level from 1 (fast) to 9 (small), in base64."""
    return base64.b64encode(gzip.compress(content, level, mtime=0)).decode()


def pack(payload: Payload, level: int = 2) -> str:
    """A payload as it travels: its JSON, packed. No name in it can then be taken for markup."""
    return packed_bytes(to_json(payload), level)
