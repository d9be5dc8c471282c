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
from emcore.language import joined, phrase, tr, tr_in
from emcore.ui import jobs
from emcore.ui.shell import literal, refusing

DOUBTS = {
    "only the start": phrase("**Only the start was compared.** Add a row for each iteration of your program."),
    "empty rows": phrase(
        "**Some rows have no numbers.** The empty iterations are: {empty}. "
        "If your program wrote NA or nothing there, look for 0/0 or log 0."
    ),
    "nothing moves": phrase(
        "**This does not test your EM.** In the cells that you gave, the lab's numbers never leave the start, "
        "so a program that does nothing agrees too."
    ),
    "too few digits": phrase(
        "**Too few digits to tell.** A wrong program could round to these numbers. Write six decimals."
    ),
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
    """Each slip with the parts of the program that could have it, unless its name already says which."""
    parts = defaultdict(list)
    for slip, part in faults:
        parts[slip.name].append(part)
    comma, semicolon = tr_in("between the items of a list", ", "), tr_in("between the items of a list", "; ")
    return semicolon.join(
        tr(name) if where[0] in name else tr("{slip} ({details})", slip=tr(name), details=comma.join(map(tr, where)))
        for name, where in parts.items()
    )


def _unseen_slips(report: diagnosis.Report) -> Iterator[str]:
    """The slips that a program could have and still agree."""
    if report.hidden_by_rounding:
        yield tr("Your rounding could hide these slips: {slips}.", slips=_named(report.hidden_by_rounding))
    if report.hidden_by_gaps:
        yield tr(
            "These slips would show only in cells that you left out: {slips}.", slips=_named(report.hidden_by_gaps)
        )
    if report.hidden_by_example:
        hidden = tr("**This run cannot reveal these slips:** {slips}.", slips=_named(report.hidden_by_example))
        better = tr("The example “{title}” can.", title=tr(report.better_example)) if report.better_example else ""
        yield joined([hidden, better])


def _show_report(report: diagnosis.Report) -> None:
    if found := report.difference:
        where = tr(
            "**First difference:** iteration {iteration}, column {column}. "
            "You have {theirs}, and the lab has {ours:.7g}.",
            iteration=found.iteration,
            column=literal(found.column),
            theirs=literal(found.theirs[:40]),
            ours=found.ours,
        )
        if found.slip:
            cause = tr("**Likely slip: {slip}.** {advice}", slip=tr(found.slip.name), advice=tr(found.slip.advice))
        else:
            cause = tr(
                "It matches no slip that EMstep knows. Step to that iteration in the lab, and compare the formulas."
            )
        st.warning(f"{where}\n\n{cause}")
    elif report.doubt:
        st.info("\n\n".join([tr(DOUBTS[report.doubt], empty=_ranges(report.empty)), *_unseen_slips(report)]))
    else:
        verdict = tr("**No difference** in the numbers that were compared, to the digits that you wrote.")
        st.success("\n\n".join([verdict, *_unseen_slips(report)]))
    if report.numbers:
        st.caption(
            tr(
                "Numbers that agree: {n:,}. Iterations: {iterations}. Columns: {columns}.",
                n=report.numbers,
                iterations=_ranges(report.iterations),
                columns=literal(listed([name[:40] for name in report.columns], 8)),
            )
        )
    for notice in report.notices:
        st.caption(literal(notice))


def _show_files(files: list[whole_class.Checked], key: str) -> None:
    """A table of the files if there are several, and then one file's report."""
    chosen = 0
    if len(files) > 1:
        rows = list(map(whole_class.row, files))
        st.markdown(whole_class.summary(files))
        labels = {"file": tr("file"), "result": tr("result"), "likely slip": tr("likely slip"), "detail": tr("detail")}
        st.dataframe(rows, hide_index=True, height=min(35 * len(rows) + 38, 318), placeholder="", column_config=labels)
        table = for_spreadsheet(write_table(list(rows[0]), (list(row.values()) for row in rows)))
        st.download_button(tr("The results (CSV)"), table, "checked.csv", icon=":material/download:", on_click="ignore")
        chosen = st.selectbox(
            tr("Look at one file"),
            range(len(files)),
            len(files) - 1,
            lambda i: files[i].name,
            key=f"{key} {len(files)}",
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
    task = tr(
        "Write EM yourself, and save a table with a row for each iteration, where 0 is the start. "
        "Six decimals are enough, and you may leave columns out."
    )
    st.markdown(joined([task, code.settings()]))
    st.code(
        ", ".join(["iteration", *(names if len(names) < 9 else [*names[:5], "…", names[-1]])]), None, wrap_lines=True
    )
    with st.container(horizontal=True):
        if data := code.data_file():
            content = for_spreadsheet(data[1]) if data[0].endswith(".csv") else data[1]
            st.download_button(tr("The data"), content, data[0], icon=":material/download:", on_click="ignore")
        first_row = jobs.for_download(diagnosis.first_row, run)
        st.download_button(
            tr("The header and row 0"),
            lambda: for_spreadsheet(first_row()),
            "start.csv",
            icon=":material/download:",
            on_click="ignore",
        )
    label = tr("Your iterations (CSV), or a whole class's files or ZIP")
    if uploads := st.file_uploader(label, key=f"{key} iterations", max_upload_size=50, accept_multiple_files=True):
        # Choosing a file to look at runs the page again, and must not check them all again.
        checked, wanted = f"{key} checked", (run.scenario, [upload.file_id for upload in uploads])
        with refusing():
            if st.session_state.get(checked, (None,))[0] != wanted:
                files = [(upload.name, upload.getvalue()) for upload in uploads]
                st.session_state[checked] = wanted, jobs.run(tr("Checking…"), whole_class.check_all, run, files)
            _show_files(st.session_state[checked][1], key)
