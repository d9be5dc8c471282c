"""Real data in the sidebar: uploads, and the search for a transcript in them."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from emcore import language
from emcore.errors import InputError, NothingToShow
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import Matrix, RealGene, RnaSeqScenario, UploadedGroup
from emcore.language import joined, phrase, tr
from emcore.server import held, insides
from emcore.server.cache import ByteCache
from emcore.ui import jobs, tab
from emcore.ui.form import Form
from emcore.ui.session import LabState, reopen
from emcore.ui.shell import literal, refusing

T = TypeVar("T")
RUN_FILES = phrase(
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


def cached_group(name: str, transcript: int) -> UploadedGroup:
    """A transcript's group in the upload of this name."""
    whole = transcriptome(name)  # outside `_shared`, whose lock it may need
    return _shared((name, transcript), lambda: whole.group(transcript), _size_of_group)


def _load(kind: str, files: Mapping[str, UploadedFile], gtf: UploadedFile | None) -> str | Matrix:
    """The name of the fitted upload in `held`, or a table for the editor. The same files are not fitted twice."""
    every = {**files, "": gtf} if gtf else files
    hashes = sorted((name, hashlib.sha256(file.getvalue()).digest()) for name, file in every.items())
    digest = kind, *hashes
    result = _loaded_from.get(digest)
    if result is None or held.cached(result) is None:
        contents = {name: file.getvalue() for name, file in files.items()}
        result = jobs.run(tr("Reading…"), uploads.load_as_bytes, kind, contents, gtf.getvalue() if gtf else None)
        if isinstance(result, bytes):
            _loaded_from.put(digest, result := held.offer(result), 1000)
    for file in every.values():
        insides.release(file)
    return result


def _uploader(form: Form[UploadedGroup | RealGene], turn: int) -> None:
    """`turn` is in the keys, so that the uploaders are empty again after a load."""
    kinds = {
        "run": tr("A salmon or kallisto run"),
        "reads": tr("Transcripts and reads"),
        "table": tr("A compatibility table"),
    }
    kind, files = form.choice("upload", tr("What you have"), kinds, "run"), {}
    if kind == "run":
        label, hint = tr("Its counts file and its class files"), joined([tr(RUN_FILES), tr(uploads.SHRINKING["run"])])
        chosen = st.file_uploader(label, accept_multiple_files=True, help=hint, key=f"run {turn}")
        files = {file.name: file for file in chosen}
    labels = {
        "reads": {"transcripts": tr("Transcripts (FASTA)"), "reads": tr("Single-end reads (FASTQ or FASTA)")},
        "table": {"table": tr("Table (CSV, TSV or Excel)")},
    }.get(kind, {})

    def one_file(name: str, label: str) -> UploadedFile | None:
        return st.file_uploader(label, key=f"{name} {turn}", help=tr(uploads.SHRINKING.get(name, "")) or None)

    files |= {name: file for name, label in labels.items() if (file := one_file(name, label))}
    gtf = None if kind == "table" else one_file("gtf", tr("Exons (GTF), if you have them"))
    if st.button(tr("Load"), type="primary", width="stretch", disabled=len(files) < max(len(labels), 1)):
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
    loaded = tr(
        "Loaded: {transcripts:,} transcripts and {reads:,.0f} reads.",
        transcripts=len(problem.names),
        reads=problem.n_reads,
    )
    unmatched = tr("Another {reads:,} matched nothing.", reads=problem.unmatched) if problem.unmatched else ""
    st.caption(joined([loaded, unmatched]))
    upload = name[-8:]
    query = form.text(
        f"query {upload}", tr("Search for a transcript"), "", placeholder=tr("Part of its ID, name or gene")
    )
    search = name, query, language.current()
    matches = _shared(search, lambda: {k: whole.label(k) for k in whole.matches(query)}, lambda _: 10_000)
    if not matches:
        raise InputError(tr("No transcript's name holds “{query}”. Try a shorter part of the name.", query=query[:60]))
    chosen = form.choice(f"transcript {upload} {query}", tr("Transcript to follow"), matches, -1, listed=True)
    if whole.notices:
        with st.expander(tr("Notices about the whole data ({n})", n=len(whole.notices))):
            for notice in whole.notices:
                st.caption(literal(notice))
    if not whole.has_reads(chosen):
        raise NothingToShow(
            tr("No read fits {name}, so its count is 0 and EM has nothing to share out.", name=problem.names[chosen])
        )
    return cached_group(name, chosen)


def real_inputs(state: LabState[RnaSeqScenario], first: UploadedGroup | RealGene) -> UploadedGroup | RealGene:
    """The group chosen in the user's upload, or else the real data that the scenario came with."""
    form = Form.of_data(state, first)
    latest, turn = latest_upload(), tab.recall("upload").get("turn", 0)
    opened = isinstance(state.base.data, UploadedGroup | RealGene)
    if (
        latest
        and "searching" not in form.values
        and (not opened or st.button(tr("Back to your upload"), width="stretch"))
    ):
        form.values["searching"] = latest
    searching, above = form.values.get("searching"), st.container()
    with st.expander(tr("Load your own data"), expanded=not (searching or opened), key=f"upload {turn}"):
        _uploader(form, turn)
    with above:
        return _search(state, searching) if searching else form.part
