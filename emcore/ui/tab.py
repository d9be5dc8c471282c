"""The user's browser tab holds their work, and the server's session is only a cache of it.

A page keeps all that the user did in `recall(name)`, as plain values. Every run sends those to the tab, with the
address. After a reload, a sleep or a restart the session is new, and the tab sends them back. assets/tab.js is the
other half, and the only writer of the browser's history.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import Empty
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import orjson
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from emcore import language
from emcore.errors import InputError
from emcore.language import tr
from emcore.server import held
from emcore.ui.shell import asset

COOKIE = "emstep"  # says only that this browser has run tab.js, and so may hold work
LONGEST_SENT = 4000  # characters; a longer text is held as data, and not sent again with every run
GREETING_SECONDS, DATA_SECONDS, TICK = 10, 600, 0.1
GREETING = "tab greeting"

T = TypeVar("T")
Work = dict[str, Any]  # what JSON can hold


class Arrival(NamedTuple):
    """How the user came to a page by a link, a reload, Back or Forward."""

    parts: dict[str, str]  # of the address
    entry: str | None  # what `address` called this place in the history, if the tab has been here before


@dataclass(eq=False)
class Tab:
    session: str = field(default_factory=lambda: secrets.token_hex(16))
    visit: int = 0  # counts arrivals. The tab ignores what was sent for an earlier one
    stored: dict[str, Any] = field(default_factory=dict)  # as the tab holds it
    work: dict[str, Work] = field(default_factory=dict)  # the part of that which is in use
    arrival: Arrival | None = None
    place: Work = field(default_factory=dict)  # the player's step and formula, while they are watched
    has_run: bool = False
    language: str = language.ENGLISH  # a session has one. For another, the tab loads the page again
    switching_to: str | None = None
    # The rest lasts for one run.
    outbox: Any = None
    message: dict[str, Any] = field(default_factory=lambda: _message(""))
    sent: str = ""


def _message(page: str) -> dict[str, Any]:
    return {"page": page, "entry": "", "parts": {}, "watch": False}


_tabs: WeakValueDictionary[str, Tab] = WeakValueDictionary()


def _arrival(parts: dict[str, str], entry: str | None) -> Arrival:
    return Arrival({name: value for name, value in parts.items() if name != "lang"}, entry)


def _asked_for() -> str:
    """The language that the address names, or else the first of the browser's that EMstep has."""
    browsers = (one.partition(";")[0] for one in st.context.headers.get("Accept-Language", "").split(","))
    return language.closest([st.query_params.get("lang", ""), *browsers])


def current() -> Tab:
    if "tab" not in st.session_state:
        tab = st.session_state["tab"] = Tab(arrival=_arrival(st.query_params.to_dict(), None), language=_asked_for())
        _tabs[tab.session] = tab
    return st.session_state["tab"]


def recall(name: str) -> Work:
    """The work of this name, which is empty at first. Change it in place."""
    tab = current()
    if name not in tab.work:
        tab.work[name] = _unpacked(tab.stored.get(name, {}))
    return tab.work[name]


def recall_as(name: str, kind: type[T]) -> T:
    """The work of this name as a dataclass, whose defaults fill in what is missing. Setting a field changes it."""
    work = recall(name)
    made = kind(**{key: value for key, value in work.items() if key in kind.__annotations__})
    work.update(vars(made))
    made.__dict__ = work
    return made


def forget(name: str) -> None:
    tab = current()
    tab.work.pop(name, None)
    tab.stored.pop(name, None)


def put_away(name: str) -> None:
    """Keep some work in the tab alone, until it is recalled."""
    tab = current()
    if name in tab.work:
        tab.stored[name] = _packed(tab.work.pop(name))


def arrival() -> Arrival | None:
    """The arrival that this run follows, if any. A page takes it once."""
    tab = current()
    arrived, tab.arrival = tab.arrival, None
    return arrived


def address(entry: str = "", **parts: object) -> None:
    """Set parts of this page's address; None leaves one out. Another `entry` is another place for Back to return to."""
    message = current().message
    message["entry"] = entry or message["entry"]
    message["parts"] |= {name: str(value) for name, value in parts.items() if value is not None}


def watch_place() -> Work:
    """The player's `step` and `cell`, which follow the tab for as long as each run asks for them."""
    tab = current()
    tab.message["watch"] = True
    return tab.place


def fetch(name: str) -> bytes:
    """Data that was given to `held.offer`. If the server has forgotten it, this waits for the tab's copy."""
    if (data := held.cached(name)) is not None:
        return data
    status = st.empty()
    with held.awaiting(name) as answers:
        _send(wanted=name, asked=time.time())
        for _ in range(round(DATA_SECONDS / TICK)):
            with suppress(Empty):
                data = answers.get(timeout=TICK)
                break
            status.caption(tr("Fetching your data from this tab…"))  # any call to Streamlit lets a click end this
    status.empty()
    if data is None:
        raise InputError(tr("This tab no longer holds the data that you loaded. Load it again."))
    return data


def save() -> None:
    """Send the work and the address to the tab. Every run ends with this; call it also before anything slow."""
    tab = current()
    tab.stored |= {name: _packed(work) for name, work in tab.work.items()}
    content = orjson.dumps({**tab.message, "work": tab.stored, "language": tab.switching_to}).decode()
    if content != tab.sent:
        tab.sent = content
        _send(content=content, sent=time.time())


@contextmanager
def keeping(page: str) -> Iterator[None]:
    """Around a run of the page whose address ends in `page`: take what the tab reports, and send it the result."""
    tab = current()
    tab.outbox, tab.sent = st.container(key="unseen"), ""
    tab.message = _message(page)
    match st.session_state.get(GREETING, {}).get("answer"):
        case {"visit": int(visit), "parts": dict(parts), "entry": entry, "work": stored} if visit > tab.visit:
            tab.visit, tab.arrival = visit, _arrival(parts, entry)
            if isinstance(stored, dict):
                for key in set(st.session_state) - {"tab"}:
                    del st.session_state[key]
                tab.stored, tab.work = stored, {}
    # A browser that may hold work gets no page until it has answered, or it would first see the defaults.
    waiting = not tab.visit and not tab.has_run and COOKIE in st.context.cookies
    _send(GREETING, greeting=time.time(), waiting=waiting, spoken=tab.language, offered=language.offered())
    if waiting:
        pause = tab.outbox.empty()
        for _ in range(round(GREETING_SECONDS / TICK)):
            time.sleep(TICK)
            pause.empty()  # the tab's answer starts a new run, which ends this one here
    tab.has_run = True
    with tab.outbox:
        _rerun_on_reconnect()
    yield
    tab.arrival = None
    save()


@st.fragment(run_every=24 * 3600)
def _rerun_on_reconnect() -> None:
    """A page with a timed fragment runs again as soon as its connection is back.

    After a laptop's sleep the server has forgotten the session, and that run rebuilds it. Otherwise the user's first
    click would do so, and be lost.
    """


def _send(key: str | None = None, **data: object) -> None:
    """Give tab.js a message. Its answer comes under `key`, in the run that the answer starts."""
    tab = current()
    if tab.outbox is not None:  # a page can also run with no browser
        component = st.components.v2.component("emstep_tab", js=asset("tab.js"))
        with tab.outbox:
            component(key=key, data={"session": tab.session, "visit": tab.visit, **data}, on_answer_change=lambda: None)


def _packed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _packed(part) for name, part in value.items()}
    if isinstance(value, str) and len(value) > LONGEST_SENT:
        return {"long text": held.offer(value.encode())}
    return value


def _unpacked(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "long text" in value:
        return fetch(value["long text"]).decode()
    return {name: _unpacked(part) for name, part in value.items()}


async def take_place(request: Request) -> Response:
    """Where a tab reports its player's place, without running the page again."""
    if tab := _tabs.get(request.path_params["session"]):
        step, cell = (request.query_params.get(name, "")[:40] for name in ("step", "cell"))
        tab.place.update(step=int(step) if step.isdecimal() else 0, cell=cell)
    return Response(status_code=204)
