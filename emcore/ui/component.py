"""Payloads on a Streamlit page. assets/adapter.js is the other half."""

import hashlib
import time
from typing import Any

import streamlit as st

from emcore.figures.panel import Json
from emcore.teach.stage import pack
from emcore.ui.server import version
from emcore.ui.shell import asset


def _mount(key: str, **data: Any) -> None:
    component = st.components.v2.component(
        "emstep", html='<div class="emstep-root"></div>', js=asset("adapter.js"), isolate_styles=False
    )
    component(key=key, data={"version": version(), **data}, on_event_change=lambda: None)


def draw(key: str, payload: Json | str, place: Json | None = None, sheet: Json | None = None) -> None:
    """Show a payload, packed or not. A lab's player has a `place`; `sheet` answers a click on a formula."""
    packed = payload if isinstance(payload, str) else pack(payload)
    _mount(key, payload=packed, id=hashlib.sha256(packed.encode()).hexdigest()[:16], place=place, sheet=sheet)


def event(key: str) -> Json:
    """What the payload drawn under `key` reported in this run: {"cell", "step"}, {"point"} or {"open"}."""
    reported = (st.session_state.get(key) or {}).get("event")
    return reported if isinstance(reported, dict) else {}


def address(lab: str | None = None, **parts: str | None) -> None:
    """Write parts of the browser's address, and a lab's step, without a history entry. It also preloads the scripts."""
    # The time makes the browser write it after every run, even when Streamlit has cleared an unchanged address.
    _mount("address", address=parts, lab=lab, time=time.time())
