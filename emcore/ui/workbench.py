"""The frame that both labs share: examples, the heading with its views and menu, the player, and the address."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

import orjson
import streamlit as st

from emcore import links
from emcore.course.code_check.iterations import download_csv, download_label
from emcore.errors import InputError
from emcore.io.spreadsheets import for_spreadsheet
from emcore.labs.registry import Scenario
from emcore.player import offline
from emcore.player.panel import Json
from emcore.player.payload import to_json
from emcore.presets import Preset, presets
from emcore.runs import Run
from emcore.server import insides
from emcore.ui import code_check, component, computing, jobs, tab
from emcore.ui.session import Lab, lab_of, open_and_go, open_scenario, restart
from emcore.ui.shell import asset, literal, refusing

T = TypeVar("T")
UNLINKED = "This data is too large for a link. This tab keeps it; to share it or keep it longer, save a scenario file."
DRAWN_ONLY = {"form", "logo", "reveal"}  # settings that leave the run, and so the step, as it is


@dataclass(frozen=True)
class Shown:
    """The scenario on screen, for the views."""

    lab: Lab
    scenario: Any
    _kept: list[tuple[Run, str]] = field(default_factory=list)

    @property
    def _prepared(self) -> tuple[Run, str]:
        # Not a cached_property: in Python 3.11 one lock serves all users, who would wait for each other's runs.
        if not self._kept:
            self._kept.append(computing.prepared(self.lab, self.scenario))
        return self._kept[0]

    @property
    def run(self) -> Any:
        return self._prepared[0]

    @property
    def packed(self) -> str:
        return self._prepared[1]

    def worked_out(self, function: Callable[..., T], *args: Any) -> T:
        return computing.worked_out(self.lab, self.scenario, function, *args)

    def play(self, key: str, payload: Json | str, sheet: object = None) -> None:
        """A player that keeps the lab's step."""
        lab = self.lab
        run = lab.kept("fingerprint", self.scenario, lambda: fingerprint(self.scenario))
        place = {"opened": lab.token, "step": lab.opened.step, "cell": lab.opened.cell, "autoplay": lab.autoplay}
        component.draw(key, payload, place | {"run": run}, orjson.loads(to_json(sheet)))

    def restart(self, scenario: Scenario, step: int = 0, view: str = "steps") -> NoReturn:
        """Open another run on the same data."""
        restart(self.lab, scenario, step, view)


def fingerprint(scenario: Scenario) -> str:
    """The same for two scenarios that have the same run."""
    return hashlib.sha256(scenario.model_dump_json(exclude=DRAWN_ONLY).encode()).hexdigest()[:16]


def examples(lab: Lab, scenario: Scenario | None) -> None:
    """The list of presets. It names the one that was opened until a setting is changed."""
    options = presets(lab.base.lab)
    # Edited data still goes by the example that it began as, but data of another kind does not.
    data = lab.base.data if scenario is None or scenario.data.kind == lab.base.data.kind else scenario.data
    origin = next((preset for preset in options.values() if preset.scenario.data == data), None)
    unchanged = origin is not None and origin.scenario == scenario
    key = lab.key(f"example {origin and origin.title} {unchanged}")

    def choose() -> None:
        if title := st.session_state[key]:
            open_scenario(options[title].scenario, view=st.session_state.get(lab.key("view"), "steps"))

    st.selectbox(
        "Example",
        list(options),
        list(options).index(origin.title) if origin and unchanged else None,
        placeholder=f"{origin.title} (changed)" if origin else "Choose an example",
        key=key,
        on_change=choose,
    )
    if origin and scenario and describes(origin, scenario):
        st.caption(origin.about)


def describes(preset: Preset, scenario: Scenario) -> bool:
    """Whether a preset's caption is true of a scenario. Real data's is about the data, and others' about the run."""
    if scenario.data.kind == "example":
        return scenario.data == preset.scenario.data
    return scenario.data == preset.scenario.data and fingerprint(scenario) == fingerprint(preset.scenario)


def download(label: str, name: str, content: Callable[[], str | bytes]) -> None:
    """A download that is only made when it is clicked."""
    made = (lambda: for_spreadsheet(str(content()))) if name.endswith((".csv", ".tsv")) else content
    st.download_button(label, made, name, type="tertiary", icon=":material/download:", on_click="ignore")


def menu(shown: Shown, link: str, drawn: list[str], downloads: Callable[[Shown], None]) -> None:
    """`drawn` holds the payloads on screen. The step and the formula are read when a download is clicked."""
    scenario, run, place, first = shown.scenario, shown.run, tab.watch_place(), shown.lab.opened.step
    st.caption(UNLINKED if link == links.TOO_LARGE else "To share this exact picture, copy the browser's address.")
    title, drawn = "EM for RNA-seq" if scenario.lab == "rnaseq" else "EM for motifs", drawn or [shown.packed]

    def offline_page() -> str:
        holders = (offline.holder(packed, place.get("step", first), place.get("cell", "")) for packed in drawn)
        return offline.page(title, "".join(holders))

    download("Offline player (HTML)", "emstep.html", offline_page)
    download("Scenario file (JSON)", "scenario.json", lambda: links.to_file(scenario, place.get("step", first)))
    download(download_label(run), "iterations.csv", jobs.for_download(download_csv, run))
    downloads(shown)


def scenario_opener(lab: Lab) -> None:
    if upload := st.file_uploader("Open a scenario file", key=lab.key("scenario file")):
        with refusing():
            scenario, step = links.from_file(upload.getvalue())
            insides.release(upload)
            open_and_go(scenario, step)


def tabs(shown: Shown, view: str, parts: Mapping[str, Callable[[Shown], None]]) -> None:
    """A view's tabs, of which only the open one is computed."""
    opened, key = shown.lab.opened, shown.lab.key(f"{view} tab")
    if key not in st.session_state and opened.tab in parts:
        st.session_state[key] = opened.tab
    for (label, part), one in zip(parts.items(), st.tabs(list(parts), key=key, on_change="rerun"), strict=True):
        if one.open:
            opened.tab = label
            tab.address(tab=label)
            with one:
                part(shown)


def derivation(shown: Shown) -> None:
    maths, lines = st.columns([3, 2], gap="large")
    with maths.container(key="reading"):
        st.markdown(asset(f"derivations/{shown.scenario.lab}.md"))
    with lines:
        code_check.view(shown.run)


def show(
    name: str,
    title: str,
    inputs: Callable[[Lab], Scenario],
    views: Mapping[str, tuple[str, Callable[[Shown], None]]],
    downloads: Callable[[Shown], None],
    action: tuple[Callable[[Lab, Any], str], Callable[[Shown], None]] | None = None,
) -> None:
    """A lab's page. `views` gives each view's label and function by its name in the address.

    `action` is a button: a function from the lab and the scenario to its label, and what it does.
    """
    lab, scenario, problem = lab_of(name), None, None
    top = st.sidebar.container()
    with st.sidebar:
        try:
            scenario = inputs(lab)
        except InputError as error:
            problem = error
    with top:
        examples(lab, scenario)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, width="content", anchor=False)
        view = st.segmented_control(
            "View",
            list(views),
            default=lab.opened.view if lab.opened.view in views else "steps",
            required=True,
            format_func=lambda view: views[view][0],
            key=lab.key("view"),
            persist_state="session",
            label_visibility="collapsed",
        )
        st.space("stretch")
        acting = action and st.button(action[0](lab, scenario), key="action", type="primary", disabled=scenario is None)
        popover = st.popover("Save or open", key=f"{name} menu", on_change="rerun")

    link = None
    if scenario is not None:
        link = lab.kept("link", scenario, lambda: links.to_link(scenario))
    if link == links.TOO_LARGE:
        st.sidebar.caption(UNLINKED)
    lab.opened.view = view
    if link:
        lab.opened.link = link
    tab.address(lab.token, s=lab.opened.link, view=None if view == "steps" else view)
    if popover.open:
        with popover:
            saving = st.container(gap=None)
            scenario_opener(lab)
    with st.container(gap="xsmall"), refusing():
        if lab.problem and scenario == lab.base:
            st.error(literal(lab.problem))
        if scenario is None or link is None:
            raise problem or InputError("Choose an example.")
        shown = Shown(lab, scenario)
        with st.container(), refusing():
            if action and acting:
                action[1](shown)
        with component.recording() as drawn:
            views[view][1](shown)
        if popover.open:
            with saving:
                menu(shown, link, drawn, downloads)
