"""One user's lab: the scenario that was opened, and what has been worked out since. It lives only in their session."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

import streamlit as st

from emcore import links
from emcore.errors import InputError
from emcore.paths import ROOT
from emcore.presets import first_scenario
from emcore.scenario import Scenario

T = TypeVar("T")
LAST = 10**9  # a step past the end of any run


@dataclass
class Lab:
    base: Any  # the scenario that the widgets began from
    step: int = 0
    autoplay: bool = False
    view: str = "steps"
    tab: str | None = None  # of that view
    problem: str = ""  # why the link or file that was asked for did not open
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # in every widget's key, so opening resets them
    drafts: dict[str, Any] = field(default_factory=dict)  # what the widgets hold but Streamlit would forget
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


def step_in_address() -> int:
    step = st.query_params.get("step", "")
    return int(step) if step.isdecimal() and len(step) < 10 else 0


def lab_of(name: str) -> Lab:
    """The session's lab. At first it is what the address holds, or else the first preset."""
    if f"lab {name}" not in st.session_state:
        lab = st.session_state[f"lab {name}"] = Lab(first_scenario(name))
        step, view, link = step_in_address(), st.query_params.get("view", "steps"), st.query_params.get("s")
        lab.tab = st.query_params.get("tab")
        if st.query_params:
            # Streamlit would go on sending this address in place of the newer ones that the player writes.
            st.query_params.clear()
        try:
            scenario = lab.base if link is None else links.from_link(link)
            if scenario.lab != name:
                open_and_go(scenario, step)
            lab.base, lab.step, lab.view = scenario, step, view
        except InputError as error:
            lab.problem = f"{error} This is the lab's first example."
    return st.session_state[f"lab {name}"]


def open_scenario(scenario: Scenario, step: int = 0, autoplay: bool = False, view: str = "steps") -> None:
    """Put a scenario in its lab, in place of whatever the widgets hold. Results are kept: they know their inputs."""
    lab = Lab(scenario, step, autoplay, view)
    if old := st.session_state.get(f"lab {scenario.lab}"):
        lab.results, lab.tab = old.results, old.tab
        for key in [key for key in st.session_state if str(key).startswith(old.key(""))]:
            del st.session_state[key]
    st.session_state[f"lab {scenario.lab}"] = lab


def open_and_go(scenario: Scenario, step: int = 0, autoplay: bool = False, view: str = "steps") -> NoReturn:
    """Open a scenario and show its lab, from any page."""
    open_scenario(scenario, step, autoplay, view)
    st.switch_page(ROOT / "pages" / f"{scenario.lab}.py")


def reopen(scenario: Scenario, step: int = 0, autoplay: bool = False, view: str = "steps") -> NoReturn:
    """Open a scenario from its own lab's page."""
    open_scenario(scenario, step, autoplay, view)
    st.rerun()
