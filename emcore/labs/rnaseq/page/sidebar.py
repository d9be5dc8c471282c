"""The RNA-seq lab's sidebar."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from emcore import limits
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.labs.rnaseq.page.editors import gene_inputs, matrix_inputs
from emcore.labs.rnaseq.page.real_data import real_inputs
from emcore.labs.rnaseq.run import reads_of
from emcore.labs.rnaseq.scenario import Data, GeneRecipe, Matrix, RealGene, RnaSeqScenario, UploadedGroup
from emcore.language import tr
from emcore.presets import presets_by_id
from emcore.ui.form import Form, filled, matched, number_cells, number_column
from emcore.ui.session import LabState
from emcore.ui.stopping import stopping_inputs


def _data_inputs(state: LabState[RnaSeqScenario], first: Data) -> Data:
    match first:
        case Matrix():
            return matrix_inputs(Form.of_data(state, first))
        case GeneRecipe():
            return gene_inputs(Form.of_data(state, first))
    return real_inputs(state, first)


def _typed_start(form: Form[RnaSeqScenario], data: Data) -> list[float]:
    names = reads_of(data).problem.names if isinstance(data, RealGene) else data.names
    even = round(1 / max(len(names), 1), 4)
    given = form.part.start if isinstance(form.part.start, tuple) else ()

    def table(shares: Sequence[float]) -> pd.DataFrame:
        return pd.DataFrame({"name": pd.Series(names, dtype="str"), "share": number_cells(shares)})

    st.caption(tr("These are scaled to sum to 1."))
    edited = form.table(
        "start",
        lambda: table(given if len(given) == len(names) else [even] * len(names)),
        {"name": tr("Transcript"), "share": number_column(tr("Starting α"))},
        names,
        lambda before, old: table([even] * len(names)).assign(
            share=[str(even) if k is None else before["share"].iloc[k] for k in matched(old, names)]
        ),
        num_rows="fixed",
        disabled=["name"],
        alt=tr("Starting shares"),
    )
    return filled(edited, "share", tr("Row {row} has no starting α."), tr("Row {row} has “{cell}” as its starting α."))


def inputs(state: LabState[RnaSeqScenario]) -> RnaSeqScenario:
    form, base = Form.of_settings(state, state.base), state.base.data
    opened = "example" if isinstance(base, UploadedGroup) else base.kind
    sources = {"matrix": tr("Table"), "gene": tr("Exons"), "example": tr("Real data")}
    source = form.choice("source", tr("Data"), sources, opened)
    first = (
        base
        if source == opened
        else next(p.scenario.data for p in presets_by_id(RNASEQ).values() if p.scenario.data.kind == source)
    )
    data, problem = None, None
    try:
        data = _data_inputs(state, first)
    except InputError as error:
        problem = error  # the settings below stay on screen while the data is mended

    reveal = state.base.reveal
    if isinstance(data, GeneRecipe) or getattr(data, "truth", None):
        reveal = form.switch("reveal", tr("Show the truth"))
    form_of = form.choice("form", tr("Formulas use shares of"), {"alpha": tr("Reads (α)"), "rho": tr("Molecules (ρ)")})
    began = state.base.start if isinstance(state.base.start, str) else "typed"
    with st.expander(tr("Start and stop"), expanded=began == "typed"):
        starts = {
            "alpha": tr("Equal shares of reads"),
            "rho": tr("Equal shares of molecules"),
            "typed": tr("Shares that I type"),
        }
        start: str | list[float] = form.choice("start", tr("Start from"), starts, began)
        stopping = stopping_inputs(form, "α", limits.RNASEQ_LAB_ITERATIONS)
        # The data that was opened keeps its scenario's choice. Of other data, only a real group jumps by default.
        jump = state.base.jump if data == base else isinstance(data, UploadedGroup)
        if isinstance(data, UploadedGroup):
            jump = form.switch(f"jump {jump}", tr("End with a jump to the maximum"), jump)
        if problem:
            raise problem
        if data and start == "typed":
            start = _typed_start(form, data)
    return sc.make(RnaSeqScenario, data=data, start=start, **stopping, jump=jump, form=form_of, reveal=reveal)
