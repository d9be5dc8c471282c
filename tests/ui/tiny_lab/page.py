"""The lab's page."""

from emcore import scenario as sc
from emcore.ui import workbench
from emcore.ui.form import Form

from .lab import LOST


def _inputs(state):
    return sc.changed(state.base, lost=Form.of_data(state, state.base).number("lost", "Lost flips", 0, 100))


def show():
    steps = workbench.View("Step through", lambda shown: shown.play("stage", shown.packed))
    workbench.show(LOST, _inputs, {"steps": steps})
