"""The Practice page's Homework view."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from emcore import limits
from emcore.course.exercises import TOPICS, USUAL_TOPICS
from emcore.course.homework.files import zipped_homework
from emcore.errors import InputError
from emcore.language import phrase, tr, tr_in
from emcore.ui import jobs, tab
from emcore.ui.shell import refusing

FILES = {
    "`sheets.html`": phrase("Print it from a browser, and hand it out."),
    "`answers.csv`": phrase("Collect the answers under its headings, in a form or a spreadsheet. Then go to Grades."),
    "`key.html`, `key.csv`": phrase("The worked solutions and the answers, for you alone."),
    "`moodle.xml`": phrase("The same questions, to import into Moodle's question bank."),
}


@dataclass
class HomeworkSet:
    topics: Sequence[str] = USUAL_TOPICS
    variants: int = 4
    seed: int = field(default_factory=lambda: secrets.randbelow(2**32))
    made: bool = False  # False while the settings are being chosen


def current() -> HomeworkSet:
    return tab.recall_as("homework", HomeworkSet)


def _made(settings: HomeworkSet) -> tuple[str, bytes]:
    """A set's code and its download. The tab holds only the settings, so after a reload the set is made again."""
    wanted = tuple(settings.topics), settings.variants, settings.seed
    if st.session_state.get("homework", (None,))[0] != wanted:
        st.session_state["homework"] = wanted, *jobs.run(tr("Making the set…"), zipped_homework, *wanted)
    return st.session_state["homework"][1:]


def _choose(last: HomeworkSet) -> None:
    st.markdown(tr("Make up to {most} variants of a sheet, each with its own numbers.", most=limits.HOMEWORK_VARIANTS))
    with st.form("homework settings", border=False):
        # The boxes have no bounds and no default, since they would submit those in place of what was typed.
        st.session_state.setdefault("variants", last.variants)
        st.session_state.setdefault("homework seed", last.seed)
        with st.container(horizontal=True):
            count = st.number_input(tr("Variants"), value=None, step=1, width=160, key="variants")
            seed = st.number_input(tr("Seed"), value=None, step=1, width=220, key="homework seed")
        with st.expander(tr("Choose the topics"), expanded=tuple(last.topics) != USUAL_TOPICS):
            topics = tuple(
                name
                for name, topic in TOPICS.items()
                if st.checkbox(tr(topic.title), name in last.topics, f"set {name}")
            )
        submitted = st.form_submit_button(tr("Make the set"), type="primary")
    if submitted:
        with refusing():
            if count is None or seed is None:
                raise InputError(tr("Fill in both the number of variants and the seed."))
            _made(HomeworkSet(topics, count, seed))
            vars(last).update(topics=topics, variants=count, seed=seed, made=True)
            st.rerun()


def _offer(made: HomeworkSet) -> None:
    set_code, archive = _made(made)
    st.header(tr("Set {code}", code=set_code), anchor=False)
    titles = tr_in("between the items of a list", "; ").join(tr(TOPICS[topic].title) for topic in made.topics)
    st.markdown(
        tr("**Variants:** {n}. **Seed:** {seed}. **Topics:** {topics}", n=made.variants, seed=made.seed, topics=titles)
    )
    with st.container(horizontal=True):
        name, icon = f"homework-{set_code}.zip", ":material/download:"
        st.download_button(tr("Sheets and key"), archive, name, icon=icon, type="primary", on_click="ignore")
        st.button(tr("Change the settings"), on_click=setattr, args=(made, "made", False))
    rows = (f"| {files} | {tr(use)} |" for files, use in FILES.items())
    st.markdown("\n".join([tr("| In the download | What it is for |"), "|---|---|", *rows]))


def view() -> None:
    """Shows the settings or the set made from them, never both, so that the two cannot disagree."""
    with st.container():
        (_offer if current().made else _choose)(current())
    st.warning(
        tr("**Whoever has the seed can remake the key.** Keep it from your students, and make it hard to guess.")
    )
