"""The Learn page: one lesson at a time, each with an address of its own."""

import streamlit as st

from emcore.course.glossary import glossary
from emcore.course.lesson_payload import (
    Neighbour,
    in_language,
    lab_link,
    lab_scenario,
    lab_view,
    lesson_payload,
    neighbours,
)
from emcore.course.lessons import Lesson, course
from emcore.errors import InputError
from emcore.language import joined, per_language, tr
from emcore.player.payload import Prose, pack
from emcore.ui import component, tab
from emcore.ui.session import open_and_go
from emcore.ui.shell import literal, refusing


@per_language(64)
def _packed(lesson: Lesson, beside: tuple[Neighbour, ...]) -> str:
    """Shared by the whole class."""
    return pack(lesson_payload(lesson, beside, in_language("learn?lesson={}"), lab_link), level=7)


def _go(slug: str) -> None:
    tab.recall("learn")["lesson"] = slug


def _open_lab(lesson: Lesson, question: int, run: int, step: int, cell: str | None) -> None:
    if 0 <= question < len(lesson.questions) and 0 <= run < len(runs := lesson.questions[question].runs):
        open_and_go(lab_scenario(runs[run]), step, view=lab_view(runs[run]), cell=cell)


def _show_glossary() -> None:
    component.draw("glossary", Prose(glossary()))


def page() -> None:
    lessons, opened = course(), component.event("lesson").get("open")
    if (arrived := tab.arrival()) and "lesson" in arrived.parts:
        _go(arrived.parts["lesson"])
    if isinstance(opened, dict) and "lesson" in opened:
        _go(str(opened["lesson"]))
    slugs, problems = list(lessons.lessons), lessons.problems
    slug = tab.recall("learn").get("lesson")
    if slug is not None and slug not in slugs:
        problems.append(tr("There is no lesson “{name}”. Choose one from the list.", name=slug[:60]))
    with refusing():
        if not slugs:
            st.title(tr("Learn"), anchor=False)
            raise InputError(joined(problems) or tr("There are no lesson files in assets/lessons."))
        _go(slug := slug if slug in slugs else slugs[0])
        match place := opened or {}:
            case {"question": int(question), "run": int(run)}:
                _open_lab(lessons.lessons[slug], question, run, int(place.get("step", 0)), place.get("cell"))
        tab.address(slug, lesson=slug)
        tab.save()  # before the lesson shows, or an early Back would skip the one before it

        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(literal(lessons.heading(slug)), width="content", anchor=False)
            st.space("stretch")
            st.selectbox(
                tr("Lesson"),
                slugs,
                slugs.index(slug),
                format_func=lessons.heading,
                key=f"after {slug}",  # so that a choice made in one lesson is not made again after Back
                on_change=lambda: _go(st.session_state[f"after {slug}"]),
                label_visibility="collapsed",
                width=270,
            )
            if st.button(tr("Glossary")):
                st.dialog(tr("Glossary"), width="large")(_show_glossary)()
        with st.container():
            for problem in problems:
                st.warning(literal(problem))
        component.draw("lesson", _packed(lessons.lessons[slug], neighbours(lessons, slug)))
