"""The widgets that say when a run of EM stops."""

from typing import Any

from emcore.em import Until
from emcore.labs.protocol import S
from emcore.language import tr
from emcore.ui.form import Form, side_by_side


def stopping_inputs(form: Form[S], watched: str, most: int) -> dict[str, Any]:
    """A scenario's fields `until`, `tol` and `max_iter`.

    `watched` is the symbol of the model's parameters, and `most` the largest number of iterations.
    """
    rules: dict[Until, str] = {
        "parameters": tr("When no {watched} changes by ε", watched=watched),
        "likelihood": tr("When log L changes by under ε"),
        "iterations": tr("After n iterations"),
    }
    until = form.choice("until", tr("Stop"), rules)
    if until == "iterations":
        return {
            "until": until,
            "max_iter": form.number("max_iter", tr("Iterations n"), 0, most),
            "tol": dict(form.part)["tol"],
        }
    with side_by_side():
        tol = form.number("tol", tr("Tolerance ε"), 0, 1, format="%g", step=1e-4)
        return {
            "until": until,
            "tol": tol,
            "max_iter": form.number("max_iter", tr("Iteration limit"), 0, most, step=50),
        }
