"""The Practice page: exercises that diagnose a wrong answer, homework, and the check of a student's program."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import Any

import streamlit as st

from emcore import limits
from emcore.course.answers import mark
from emcore.course.exercises import TOPICS, exercise
from emcore.course.homework import homework
from emcore.errors import InputError
from emcore.labs.protocol import Run
from emcore.labs.registry import LABS
from emcore.player.payload import Prose
from emcore.presets import presets_by_id
from emcore.runs import run_of
from emcore.scenario import Scenario
from emcore.ui import code_check, component, jobs, tab
from emcore.ui.shell import bring_into_view, refusing

LAST_NUMBER = 999_999
ALERTS = {"right": st.success, "slip": st.warning, "wrong": st.warning, "unread": st.info}


@dataclass
class Practice:
    view: str = "exercises"
    numbers: dict[str, int] = field(default_factory=dict)  # the exercise that each topic is at
    example: str = ""  # the lab and the ID of the preset that a program is checked against


@dataclass
class Attempt:
    topic: str = next(iter(TOPICS))
    number: int = 1
    checked: Sequence[str] = ()  # what the boxes held at the last Check
    help: int = 0  # 1 once the hint is shown, and 2 once the solution is
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # in the boxes' keys, so that they start empty


@dataclass
class HomeworkSet:
    topics: Sequence[str] = tuple(TOPICS)
    variants: int = 4
    seed: int = field(default_factory=lambda: secrets.randbelow(2**32))
    made: bool = False  # False while the settings are being chosen


def _practice() -> Practice:
    return tab.recall_as("practice", Practice)


def _begin(topic: str, number: int) -> None:
    tab.recall("attempt").update(vars(Attempt(topic, number)))
    _practice().numbers[topic] = number


def _attempt() -> Attempt:
    """The exercise in hand, unless the user has just arrived at an address that names another."""
    now = tab.recall_as("attempt", Attempt)
    if (arrived := tab.arrival()) and (topic := arrived.parts.get("topic")) in TOPICS:
        typed = arrived.parts.get("exercise", "")
        number = max(int(typed), 1) if typed.isdecimal() and len(typed) <= len(str(LAST_NUMBER)) else 1
        if (topic, number) != (now.topic, now.number):
            _begin(topic, number)
        if arrived.entry is None:
            _practice().view = "exercises"
    return now


def _kept_choice(name: str, options: Collection[str]) -> dict[str, Any]:
    """The keywords that make a widget show and set a field of `Practice`."""
    key, value = f"practice {name}", getattr(_practice(), name)
    st.session_state[key] = value if value in options else next(iter(options))
    return {"key": key, "on_change": lambda: setattr(_practice(), name, st.session_state[key])}


def _show_html(key: str, markup: str) -> None:
    component.draw(key, Prose(f'<div class="em-exercise">{markup}</div>'))


def _change_topic() -> None:
    topic = st.session_state["topic"]
    _begin(topic, _practice().numbers.get(topic, 1))


def _hide_verdict_once_edited(boxes: list[str], checked: Sequence[str]) -> None:
    """A form tells the server nothing until it is submitted, so a style compares each box with what was checked."""
    escaped = ("".join(f"\\{ord(character):06x}" for character in text) for text in checked)
    edited = ", ".join(f'.st-key-{box} input:not([value="{text}"])' for box, text in zip(boxes, escaped, strict=True))
    st.html(f"<style>body:has({edited}) .st-key-verdict {{ display: none; }}</style>")


def _exercises() -> None:
    now = _attempt()
    task = exercise(now.topic, now.number)
    st.session_state["topic"] = now.topic
    st.pills(
        "Topic",
        list(TOPICS),
        format_func=lambda topic: TOPICS[topic].title,
        required=True,
        key="topic",
        on_change=_change_topic,
        label_visibility="collapsed",
    )
    problem, working = st.columns(2, gap="large")
    with problem:
        st.header(f"Exercise {now.number}", anchor=False)
        _show_html("statement", task.statement)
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
        verdict = mark(task, now.checked) if now.checked else None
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
            st.button("Next exercise", key="next", on_click=_begin, args=following)
    with working:
        helps = ("hint", "Hint", task.hint), ("solution", "Worked solution", task.solution)
        for name, title, markup in helps[: now.help]:
            with st.container(key=f"help-{name}"):
                st.header(title, anchor=False)
                _show_html(name, markup)
                if name == helps[now.help - 1][0]:  # on a phone it is below the question, and may be off the screen
                    bring_into_view(f"help-{name}")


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
        with refusing():
            if count is None or seed is None:
                raise InputError("Fill in both the number of variants and the seed.")
            _made(HomeworkSet(topics, count, seed))
            vars(last).update(topics=topics, variants=count, seed=seed, made=True)
            st.rerun()


def _made(settings: HomeworkSet) -> tuple[str, bytes]:
    """A set's code and its download. The tab holds only the settings, so after a reload the set is made again."""
    wanted = tuple(settings.topics), settings.variants, settings.seed
    if st.session_state.get("homework", (None,))[0] != wanted:
        made = jobs.run("Making the set…", homework, *wanted)
        st.session_state["homework"] = wanted, made.code, made.archive()
    return st.session_state["homework"][1:]


def _offer_homework(made: HomeworkSet) -> None:
    set_code, archive = _made(made)
    st.header(f"Set {set_code}", anchor=False)
    titles = "; ".join(TOPICS[topic].title for topic in made.topics)
    st.markdown(f"- **Topics:** {titles}\n- **Variants:** {made.variants}\n- **Seed:** {made.seed}")
    with st.container(horizontal=True):
        name, icon = f"homework-{set_code}.zip", ":material/download:"
        st.download_button("Sheets and key", archive, name, icon=icon, type="primary", on_click="ignore")
        st.button("Change the settings", on_click=setattr, args=(made, "made", False))
    st.markdown("Unzip the download, open each file in a browser and print it. Both carry the set's code.")


def _homework_view() -> None:
    """Shows the settings or the set made from them, never both, so that the two cannot disagree."""
    st.markdown(
        f"Make up to {limits.HOMEWORK_VARIANTS} variants, each with its own numbers and one exercise on each topic."
    )
    current = tab.recall_as("homework", HomeworkSet)
    with st.container():
        (_offer_homework if current.made else _choose_homework)(current)
    st.warning(
        "**Whoever has the seed can remake the key.** Keep it from your students, and do not use one that is easy to "
        "guess. It is printed on the key, and not on the sheets."
    )


@cache
def _preset_run(scenario: Scenario) -> Run:
    return run_of(scenario)


def _check_code() -> None:
    examples = {f"{lab.name} {p.id}": p for lab in LABS.values() if lab.in_code for p in presets_by_id(lab).values()}
    hint = "For any other run, use “Maths and code” in its lab."
    chosen = st.selectbox(
        "The run to compare with",
        list(examples),
        format_func=lambda name: examples[name].title,
        help=hint,
        **_kept_choice("example", examples),
    )
    code_check.checker(_preset_run(examples[chosen].scenario), "practice")


def page() -> None:
    now = _attempt()
    tab.address("practice", topic=now.topic, exercise=now.number)
    views = {
        "exercises": ("Exercises", _exercises),
        "homework": ("Homework", _homework_view),
        "code": ("Check my code", _check_code),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Practice", width="content", anchor=False)
        view = st.segmented_control(
            "View",
            list(views),
            format_func=lambda view: views[view][0],
            required=True,
            label_visibility="collapsed",
            **_kept_choice("view", views),
        )
    with st.container(key=None if view == "exercises" else "reading"):
        views[view][1]()
