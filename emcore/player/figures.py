"""The two figures that every model uses: curves over the iterations, and a heatmap of probabilities."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from emcore import em
from emcore.arrays import Floats, Ints
from emcore.language import tr
from emcore.player.panel import (
    DASHES,
    FAINT,
    INK,
    PAPER,
    Growing,
    Panel,
    Patch,
    Plotly,
    Role,
    Table,
    Values,
    axis,
    figure,
    padded,
    rounded,
    table,
)


def sets_hidden(step: em.Step) -> bool:
    return step.kind in ("E", "adjust") or step.hidden is not None


def setting_steps(trace: em.Trace) -> list[em.Step]:
    """The step behind each frame of the hidden variables, from frame 1 on. In frame 0 they are not known."""
    return list(filter(sets_hidden, trace.steps))


def params_steps(trace: em.Trace) -> list[em.Step]:
    """The step behind each frame of the parameters."""
    return [step for step in trace.steps if step.kind in ("start", "M", "move")]


def hidden_frames(trace: em.Trace) -> list[int]:
    """The frame of the hidden variables at each step."""
    counted = accumulate(map(int, map(sets_hidden, trace.steps)))
    return [
        0 if step.source is None and step.hidden is None else n for step, n in zip(trace.steps, counted, strict=True)
    ]


def iteration_axis(last: int, title: str = "") -> Plotly:
    return axis(
        title,
        range=[-0.04 * max(last, 1), 1.15 * max(last, 1)],
        showgrid=False,
        tickangle=0,
        dtick=1 if last < 6 else None,
        nticks=4 if last >= 100 and not title else None,  # a narrow panel has no room for more long numbers
    )


def curve(x: ArrayLike, y: Floats, colour: str, number: int = 0, name: str = "", **more: object) -> Plotly:
    """A line that differs from the others in its dashes as well as its colour."""
    return {
        "type": "scatter",
        "uid": f"curve{number}",
        "mode": "lines",
        "x": x,
        "y": np.ascontiguousarray(y),
        "line": {"color": colour, "width": 2.5, "dash": DASHES[number % len(DASHES)]},
        "marker": {"color": colour, "size": 10},
        "name": name,
        "text": name,
        "textposition": "middle right",
        "cliponaxis": False,
        "hovertemplate": "%{y}<extra></extra>",
        **more,
    }


def growing(curves: Sequence[Plotly]) -> list[Patch]:
    return [Growing(line["uid"]) for line in curves]


def objective_panel(trace: em.Trace, title: str, hint: str) -> Panel:
    """An objective of −∞ is written out, and has no point on the curve."""
    x, y = [step.iteration for step in params_steps(trace)], trace.objective.round(4) + 0.0
    finite = y[np.isfinite(y)] if np.isfinite(y).any() else np.zeros(1)
    # A start with a probability near 0 has an objective far below the rest, which would flatten the curve.
    ranged = finite[1:] if len(finite) > 2 and finite[1] - finite[0] > 200 * np.ptp(finite[1:]) > 1 else finite
    y_axis = axis(range=padded(ranged, 0.12), nticks=3, tickformat="~f" if np.abs(finite).max() < 1e6 else "~s")
    widest = max(len(f"{value:.0f}") for value in finite[[0, -1]]) + 2 * bool(np.ptp(ranged) < 3)
    drawn = figure(
        lines := [curve(x, y, INK)],
        iteration_axis(x[-1], tr("iteration")),
        y_axis,
        (max(48, 8 * widest + 8), 22, 4, 42),
    )
    values = [["−∞" if value == -np.inf else value] for value in y.tolist()]
    numbers = table(tr("Iteration"), x, [title], values=values, grow=True)
    readout = [f"{value:,.3f}".replace("-", "−").replace("inf", "∞") for value in y]
    return Panel("objective", title, hint, drawn, numbers, "params", growing(lines), readout)


def probability_heatmap(
    values: Floats, bands: Floats | Ints, colours: Sequence[str], cell: str, decimals: int, zero: bool = True
) -> tuple[Plotly, list[Values]]:
    """A heatmap of (frames, rows, columns) probabilities with their numbers, and its patches.

    Each cell fades from pale to colours[bands[row, column]]: the colour scale is cut into one band a colour.
    A value that is NaN is not known yet, and a band that is NaN leaves its cell empty.
    """
    # Even a full cell stays pale enough for the page's own text colour, which is the easiest to read on a projector.
    size, colours = len(colours), [f"color-mix(in srgb, {colour} 64%, {PAPER})" for colour in colours]
    scale = [stop for b, colour in enumerate(colours) for stop in ([b / size, FAINT], [(b + 0.999) / size, colour])]
    z = (bands + 0.001 + 0.99 * np.nan_to_num(values)).round(3)
    words = [f"{i / 10**decimals:.{decimals}f}" for i in range(10**decimals + 1)]
    words = [word if zero else word.removeprefix("0").replace("1.00", "1") for word in words] + ["?", ""]
    index = np.where(np.isnan(z), -1, np.nan_to_num(np.round(values * 10**decimals), nan=-2)).astype(int)
    text = np.array(words, dtype=object)[index].tolist()
    heatmap = {
        "type": "heatmap",
        "uid": "heatmap",
        "x0": 0,
        "dx": 1,
        "zmin": 0,
        "zmax": size,
        "colorscale": [*scale, [1, colours[-1]]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
        "hoverinfo": "none",
        "meta": {"cell": cell, "rows": z.shape[1], "columns": z.shape[2], "characters": decimals + 1 + zero},
    }
    return heatmap, [Values("heatmap", "z", z), Values("heatmap", "text", text)]


def cell_table(
    corner: str, rows: Sequence[str], columns: Sequence[object], values: Floats, cell: str, role: Role | None = None
) -> Table:
    """A heatmap's table, in which each number is a button that shows its formula."""
    return table(corner, rows, columns, frames=rounded(values), cell=cell, role=role)
