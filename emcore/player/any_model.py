"""A stage for a model that no lab knows. All that is certain of it is its objective."""

import reprlib

import numpy as np

from emcore import em
from emcore.language import joined, tr
from emcore.player.figures import objective_panel
from emcore.player.formulas import ending
from emcore.player.payload import Player, steps_of


def _written(value: object) -> str:
    """Parameters or hidden variables, short enough for a sentence."""
    if isinstance(value, np.ndarray | float):
        return " ".join(np.array2string(np.asarray(value), precision=4, threshold=12, edgeitems=2).split())
    return reprlib.repr(value)


def _sentence(trace: em.Trace, step: em.Step) -> str:
    if step.kind == "start":
        return tr("EM starts from a guess: {params}.", params=_written(trace.params[0]))
    if step.kind == "E":
        return tr("The E-step works out what is hidden: {hidden}.", hidden=_written(trace.hidden(step)))
    if step.kind == "M":
        return tr("The M-step fits the parameters to that: {params}.", params=_written(trace.params[step.params]))
    return joined([tr("This step is not EM."), step.note])


def plain_stage(trace: em.Trace) -> Player:
    sentences = [_sentence(trace, step) for step in trace.steps]
    sentences[-1] = joined([sentences[-1], ending(trace, tr("parameter"))])
    panel = objective_panel(
        trace, tr("Objective"), tr("What EM climbs. If an iteration lowers it, one of the steps is wrong.")
    )
    return Player(steps_of(trace, sentences), [panel], f'"{panel.id}" 1fr / 1fr')
