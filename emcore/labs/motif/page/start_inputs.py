"""Where a run begins, in the motif lab's sidebar."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from emcore import limits, motif
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.io.files import read_text
from emcore.labs.motif.scenario import (
    BestWindow,
    MotifScenario,
    PwmStart,
    RandomStart,
    SitesStart,
    Start,
    WindowStart,
    WordStart,
)
from emcore.language import joined, phrase, tr
from emcore.motif.io.matrices import written_pwm
from emcore.motif.io.sites import read_sites, written_sites
from emcore.motif.sequences import PROTEIN
from emcore.server import insides
from emcore.ui.form import Form, side_by_side
from emcore.ui.shell import literal

ROUTE = {"route": phrase("The search's winning run")}
STARTS = {
    "best": phrase("The best window"),
    "random": phrase("A random PWM"),
    "window": phrase("A window I choose"),
    "word": phrase("A word I type"),
    "sites": phrase("Sites I choose"),
    "pwm": phrase("A PWM I give"),
}
SEEDS = 0, 2**32 - 1
MOST_SHOWN = 5_000  # characters of a file that go into the text box as they are
PWM_HELP = phrase(
    "Counts or probabilities, with the letters as rows or as columns. A column named bg is the background."
)
SITES_HELP = phrase(
    "A position for each sequence, from 1. Or a line for each site: name, position, and − for the other strand."
)
WEIGHT_HELP = phrase("The probability that the starting PWM gives the word's own letter. The others share the rest.")
READ_AS = {
    ("counts", False): phrase("Read as counts, with no β added."),
    ("counts", True): phrase("Read as counts, with no β added, and a background."),
    ("probabilities", False): phrase("Read as probabilities."),
    ("probabilities", True): phrase("Read as probabilities, and a background."),
}


def _pwm_inputs(form: Form[MotifScenario], alphabet: str) -> PwmStart:
    base, first = form.part.start, ""
    if isinstance(base, PwmStart) and base.pwm:
        own = alphabet if len(base.pwm[0]) == len(alphabet) else PROTEIN if len(base.pwm[0]) > 4 else "ACGT"
        first = written_pwm(base.pwm, base.background or None, own)
    uploader = form.state.key(f"pwm file {form.values.setdefault('pwm uploads', 0)}")

    def take_file() -> None:
        if not (upload := st.session_state[uploader]):
            return
        try:
            matrix, text = motif.read_pwm(upload.getvalue(), alphabet), read_text(upload.getvalue())
            written = written_pwm(matrix.pwm, matrix.background, alphabet)
            st.session_state[form.key("pwm")] = text if len(text) <= MOST_SHOWN else written
            said = tr("The first of the file's {motifs:,} motifs was taken.", motifs=matrix.motifs)
            form.values["pwm notice"] = said if matrix.motifs > 1 and len(text) > MOST_SHOWN else ""
        except InputError as error:
            form.values["pwm notice"] = joined([tr("{name} was not used.", name=upload.name), str(error)])
        form.values["pwm uploads"] += 1
        insides.release(upload)

    def forget_file() -> None:
        form.values["pwm notice"] = ""

    hint = "A 0.1 0.5 0.2\nC 0.4 0.2 0.1\nG 0.3 0.1 0.6\nT 0.2 0.2 0.1"
    text = form.lines(
        "pwm", tr("Starting PWM"), first, height=140, placeholder=hint, help=tr(PWM_HELP), on_change=forget_file
    )
    reading = st.empty()
    with st.expander(tr("Import a MEME or JASPAR file")):
        st.file_uploader(tr("Motif file"), key=uploader, on_change=take_file, label_visibility="collapsed")
    if notice := form.values.get("pwm notice"):
        st.warning(literal(notice))
    if isinstance(base, PwmStart) and text == first:
        return base
    if not text.strip():
        raise InputError(tr("There is no starting PWM yet. Type, paste or import one in the sidebar."))
    matrix = motif.read_pwm(text.encode(), alphabet)
    several = [tr("It is the first of {motifs:,} motifs.", motifs=matrix.motifs)] if matrix.motifs > 1 else []
    reading.caption(joined([tr(READ_AS[matrix.values, matrix.background is not None]), *several]))
    background = () if matrix.background is None else matrix.background.tolist()
    return sc.make(PwmStart, pwm=matrix.pwm.tolist(), background=background)


def _sites_inputs(form: Form[MotifScenario], sequences: motif.Sequences | None) -> SitesStart:
    base, first = form.part.start, ""
    if isinstance(base, SitesStart) and sequences:
        first = written_sites((motif.Site(*site) for site in base.sites), sequences)
    text = form.lines("sites", tr("Starting sites"), first, height=70, placeholder="3, 1, 2", help=tr(SITES_HELP))
    if isinstance(base, SitesStart) and text == first:
        return base
    return sc.make(SitesStart, sites=read_sites(text, sequences) if sequences else ())


def start_inputs(
    settings: Form[MotifScenario],
    kind: str,
    gibbs: bool,
    alphabet: str,
    sequences: motif.Sequences | None,
    folded: DeltaGenerator,
) -> Start:
    """The widgets of one kind of start. Rare ones go in `folded`.

    Only chosen sites need the `sequences`, which are None while the data is being mended.
    """
    base = settings.part.start
    if kind == "route":
        return base
    if kind == "pwm":
        return _pwm_inputs(settings, alphabet)
    if kind == "sites":
        return _sites_inputs(settings, sequences)
    if kind == "random":
        random = base if isinstance(base, RandomStart) else RandomStart()
        form = Form.of_settings(settings.state, random)
        return random if gibbs else RandomStart(seed=form.number("seed", tr("Seed of the start"), *SEEDS))
    with folded:
        weights = Form.of_settings(settings.state, BestWindow(weight=getattr(base, "weight", BestWindow().weight)))
        weight = weights.number(
            "weight", tr("Weight of the starting word"), 0, 1, step=0.1, format="%g", help=tr(WEIGHT_HELP)
        )
    if kind == "best":
        return BestWindow(weight=weight)
    if kind == "word":
        word = settings.text("word", tr("Word"), getattr(base, "word", ""), placeholder=tr("W letters"))
        return sc.make(WordStart, word=word, weight=weight)
    window = Form.of_settings(settings.state, base if isinstance(base, WindowStart) else WindowStart())
    with side_by_side():
        sequence = window.number("sequence", tr("Sequence"), 1, limits.SEQUENCES, first=1)
        start = window.number("start", tr("Position"), 1, limits.LETTERS, first=1)
    return WindowStart(sequence=sequence, start=start, weight=weight)


def kind_of_start(settings: Form[MotifScenario], gibbs: bool, has_route: bool) -> str:
    """`has_route` says whether the scenario came with a search's winning run that still belongs to it."""
    options = (ROUTE if has_route else {}) | STARTS
    first = settings.part.start.kind if settings.part.start.kind in options else "best"
    shown = {kind: tr(label) for kind, label in options.items()} | ({"random": tr("Random sites")} if gibbs else {})
    # A list keeps its choice by label, so each set of labels is a widget, which takes over the last one's choice.
    before = settings.values.get("start kind", first) if settings.values.get("had route") == has_route else first
    name = f"start {has_route} {gibbs}"
    if settings.values.get("start list", name) != name:
        st.session_state[settings.key(name)] = before
    kind = settings.choice(name, tr("Start from"), shown, first)
    settings.values.update({"start kind": kind, "had route": has_route, "start list": name})
    return kind
