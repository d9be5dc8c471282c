"""The motif lab's sidebar."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from emcore import limits, motif
from emcore import scenario as sc
from emcore.errors import InputError
from emcore.labs.motif.lab import MOTIF
from emcore.labs.motif.page.model_inputs import background_inputs, left_open, model_inputs, typed_background
from emcore.labs.motif.page.own_sequences import own_inputs
from emcore.labs.motif.page.start_inputs import SEEDS, kind_of_start, start_inputs
from emcore.labs.motif.run import sequences_of
from emcore.labs.motif.scenario import Letters, MotifScenario, Planting, PwmStart, RealSequences
from emcore.language import tr
from emcore.motif.sequences import DNA, PROTEIN, RNA
from emcore.presets import presets_by_id
from emcore.ui.form import Form, side_by_side
from emcore.ui.session import LabState
from emcore.ui.stopping import stopping_inputs

T = TypeVar("T")
Data = Planting | Letters | RealSequences
# A search's winning run belongs to its data and to these, and any other value of one of them gives another run.
SEARCHED_WITH = {"width", "model", "both_strands", "erased", "gibbs", "until"}
SEARCHED_WITH |= {"order", "repeats", "start_background", "hold_background"}


class _Sampling(sc.Frozen):
    """What the widgets of Gibbs sampling begin from, apart from those of EM."""

    draws: int = 300
    seed: int


def _first_planting() -> Planting:
    return next(data for p in presets_by_id(MOTIF).values() if isinstance(data := p.scenario.data, Planting))


def _planting_inputs(form: Form[Planting]) -> Planting:
    with side_by_side():
        t = form.number("t", tr("Sequences t"), 1, limits.SEQUENCES)
        n = form.number("n", tr("Their length n"), 1, limits.LETTERS, step=10)
    with side_by_side():
        length = form.number("length", tr("Motif length l"), 1, limits.WIDTH)
        mutations = form.number("mutations", tr("Changed letters d"), 0, limits.WIDTH)
    fields = {"t": t, "n": n, "length": length, "mutations": mutations, "seed": form.number("seed", tr("Seed"), *SEEDS)}
    with st.expander(tr("More about the planted sites")):
        fields["consensus"] = form.text("consensus", tr("Word to plant"), placeholder=tr("Random"))
        fields["alphabet"] = form.choice("alphabet", tr("Alphabet"), {DNA: "DNA", RNA: "RNA", PROTEIN: tr("Protein")})
        fields["share"] = form.number(
            "share", tr("Share of sequences with a site"), 0, 1, step=0.1, help=tr("Under 1 suits ZOOPS.")
        )
        fields["copies"] = form.number(
            "copies", tr("Sites in each such sequence"), 1, 100, help=tr("Over 1 suits TCM.")
        )
        fields["at_content"] = form.number("at_content", tr("A+T content around the sites"), 0, 1, step=0.1)
        fields["both_strands"] = form.switch("both_strands", tr("Plant on both strands"))
    return sc.make(Planting, **fields)


def _width_input(form: Form[MotifScenario], given: int | None) -> int:
    """A starting PWM has its own width, which is then `given`."""
    if given:
        st.session_state[form.key("width")] = given
    hint = tr("The starting PWM sets this.") if given else None
    return form.number("width", tr("PWM width W"), 1, limits.WIDTH, disabled=bool(given), help=hint)


def _follow_length(form: Form[MotifScenario], data: Data | None) -> None:
    """While W equals l it follows l. Once the user has set it apart, it stays."""
    width, length = form.key("width"), getattr(data, "length", None)
    before, form.values["l"] = form.values.get("l"), length
    if length and before and length != before == st.session_state.get(width):
        st.session_state[width] = length


def _data_switches(form: Form[MotifScenario], planted: bool, data: Data | None) -> dict[str, Any]:
    base = form.part
    fields: dict[str, Any] = {"data": data, "reveal": base.reveal, "erased": ()}
    if planted or getattr(data, "name", "") in ("crp", "splice-donors"):
        fields["reveal"] = form.switch(
            "reveal", tr("Reveal the planted sites") if planted else tr("Reveal the known sites")
        )
    label = tr("Erase the earlier motifs' sites")
    if base.erased and data == base.data and form.switch("erased", label, True):
        fields["erased"] = base.erased
    return fields


def _method_input(form: Form[MotifScenario]) -> str:
    methods = {"soft": tr("Soft EM"), "hard": tr("Hard EM"), "gibbs": "Gibbs"}
    first = "gibbs" if form.part.gibbs else "hard" if form.part.hard else "soft"
    hint = tr("Soft EM averages over Z. Hard EM takes its maximum. Gibbs sampling draws from it, a sequence at a time.")
    return form.choice("method", tr("Method"), methods, first, help=hint)


def _sampling_inputs(form: Form[MotifScenario]) -> dict[str, Any]:
    base = form.part
    first = _Sampling(draws=base.max_iter, seed=base.seed) if base.gibbs else _Sampling(seed=base.seed)
    sampling = Form.of_settings(form.state, first)
    with side_by_side():
        draws = sampling.number("draws", tr("Draws"), 0, limits.MOTIF_LAB_ITERATIONS, step=50)
        return {"max_iter": draws, "seed": sampling.number("seed", tr("Seed of the draws"), *SEEDS)}


def _named_sequences(state: LabState[MotifScenario], data: Data) -> motif.Sequences:
    return state.kept("named sequences", data, lambda: sequences_of(data)[0])


def inputs(state: LabState[MotifScenario]) -> MotifScenario:
    form, base, problems = Form.of_settings(state, state.base), state.base, list[InputError]()

    def tried(read: Callable[[], T]) -> T | None:
        """The other widgets stay on screen while one is mended."""
        try:
            return read()
        except InputError as error:
            problems.append(error)
            return None

    first = "planted" if isinstance(base.data, Planting) else "own"
    sources = {"planted": tr("Planted"), "own": tr("Paste or upload")}
    planted = form.choice("source", tr("Sequences"), sources, first) == "planted"
    planting = Form.of_data(state, base.data if isinstance(base.data, Planting) else _first_planting())
    data = tried(lambda: _planting_inputs(planting) if planted else own_inputs(state))
    fields = base.model_dump(include={"until", "tol", "seed"}) | _data_switches(form, planted, data)
    alphabet, new_data = getattr(data, "alphabet", DNA), data != base.data
    _follow_length(form, data)

    # The start depends on the model, and the width can depend on the start, so these are filled in out of order.
    sizes, choosing = side_by_side(), st.container() if not planted else None
    method = _method_input(form)
    gibbs = fields["gibbs"] = method == "gibbs"
    fields["hard"] = method == "hard"
    fields |= _sampling_inputs(form) if gibbs else {}
    starting, folded = st.container(), st.expander(tr("Model and stopping"))
    with folded:
        fields |= model_inputs(form, gibbs, new_data)
        background, given = background_inputs(form, gibbs)
        fields |= background | {"start_background": tried(lambda: typed_background(given, base, alphabet))}
        fields |= {} if gibbs else stopping_inputs(form, "p", limits.MOTIF_LAB_ITERATIONS)
    with starting:
        fields["width"] = form.value("width", base.width)
        unchanged = not new_data and all(fields[name] == getattr(base, name) for name in SEARCHED_WITH)
        kind = kind_of_start(form, gibbs, base.start.kind == "route" and unchanged)
        sequences = tried(lambda: _named_sequences(state, data)) if data and kind == "sites" else None
        start = fields["start"] = tried(lambda: start_inputs(form, kind, gibbs, alphabet, sequences, folded))
    with folded:
        heights = {"bits": tr("Bits"), "probability": tr("Probabilities")}
        fields["logo"] = form.choice("logo", tr("Letter heights in the logo"), heights)
    with sizes:
        fields["width"] = _width_input(form, len(start.pwm) if isinstance(start, PwmStart) else None)
        hint = tr("Added to every letter's count, so that no letter becomes impossible.")
        fields["pseudocount"] = form.number(
            "pseudocount", tr("Pseudocount β"), 0, 1e6, step=0.25, format="%g", help=hint
        )
    if choosing:
        with choosing:
            fields["left_open"] = left_open(form, fields, new_data)
    elif not new_data:
        fields["left_open"] = base.left_open
    if problems:
        raise problems[0]
    return sc.make(MotifScenario, **fields)
