"""The model, its background and what a search may choose, in the motif lab's sidebar."""

from typing import Any

import streamlit as st

from emcore import limits, motif
from emcore.labs.motif.scenario import Choice, MotifScenario
from emcore.language import phrase, tr
from emcore.ui.form import Form

MODELS = {"oops": "OOPS", "zoops": "ZOOPS", "tcm": "TCM"}
GIVEN_HELP = phrase(
    "Counts or probabilities, such as “A 0.3 C 0.2 G 0.2 T 0.3”. On both strands, complements share their mean."
)
FIELDS: dict[Choice, str] = {"width": "width", "model": "model", "strands": "both_strands"}


def model_inputs(form: Form[MotifScenario], gibbs: bool, new_data: bool) -> dict[str, Any]:
    """Gibbs sampling keeps one site in each sequence, which is OOPS."""
    base = form.part
    hint = tr("Sites in each sequence. OOPS: exactly one. ZOOPS: one or none. TCM: any number.")
    model = "oops" if gibbs else form.choice("model", tr("Model"), MODELS, help=hint)
    fields: dict[str, Any] = {"model": model, "both_strands": form.switch("both_strands", tr("Search both strands"))}
    fields["cap"] = form.switch("cap", tr("Hold back overlapping sites")) if model == "tcm" else base.cap
    fields["select_sites"] = base.select_sites
    if model != "oops":
        # A scenario that was opened keeps its own choice, and a new run of ZOOPS or TCM selects sites.
        on = model != base.model or new_data or base.select_sites
        hint = tr("A last step, which is not EM, drops the look-alikes that EM took for sites.")
        fields["select_sites"] = form.switch(f"select_sites {on}", tr("End by selecting sites"), on, help=hint)
    return fields


def _kind_of_background(scenario: MotifScenario) -> str:
    if scenario.order or scenario.repeats:
        return "context"
    return "held" if scenario.hold_background else "learnt" if scenario.fit_background else "uniform"


def background_inputs(form: Form[MotifScenario], gibbs: bool) -> tuple[dict[str, Any], str]:
    """The background's fields, and the text of a starting background, for `typed_background` to read."""
    base, first = form.part, _kind_of_background(form.part)
    kinds = {
        "learnt": tr("Learnt at each step"),
        "held": tr("Held as it starts"),
        "uniform": tr("Uniform"),
        "context": tr("Markov chain and repeats"),
    }
    hint = tr("What explains the letters outside the sites. In all but the last, letters are independent.")
    kind = form.choice("background", tr("Background"), kinds, first, help=hint)
    fields: dict[str, Any] = {"order": 0, "repeats": False, "fit_background": kind != "uniform"}
    fields["hold_background"] = kind == "held"
    if kind == first:
        fields |= base.model_dump(include={"fit_background", "hold_background"})
    if kind == "context":
        chain = Form.of_settings(form.state, base if kind == first else base.model_copy(update={"order": 1}))
        hint = tr("How many of the letters before a letter its probability q depends on.")
        fields["order"] = chain.number("order", tr("Markov order"), 0, limits.MARKOV_ORDER, help=hint)
        hint = tr("Letters that continue a simple repeat, such as CACACA, are no surprise.")
        fields["repeats"] = form.switch("repeats", tr("Expect repeats"), base.repeats or kind != first, help=hint)
    text = _written(base) if kind == first else ""
    if kind == "held" or (kind == "learnt" and not gibbs):
        text = form.text(
            "start_background",
            tr("Starting background"),
            _written(base),
            placeholder=tr("The usual"),
            help=tr(GIVEN_HELP),
        )
    fields["fix_background"] = base.fix_background
    if kind in ("learnt", "context") and not text.strip():  # any other is the user's own, and searches keep it
        on = not base.fix_background and fields == base.model_dump(include=set(fields))
        hint = tr("The search takes the background that suits the data best. Setting one turns this off.")
        label = tr("Let “Find the motif” choose the background")
        name = f"open background {fields['order']} {fields['repeats']} {on}"  # a changed background resets the switch
        fields["fix_background"] = not form.switch(name, label, on, help=hint)
    return fields, text


def _written(scenario: MotifScenario) -> str:
    return " ".join(f"{p:.6g}" for p in scenario.start_background)


def typed_background(text: str, base: MotifScenario, alphabet: str) -> tuple[float, ...]:
    if text == _written(base):
        return base.start_background
    return tuple(motif.read_background(text.encode(), alphabet).tolist()) if text.strip() else ()


def left_open(form: Form[MotifScenario], fields: dict[str, Any], new_data: bool) -> tuple[Choice, ...]:
    """What “Find the motif” is to choose: on new sequences everything, until the user sets it or takes it out."""
    base, values, name = form.part, form.values, f"left open {new_data}"
    now = {choice: fields[field] for choice, field in FIELDS.items()}
    before = values.get("choices", now)
    values["choices"] = now = now | ({"model": before["model"]} if fields["gibbs"] else {})  # its OOPS is no choice
    just_set = [choice for choice in FIELDS if before[choice] != now[choice]]
    values["set by hand"] = [choice for choice in FIELDS if choice in (*values.get("set by hand", ()), *just_set)]
    first = [choice for choice in (FIELDS if new_data else base.left_open) if choice not in values["set by hand"]]
    if just_set:
        st.session_state[form.key(name)] = [choice for choice in form.value(name, first) if choice not in just_set]
    hint = tr("The search takes these from the data, and the others from your settings. Setting one fixes it.")
    labels: dict[Choice, str] = {"width": "W", "model": tr("Model"), "strands": tr("Strands")}
    chosen = form.several(name, tr("Let “Find the motif” choose"), labels, first, help=hint)
    return base.left_open if set(chosen) == set(base.left_open) else tuple(chosen)
