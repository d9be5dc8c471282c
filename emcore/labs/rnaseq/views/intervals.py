"""How far RNA-seq estimates can be trusted: each transcript's interval, and the profile likelihood behind one."""

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, Ints
from emcore.language import tr
from emcore.player.figures import curve
from emcore.player.panel import (
    COLOURS,
    INK,
    SOFT,
    Panel,
    Plotly,
    axis,
    figure,
    label,
    named_axis,
    rounded,
    table,
    width_of,
)
from emcore.rnaseq.solver.profiles import cutoff

DEEPEST = 5  # how far below its maximum log L is drawn


def _marks(x: Floats, y: Floats | Ints, name: str, **marker: object) -> Plotly:
    points = {"type": "scatter", "mode": "markers", "x": rounded(x, 6), "y": y, "name": name}
    return points | {"marker": marker, "hoverinfo": "x"}


def interval_panel(best: rnaseq.Fit, ends: Floats, drawn: Ints, truth: Floats | None) -> Panel:
    """A dot for each count, with its interval. A transcript on a ridge gets a bar and no dot.

    `ends` is (K, 2), with NaN where there is no interval. `truth` is (K,) in reads, or None if it is not to be shown.
    """
    ranges, undecided, ends = best.ranges("counts")[drawn], best.undecided[drawn], ends[drawn]
    colours, y = COLOURS[: len(drawn)], np.arange(len(drawn))
    dots = np.where(undecided, np.nan, best.counts[drawn])
    data: list[Plotly] = [
        {"type": "bar", "orientation": "h", "x": rounded(np.diff(ranges)[:, 0]), "base": ranges[:, 0], "width": 0.4}
        | {"marker": {"color": colours}, "hoverinfo": "skip"},
        {"type": "scatter", "mode": "lines+markers", "line": {"color": INK, "width": 2}, "hoverinfo": "x"}
        | {"marker": {"symbol": "line-ns-open", "size": 12}, "y": np.repeat(y, 3)}
        | {"x": rounded(np.column_stack([ends, np.full(len(y), np.nan)])).ravel()},
        _marks(dots, y, tr("estimate"), color=colours, size=13, line={"color": INK, "width": 1}),
    ]
    if all(ridge.exact for ridge in best.ridges):
        bar, least, greatest = tr("bar: equally good"), tr("least equally good"), tr("greatest equally good")
    else:
        bar = tr("bar: almost equally good")
        least, greatest = tr("least almost equally good"), tr("greatest almost equally good")
    key = [tr("● estimate")] * (not undecided.all()) + [bar] * bool(undecided.any())
    key += [tr("⊢⊣ 95% interval")] * bool(np.isfinite(ends).any())
    columns = {least: ranges[:, 0], greatest: ranges[:, 1]}
    columns |= {tr("interval from"): ends[:, 0], tr("interval to"): ends[:, 1]}
    if truth is not None:
        # Just above the line, so that the estimate's dot cannot hide it.
        data.append(
            _marks(truth[drawn], y - min(0.07 * len(y), 0.35), tr("truth"), color=INK, size=11, symbol="triangle-down")
        )
        key.append(tr("▼ truth"))
        columns[tr("truth")] = truth[drawn]
    names, values = [best.names[k] for k in drawn], np.column_stack(list(columns.values()))
    margin = (16 + 8.5 * max(width_of(name[:20]) for name in names), 14, 6, 44)
    x_axis = axis(tr("reads"), range=[-0.03 * np.nanmax(values), 1.06 * np.nanmax(values)])
    drawing = figure(data, x_axis, named_axis([label(name, 20) for name in names], reverse=True), margin)
    numbers = table(tr("Transcript"), names, columns, values=rounded(values))
    hint = tr("Each transcript's reads at the maximum of the likelihood, and how far they could be from that.")
    return Panel("counts", tr("Reads"), hint, drawing, numbers, readout=[" · ".join(key)])


def profile_panel(name: str, reads: Floats, heights: Floats, ends: Floats, colour: str, truth: float | None) -> Panel:
    """log L less its maximum (`heights`) at each of `reads`, with the cut-off and the interval between `ends`."""
    room = 0.03 * np.ptp(reads)
    x_axis = axis(tr("reads"), range=[reads[0] - room, reads[-1] + room], showgrid=False)
    y_axis = axis(tr("log L − its maximum"), range=[-DEEPEST, 0.7], dtick=1)
    # A fall that is all but infinite would leave the figure nothing to draw towards.
    heights = np.maximum(heights, -10 * DEEPEST).round(3) + 0.0
    data = [curve(rounded(reads, 9), heights, colour, name=tr("profile"), cliponaxis=True)]
    band = {"type": "rect", "x0": ends[0], "x1": ends[1], "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    band |= {"fillcolor": colour, "opacity": 0.15, "line": {"width": 0}}
    limit = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": -cutoff(), "y1": -cutoff()}
    limit |= {"line": {"color": SOFT, "width": 1.5, "dash": "dash"}}
    words = {"text": tr("cut-off −{fall:.2f}", fall=cutoff()), "x": ends.mean(), "y": -cutoff()}
    words |= {"yanchor": "top", "showarrow": False}
    key = [tr("shaded: 95% interval")]
    if truth is not None:
        data.append(
            _marks(np.array([truth]), np.array([0.35]), tr("truth"), color=INK, size=11, symbol="triangle-down")
        )
        key.append(tr("▼ truth"))
    drawing = figure(data, x_axis, y_axis, (52, 14, 6, 44), shapes=[band, limit], annotations=[words])
    drawn = heights > -10 * DEEPEST
    rows = (f"{value:,.2f}" for value in reads[drawn])
    numbers = table(tr("Reads"), rows, [tr("log L − its maximum")], values=heights[drawn, None])
    hint = tr("The best log L that is possible when this transcript is held at each number of reads.")
    return Panel("profile", tr("Profile of {name}", name=name), hint, drawing, numbers, readout=[" · ".join(key)])
