"""The Learn page: one lesson at a time, each with an address of its own."""

from functools import lru_cache

import streamlit as st

from emcore import links
from emcore.errors import InputError
from emcore.figures.panel import Json
from emcore.teach.lesson_stage import lab_scenario, lab_words, lesson_payload, neighbours
from emcore.teach.lessons import Lesson, Showing, course, glossary
from emcore.teach.stage import pack
from emcore.ui import component
from emcore.ui.session import open_and_go
from emcore.ui.shell import literal, refusing


def lab_link(showing: Showing) -> Json:
    scenario = lab_scenario(showing)
    return {"text": lab_words(showing), "href": f"{scenario.lab}?s={links.to_link(scenario)}"}


@lru_cache(maxsize=64)
def packed(lesson: Lesson, beside: tuple[tuple[str, str, str], ...]) -> str:
    """Shared by the whole class."""
    return pack(lesson_payload(lesson, beside, "learn?lesson={}", lab_link))


def go(slug: str) -> None:
    st.query_params["lesson"] = slug


def open_lab(lesson: Lesson, question: int, run: int) -> None:
    if 0 <= question < len(lesson.questions) and 0 <= run < len(runs := lesson.questions[question].runs):
        open_and_go(lab_scenario(runs[run]), view="why" if runs[run].view == "climb" else "steps")


@st.dialog("Glossary", width="large")
def show_glossary() -> None:
    component.draw("glossary", {"kind": "html", "html": glossary()})


def page() -> None:
    lessons, opened = course(), component.event("lesson").get("open")
    if isinstance(opened, dict) and "lesson" in opened:
        go(str(opened["lesson"]))
    slugs, problems = list(lessons.lessons), lessons.problems
    slug = st.query_params.get("lesson", st.session_state.get("last lesson"))
    if slug is not None and slug not in slugs:
        problems.append(f"There is no lesson “{slug[:60]}”. Choose one from the list.")
    with refusing():
        if not slugs:
            st.title("Learn", anchor=False)
            raise InputError(" ".join(problems) or "There are no lesson files in assets/lessons.")
        slug = st.session_state["last lesson"] = slug if slug in slugs else slugs[0]
        match opened:
            case {"question": int(question), "run": int(run)}:
                open_lab(lessons.lessons[slug], question, run)

        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(literal(lessons.heading(slug)), width="content", anchor=False)
            st.space("stretch")
            st.session_state["chosen lesson"] = slug
            st.selectbox(
                "Lesson",
                slugs,
                format_func=lessons.heading,
                key="chosen lesson",
                on_change=lambda: go(st.session_state["chosen lesson"]),
                label_visibility="collapsed",
                width=270,
            )
            if st.button("Glossary"):
                show_glossary()
        with st.container():
            for problem in problems:
                st.warning(literal(problem))
        component.address(lesson=slug)
        component.draw("lesson", packed(lessons.lessons[slug], neighbours(lessons, slug)))
