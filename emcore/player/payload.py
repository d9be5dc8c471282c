"""A run as the player's payload: its steps, sentences, panels and formulas."""

import base64
import gzip
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from emcore import em
from emcore.player.figures import hidden_frames
from emcore.player.formulas import Sheet
from emcore.player.panel import Json, Panel

CHANGES = {"start": "params", "E": "hidden", "adjust": "hidden", "M": "params", "move": "params"}


def player(
    trace: em.Trace,
    sentences: Sequence[str],
    panels: Sequence[Panel],
    grid: str,
    sheets: Sequence[Sheet] | None = None,
    cell: str | None = None,
    notes: Sequence[str] = (),
) -> Json:
    """The payload of any model's player. `grid` is a CSS grid-template of panel ids; `cell` is explained first."""
    steps = trace.steps
    columns = {
        "kind": [step.kind for step in steps],
        "name": [step.name for step in steps],
        "label": [f"Iteration {s.iteration} · {s.name}" if s.kind in ("E", "adjust", "M") else s.name for s in steps],
        "sentence": sentences,
        "changed": [CHANGES[step.kind] for step in steps],
        "hidden": hidden_frames(trace),
        "params": [step.params for step in steps],
        "step": list(range(len(steps))),
    }
    return {
        "kind": "player",
        "steps": columns,
        "panels": panels,
        "grid": grid,
        "sheets": sheets,
        "cell": cell,
        "notes": notes,
    }


def gallery(panels: Sequence[Panel], columns: int = 2, height: float = 20, frame: int = 0) -> Json:
    """The payload of panels that do not step. `height` is each row's, in lines of text."""
    return {"kind": "figures", "panels": panels, "columns": columns, "height": height, "frame": frame}


def _plain(value: Any) -> Any:
    """What orjson does not take as it is: arrays that are not contiguous, and named tuples."""
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.c_contiguous else list(value)


def to_json(payload: object) -> bytes:
    return orjson.dumps(payload, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def pack(payload: Json) -> str:
    """A payload as it travels: JSON, gzipped, in base64. No name in it can then be taken for markup."""
    return base64.b64encode(gzip.compress(to_json(payload), 2, mtime=0)).decode()
