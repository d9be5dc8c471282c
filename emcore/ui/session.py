"""One user's lab: the scenario that was opened, what they have done to it since, and the scenarios before it.

Each opened scenario is a piece of the tab's work (see `tab`) and a place in its history, both named by a token.
"""

import copy
import secrets
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, NoReturn, TypeVar

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from emcore import links
from emcore.errors import InputError
from emcore.labs.protocol import Lab, R, S
from emcore.labs.registry import pages
from emcore.language import joined, tr
from emcore.presets import first_scenario
from emcore.scenario import Scenario
from emcore.ui import tab
from emcore.ui.tab import Work

T = TypeVar("T")
S_co = TypeVar("S_co", bound=Scenario, covariant=True)
LAST = 10**9  # a step past the end of any run
MOST_REMEMBERED = 50  # scenarios in each lab that Back can return to with their edits. Browsers keep about as many


@dataclass
class Opened:
    """What the tab holds of one opened scenario."""

    scenario: str = ""  # as a scenario file
    link: str | None = None  # of the last scenario that the widgets made
    step: int = 0  # where the player begins
    cell: str | None = None  # whose formula it shows first
    view: str = "steps"
    tab: str | None = None  # the ID of that view's tab
    drafts: Work = field(default_factory=dict)  # what the editors of the data hold, whether or not it can be used
    settings: Work = field(default_factory=dict)  # what the other widgets in the sidebar hold
    options: Work = field(default_factory=dict)  # what the views' widgets hold


@dataclass
class LabState(Generic[S_co]):
    """One user's work in one lab."""

    base: S_co  # the scenario that the widgets began from
    token: str  # in every widget's key, so that opening another scenario resets them
    opened: Opened
    autoplay: bool = False
    problem: str = ""  # why the link or file that was asked for did not open
    editors: dict[str, Any] = field(default_factory=dict)  # the frames behind the tables on screen
    results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def key(self, name: str) -> str:
        return f"{self.base.lab} {self.token} {name}"

    def known(self, name: str, inputs: Hashable) -> Any:
        """The latest result of this name, if it was for these inputs."""
        before, result = self.results.get(name, (None, None))
        return result if before == inputs else None

    def kept(self, name: str, inputs: Hashable, compute: Callable[[], T]) -> T:
        """A result, computed again only when its inputs change."""
        if self.known(name, inputs) is None:
            self.results[name] = inputs, compute()
        return self.results[name][1]

    def option(self, name: str, allowed: Container[int], default: T, context: str = "") -> int | T:
        """A view's number, which the address holds under `name`. It returns to its default when `context` changes."""
        kept = self.opened.options.get(name)
        if kept is None or kept.setdefault("context", context) != context or kept["value"] not in allowed:
            return default
        tab.address(**{name: kept["value"]})
        return kept["value"]

    def option_widget(
        self, name: str, allowed: Container[int], default: int | None, context: str = ""
    ) -> dict[str, Any]:
        """The keywords that make a widget show and set an option."""
        key = self.key(f"option {name}")
        st.session_state[key] = self.option(name, allowed, default, context)

        def keep() -> None:
            self.opened.options[name] = {"value": st.session_state[key], "context": context}

        return {"key": key, "on_change": keep}


def state_of(lab: Lab[S, R]) -> LabState[S]:
    """The lab as the user left it, unless they have just arrived at another place in the history or by a link."""
    name = lab.name
    shelf, arrived = tab.recall(f"lab {name}"), tab.arrival()
    try:
        if arrived and arrived.entry in shelf.get("tokens", ()):
            shelf["current"] = arrived.entry
        elif arrived and (arrived.parts or not shelf):
            _open_address(name, arrived.parts)
        elif not shelf:
            open_scenario(first_scenario(name))
        if getattr(st.session_state.get(f"lab {name}"), "token", None) != shelf["current"]:
            opened = tab.recall_as(shelf["current"], Opened)
            _make_current(LabState(links.from_file(opened.scenario.encode())[0], shelf["current"], opened))
    except InputError as error:
        open_scenario(first_scenario(name)).problem = joined([str(error), tr("This is the lab's first example.")])
    return st.session_state[f"lab {name}"]


def _open_address(name: str, parts: dict[str, str]) -> None:
    numbers = {part: int(text) for part, text in parts.items() if text.isdecimal() and len(text) < 10}
    scenario = links.from_link(parts["s"]) if "s" in parts else first_scenario(name)
    opened = open_scenario(scenario, numbers.pop("step", 0), view=parts.get("view", "steps")).opened
    opened.tab, opened.cell = parts.get("tab"), parts.get("cell")
    opened.options = {part: {"value": value} for part, value in numbers.items()}
    if scenario.lab != name:
        _go(scenario)


def _make_current(state: LabState[Scenario]) -> None:
    """Results pass from one scenario to the next, since they know their inputs."""
    if old := st.session_state.get(f"lab {state.base.lab}"):
        state.results = old.results
        tab.put_away(old.token)
        for key in [key for key in st.session_state if str(key).startswith(old.key(""))]:
            del st.session_state[key]
    st.session_state[f"lab {state.base.lab}"] = state
    tab.recall(f"lab {state.base.lab}")["current"] = state.token


def open_scenario(scenario: Scenario, step: int = 0, autoplay: bool = False, view: str = "steps") -> LabState[Scenario]:
    """Put a scenario in its lab, in place of whatever the widgets hold. Back returns to that."""
    token, tokens = secrets.token_hex(4), tab.recall(f"lab {scenario.lab}").setdefault("tokens", [])
    tokens.append(token)
    if len(tokens) > MOST_REMEMBERED:
        tab.forget(tokens.pop(0))
    opened = tab.recall_as(token, Opened)
    opened.scenario, opened.step, opened.view = links.to_file(scenario).decode(), step, view
    if old := st.session_state.get(f"lab {scenario.lab}"):
        opened.options = copy.deepcopy(old.opened.options)
        opened.tab = old.opened.tab if view == old.opened.view else None
    _make_current(state := LabState(scenario, token, opened, autoplay))
    return state


def lab_page(name: str) -> StreamlitPage:
    """The page of the lab of this name, for Streamlit's navigation."""
    page = pages()[name]
    return st.Page(lambda: import_module(page.module).show(), title=tr(page.title), url_path=name)


def _go(scenario: Scenario) -> NoReturn:
    st.switch_page(lab_page(scenario.lab))


def open_and_go(
    scenario: Scenario, step: int = 0, autoplay: bool = False, view: str = "steps", cell: str | None = None
) -> NoReturn:
    """Open a scenario and show its lab, from any page. A view opens on its first tab."""
    opened = open_scenario(scenario, step, autoplay, view).opened
    opened.tab, opened.cell = None, cell
    _go(scenario)


def reopen(scenario: Scenario, step: int = 0, view: str = "steps") -> NoReturn:
    """Open a scenario from its own lab's page."""
    open_scenario(scenario, step, view=view)
    st.rerun()


def restart(state: LabState[Scenario], scenario: Scenario, step: int = 0, view: str = "steps") -> NoReturn:
    """Open another run on the data that is on screen. The editors of the data keep all that they hold."""
    open_scenario(scenario, step, view=view).opened.drafts = copy.deepcopy(state.opened.drafts)
    st.rerun()
