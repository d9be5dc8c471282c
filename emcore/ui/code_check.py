"""The check of a student's own program against a run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import streamlit as st

from emcore.course.code_check import diagnosis, whole_class
from emcore.course.slips import Fault
from emcore.errors import listed
from emcore.io.spreadsheets import for_spreadsheet, write_table
from emcore.labs.protocol import Run
from emcore.labs.registry import in_code
from emcore.ui import jobs
from emcore.ui.shell import literal, refusing

DOUBTS = {
    "only the start": "**Only the start was compared.** Add a row for each iteration of your program.",
    "empty rows": (
        "**Some rows have no numbers.** The empty iterations are: {empty}. "
        "If your program wrote NA or nothing there, look for 0/0 or log 0."
    ),
    "nothing moves": (
        "**This does not test your EM.** In the cells that you gave, the lab's numbers never leave the start, "
        "so a program that does nothing agrees too."
    ),
    "too few digits": "**Too few digits to tell.** A wrong program could round to these numbers. Write six decimals.",
}


def _ranges(iterations: Iterable[int]) -> str:
    """Whole numbers, with each unbroken stretch as its ends.

    >>> _ranges([0, 1, 2, 2, 5])
    '0–2 and 5'
    """
    stretches = groupby(enumerate(sorted(set(iterations))), lambda pair: pair[1] - pair[0])
    numbers = [[number for _, number in stretch] for _, stretch in stretches]
    return listed([f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in numbers], 8)


def _named(faults: Iterable[Fault]) -> str:
    parts = defaultdict(list)
    for slip, part in faults:
        parts[slip.name].append(part)
    return "; ".join(name if where[0] in name else f"{name} ({', '.join(where)})" for name, where in parts.items())


def _unseen_slips(report: diagnosis.Report) -> Iterator[str]:
    """The slips that a program could have and still agree."""
    if report.hidden_by_rounding:
        yield f"Your rounding could hide these slips: {_named(report.hidden_by_rounding)}."
    if report.hidden_by_gaps:
        yield f"These slips would show only in cells that you left out: {_named(report.hidden_by_gaps)}."
    if report.hidden_by_example:
        better = f" The example “{report.better_example}” can." if report.better_example else ""
        yield f"**This run cannot reveal these slips:** {_named(report.hidden_by_example)}.{better}"


def _show_report(report: diagnosis.Report) -> None:
    if found := report.difference:
        where = f"**First difference:** iteration {found.iteration}, column {literal(found.column)}."
        values = f"You have {literal(found.theirs[:40])}, and the lab has {found.ours:.7g}."
        if found.slip:
            cause = f"**Likely slip: {found.slip.name}.** {found.slip.advice}"
        else:
            cause = "It matches no slip that EMstep knows. Step to that iteration in the lab, and compare the formulas."
        st.warning(f"{where} {values}\n\n{cause}")
    elif report.doubt:
        st.info("\n\n".join([DOUBTS[report.doubt].format(empty=_ranges(report.empty)), *_unseen_slips(report)]))
    else:
        verdict = "**No difference** in the numbers that were compared, to the digits that you wrote."
        st.success("\n\n".join([verdict, *_unseen_slips(report)]))
    if report.numbers:
        st.caption(
            f"Numbers that agree: {report.numbers:,}. Iterations: {_ranges(report.iterations)}. "
            f"Columns: {literal(listed([name[:40] for name in report.columns], 8))}."
        )
    for notice in report.notices:
        st.caption(literal(notice))


def _show_files(files: list[whole_class.Checked], key: str) -> None:
    """A table of the files if there are several, and then one file's report."""
    chosen = 0
    if len(files) > 1:
        rows = list(map(whole_class.row, files))
        st.markdown(whole_class.summary(files))
        st.dataframe(rows, hide_index=True, height=min(35 * len(rows) + 38, 318), placeholder="")
        table = for_spreadsheet(write_table(list(rows[0]), (list(row.values()) for row in rows)))
        st.download_button("The results (CSV)", table, "checked.csv", icon=":material/download:", on_click="ignore")
        chosen = st.selectbox(
            "Look at one file", range(len(files)), len(files) - 1, lambda i: files[i].name, key=f"{key} {len(files)}"
        )
    if report := files[chosen].report:
        _show_report(report)
    else:
        st.error(literal(files[chosen].refusal))


def checker(run: Run, key: str) -> None:
    """The form that takes a student's table. `key` tells it from others."""
    code = in_code(run)
    if reason := code.unchecked():
        st.info(reason)
        return
    names = code.column_names()
    st.markdown(
        "Write EM yourself, and save a table with a row for each iteration, where 0 is the start. "
        f"Six decimals are enough, and you may leave columns out. {code.settings()}"
    )
    st.code(
        ", ".join(["iteration", *(names if len(names) < 9 else [*names[:5], "…", names[-1]])]), None, wrap_lines=True
    )
    with st.container(horizontal=True):
        if data := code.data_file():
            content = for_spreadsheet(data[1]) if data[0].endswith(".csv") else data[1]
            st.download_button("The data", content, data[0], icon=":material/download:", on_click="ignore")
        first_row = jobs.for_download(diagnosis.first_row, run)
        st.download_button(
            "The header and row 0",
            lambda: for_spreadsheet(first_row()),
            "start.csv",
            icon=":material/download:",
            on_click="ignore",
        )
    label = "Your iterations (CSV), or a whole class's files or ZIP"
    if uploads := st.file_uploader(label, key=f"{key} iterations", max_upload_size=50, accept_multiple_files=True):
        # Choosing a file to look at runs the page again, and must not check them all again.
        checked, wanted = f"{key} checked", (run.scenario, [upload.file_id for upload in uploads])
        with refusing():
            if st.session_state.get(checked, (None,))[0] != wanted:
                files = [(upload.name, upload.getvalue()) for upload in uploads]
                st.session_state[checked] = wanted, jobs.run("Checking…", whole_class.check_all, run, files)
            _show_files(st.session_state[checked][1], key)
