"""The Practice page's Grades view."""

from dataclasses import dataclass

import streamlit as st

from emcore.course.homework.report import Report, report
from emcore.errors import InputError
from emcore.io.spreadsheets import for_spreadsheet
from emcore.language import joined, tr
from emcore.server import held, insides
from emcore.ui import jobs, tab
from emcore.ui.pages.practice import homework
from emcore.ui.shell import literal, refusing

MOST_SLIPS = 5


@dataclass
class Grading:
    seed: str | None = None  # as typed. If none was, the box shows the seed of the set that this tab made
    name: str = ""  # of the file of answers
    data: str = ""  # the name under which the tab holds it
    uploads: int = 0  # in the uploader's key, so that it is empty again after each file


def _inputs(now: Grading) -> str:
    """Takes the file, and returns the seed."""
    uploader, last = f"answers {now.uploads}", homework.current()

    def take_file() -> None:
        if upload := st.session_state[uploader]:
            vars(now).update(name=upload.name, data=held.offer(upload.getvalue()), uploads=now.uploads + 1)
            insides.release(upload)

    st.session_state["grading seed"] = now.seed or (str(last.seed) if last.made else "")
    narrow, wide = st.columns([1, 3])
    seed = narrow.text_input(
        tr("Seed"),
        key="grading seed",
        on_change=lambda: setattr(now, "seed", st.session_state["grading seed"]),
        placeholder=tr("See key.html"),
        autocomplete="off",
    )
    label = tr("The class's answers (CSV or .xlsx), under the headings of answers.csv")
    wide.file_uploader(label, key=uploader, on_change=take_file, max_upload_size=20)
    return seed.strip().rstrip(".")


def _graded(data: str, seed: str) -> Report:
    if not (seed.isdecimal() and len(seed) <= 10):
        raise InputError(tr("Type the homework's seed, which is the number at the top of key.html."))
    if st.session_state.get("graded", (None,))[0] != (data, seed):
        st.session_state["graded"] = (data, seed), jobs.run(tr("Grading…"), report, tab.fetch(data), int(seed))
    return st.session_state["graded"][1]


def _student_table(graded: Report) -> None:
    """The rows that need a look come first."""
    rows = [row | {"look": joined([str(row["unreadable"]), str(row["notes"])])} for row in graded.rows]
    columns = {
        "student": st.column_config.TextColumn(tr("Student")),
        "variant": st.column_config.NumberColumn(tr("Variant"), width=70),
        "score": st.column_config.NumberColumn(tr("Score"), width=50),
        "look": st.column_config.TextColumn(tr("Needs a look"), width=500),
        "slips": st.column_config.TextColumn(tr("Slips"), width=500),
    }
    shown = [name for name in columns if any(row[name] != "" for row in rows)]
    rows.sort(key=lambda row: not row["look"])
    st.dataframe(rows, hide_index=True, placeholder="", column_order=shown, column_config=columns)


def _show(graded: Report) -> None:
    outcome, slips = st.columns(2, gap="large")
    with outcome:
        for warning in graded.warnings:
            st.warning(literal(warning))
        st.markdown(graded.summary)
        table, icon = for_spreadsheet(graded.csv()), ":material/download:"
        st.download_button(tr("Grades (CSV)"), table, "grades.csv", icon=icon, type="primary", on_click="ignore")
    if graded.slips:
        lines = (f"| {slip.name} | {slip.topic} | {slip.students:,} |" for slip in graded.slips[:MOST_SLIPS])
        slips.markdown("\n".join([tr("| Commonest slips | Topic | Students |"), "|---|---|--:|", *lines]))
    _student_table(graded)
    st.caption(literal(joined(graded.notices)))


def view() -> None:
    now = tab.recall_as("grading", Grading)
    seed = _inputs(now)
    if not now.data:
        st.markdown(tr("Upload the answers to a set from Homework, and get each student's score and slips."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(tr("In use: {name}", name=now.name))
        st.button(tr("Remove"), type="tertiary", on_click=lambda: vars(now).update(name="", data=""))
    with refusing():
        _show(_graded(now.data, seed))
