"""Why EM works: the log-likelihood of two transcripts as a curve, and of three as a triangle."""

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.language import tr
from emcore.player.figures import curve, growing, hidden_frames
from emcore.player.panel import (
    CLEAR,
    FAINT,
    HEAT,
    INK,
    ORANGE,
    PAPER,
    SOFT,
    Panel,
    Plotly,
    Values,
    axis,
    figure,
    label,
    rounded,
    table,
)

CORNERS = np.array([(0, 0), (1, 0), (0.5, 0.75**0.5)])


def bound_panel(frames: Frames) -> Panel:
    problem, trace, name = frames.run.problem, frames.run.trace, label(frames.names[0])
    x = np.linspace(0.002, 0.998, 121).round(4)
    alphas = np.stack([x, 1 - x], axis=1)
    likelihood, at = rnaseq.log_likelihood(problem, alphas), frames.alpha[:, 0]
    top = max(likelihood.max(), trace.objective.max())
    depth = max(2.2 * (top - trace.objective[0]), top - np.quantile(likelihood, 0.35), 1e-3)
    digits = int(max(4 - np.log10(depth), 0))
    bounds = [
        np.maximum(rnaseq.lower_bound(problem, old, alphas), top - 3 * depth).round(digits) for old in frames.alpha[:-1]
    ]

    # After an E-step the dot is where the bound touches log L. After an M-step it has a twin on the bound's top.
    dots_x, dots_y = [], []
    for step in trace.steps:
        tops = (
            [rnaseq.lower_bound(problem, frames.alpha[step.source], frames.alpha[step.params])]
            if step.kind == "M"
            else []
        )
        dots_x.append([at[step.params]] * (1 + len(tops)))
        dots_y.append([trace.objective[step.params], *map(float, tops)])
    dots: Plotly = {"type": "scatter", "mode": "lines+markers", "uid": "dots", "hoverinfo": "x+y"}
    dots |= {"name": tr("EM is here")}
    dots |= {"marker": {"size": 14, "color": [INK, ORANGE], "symbol": ["circle", "diamond"]}, "line": {"color": SOFT}}
    data = [
        curve(x, likelihood.round(digits), INK, 0, "log L"),
        curve(x, np.empty(0), ORANGE, 1, tr("the E-step's lower bound")),
        dots,
    ]
    patches = [
        Values("curve1", "y", [[], *bounds], hidden_frames(trace)),
        Values("dots", "x", dots_x),
        Values("dots", "y", dots_y),
    ]
    y_axis = axis("log L", range=[top - depth, top + 0.08 * depth], tickformat="~f")
    drawn = figure(data, axis(tr("α of {name}", name=name), range=[0, 1]), y_axis, (76, 14, 28, 44), showlegend=True)
    numbers = table(tr("α of {name}", name=frames.names[0]), x[::6], ["log L"], values=likelihood[::6, None].round(3))
    hint = tr("The E-step builds a curve that touches log L and never rises above it. The M-step goes to its top.")
    return Panel("land", tr("The climb"), hint, drawn, numbers, "step", patches)


def simplex(steps: int) -> Floats:
    """Evenly spaced α inside the triangle."""
    return np.array([(a, b, steps - a - b) for a in range(1, steps) for b in range(1, steps - a)]) / steps


def triangle_panel(frames: Frames) -> Panel:
    problem = frames.run.problem
    x, y = np.linspace(0, 1, 61), np.linspace(0, CORNERS[2, 1], 53)
    third = np.broadcast_to(y[:, None] / CORNERS[2, 1], (len(y), len(x)))
    alphas = np.stack([1 - x - third / 2, x - third / 2, third], axis=-1)
    inside = (alphas >= 0).all(axis=-1)
    alphas = np.maximum(alphas, 1e-3)
    values = rnaseq.log_likelihood(problem, alphas / alphas.sum(axis=-1, keepdims=True))
    # Contours at equal steps of log L would crowd the edges, so they go by rank: each band has the same area.
    ranks = np.searchsorted(np.sort(values[inside].round(9)), values.round(9), side="right") / inside.sum()
    land = {"type": "contour", "x": x.round(4), "y": y.round(4), "z": (ranks**2).round(4), "showscale": False}
    land |= {"colorscale": [[0, FAINT], [1, HEAT]], "zmin": 0, "zmax": 1.25, "hoverinfo": "skip"}
    land |= {"contours": {"start": 0.04, "end": 0.99, "size": 0.094}, "autocontour": False, "line": {"width": 0}}
    (left, _), (right, _), (middle, high) = CORNERS.tolist()
    mask: Plotly = {"type": "scatter", "mode": "none", "fill": "toself", "fillcolor": PAPER, "hoverinfo": "skip"}
    mask |= {"x": [left, middle, right, 1.02, 1.02, -0.02, -0.02], "y": [0, high, 0, 0, high + 0.02, high + 0.02, 0]}
    edge: Plotly = {"type": "scatter", "mode": "lines+text", "x": [left, right, middle, left], "y": [0, 0, high, 0]}
    corners = [tr("all {name}", name=label(name, 18)) for name in frames.names]
    edge |= {"text": [*corners, ""], "line": {"color": SOFT, "width": 1.5}}
    edge |= {"textposition": ["bottom center", "bottom center", "top center"], "hoverinfo": "skip", "cliponaxis": False}
    starts = simplex(25).round(2)
    targets = {"type": "scatter", "mode": "markers", "x": (starts @ CORNERS)[:, 0], "y": (starts @ CORNERS)[:, 1]}
    targets |= {"marker": {"color": CLEAR}, "customdata": starts, "meta": {"report": True}}
    pointed_at = "%{customdata[0]}, %{customdata[1]}, %{customdata[2]}"
    targets["hovertemplate"] = tr("Start from α = {shares}", shares=pointed_at) + "<extra></extra>"
    where = (frames.alpha @ CORNERS).round(4)
    path = curve(where[:, 0], where[:, 1], INK, hoverinfo="skip", hovertemplate=None)
    path["marker"] = {"color": ORANGE, "size": 15, "line": {"color": INK, "width": 2}}
    y_axis = axis(range=[-0.07, high + 0.07], visible=False, scaleanchor="x")
    drawn = figure([land, mask, edge, targets, path], axis(range=[-0.12, 1.12], visible=False), y_axis, (2, 2, 2, 2))
    numbers = table(tr("Iteration"), range(len(where)), frames.names, values=rounded(frames.alpha), grow=True)
    hint = tr("Each point is one α, and a stronger colour is a higher log L. The line is EM's path.")
    readout = [tr("stronger colour is higher · click to start there")] * len(where)
    return Panel("land", tr("Every possible α"), hint, drawn, numbers, "params", growing([path]), readout)
