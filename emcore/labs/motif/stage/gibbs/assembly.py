"""A run of Gibbs sampling as the player's payload."""

from dataclasses import replace

import numpy as np

from emcore import em
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.figures import run_logo
from emcore.labs.motif.stage.gibbs import narration
from emcore.labs.motif.stage.gibbs.formulas import DRAWN, SCORED, pwm_sheet, z_sheet
from emcore.labs.motif.stage.gibbs.mechanism import mechanism_panel
from emcore.labs.motif.stage.gibbs.turns import Turns, turns_of
from emcore.language import tr
from emcore.motif import GibbsTrace
from emcore.player.figures import curve, growing, iteration_axis
from emcore.player.panel import CLEAR, HEAT, INK, Panel, Values, axis, figure, padded, table
from emcore.player.payload import Player, steps_of
from emcore.progress import Progress, part

GRID = '"mechanism mechanism" 2.3fr "logo objective" 1fr / minmax(0, 1fr) minmax(0, 1.9fr)'


def _score_panel(trace: GibbsTrace) -> Panel:
    """The score at each step. It changes with a draw, and a ring marks the best so far."""
    scores = trace.objective[:-1].round(3)
    done = np.array([step.iteration - (step.kind in ("M", "E")) for step in trace.steps])
    rises = np.append(True, trace.objective[1:-1] > np.maximum.accumulate(trace.objective[:-2]))
    best = np.maximum.accumulate(np.arange(len(scores)) * rises)[done]
    line = curve(done, scores[done], INK, line={"color": INK, "width": 1.5}, marker={"color": INK, "size": 7})
    ring = {
        "type": "scatter",
        "uid": "best",
        "mode": "markers+text",
        "marker": {"color": CLEAR, "size": 13, "line": {"color": HEAT, "width": 2.5}},
        "text": tr("best"),
        "textfont": {"color": HEAT},
        "textposition": "top center",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    patches = [*growing([line]), Values("best", "x", best[:, None]), Values("best", "y", scores[best][:, None])]
    y_axis = axis(range=padded(scores, 0.15), nticks=3, tickformat="~f" if np.abs(scores).max() < 1e6 else "~s")
    left = max(48, 8 * len(f"{scores.min():.0f}") + 24 if np.ptp(scores) < 3 else 8 * len(f"{scores.min():.0f}") + 8)
    drawn = figure([line, ring], iteration_axis(trace.iterations, tr("draws")), y_axis, (left, 10, 16, 42))
    readout = [f"{score:,.1f}".replace("-", "−") for score in scores[np.append(done[:-1], trace.best)]]
    hint = tr("How well the sites fit: log P(letters, sites), plus the pseudocounts' prior. A draw can lower it.")
    numbers = table(tr("Draws"), range(len(scores)), [tr("Score")], values=scores[:, None])
    return Panel("objective", tr("Score"), hint, drawn, numbers, "step", patches, readout)


def _cell_of(turns: Turns, step: em.Step) -> str:
    """A step that counts is about the surest letter of its PWM."""
    if step.kind in ("E", "adjust"):
        return SCORED if step.kind == "E" else DRAWN
    pwm = turns.table[step.params, :, 1:]
    c, k = divmod(int(pwm.argmax()), pwm.shape[1])
    return f"p:{c}:{k + 1}"


def gibbs_stage(run: MotifRun, stands_out: bool, notes: list[str], progress: Progress | None) -> Player:
    turns = turns_of(run, part(progress, 0, 0.8))
    trace = turns.trace
    said = [narration.sentence(turns, step, stands_out) for step in trace.steps]
    steps = steps_of(trace, said, lambda step: _cell_of(turns, step))
    return Player(
        [replace(shown, hidden=step.iteration) for shown, step in zip(steps, trace.steps, strict=True)],
        [mechanism_panel(turns), run_logo(run), _score_panel(trace)],
        GRID,
        [pwm_sheet(turns), z_sheet(turns)],
        SCORED,
        [*notes, *narration.notices(turns)],
    )
