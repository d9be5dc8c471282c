"""The frame that the labs' pages share: examples, the heading with its views and menu, the player, and the address."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import streamlit as st

from emcore import language, links
from emcore.course.code_check.iterations import download_csv
from emcore.errors import InputError
from emcore.io.spreadsheets import for_spreadsheet
from emcore.labs.protocol import Lab, R, S
from emcore.labs.registry import in_code, pages
from emcore.language import phrase, tr
from emcore.player import offline
from emcore.player.payload import Payload
from emcore.presets import Preset, presets_by_id
from emcore.scenario import Scenario, data_of
from emcore.server import insides
from emcore.ui import code_check, component, computing, jobs, tab
from emcore.ui.session import LabState, open_and_go, open_scenario, restart, state_of
from emcore.ui.shell import literal, refusing, take_focus

T = TypeVar("T")
UNLINKED = phrase(
    "This data is too large for a link. This tab keeps it; to share it or keep it longer, save a scenario file."
)


@dataclass
class Shown(Generic[S, R]):
    """The scenario on screen, for the views."""

    state: LabState[S]
    scenario: S
    # Not cached_property: in Python 3.11 one lock serves all users, who would wait for each other's runs.
    _prepared: computing.Prepared | None = None
    _run: R | None = None

    def _prepare(self) -> computing.Prepared:
        self._prepared = self._prepared or computing.prepared(self.state, self.scenario)
        return self._prepared

    @property
    def run(self) -> R:
        self._run = self._run or cast(R, self._prepare().run())
        return self._run

    @property
    def packed(self) -> str:
        return self._prepare().packed

    def worked_out(self, function: Callable[..., T], *args: Any) -> T:
        return computing.worked_out(self.state, self.scenario, function, *args)

    def play(self, key: str, payload: Payload | str, sheet: object = None) -> None:
        """A player that keeps the lab's step."""
        state = self.state
        run = state.kept("fingerprint", self.scenario, lambda: fingerprint(self.scenario))
        place = component.Place(state.token, run, state.opened.step, state.opened.cell, state.autoplay)
        component.draw(key, payload, place, sheet)

    def restart(self, scenario: S, step: int = 0, view: str = "steps") -> NoReturn:
        """Open another run on the same data."""
        restart(self.state, scenario, step, view)


class View(NamedTuple, Generic[S, R]):
    """A view of a lab's page, or a tab of a view."""

    label: str  # a `phrase`
    draw: Callable[[Shown[S, R]], None]


class Action(NamedTuple, Generic[S, R]):
    """The button beside a lab's views."""

    label: Callable[[LabState[S], S | None], str]
    act: Callable[[Shown[S, R]], None]


def fingerprint(scenario: Scenario) -> str:
    """The same for two scenarios that have the same run, whatever notices their data came with."""
    left_out: dict[str, bool | set[str]] = {**dict.fromkeys(scenario.drawn_only, True), "data": {"notices"}}
    return hashlib.sha256(scenario.model_dump_json(exclude=left_out).encode()).hexdigest()[:16]


def _examples(lab: Lab[S, R], state: LabState[S], scenario: S | None) -> None:
    """The list of presets. It names the one that was opened until a setting is changed."""
    options = presets_by_id(lab)
    # Edited data still goes by the example that it began as, but data of another kind does not.
    began, now = data_of(state.base), data_of(scenario or state.base)
    data = began if type(now) is type(began) else now
    origin = next((preset for preset in options.values() if data_of(preset.scenario) == data), None)
    unchanged = origin is not None and origin.scenario == scenario
    key = state.key(f"example {origin and origin.id} {unchanged}")

    def choose() -> None:
        if chosen := st.session_state[key]:
            open_scenario(options[chosen].scenario, view=st.session_state.get(state.key("view"), "steps"))

    st.selectbox(
        tr("Example"),
        list(options),
        list(options).index(origin.id) if origin and unchanged else None,
        format_func=lambda name: _listed_as(options[name]),
        placeholder=tr("{example} (changed)", example=tr(origin.title)) if origin else tr("Choose an example"),
        key=key,
        on_change=choose,
    )
    if origin and scenario and _describes(origin, scenario):
        st.caption(tr(origin.about))


def _listed_as(preset: Preset[S]) -> str:
    title = tr(preset.title)
    return tr("{figure}: {example}", figure=tr(preset.figure), example=title) if preset.figure else title


def _describes(preset: Preset[S], scenario: S) -> bool:
    """Whether a preset's caption is true of a scenario. Real data's is about the data, and others' about the run."""
    if getattr(data := data_of(scenario), "kind", None) == "example":
        return data == data_of(preset.scenario)
    return fingerprint(scenario) == fingerprint(preset.scenario)


def download(label: str, name: str, content: Callable[[], str | bytes]) -> None:
    """A download that is only made when it is clicked."""
    made = (lambda: for_spreadsheet(str(content()))) if name.endswith((".csv", ".tsv")) else content
    st.download_button(
        label, language.bound(made), name, type="tertiary", icon=":material/download:", on_click="ignore"
    )


def _menu(lab: Lab[S, R], shown: Shown[S, R], link: str, drawn: list[str]) -> None:
    """`drawn` holds the payloads on screen. The step and the formula are read when a download is clicked."""
    scenario, run, place, first = shown.scenario, shown.run, tab.watch_place(), shown.state.opened.step
    st.caption(
        tr(UNLINKED) if link == links.TOO_LARGE else tr("To share this exact picture, copy the browser's address.")
    )
    title, drawn = tr(pages()[lab.name].offline_title), drawn or [shown.packed]

    def offline_page() -> str:
        holders = (offline.holder(packed, place.get("step", first), place.get("cell", "")) for packed in drawn)
        return offline.page(title, "".join(holders))

    download(tr("Offline player (HTML)"), "emstep.html", offline_page)
    download(tr("Scenario file (JSON)"), "scenario.json", lambda: links.to_file(scenario, place.get("step", first)))
    if lab.in_code:
        download(lab.in_code(run).download_label(), "iterations.csv", jobs.for_download(download_csv, run))


def _scenario_opener(state: LabState[S]) -> None:
    if upload := st.file_uploader(tr("Open a scenario file"), key=state.key("scenario file")):
        with refusing():
            scenario, step = links.from_file(upload.getvalue())
            insides.release(upload)
            open_and_go(scenario, step)


def tabs(shown: Shown[S, R], view: str, parts: Mapping[str, View[S, R]]) -> None:
    """A view's tabs by ID, of which only the open one is computed.

    An address names a tab in any case and with any punctuation: "Speeding it up" opens "speeding-it-up".
    """
    opened, key = shown.state.opened, shown.state.key(f"{view} tab")
    if key not in st.session_state and (asked := re.sub(r"\W+", "-", (opened.tab or "").lower())) in parts:
        st.session_state[key] = tr(parts[asked].label)
    labels = [tr(part.label) for part in parts.values()]
    for name, one in zip(parts, st.tabs(labels, key=key, on_change="rerun"), strict=True):
        if one.open:
            opened.tab = name
            tab.address(tab=name)
            with one:
                parts[name].draw(shown)


def maths(derivation: Callable[[R], Payload], in_numpy: Callable[[R], Payload]) -> View[S, R]:
    """The view “Maths and code”, from what makes a run's derivation and its listing."""

    def snippet(shown: Shown[S, R]) -> None:
        with st.container(key="reading"):
            # Python's highlighting has too little contrast.
            st.code(in_code(shown.run).snippet(), None, wrap_lines=True)

    def check(shown: Shown[S, R]) -> None:
        with st.container(key="reading"):
            code_check.checker(shown.run, shown.run.scenario.lab)

    parts: dict[str, View[S, R]] = {
        "derivation": View(
            phrase("Derivation"), lambda shown: component.draw("maths", shown.worked_out(derivation, shown.run))
        ),
        "em-in-numpy": View(
            phrase("EM in numpy"), lambda shown: shown.play("code", shown.worked_out(in_numpy, shown.run))
        ),
        "this-run-in-python": View(phrase("This run in Python"), snippet),
        "check-my-code": View(phrase("Check my code"), check),
    }
    return View(phrase("Maths and code"), lambda shown: tabs(shown, "maths", parts))


def show(
    lab: Lab[S, R],
    inputs: Callable[[LabState[S]], S],
    views: Mapping[str, View[S, R]],
    downloads: Callable[[Shown[S, R]], None] = lambda shown: None,
    action: Action[S, R] | None = None,
) -> None:
    """A lab's page.

    `inputs` draws the sidebar and returns the scenario that it holds. `views` are by their IDs in the address, of which
    one is "steps". `downloads` adds to the menu.
    """
    state, scenario, problem = state_of(lab), None, None
    top = st.sidebar.container()
    with st.sidebar:
        try:
            scenario = inputs(state)
        except InputError as error:
            problem = error
    with top:
        _examples(lab, state, scenario)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(tr(pages()[lab.name].title), width="content", anchor=False)
        view = st.segmented_control(
            tr("View"),
            list(views),
            default=state.opened.view if state.opened.view in views else "steps",
            required=True,
            format_func=lambda view: tr(views[view].label),
            key=state.key("view"),
            persist_state="session",
            label_visibility="collapsed",
        )
        st.space("stretch")
        acting = action and st.button(
            action.label(state, scenario), key="action", type="primary", disabled=scenario is None
        )
        popover = st.popover(tr("Save or open"), key=f"{lab.name} menu", on_change="rerun")

    link = None
    if scenario is not None:
        link = state.kept("link", scenario, lambda: links.to_link(scenario))
    if link == links.TOO_LARGE:
        st.sidebar.caption(tr(UNLINKED))
    state.opened.view = view
    if link:
        state.opened.link = link
    tab.address(state.token, s=state.opened.link, view=None if view == "steps" else view)
    if popover.open:
        with popover, st.container(key="menu"):
            saving = st.container(gap=None)
            _scenario_opener(state)
            take_focus("menu")
    with st.container(gap="xsmall"), refusing():
        if state.problem and scenario == state.base:
            st.error(literal(state.problem))
        if scenario is None or link is None:
            raise problem or InputError(tr("Choose an example."))
        shown: Shown[S, R] = Shown(state, scenario)
        with st.container(), refusing():
            if action and acting:
                action.act(shown)
        with component.recording() as drawn:
            views[view].draw(shown)
        if popover.open:
            with saving:
                _menu(lab, shown, link, drawn)
                downloads(shown)
