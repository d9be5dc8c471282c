"""The user's own sequences in the motif lab's sidebar: pasted, or from a file."""

from typing import Literal

import streamlit as st

from emcore import motif
from emcore.errors import NothingToShow
from emcore.labs.motif.run import letters_of, sequences_of
from emcore.labs.motif.scenario import Letters, MotifScenario, Planting, RealSequences
from emcore.language import tr, trn
from emcore.motif.io.reading import AlphabetName
from emcore.motif.sequences import RNA
from emcore.server import held, insides
from emcore.ui import tab
from emcore.ui.form import Form
from emcore.ui.session import LabState

MOST_PASTED = 100_000  # letters that are put back in the text box when a scenario opens


def _fasta(sequences: motif.Sequences) -> str:
    spelled = [one.replace("T", "U") for one in sequences.letters] if sequences.alphabet == RNA else sequences.letters
    return "".join(f">{name}\n{letters}\n" for name, letters in zip(sequences.names, spelled, strict=True))


def own_inputs(state: LabState[MotifScenario]) -> Letters | RealSequences:
    """Whichever was touched last: the text box, which begins with the scenario's sequences, or a file."""
    base, drafts = state.base.data, state.opened.drafts
    opened = None if isinstance(base, Planting) else base
    if "own" not in drafts:
        drafts["own"] = {"text": "", "file": None, "touched": False, "uploads": 0}
        if opened and len((sequences := sequences_of(opened)[0]).codes) <= MOST_PASTED:
            drafts["own"]["text"] = _fasta(sequences)
        elif opened:
            drafts["own"]["file"] = {"count": len(sequences), "data": None}
    own = drafts["own"]
    box, uploader = state.key("pasted"), state.key(f"uploaded {own['uploads']}")

    def take_text() -> None:
        own.update(text=st.session_state[box], file=None, touched=True)

    def take_file() -> None:
        if upload := st.session_state[uploader]:
            own.update(file={"name": upload.name, "data": held.offer(upload.getvalue())}, touched=True)
            own["uploads"] += 1
            insides.release(upload)

    hint = tr("FASTA, or one sequence a line")
    st.text_area(tr("Paste sequences"), own["text"], 130, key=box, on_change=take_text, placeholder=hint)
    st.file_uploader(tr("Or upload FASTA, FASTQ or GenBank"), key=uploader, on_change=take_file)
    if file := own["file"]:
        name = file["name"] if "name" in file else trn("{n:,} sequence", "{n:,} sequences", file["count"])
        st.text(tr("In use: {name}", name=name))
        if own["text"]:
            st.button(tr("Use the pasted text instead"), on_click=take_text)
    alphabets: dict[Literal[""] | AlphabetName, str]
    alphabets = {"": tr("Judge by the letters"), "dna": "DNA", "rna": "RNA", "protein": tr("Protein")}
    alphabet = Form.of_data(state, None).choice("alphabet", tr("Alphabet"), alphabets, "")
    if opened and not own["touched"] and not alphabet:
        return opened

    def content() -> bytes:
        if not file:
            return own["text"].encode()
        return tab.fetch(file["data"]) if file["data"] else _fasta(sequences_of(base)[0]).encode()

    if not (file and (file["data"] or opened)) and not own["text"].strip():
        raise NothingToShow(tr("There are no sequences yet. Paste or upload some in the sidebar."))
    source = (file["data"] or base) if file else own["text"]
    return state.kept(
        "sequences", (source, alphabet), lambda: letters_of(motif.read_sequences(content(), alphabet=alphabet or None))
    )
