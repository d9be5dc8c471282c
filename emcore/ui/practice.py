"""The Practice page: exercises that diagnose a wrong answer, homework, and the check of a student's program."""

import secrets
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from emcore.presets import presets
from emcore.runs import Run, run_of
from emcore.scenario import Scenario
from emcore.teach.answers import Verdict, judge
from emcore.teach.exercises import TOPICS, exercise
from emcore.teach.homework import MOST_VARIANTS, homework
from emcore.ui import code, component

LAST_NUMBER = 999_999
ALERTS = {"right": st.success, "slip": st.warning, "wrong": st.warning, "unread": st.info}


@dataclass
class Attempt:
    topic: str
    number: int
    verdict: Verdict | None = None
    help: int = 0  # 1 once the hint is shown, and 2 once the solution is
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # in the boxes' keys, so that they start empty


def begin(topic: str, number: int) -> None:
    st.session_state["attempt"] = Attempt(topic, number)
    st.session_state.setdefault("numbers", {})[topic] = number


def attempt() -> Attempt:
    """At first, the exercise that the address names."""
    if "attempt" not in st.session_state:
        topic, number = st.query_params.get("topic", ""), st.query_params.get("exercise", "")
        usable = number.isdecimal() and len(number) <= len(str(LAST_NUMBER))
        begin(topic if topic in TOPICS else next(iter(TOPICS)), max(int(number), 1) if usable else 1)
    return st.session_state["attempt"]


def show_html(key: str, markup: str) -> None:
    component.draw(key, {"kind": "html", "html": f'<div class="em-exercise">{markup}</div>'})


def change_topic() -> None:
    topic = st.session_state["topic"]
    begin(topic, st.session_state["numbers"].get(topic, 1))


def exercises() -> None:
    now = attempt()
    task = exercise(now.topic, now.number)
    st.session_state["topic"] = now.topic
    st.pills(
        "Topic",
        list(TOPICS),
        format_func=lambda topic: TOPICS[topic].title,
        required=True,
        key="topic",
        on_change=change_topic,
        label_visibility="collapsed",
    )
    problem, working = st.columns(2, gap="large")
    with problem:
        st.header(f"Exercise {now.number}", anchor=False)
        show_html("statement", task.statement)
        with st.form(f"answer {now.token}", border=False):
            with st.container(horizontal=True):
                texts = [
                    st.text_input(blank, key=f"{now.token} {blank}", autocomplete="off", width=130)
                    for blank in task.blanks
                ]
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.form_submit_button("Check", type="primary"):
                    now.verdict = judge(task, texts)
                st.caption("Fractions, decimals and percentages all work.")
        with st.container():
            if verdict := now.verdict:
                ALERTS[verdict.kind](f"**{verdict.title}.** {verdict.advice}")
        solved = now.verdict is not None and now.verdict.kind == "right"
        with st.container(horizontal=True):
            level = 2 if solved or now.help else 1
            label = ("Show a hint", "Show the worked solution")[level - 1]
            st.button(label, key="help", disabled=now.help == 2, on_click=setattr, args=(now, "help", level))
            following = now.topic, now.number % LAST_NUMBER + 1
            st.button("Next exercise", key="next", on_click=begin, args=following)
    with working:
        if now.help:
            st.header("Hint", anchor=False)
            show_html("hint", task.hint)
        if now.help > 1:
            st.header("Worked solution", anchor=False)
            show_html("solution", task.solution)


def homework_form() -> None:
    st.markdown(
        "Each variant has its own numbers, with one exercise on each topic. Open a file in a browser and print it: "
        "every variant starts a new page."
    )
    kept: dict[str, Any] = {"persist_state": "session"}
    with st.container(horizontal=True):
        topics = [name for name, topic in TOPICS.items() if st.checkbox(topic.title, True, f"set {name}", **kept)]
    st.session_state.setdefault("homework seed", secrets.randbelow(10**9))
    with st.container(horizontal=True):
        count = st.number_input("Variants", 1, MOST_VARIANTS, 4, width=160, key="variants", **kept)
        seed = st.number_input("Seed", 0, 2**32 - 1, width=200, key="homework seed", **kept)
    st.warning(
        "**Whoever has the seed can remake the key.** Keep it from your students, and do not use one that is easy to "
        "guess. It is printed on the key, and not on the sheets."
    )
    if not topics:
        st.info("Choose at least one topic.")
        return
    with st.container(horizontal=True):
        same: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
        st.download_button("Sheets", lambda: homework(topics, count, seed).sheets, "homework.html", **same)
        st.download_button("Worked key", lambda: homework(topics, count, seed).key, "homework-key.html", **same)


@cache
def preset_run(scenario: Scenario) -> Run:
    return run_of(scenario)


def check_code() -> None:
    examples = presets("rnaseq") | presets("motif")
    hint = "For any other run, use “Maths and code” in its lab."
    title = st.selectbox("The run to compare with", list(examples), help=hint, key="checked", persist_state="session")
    code.checker(preset_run(examples[title].scenario), "practice")


def page() -> None:
    views = {"Exercises": exercises, "Homework": homework_form, "Check my code": check_code}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Practice", width="content", anchor=False)
        view = st.segmented_control(
            "View",
            list(views),
            default="Exercises",
            required=True,
            key="practice view",
            persist_state="session",
            label_visibility="collapsed",
        )
    component.address(topic=attempt().topic, exercise=str(attempt().number))
    with st.container(key=None if view == "Exercises" else "reading"):
        views[view]()
