"""The Practice page's exercises."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from emcore.course.answers import INSTRUCTIONS, NO, YES, mark
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS, exercise
from emcore.language import tr
from emcore.player.payload import Prose
from emcore.ui import component, tab
from emcore.ui.shell import bring_into_view, commit_boxes_before

LAST_NUMBER = 999_999
ALERTS = {"right": st.success, "slip": st.warning, "wrong": st.warning, "unread": st.info}


@dataclass
class Attempt:
    topic: str = next(iter(TOPICS))
    number: int = 1
    texts: Sequence[str] = ()  # what the boxes hold
    checked: bool = False  # whether the verdict on those is shown
    help: int = 0  # 1 once the hint is shown, and 2 once the solution is
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # in the boxes' keys, so that they start empty


def attempt() -> Attempt:
    return tab.recall_as("attempt", Attempt)


def _begin(topic: str, number: int) -> None:
    tab.recall("attempt").update(vars(Attempt(topic, number)))
    tab.recall("exercise numbers")[topic] = number


def follow_address(parts: dict[str, str]) -> bool:
    """Go to the exercise that an address names. Returns whether it names one."""
    if (topic := parts.get("topic", "")) not in TOPICS:
        return False
    typed = parts.get("exercise", "")
    number = max(int(typed), 1) if typed.isdecimal() and len(typed) <= len(str(LAST_NUMBER)) else 1
    if (topic, number) != (attempt().topic, attempt().number):
        _begin(topic, number)
    return True


def _show_html(key: str, markup: str) -> None:
    component.draw(key, Prose(f'<div class="em-exercise">{markup}</div>'))


def _change_topic() -> None:
    topic = st.session_state["topic"]
    _begin(topic, tab.recall("exercise numbers").get(topic, 1))


def _hide_verdict_once_edited(boxes: list[str], checked: Sequence[str]) -> None:
    """A box tells the server nothing until it is left, so a style compares each box with what was checked."""
    escaped = ("".join(f"\\{ord(character):06x}" for character in text) for text in checked)
    edited = ", ".join(f'.st-key-{box} input:not([value="{text}"])' for box, text in zip(boxes, escaped, strict=True))
    st.html(f"<style>body:has({edited}) .st-key-verdict {{ display: none; }}</style>")


def _boxes(now: Attempt, task: Exercise) -> list[str]:
    """Draws the blanks, and returns their keys. Enter or Tab keeps a box, and checks a row of numbers that is full."""
    boxes, are_choices = [f"box-{now.token}-{n}" for n in range(len(task.blanks))], task.kind == "yes or no"
    now.texts = now.texts or [""] * len(boxes)

    with st.container(horizontal=True, gap="medium" if are_choices else "small"):
        for blank, box, text in zip(task.blanks, boxes, now.texts, strict=True):
            st.session_state.setdefault(box, (text or None) if are_choices else text)
            if are_choices:
                st.segmented_control(blank, [YES, NO], format_func=tr, key=box)
            else:
                st.text_input(blank, key=box, autocomplete="off", width=130)
    # A callback would miss a box that was left while the connection was down.
    if (texts := [st.session_state[box] or "" for box in boxes]) != now.texts:
        now.texts, now.checked = texts, all(texts) and not are_choices
    if not are_choices:
        st.caption(tr(INSTRUCTIONS[task.kind]))
    return boxes


def _problem(now: Attempt, task: Exercise) -> None:
    st.session_state["topic"] = now.topic
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            tr("Topic"),
            list(TOPICS),
            format_func=lambda topic: tr(TOPICS[topic].title),
            key="topic",
            on_change=_change_topic,
            label_visibility="collapsed",
            width=270,
        )
        st.header(tr("Exercise {number}", number=now.number), anchor=False, width="content")
    _show_html("statement", task.statement)
    boxes = _boxes(now, task)
    commit_boxes_before("check", "box-")
    with st.container(horizontal=True):
        now.checked |= st.button(tr("Check"), key="check", type="primary")
        verdict = mark(task, now.texts) if now.checked else None
        level = 2 if now.help or (verdict and verdict.kind == "right") else 1
        label = (tr("Show a hint"), tr("Show the worked solution"))[level - 1]
        st.button(label, key="help", disabled=now.help == 2, on_click=setattr, args=(now, "help", level))
        st.button(tr("Next exercise"), key="next", on_click=_begin, args=(now.topic, now.number % LAST_NUMBER + 1))
    with st.container(key="verdict"):
        if verdict:
            ALERTS[verdict.kind](tr("**{verdict}.** {advice}", verdict=verdict.title, advice=verdict.advice))
            if task.kind != "yes or no":
                _hide_verdict_once_edited(boxes, now.texts)


def view() -> None:
    now = attempt()
    task = exercise(now.topic, now.number)
    problem, working = st.columns(2, gap="large")
    with problem:
        _problem(now, task)
    with working:
        helps = ("hint", tr("Hint"), task.hint), ("solution", tr("Worked solution"), task.solution)
        for name, title, markup in helps[: now.help]:
            with st.container(key=f"help-{name}"):
                st.header(title, anchor=False)
                _show_html(name, markup)
                if name == helps[now.help - 1][0]:  # on a phone it is below the question, and may be off the screen
                    bring_into_view(f"help-{name}")
