"""Real data in the sidebar: uploads, and the search for a transcript in them."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from emcore.errors import InputError, NothingToShow
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import Matrix, RealGene, RnaSeqScenario, UploadedGroup
from emcore.server import held, insides
from emcore.server.cache import ByteCache
from emcore.ui import jobs, tab
from emcore.ui.form import Form
from emcore.ui.session import LabState, reopen
from emcore.ui.shell import literal, refusing

T = TypeVar("T")
KINDS = {"run": "A salmon or kallisto run", "reads": "Transcripts and reads", "table": "A compatibility table"}
RUN_FILES = (
    "salmon, run with `--dumpEq` or `--dumpEqWeights`: `quant.sf` and `eq_classes.txt.gz`, with `meta_info.json`. "
    "kallisto: `abundance.tsv`, with `matrix.ec` and the `.bus` file from `kallisto bus -x bulk`."
)
BYTES_A_NUMBER = 40  # in a scenario, which holds Python's own numbers

# All users share these, so a class that loads one run has it in memory once. Each tab holds its own copy as bytes.
_unpacked = ByteCache(250 * 2**20)
_loaded_from = ByteCache(2**20)
_unpacking = Lock()


def latest_upload() -> str | None:
    """Its name in `held`. It outlives the lab's scenario, so trying an example does not cost the user their upload."""
    return tab.recall("upload").get("name")


def _shared(key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
    """One user makes it, and those who ask meanwhile wait for that."""
    if (found := _unpacked.get(key)) is None:
        with _unpacking:
            if (found := _unpacked.get(key)) is None:
                _unpacked.put(key, found := make(), size(found))
    return found


def transcriptome(name: str) -> uploads.Transcriptome:
    if found := _unpacked.get(name):
        return found
    data = tab.fetch(name)
    return _shared(name, lambda: uploads.Transcriptome.from_bytes(data), lambda made: made.nbytes)


def _size_of_group(group: UploadedGroup) -> int:
    return BYTES_A_NUMBER * (2 * len(group.members) + 6 * len(group.names))


def _load(kind: str, files: Mapping[str, UploadedFile], gtf: UploadedFile | None) -> str | Matrix:
    """The name of the fitted upload in `held`, or a table for the editor. The same files are not fitted twice."""
    every = {**files, "": gtf} if gtf else files
    digest = kind, *sorted((name, hashlib.sha256(file.getvalue()).digest()) for name, file in every.items())
    result = _loaded_from.get(digest)
    if result is None or held.cached(result) is None:
        contents = {name: file.getvalue() for name, file in files.items()}
        result = jobs.run("Reading…", uploads.load_as_bytes, kind, contents, gtf.getvalue() if gtf else None)
        if isinstance(result, bytes):
            _loaded_from.put(digest, result := held.offer(result), 1000)
    for file in every.values():
        insides.release(file)
    return result


def _uploader(form: Form[UploadedGroup | RealGene], turn: int) -> None:
    """`turn` is in the keys, so that the uploaders are empty again after a load."""
    kind, files = form.choice("upload", "What you have", KINDS, "run"), {}
    if kind == "run":
        label = "Its counts file and its class files"
        chosen = st.file_uploader(
            label, accept_multiple_files=True, help=f"{RUN_FILES} {uploads.SHRINKING['run']}", key=f"run {turn}"
        )
        files = {file.name: file for file in chosen}
    labels = {
        "reads": {"transcripts": "Transcripts (FASTA)", "reads": "Single-end reads (FASTQ or FASTA)"},
        "table": {"table": "Table (CSV, TSV or Excel)"},
    }.get(kind, {})

    def one_file(name: str, label: str) -> UploadedFile | None:
        return st.file_uploader(label, key=f"{name} {turn}", help=uploads.SHRINKING.get(name))

    files |= {name: file for name, label in labels.items() if (file := one_file(name, label))}
    gtf = None if kind == "table" else one_file("gtf", "Exons (GTF), if you have them")
    if st.button("Load", type="primary", width="stretch", disabled=len(files) < max(len(labels), 1)):
        with refusing():
            result = _load(kind, files, gtf)
            tab.recall("upload")["turn"] = turn + 1
            if isinstance(result, Matrix):
                reopen(RnaSeqScenario(data=result, reveal=result.truth is not None))
            tab.recall("upload")["name"] = form.values["searching"] = result
            st.rerun()


def _search(state: LabState[RnaSeqScenario], name: str) -> UploadedGroup:
    whole, form = transcriptome(name), Form.of_data(state, None)
    problem = whole.fit.problem
    unmatched = f" Another {problem.unmatched:,} matched nothing." if problem.unmatched else ""
    st.caption(f"Loaded: {len(problem.names):,} transcripts and {problem.n_reads:,.0f} reads.{unmatched}")
    upload = name[-8:]
    query = form.text(f"query {upload}", "Search for a transcript", "", placeholder="Part of its ID, name or gene")
    matches = _shared((name, query), lambda: {k: whole.label(k) for k in whole.matches(query)}, lambda _: 10_000)
    if not matches:
        raise InputError(f"No transcript's name holds “{query[:60]}”. Try a shorter part of the name.")
    chosen = form.choice(f"transcript {upload} {query}", "Transcript to follow", matches, -1, listed=True)
    if whole.notices:
        with st.expander(f"Notices about the whole data ({len(whole.notices)})"):
            for notice in whole.notices:
                st.caption(literal(notice))
    if not whole.has_reads(chosen):
        raise NothingToShow(f"No read fits {problem.names[chosen]}, so its count is 0 and EM has nothing to share out.")
    return _shared((name, chosen), lambda: whole.group(chosen), _size_of_group)


def real_inputs(state: LabState[RnaSeqScenario], first: UploadedGroup | RealGene) -> UploadedGroup | RealGene:
    """The group chosen in the user's upload, or else the real data that the scenario came with."""
    form = Form.of_data(state, first)
    latest, turn = latest_upload(), tab.recall("upload").get("turn", 0)
    opened = isinstance(state.base.data, UploadedGroup | RealGene)
    if latest and "searching" not in form.values and (not opened or st.button("Back to your upload", width="stretch")):
        form.values["searching"] = latest
    searching, above = form.values.get("searching"), st.container()
    with st.expander("Load your own data", expanded=not (searching or opened), key=f"upload {turn}"):
        _uploader(form, turn)
    with above:
        return _search(state, searching) if searching else form.part
