"""The Practice page's Homework view."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from emcore import limits
from emcore.course.exercises import TOPICS, USUAL_TOPICS
from emcore.course.homework.files import zipped_homework
from emcore.errors import InputError
from emcore.ui import jobs, tab
from emcore.ui.shell import refusing

FILES = """
| In the download | What it is for |
|---|---|
| `sheets.html` | Print it from a browser, and hand it out. |
| `answers.csv` | Collect the answers under its headings, in a form or a spreadsheet. Then go to Grades. |
| `key.html`, `key.csv` | The worked solutions and the answers, for you alone. |
| `moodle.xml` | The same questions, to import into Moodle's question bank. |
"""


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
        st.session_state["homework"] = wanted, *jobs.run("Making the set…", zipped_homework, *wanted)
    return st.session_state["homework"][1:]


def _choose(last: HomeworkSet) -> None:
    st.markdown(f"Make up to {limits.HOMEWORK_VARIANTS} variants of a sheet, each with its own numbers.")
    with st.form("homework settings", border=False):
        # The boxes have no bounds and no default, since they would submit those in place of what was typed.
        st.session_state.setdefault("variants", last.variants)
        st.session_state.setdefault("homework seed", last.seed)
        with st.container(horizontal=True):
            count = st.number_input("Variants", value=None, step=1, width=160, key="variants")
            seed = st.number_input("Seed", value=None, step=1, width=220, key="homework seed")
        with st.expander("Choose the topics", expanded=tuple(last.topics) != USUAL_TOPICS):
            topics = tuple(
                name for name, topic in TOPICS.items() if st.checkbox(topic.title, name in last.topics, f"set {name}")
            )
        submitted = st.form_submit_button("Make the set", type="primary")
    if submitted:
        with refusing():
            if count is None or seed is None:
                raise InputError("Fill in both the number of variants and the seed.")
            _made(HomeworkSet(topics, count, seed))
            vars(last).update(topics=topics, variants=count, seed=seed, made=True)
            st.rerun()


def _offer(made: HomeworkSet) -> None:
    set_code, archive = _made(made)
    st.header(f"Set {set_code}", anchor=False)
    titles = "; ".join(TOPICS[topic].title for topic in made.topics)
    st.markdown(f"**Variants:** {made.variants}. **Seed:** {made.seed}. **Topics:** {titles}")
    with st.container(horizontal=True):
        name, icon = f"homework-{set_code}.zip", ":material/download:"
        st.download_button("Sheets and key", archive, name, icon=icon, type="primary", on_click="ignore")
        st.button("Change the settings", on_click=setattr, args=(made, "made", False))
    st.markdown(FILES)


def view() -> None:
    """Shows the settings or the set made from them, never both, so that the two cannot disagree."""
    with st.container():
        (_offer if current().made else _choose)(current())
    st.warning("**Whoever has the seed can remake the key.** Keep it from your students, and make it hard to guess.")
