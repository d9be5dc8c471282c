"""Payloads on a Streamlit page. assets/adapter.js is the other half."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from emcore.player.panel import Json
from emcore.player.payload import pack
from emcore.server.routes import version
from emcore.ui.shell import asset

_recording: ContextVar[list[str] | None] = ContextVar("recording", default=None)


@contextmanager
def recording() -> Iterator[list[str]]:
    """The packed payloads that are drawn inside this block."""
    drawn: list[str] = []
    token = _recording.set(drawn)
    try:
        yield drawn
    finally:
        _recording.reset(token)


def draw(key: str, payload: Json | str, place: Json | None = None, sheet: Json | None = None) -> None:
    """Show a payload, packed or not. A lab's player has a `place`; `sheet` answers a click on a formula."""
    packed = payload if isinstance(payload, str) else pack(payload)
    if (drawn := _recording.get()) is not None:
        drawn.append(packed)
    data = {"payload": packed, "id": hashlib.sha256(packed.encode()).hexdigest()[:16], "place": place, "sheet": sheet}
    component = st.components.v2.component(
        "emstep", html='<div class="emstep-root"></div>', js=asset("adapter.js"), isolate_styles=False
    )
    component(key=key, data={"version": version(), **data}, on_event_change=lambda: None)


def event(key: str) -> Json:
    """What the payload drawn under `key` reported in this run: {"cell", "step"}, {"point"} or {"open"}."""
    reported = (st.session_state.get(key) or {}).get("event")
    return reported if isinstance(reported, dict) else {}
