"""Payloads on a Streamlit page. assets/adapter.js is the other half."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import orjson
import streamlit as st

from emcore.language import script_words
from emcore.player.payload import Payload, pack, to_json
from emcore.server.static import version
from emcore.ui.shell import asset

_recording: ContextVar[list[str] | None] = ContextVar("recording", default=None)


@dataclass(frozen=True)
class Place:
    """Where a lab's player begins."""

    opened: str  # the token of the opened scenario, under which the tab keeps the step that the user reaches
    run: str  # the run's fingerprint
    step: int
    cell: str | None
    autoplay: bool


@contextmanager
def recording() -> Iterator[list[str]]:
    """The packed payloads that are drawn inside this block."""
    drawn: list[str] = []
    token = _recording.set(drawn)
    try:
        yield drawn
    finally:
        _recording.reset(token)


def draw(key: str, payload: Payload | str, place: Place | None = None, sheet: object = None) -> None:
    """Show a payload, packed or not. A lab's player has a `place`; `sheet` answers a click on a formula."""
    packed = payload if isinstance(payload, str) else pack(payload)
    if (drawn := _recording.get()) is not None:
        drawn.append(packed)
    data = {"payload": packed, "id": hashlib.sha256(packed.encode()).hexdigest()[:16]}
    # Streamlit passes on only data that has changed, so an answer says when it was asked for: it may repeat the last.
    asked = None if sheet is None else event(key).get("asked")
    data |= orjson.loads(to_json({"place": place, "sheet": sheet, "asked": asked}))
    component = st.components.v2.component(
        "emstep", html='<div class="emstep-root"></div>', js=asset("adapter.js"), isolate_styles=False
    )
    component(
        key=key, data={"version": version(), "translations": script_words(), **data}, on_event_change=lambda: None
    )


def event(key: str) -> dict[str, Any]:
    """What the payload drawn under `key` reported in this run: a cell, a start, a point or what to open."""
    reported = (st.session_state.get(key) or {}).get("event")
    return reported if isinstance(reported, dict) else {}
