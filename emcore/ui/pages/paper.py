"""The paper page: Huang's experiment, as saved and rerun live."""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace

import streamlit as st

from emcore import limits
from emcore.errors import InputError
from emcore.io.spreadsheets import for_spreadsheet
from emcore.language import joined, tr
from emcore.motif import experiment
from emcore.motif.experiment import Row
from emcore.paper import figures
from emcore.paper.conclusions import RULES, conclusions
from emcore.paper.results import Case, Results
from emcore.player.payload import Gallery
from emcore.ui import component, jobs, tab
from emcore.ui.shell import refusing


def _case_to_add(typed: str, results: Results) -> Case:
    match = re.fullmatch(r"\D*(\d{1,3})\D+(\d{1,3})\D*", typed)
    if not match:
        raise InputError(tr("Type l and d as two whole numbers, such as 13,4."))
    case = int(match[1]), int(match[2])
    if len({*results.cases, case}) > limits.EXPERIMENT_CASES:
        raise InputError(
            tr("The page holds at most {most} cases. Go back to the saved results first.", most=limits.EXPERIMENT_CASES)
        )
    return case


def _running(results: Results, cases: Sequence[Case], seed: int) -> Iterator[tuple[Results, str]]:
    """The results so far and what is being run, before each row and after the last. A new seed needs every case."""
    results = replace(results.without(cases), seed=seed)
    rows = jobs.stream(tr("Running…"), experiment.run, cases, results.samples, seed)
    turns = (
        tr("Now: {case}, {method}.", case=name, method=tr(experiment.LABELS[method]))
        for name in figures.named(cases)
        for method in experiment.METHODS
    )
    yield results, next(turns)
    for row in rows:
        results = results.with_new(row)
        yield results, next(turns, "")


def _show_rows(rows: Sequence[Row], key: str) -> None:
    component.draw(key, Gallery(figures.result_panels(rows), 2, 30))
    text = figures.accuracy(rows)[1]
    columns = dict(zip(figures.named(figures.cases_of(rows)), zip(*text.values(), strict=True), strict=True))
    st.table({tr("Performance coefficient"): list(text), **columns}, hide_index=True)


def page() -> None:
    work = tab.recall("paper")
    results = Results.from_plain(work) if work else Results.saved()
    st.title(tr("Huang's experiment"), anchor=False)
    with st.container(key="opening"):
        st.markdown(
            tr(
                "This page repeats a 2015 paper by **Huang Ying**, who tested how well EM finds a word hidden in DNA. "
                "Its rival there is **PROJECTION**, Buhler and Tompa's search, which starts EM from windows that agree "
                "at a few random positions. The **oracle** is our yardstick: it is told the word, and only has to find "
                "its copies."
            )
        )
        st.markdown(
            tr(
                "A sample is {sequences} random sequences of {letters} letters. Each hides a copy of one word of l "
                "letters with d of them changed, which is the case (l,d). A method's score, its performance "
                "coefficient, is 1 if it finds every copy exactly and 0 if it misses them all.",
                sequences=experiment.T,
                letters=experiment.N,
            )
        )
    with st.container(horizontal=True, gap="medium"):
        with st.form("rerun", border=False, width="content"), st.container(horizontal=True):
            # The box has no bounds, since it would submit its last value in place of one that it refuses.
            seed = st.number_input(
                tr("Seed"), value=None, step=1, placeholder=tr("Seed: random"), width=220, label_visibility="collapsed"
            )
            again = st.form_submit_button(tr("Rerun"), type="primary")
        with st.form("add", border=False, width="content"), st.container(horizontal=True):
            typed = st.text_input(
                tr("Another (l,d)"), placeholder=tr("Another (l,d): 14,4"), width=180, label_visibility="collapsed"
            )
            add = st.form_submit_button(tr("Add it"))
        download, reset = st.empty(), st.empty()
    status, caption, shown = st.container(), st.empty(), st.empty()
    with st.container(key="reading"):
        st.header(tr("What holds and what does not"), anchor=False)
        verdicts = st.empty()
        st.header(tr("Why (13,4) cannot be solved"), anchor=False)
        st.markdown(
            tr(
                "Random sequences hold words that look planted. With $q$ the chance that a random window is within $d$ "
                "of a given word, the expected number of words that turn up in all $t$ sequences of $n$ letters is "
                "$4^l\\,(1 - (1 - q)^{n-l+1})^t$. Once that nears 1, no method can tell which of them was planted."
            )
        )

    if again or add:
        with status, refusing():
            if again:
                cases, seed = results.cases, secrets.randbelow(10**6) if seed is None else seed
            else:
                cases, seed = [_case_to_add(typed, results)], results.seed
            download.button(tr("Results (CSV)"), icon=":material/download:", disabled=True)
            verdicts.markdown(tr("The conclusions follow when the run has finished."))
            for so_far, turn in _running(results, cases, seed):
                caption.caption(joined([so_far.caption(), turn, tr("A hard (l,d) takes minutes.")]))
                if so_far.rows:
                    with shown.container():
                        _show_rows(so_far.rows, f"live {len(so_far.rows)}")
                else:
                    shown.markdown(tr("No results yet."))
            # Only a finished run replaces the results, so Cancel brings the old ones back.
            results = so_far
            work.update(results.plain())

    file_name = f"huang-seed-{results.seed}.csv"
    download.download_button(
        tr("Results (CSV)"), for_spreadsheet(results.csv()), file_name, icon=":material/download:", on_click="ignore"
    )
    if work:
        reset.button(tr("Back to the saved results"), type="tertiary", on_click=work.clear)
    caption.caption(joined([results.caption(), tr("Bars are standard errors.")]))
    with shown.container():
        _show_rows(results.rows, "results")
    with verdicts.container():
        item = tr("**{verdict}: {claim}.** {evidence}")
        st.markdown("\n".join(f"- {item.format(**one._asdict())}" for one in conclusions(results)))
        st.caption(tr(RULES))
    component.draw("chance", Gallery([figures.chance_panel(results.cases)], 1, 17))
    st.caption(
        tr(
            "Reported values: Huang Ying, *EM algorithm of OOPS model in motif discovery problem*, 2015, "
            "doi:10.16400/j.cnki.kjdkx.2015.08.010 (10 samples); Buhler and Tompa, at second hand (100 samples). "
            "The saved results come from `python -m emcore.motif.experiment`."
        )
    )
