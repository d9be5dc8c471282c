"""The RNA-seq lab's views."""

from functools import partial

import streamlit as st

from emcore import scenario as sc
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.labs.rnaseq.page.real_data import cached_group, latest_upload, transcriptome
from emcore.labs.rnaseq.page.sidebar import inputs
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.scenario import RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.stage.mechanism import dragged_start
from emcore.labs.rnaseq.views import maths, trust, why
from emcore.language import joined, phrase, tr
from emcore.presets import presets_by_id
from emcore.rnaseq.io.export import fitted_quant_sf
from emcore.ui import component, jobs, workbench
from emcore.ui.session import LAST, reopen
from emcore.ui.shell import literal
from emcore.ui.workbench import View

Shown = workbench.Shown[RnaSeqScenario, RnaSeqRun]
QUESTIONS = (
    phrase("**Why can counts be fractional?** A shared read is divided by λ, and a count adds up the parts."),
    phrase(
        "**Why can TPM be out of step with the counts?** A long transcript gives more reads a copy. "
        "TPM is 10⁶ ρ, which divides by the effective length."
    ),
    phrase(
        "**Why do similar transcripts swap reads between runs?** Few reads tell them apart, "
        "so chance moves many shared ones. Their profiles are flat, and their intervals wide."
    ),
    phrase(
        "**What does 95% mean?** If the sequencing were repeated many times, about 95% of the intervals would hold "
        "the transcript's true mean number of reads. The cut-off is chosen to give that share."
    ),
)


def _offer(shown: Shown, *examples: str) -> None:
    """Buttons that open the examples of these IDs in this view."""
    with st.container(horizontal=True):
        for preset in map(presets_by_id(RNASEQ).__getitem__, examples):
            if preset.scenario != shown.scenario and st.button(tr("Open “{title}”", title=tr(preset.title))):
                reopen(preset.scenario, view="why")


def _steps(shown: Shown) -> None:
    match component.event("stage"):
        case {"start": {"trough": int(k), "level": int(level) | float(level)}, "step": int(step)}:
            trace, problem = shown.run.trace, shown.run.problem
            if 0 <= k < len(problem.names) and 0 <= step < len(trace.steps):
                start = dragged_start(trace.params[trace.steps[step].params].alpha, problem, k, level)
                shown.restart(sc.changed(shown.scenario, start=start))
    shown.play("stage", shown.packed)


def _climb(shown: Shown) -> None:
    if len(shown.run.problem.names) not in (2, 3):
        st.info(tr("The likelihood can be drawn for two transcripts, as a curve, or for three, as a triangle."))
        _offer(shown, "steering", "five-reads")
        return
    if point := component.event("climb").get("point"):
        shown.restart(sc.changed(shown.scenario, start=point), LAST, view="why")
    shown.play("climb", shown.worked_out(why.climb, shown.run))


def _shortcuts(shown: Shown) -> None:
    figures, methods = shown.worked_out(why.shortcuts, shown.run)
    component.draw("shortcuts", figures)
    st.markdown(methods)
    _offer(shown, "three-isoforms", "nested")


def _speed(shown: Shown) -> None:
    (figures, updates, finished), trace = shown.worked_out(why.speed, shown.run), shown.run.trace
    if trace.converged:
        compared = tr(
            "Plain EM took **{iterations:,}** updates here, and accelerated EM took **{updates:,}**.",
            iterations=trace.iterations,
            updates=updates,
        )
    else:
        compared = tr(
            "Plain EM was stopped after **{iterations:,}** updates here, and accelerated EM took **{updates:,}**.",
            iterations=trace.iterations,
            updates=updates,
        )
    unfinished = "" if finished else tr("Accelerated EM was stopped there, with its steps not yet under ε.")
    stopping = (
        "" if trace.until == "parameters" else tr("Unlike this run, accelerated EM stops when no α changes by ε.")
    )
    how = tr(
        "It takes two EM steps, sees where they are heading and jumps ahead (SQUAREM). "
        "A jump that would lower log L is thrown away."
    )
    st.markdown(joined([compared, unfinished, stopping, how]))
    component.draw("speed", figures)
    _offer(shown, "slow")


def _why_it_works(shown: Shown) -> None:
    parts = {
        "the-climb": View(phrase("The climb"), _climb),
        "em-against-shortcuts": View(phrase("EM against shortcuts"), _shortcuts),
        "speeding-it-up": View(phrase("Speeding it up"), _speed),
    }
    workbench.tabs(shown, "why", parts)


def _how_sure(shown: Shown) -> None:
    found = shown.worked_out(trust.trust, shown.run)
    for notice in found.notices:
        st.info(literal(notice))
    above, chosen, names = st.container(), found.first, found.best.names
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        reading = st.container()
        if chosen is not None and len(found.choices) > 1:
            option = shown.state.option_widget("profile", found.choices, chosen, f"{names[chosen]} of {len(names)}")
            chosen = st.selectbox(
                tr("Draw the curve for"), found.choices, format_func=names.__getitem__, width=230, **option
            )
    with above:
        figures, said = shown.worked_out(trust.figures, found, chosen)
        component.draw("trust", figures)
    reading.markdown(said)
    names_stay = {next(iter(found.table)): st.column_config.TextColumn(pinned=True)}
    st.dataframe(found.table, hide_index=True, column_config=names_stay, alt=tr("The estimates at the maximum"))
    if found.footnotes:
        st.caption(literal(joined(found.footnotes)))
    with st.expander(tr("Questions about these numbers")), st.container(key="reading"):
        st.markdown("\n".join(f"- {tr(question)}" for question in QUESTIONS))


def _downloads(shown: Shown) -> None:
    problem, data = shown.run.problem, shown.scenario.data
    upload = shown.state.opened.drafts.get("searching", latest_upload())
    of_group = tr("Estimates for this group, with TPM within it (quant.sf)")
    label = of_group if isinstance(data, UploadedGroup) else tr("Estimates (quant.sf)")
    workbench.download(label, "quant.sf", jobs.for_download(fitted_quant_sf, problem))
    if not (upload and isinstance(data, UploadedGroup)):
        return
    if (whole := transcriptome(upload)).holds(data, partial(cached_group, upload)):
        workbench.download(
            tr("Estimates for the whole upload (quant.sf)"), "quant.sf", jobs.for_download(whole.quant_sf)
        )


def show() -> None:
    views: dict[str, View[RnaSeqScenario, RnaSeqRun]] = {
        "steps": View(phrase("Step through"), _steps),
        "why": View(phrase("Why it works"), _why_it_works),
        "sure": View(phrase("How sure?"), _how_sure),
        "maths": workbench.maths(maths.worked_derivation, maths.in_numpy),
    }
    workbench.show(RNASEQ, inputs, views, _downloads)
