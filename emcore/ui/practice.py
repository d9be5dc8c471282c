"""The Practice page: exercises that diagnose a wrong answer, homework, and the check of a student's program."""

import secrets
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest

import streamlit as st

from emcore.errors import InputError
from emcore.presets import presets
from emcore.runs import Run, run_of
from emcore.scenario import Scenario
from emcore.teach.answers import judge
from emcore.teach.exercises import TOPICS, exercise
from emcore.teach.homework import MOST_VARIANTS, homework
from emcore.ui import code, component
from emcore.ui.shell import refusing

LAST_NUMBER = 999_999
ALERTS = {"right": st.success, "slip": st.warning, "wrong": st.warning, "unread": st.info}


@dataclass
class Attempt:
    topic: str
    number: int
    checked: tuple[str, ...] = ()  # what the boxes held at the last Check
    help: int = 0  # 1 once the hint is shown, and 2 once the solution is
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # in the boxes' keys, so that they start empty


@dataclass
class HomeworkSet:
    topics: tuple[str, ...] = tuple(TOPICS)
    variants: int = 4
    seed: int = field(default_factory=lambda: secrets.randbelow(2**32))
    code: str = ""
    archive: bytes = b""  # made from the settings above, and empty while they are being chosen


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


def _hide_verdict_once_edited(boxes: list[str], checked: tuple[str, ...]) -> None:
    """A form tells the server nothing until it is submitted, so a style compares each box with what was checked."""
    escaped = ("".join(f"\\{ord(character):06x}" for character in text) for text in checked)
    edited = ", ".join(f'.st-key-{box} input:not([value="{text}"])' for box, text in zip(boxes, escaped, strict=True))
    st.html(f"<style>body:has({edited}) .st-key-verdict {{ display: none; }}</style>")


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
        boxes = [f"box-{now.token}-{n}" for n in range(len(task.blanks))]
        with st.form(f"answer {now.token}", border=False):
            with st.container(horizontal=True):
                texts = tuple(
                    st.text_input(blank, text, key=box, autocomplete="off", width=130)
                    for blank, box, text in zip_longest(task.blanks, boxes, now.checked, fillvalue="")
                )
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.form_submit_button("Check", type="primary"):
                    now.checked = texts
                st.caption("Fractions, decimals and percentages all work.")
        verdict = judge(task, now.checked) if now.checked else None
        with st.container(key="verdict"):
            if verdict:
                ALERTS[verdict.kind](f"**{verdict.title}.** {verdict.advice}")
                _hide_verdict_once_edited(boxes, now.checked)
        solved = verdict is not None and verdict.kind == "right"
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


def _choose_homework(last: HomeworkSet) -> None:
    with st.form("homework settings", border=False):
        with st.container(horizontal=True):
            topics = tuple(
                name for name, topic in TOPICS.items() if st.checkbox(topic.title, name in last.topics, f"set {name}")
            )
        # The boxes have no bounds and no default, since they would submit those in place of what was typed.
        st.session_state.setdefault("variants", last.variants)
        st.session_state.setdefault("homework seed", last.seed)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            count = st.number_input("Variants", value=None, step=1, width=160, key="variants")
            seed = st.number_input("Seed", value=None, step=1, width=220, key="homework seed")
            submitted = st.form_submit_button("Make the set", type="primary")
    if submitted:
        with refusing(), st.spinner("Making the set…"):
            if count is None or seed is None:
                raise InputError("Fill in both the number of variants and the seed.")
            made = homework(topics, count, seed)
            st.session_state["homework"] = HomeworkSet(topics, count, seed, made.code, made.archive())
            st.rerun()


def _offer_homework(made: HomeworkSet) -> None:
    st.header(f"Set {made.code}", anchor=False)
    titles = "; ".join(TOPICS[topic].title for topic in made.topics)
    st.markdown(f"- **Topics:** {titles}\n- **Variants:** {made.variants}\n- **Seed:** {made.seed}")
    with st.container(horizontal=True):
        name, icon = f"homework-{made.code}.zip", ":material/download:"
        st.download_button("Sheets and key", made.archive, name, icon=icon, type="primary", on_click="ignore")
        st.button("Change the settings", on_click=setattr, args=(made, "archive", b""))
    st.markdown("Unzip the download, open each file in a browser and print it. Both carry the set's code.")


def homework_view() -> None:
    """Shows the settings or the set made from them, never both, so that the two cannot disagree."""
    st.markdown(f"Make up to {MOST_VARIANTS} variants, each with its own numbers and one exercise on each topic.")
    current = st.session_state.setdefault("homework", HomeworkSet())
    with st.container():
        (_offer_homework if current.archive else _choose_homework)(current)
    st.warning(
        "**Whoever has the seed can remake the key.** Keep it from your students, and do not use one that is easy to "
        "guess. It is printed on the key, and not on the sheets."
    )


@cache
def preset_run(scenario: Scenario) -> Run:
    return run_of(scenario)


def check_code() -> None:
    examples = presets("rnaseq") | presets("motif")
    hint = "For any other run, use “Maths and code” in its lab."
    title = st.selectbox("The run to compare with", list(examples), help=hint, key="checked", persist_state="session")
    code.checker(preset_run(examples[title].scenario), "practice")


def page() -> None:
    views = {"Exercises": exercises, "Homework": homework_view, "Check my code": check_code}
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
