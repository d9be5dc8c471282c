"""The motif lab's sidebar."""

from typing import Any

import streamlit as st

from emcore import limits
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.labs.motif.lab import MOTIF
from emcore.labs.motif.page.own_sequences import own_inputs
from emcore.labs.motif.scenario import (
    BestWindow,
    MotifScenario,
    Planting,
    PwmStart,
    RandomStart,
    Start,
    WindowStart,
    WordStart,
)
from emcore.motif.sequences import DNA, PROTEIN, RNA
from emcore.presets import presets_by_id
from emcore.ui.form import Form, side_by_side
from emcore.ui.session import LabState

MODELS = {"oops": "OOPS", "zoops": "ZOOPS", "tcm": "TCM"}
MODELS_HELP = "Sites in each sequence. OOPS: exactly one. ZOOPS: one or none. TCM: any number."
PSEUDOCOUNT_HELP = "Added to every letter's count, so that no letter becomes impossible."
STARTS = {"best": "The best window", "random": "A random PWM", "window": "A window I choose", "word": "A word I type"}
GIVEN = {"pwm": "The example's PWM", "route": "The search's winning run"}
SEEDS = 0, 2**32 - 1


def _first_planting() -> Planting:
    return next(data for p in presets_by_id(MOTIF).values() if isinstance(data := p.scenario.data, Planting))


def _planting_inputs(form: Form[Planting]) -> Planting:
    with side_by_side():
        t = form.number("t", "Sequences t", 1, limits.SEQUENCES)
        n = form.number("n", "Their length n", 1, limits.LETTERS, step=10)
    with side_by_side():
        length = form.number("length", "Motif length l", 1, limits.WIDTH)
        mutations = form.number("mutations", "Changed letters d", 0, limits.WIDTH)
    fields = {"t": t, "n": n, "length": length, "mutations": mutations, "seed": form.number("seed", "Seed", *SEEDS)}
    with st.expander("More about the planted sites"):
        fields["consensus"] = form.text("consensus", "Word to plant", placeholder="Random")
        fields["alphabet"] = form.choice("alphabet", "Alphabet", {DNA: "DNA", RNA: "RNA", PROTEIN: "Protein"})
        fields["share"] = form.number(
            "share", "Share of sequences with a site", 0, 1, step=0.1, help="Under 1 suits ZOOPS."
        )
        fields["copies"] = form.number("copies", "Sites in each such sequence", 1, 100, help="Over 1 suits TCM.")
        fields["at_content"] = form.number("at_content", "A+T content around the sites", 0, 1, step=0.1)
        fields["both_strands"] = form.switch("both_strands", "Plant on both strands")
    return sc.make(Planting, **fields)


def _start_inputs(settings: Form[MotifScenario], fits: bool) -> Start:
    """`fits` says whether a PWM or route that came with the scenario still belongs to the data and model."""
    base = settings.part.start
    options = ({base.kind: GIVEN[base.kind]} if base.kind in GIVEN and fits else {}) | STARTS
    kind = settings.choice(
        f"start {len(options)}", "Start from", options, base.kind if base.kind in options else "best"
    )
    if kind in GIVEN or kind == "best":
        return base if kind == base.kind else BestWindow()
    first = {"random": RandomStart(), "window": WindowStart(), "word": WordStart(word="")}[kind]
    form = Form.of_settings(settings.state, base if kind == base.kind else first)
    if kind == "random":
        return RandomStart(seed=form.number("seed", "Seed of the start", *SEEDS))
    if kind == "word":
        return sc.make(WordStart, word=form.text("word", "Word", placeholder="W letters"))
    with side_by_side():
        sequence = form.number("sequence", "Sequence", 1, limits.SEQUENCES, first=1)
        return WindowStart(sequence=sequence, start=form.number("start", "Position", 1, limits.LETTERS, first=1))


def inputs(state: LabState[MotifScenario]) -> MotifScenario:
    form, base = Form.of_settings(state, state.base), state.base
    planted = isinstance(base.data, Planting)
    source = form.choice(
        "source", "Sequences", {"planted": "Planted", "own": "Paste or upload"}, "planted" if planted else "own"
    )
    data, problem = None, None
    try:
        first = base.data if isinstance(base.data, Planting) else _first_planting()
        data = _planting_inputs(Form.of_data(state, first)) if source == "planted" else own_inputs(state)
    except InputError as error:
        problem = error  # the settings below stay on screen while the data is mended

    fields: dict[str, Any] = {"data": data, "reveal": base.reveal}
    if source == "planted" or getattr(data, "name", "") in ("crp", "splice-donors"):
        fields["reveal"] = form.switch(
            "reveal", "Reveal the planted sites" if source == "planted" else "Reveal the known sites"
        )
    # While W equals l it follows l. Once the user has set it apart, it stays.
    width, length = form.key("width"), getattr(data, "length", None)
    before, form.values["l"] = form.values.get("l"), length
    if length and before and length != before == st.session_state.get(width):
        st.session_state[width] = length
    with side_by_side():
        fields["width"] = form.number("width", "PWM width W", 1, limits.WIDTH)
        fields["pseudocount"] = form.number(
            "pseudocount", "Pseudocount β", 0, 1e6, step=0.25, format="%g", help=PSEUDOCOUNT_HELP
        )
    start = st.container()
    with st.expander("Model and stopping"):
        fields["model"] = form.choice("model", "Model", MODELS, help=MODELS_HELP)
        fields["both_strands"] = form.switch("both_strands", "Search both strands")
        fields["fit_background"] = form.switch(
            "fit_background", "Learn the background", help="Off: outside the sites, every letter is equally likely."
        )
        fields["hard"] = form.switch(
            "hard", "Hard assignment", help="The winner takes all: each Z becomes 0 or 1 before the M-step."
        )
        fields["cap"] = form.switch("cap", "Hold back overlapping sites") if fields["model"] == "tcm" else base.cap
        fields["select_sites"] = base.select_sites
        if fields["model"] != "oops":
            # A scenario that was opened keeps its own choice, and a new run of ZOOPS or TCM selects sites.
            new = fields["model"] != base.model or data != base.data
            hint = "A last step, which is not EM, drops the look-alikes that EM took for sites."
            label, on = "End by selecting sites", new or base.select_sites
            fields["select_sites"] = form.switch(f"select_sites {on}", label, on, help=hint)
        fields["logo"] = form.choice(
            "logo", "Letter heights in the logo", {"bits": "Bits", "probability": "Probabilities"}
        )
        with side_by_side():
            fields["tol"] = form.number(
                "tol", "Tolerance ε", 0, 1, format="%g", step=1e-4, help="EM stops when no p changes by this much."
            )
            fields["max_iter"] = form.number("max_iter", "Iteration limit", 0, limits.MOTIF_LAB_ITERATIONS, step=50)
    with start:
        tied = ("data", "width", "model", "both_strands") if base.start.kind == "route" else ("width",)
        fits = all(fields[name] == getattr(base, name) for name in tied)
        if isinstance(base.start, PwmStart):
            fits &= len(base.start.background) == len(getattr(data, "alphabet", DNA))
        fields["start"] = _start_inputs(form, fits)
    if problem:
        raise problem
    return sc.make(MotifScenario, **fields)
