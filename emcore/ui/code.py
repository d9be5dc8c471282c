"""A run in code: the lines of `emcore` that reproduce it, and the check of a student's own program against it."""

import streamlit as st

from emcore.runs import MotifRun, Run
from emcore.teach import diagnosis
from emcore.teach.iterations import columns
from emcore.teach.snippet import snippet
from emcore.ui.shell import literal, refusing


def settings(run: Run) -> str:
    if not isinstance(run, MotifRun):
        return "The start is α in row 0."
    model = run.model
    parts = [model.kind.upper(), f"W = {model.windows.width}", f"β = {model.pseudocount:g} for each letter"]
    parts += ["both strands" if model.windows.both_strands else "one strand"]
    parts += ["a fitted background" if model.fit_background else "a uniform background"]
    return f"This run uses {', '.join(parts + [step.name.lower() for step in model.adjustments])}."


def show_report(report: diagnosis.Report) -> None:
    rows = f"{report.rows:,} row{'s' * (report.rows != 1)}"
    if (found := report.difference) is None:
        st.success(f"**No difference.** Your numbers match the lab's in {rows}, allowing for rounding.")
    else:
        where = f"iteration {found.iteration}, column {literal(found.column)}"
        values = f"You have {literal(found.theirs[:40])}, and the lab has {found.ours:.7g}."
        if found.slip:
            cause = f"**Likely slip: {found.slip.name}.** {found.slip.advice}"
        else:
            cause = "It matches no slip that EMstep knows. Step to that iteration in the lab, and compare the formulas."
        st.warning(f"**First difference:** {where}. {values}\n\n{cause}")
    for notice in report.notices:
        st.caption(literal(notice))


def checker(run: Run, key: str) -> None:
    names = columns(run)[0]
    st.markdown(
        "Write EM yourself, and save a table with a row for each iteration, where 0 is the start. "
        f"Rounding is fine, and you may leave columns out. {settings(run)}"
    )
    st.code(
        ", ".join(["iteration", *(names if len(names) < 9 else [*names[:5], "…", names[-1]])]), None, wrap_lines=True
    )
    with st.container(horizontal=True):
        if data := diagnosis.data_file(run):
            st.download_button("The data", data[1], data[0], icon=":material/download:", on_click="ignore")
        start = diagnosis.first_row(run)
        st.download_button("The header and row 0", start, "start.csv", icon=":material/download:", on_click="ignore")
    if upload := st.file_uploader("Your iterations (CSV)", key=f"{key} iterations", max_upload_size=20):
        with refusing():
            show_report(diagnosis.check(run, upload.getvalue()))


def view(run: Run) -> None:
    st.header("This run in Python", anchor=False)
    st.code(snippet(run), None, wrap_lines=True)  # the colours of Python's highlighting have too little contrast
    st.header("Check my code", anchor=False)
    checker(run, run.scenario.lab)
