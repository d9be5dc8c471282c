"""The paper page: Huang's experiment, as saved and rerun live."""

import re
import secrets
from collections.abc import Sequence
from itertools import chain

import streamlit as st

from emcore.errors import InputError
from emcore.figures import paper as figures
from emcore.motif import experiment
from emcore.motif.experiment import Row
from emcore.teach.stage import gallery
from emcore.ui import component, jobs
from emcore.ui.shell import refusing

MOST_CASES = 12


def mean(rows: Sequence[Row], method: str, field: str = "performance") -> float:
    values = [getattr(row, field) for row in rows if row.method == method]
    return sum(values) / len(values)


def verdicts(rows: Sequence[Row]) -> str:
    """The paper's claims beside the saved results."""
    first, last = (
        [row for row in rows if (row.length, row.mutations) == case]
        for case in (experiment.CASES[0], experiment.CASES[-1])
    )
    projection = " to ".join(f"{mean(part, 'PROJECTION', 'seconds'):.2f}" for part in (first, last))
    score = {method: f"{mean(rows, method):.2f}" for method in experiment.METHODS}
    return f"""
- **Holds: longer motifs are easier.** Even the oracle, which is told the consensus, scores only
  {mean(first, "Oracle"):.2f} at (12,3), because chance look-alikes compete with the sites. At (24,7) it scores
  {mean(last, "Oracle"):.2f}.
- **Holds, but not for EM alone: the reported accuracy.** Huang does not say how EM was started. Over the five cases,
  one random start averages {score["EM, one start"]} and the best start {score["EM, best start"]}. It takes a search
  over words, and a last step that is not EM, to reach {score["Search"]}. The oracle averages {score["Oracle"]}.
- **Does not hold: EM is more accurate than PROJECTION.** The paper's own table has three ties and two losses. Here
  PROJECTION averages {score["PROJECTION"]}.
- **Half holds: EM's time grows slowly with l, and PROJECTION's quickly.** From (12,3) to (24,7), one run of EM stays
  near {mean(rows, "EM, one start", "seconds"):.2f} s. But our PROJECTION goes from {projection} s, since it stops once
  a consensus is within d of every sequence. The paper's own times are lost, so none are drawn.
"""


def case_of(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"\D*(\d{1,3})\D+(\d{1,3})\D*", typed)
    if not match:
        raise InputError("Type l and d as two whole numbers, such as 13,4.")
    return int(match[1]), int(match[2])


def results(rows: Sequence[Row], key: str) -> None:
    component.draw(key, gallery(figures.result_panels(rows), 2, 30))
    text = figures.accuracy(rows)[1]
    columns = dict(zip(figures.named(figures.cases_of(rows)), zip(*text.values(), strict=True), strict=True))
    st.table({"Performance coefficient": list(text), **columns}, hide_index=True)


def page() -> None:
    saved = experiment.saved()
    state = st.session_state.setdefault(
        "paper", {"seed": saved.seed, "rows": list(saved.rows), "cases": list(experiment.CASES)}
    )
    st.title("Huang's experiment", anchor=False)
    st.markdown(
        f"Each sample is {experiment.T} random sequences of {experiment.N} letters. Each sequence hides a copy of one "
        "word of l letters, with d of them changed. A performance coefficient of 1 means that every site was found."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        again = st.button("Rerun on a new seed", type="primary")
        with st.form("add", border=False, width="content"), st.container(horizontal=True):
            typed = st.text_input(
                "Another (l,d)", placeholder="Another (l,d): 14,4", width=180, label_visibility="collapsed"
            )
            add = st.form_submit_button("Add it")
        caption = st.empty()
    status, shown = st.container(), st.empty()

    with status, refusing():
        if add and len(state["cases"]) >= MOST_CASES:
            raise InputError(f"The page holds at most {MOST_CASES} cases. Reload it to begin again.")
        if again or add:
            cases = state["cases"] if again else [case_of(typed)]
            seed = secrets.randbelow(10**6) if again else state["seed"]
            rows = [row for row in state["rows"] if (row.length, row.mutations) not in cases]
            turns = [
                f"({length},{mutations}), {method}" for length, mutations in cases for method in experiment.METHODS
            ]
            finished = jobs.stream("Running…", experiment.run, cases, saved.samples, seed)
            for n, row in enumerate(chain([None], finished)):
                rows += [row] if row else []
                if n < len(turns):
                    caption.caption(f"Seed {seed}. Now: {turns[n]}. A hard (l,d) takes minutes.")
                if rows:
                    with shown.container():
                        results(rows, f"live {n}")
            # Only a finished run replaces the results, so Cancel brings the old ones back.
            state.update(seed=seed, rows=rows, cases=sorted({*state["cases"], *cases}))

    where = "saved with the app" if state["rows"] == list(saved.rows) else "run here"
    caption.caption(f"Seed {state['seed']}, {saved.samples} samples of each (l,d), {where}. Bars are standard errors.")
    with shown.container():
        results(state["rows"], "results")
    with st.container(key="reading"):
        st.header("What holds and what does not", anchor=False)
        st.markdown(verdicts(saved.rows))
        st.header("Why (13,4) cannot be solved", anchor=False)
        st.markdown(
            "Random sequences hold words that look planted. With $q$ the chance that a random window is within $d$ of "
            "a given word, the expected number of words that turn up in all $t$ sequences of $n$ letters is "
            "$4^l\\,(1 - (1 - q)^{n-l+1})^t$. Once that nears 1, no method can tell which of them was planted."
        )
    component.draw("chance", gallery([figures.chance_panel(figures.cases_of(state["rows"]))], 1, 17))
    st.caption(
        "Reported values: Huang Ying, *EM algorithm of OOPS model in motif discovery problem*, 2015, "
        "doi:10.16400/j.cnki.kjdkx.2015.08.010 (10 samples); Buhler and Tompa, at second hand (100 samples). "
        "The saved results come from `python -m emcore.motif.experiment`."
    )
