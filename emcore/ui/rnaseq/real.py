"""Real data in the sidebar: uploads, and the search for a transcript in them."""

import streamlit as st

from emcore import scenario as sc
from emcore import uploads
from emcore.errors import InputError
from emcore.ui import jobs
from emcore.ui.form import Form
from emcore.ui.session import Lab, reopen
from emcore.ui.shell import literal, refusing

KINDS = {"run": "A salmon or kallisto run", "reads": "Transcripts and reads", "table": "A compatibility table"}
RUN_FILES = (
    "salmon, run with `--dumpEq` or `--dumpEqWeights`: `quant.sf` and `eq_classes.txt.gz`, with `meta_info.json`. "
    "kallisto: `abundance.tsv`, and either `pseudoalignments.ec` and `pseudoalignments.tsv`, "
    "or `matrix.ec` and `output.bus`."
)


def loaded() -> uploads.Transcriptome | None:
    """It outlives the lab's scenario, so that trying an example does not cost the user their upload."""
    return st.session_state.get("transcriptome")


def uploader(lab: Lab, form: Form) -> None:
    kind, files = form.choice("upload", "What you have", KINDS, "run"), {}
    turn = id(loaded())  # in the keys, so that the uploaders are empty again after a load
    if kind == "run":
        files = {
            file.name: file
            for file in st.file_uploader(
                "Its counts file and its class files", accept_multiple_files=True, help=RUN_FILES, key=f"run {turn}"
            )
        }
    labels = {
        "reads": {"transcripts": "Transcripts (FASTA)", "reads": "Single-end reads (FASTQ or FASTA)"},
        "table": {"table": "Table (CSV, TSV or Excel)"},
    }.get(kind, {})
    files |= {name: file for name, label in labels.items() if (file := st.file_uploader(label, key=f"{name} {turn}"))}
    gtf = None if kind == "table" else st.file_uploader("Exons (GTF), if you have them", key=f"gtf {turn}")
    if st.button("Load", type="primary", width="stretch", disabled=len(files) < max(len(labels), 1)):
        with refusing():
            contents = {name: file.getvalue() for name, file in files.items()}
            result = jobs.run("Reading…", uploads.load, kind, contents, gtf.getvalue() if gtf else None)
            if isinstance(result, sc.Matrix):
                reopen(sc.RnaSeq(data=result))
            st.session_state["transcriptome"] = result
            lab.drafts["searching"] = True
            st.rerun()


def search(lab: Lab, form: Form, whole: uploads.Transcriptome) -> sc.Classes:
    problem = whole.fit.problem
    unmatched = f" Another {problem.unmatched:,} matched nothing." if problem.unmatched else ""
    st.caption(f"Loaded: {len(problem.names):,} transcripts and {problem.n_reads:,.0f} reads.{unmatched}")
    query = form.text(f"query {id(whole)}", "Search for a transcript", "", placeholder="Part of its ID or name")
    matches = lab.kept("matches", (whole, query), lambda: whole.matches(query))
    chosen = st.selectbox(
        "Step through the group of",
        matches,
        format_func=whole.label,
        key=lab.key(f"transcript {id(whole)} {query}"),
        persist_state="session",
    )
    if whole.notices:
        with st.expander(f"Notices about the whole data ({len(whole.notices)})"):
            for notice in whole.notices:
                st.caption(literal(notice))
    if chosen is None:
        raise InputError(f"No transcript's name holds “{query[:60]}”. Try a shorter part of the name.")
    return lab.kept("group", (whole, chosen), lambda: whole.group(chosen))


def real_inputs(form: Form) -> sc.Classes | sc.RealGene:
    """The group chosen in the user's upload, or else the real data that the scenario came with."""
    lab, whole = form.lab, loaded()
    opened = isinstance(lab.base.data, sc.Classes | sc.RealGene)
    if whole and opened and not lab.drafts.get("searching") and st.button("Back to your upload", width="stretch"):
        lab.drafts["searching"] = True
    searching = whole is not None and (lab.drafts.get("searching") or not opened)
    above = st.container()
    with st.expander("Load your own data", expanded=not (searching or opened), key=f"upload {id(whole)}"):
        uploader(lab, form)
    with above:
        return search(lab, form, whole) if whole and searching else form.part
