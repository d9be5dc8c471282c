"""The Practice page: exercises that diagnose a wrong answer, homework and its grades, and the check of a program."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import streamlit as st

from emcore.labs.protocol import Run
from emcore.labs.registry import LABS
from emcore.language import per_language, tr
from emcore.presets import presets_by_id
from emcore.runs import run_of
from emcore.scenario import Scenario
from emcore.ui import code_check, tab
from emcore.ui.pages.practice import exercises, grades, homework


@dataclass
class Practice:
    view: str = "exercises"
    example: str = ""  # the lab and the ID of the preset that a program is checked against


def _practice() -> Practice:
    return tab.recall_as("practice", Practice)


def _kept_choice(name: str, options: Collection[str]) -> dict[str, Any]:
    """The keywords that make a widget show and set a field of `Practice`."""
    key, value = f"practice {name}", getattr(_practice(), name)
    st.session_state[key] = value if value in options else next(iter(options))
    return {"key": key, "on_change": lambda: setattr(_practice(), name, st.session_state[key])}


@per_language()
def _preset_run(scenario: Scenario) -> Run:
    return run_of(scenario)


def _check_code() -> None:
    examples = {f"{lab.name} {p.id}": p for lab in LABS.values() if lab.in_code for p in presets_by_id(lab).values()}
    hint = tr("For any other run, use “Maths and code” in its lab.")
    chosen = st.selectbox(
        tr("The run to compare with"),
        list(examples),
        format_func=lambda name: tr(examples[name].title),
        help=hint,
        **_kept_choice("example", examples),
    )
    code_check.checker(_preset_run(examples[chosen].scenario), "practice")


def page() -> None:
    if (arrived := tab.arrival()) and exercises.follow_address(arrived.parts) and arrived.entry is None:
        _practice().view = "exercises"
    tab.address("practice", topic=exercises.attempt().topic, exercise=exercises.attempt().number)
    views = {
        "exercises": (tr("Exercises"), exercises.view),
        "homework": (tr("Homework"), homework.view),
        "grades": (tr("Grades"), grades.view),
        "code": (tr("Check my code"), _check_code),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(tr("Practice"), width="content", anchor=False)
        view = st.segmented_control(
            tr("View"),
            list(views),
            format_func=lambda view: views[view][0],
            required=True,
            label_visibility="collapsed",
            **_kept_choice("view", views),
        )
    with st.container(key=None if view in ("exercises", "grades") else "reading"):
        views[view][1]()
