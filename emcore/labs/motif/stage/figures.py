"""The panels of the motif stage."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.frames import Frames, Grid
from emcore.labs.motif.stage.logo import column_axis, letter_colours, logo_panel
from emcore.language import joined, tr
from emcore.motif import Site
from emcore.motif.sequences import Span
from emcore.player.figures import cell_table, objective_panel, probability_heatmap
from emcore.player.panel import (
    CLEAR,
    FAINT,
    GREY,
    HEAT,
    INK,
    ORANGE,
    Panel,
    Plotly,
    Values,
    axis,
    figure,
    label,
    named_axis,
    table,
    width_of,
)

THOUSANDTHS = 1000  # Z is only drawn, so it travels as whole thousandths
GRID = (
    '"mechanism mechanism mechanism" 2.05fr "hidden logo objective" 1fr'
    " / minmax(0, 1.9fr) minmax(0, 1.25fr) minmax(0, 1fr)"
)


def row_names(grid: Grid) -> list[str]:
    names = grid.windows.sequences.names[: grid.sequences]
    return [f"{name} {strand}" for name in names for strand in "+−"] if grid.strands == 2 else list(names)


def known_sites(grid: Grid, sites: tuple[Site, ...], length: int) -> Plotly:
    """A line under each planted or known site."""
    x: list[float | None] = []
    y: list[float | None] = []
    for site in (site for site in sites if site.sequence < grid.sequences):
        x += [site.start + 0.5, site.start + length + 0.5, None]
        y += [site.sequence * grid.strands + (site.strand == "-" and grid.strands == 2) + 0.44] * 2 + [None]
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": ORANGE, "width": 4},
        "hoverinfo": "skip",
    }


def erased_sites(grid: Grid, spans: Iterable[Span]) -> Plotly:
    """A line through each erased site, on both strands."""
    x: list[float | None] = []
    y: list[float | None] = []
    for sequence, start, stop in spans:
        for strand in range(grid.strands * (sequence < grid.sequences)):
            x += [start + 0.5, stop + 0.5, None]
            y += [sequence * grid.strands + strand] * 2 + [None]
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": GREY, "width": 2},
        "hoverinfo": "skip",
    }


def _patch(uid: str, key: str, frames: Iterable[NDArray]) -> Values:
    """A patch that holds each distinct frame once. In a long run most frames look just like an earlier one."""
    distinct: dict[bytes, tuple[int, NDArray]] = {}
    at = [distinct.setdefault(frame.tobytes(), (len(distinct), frame))[0] for frame in frames]
    return Values(uid, key, [frame for _, frame in distinct.values()], at)


def z_panel(frames: Frames) -> Panel:
    run, grid, windows = frames.run, frames.grid, frames.run.model.windows
    (rows, columns), pool = grid.shape, grid.pool
    pooled = [grid.pooled(np.zeros(len(windows))), *(shot.pooled for shot in frames.snapshots)]
    empty, cell = pooled[0] < 0, "z" if pool == 1 else "peak"
    heatmap = {
        "type": "heatmap",
        "uid": "heatmap",
        "x0": (pool + 1) / 2,
        "dx": pool,
        "zmin": 0,
        "zmax": THOUSANDTHS,
        # Most of the colour is spent on small values, where EM's first hints are.
        "colorscale": [[0, FAINT], [0.15, "var(--em-warm)"], [1, HEAT]],
        "showscale": False,
        "ygap": 1 if rows <= 30 else 0,
        "hoverinfo": "none",
        "hoverongaps": False,
        "meta": {"cell": cell},
    }
    heat = _patch("heatmap", "z", (np.round(z * THOUSANDTHS).astype(np.int16) for z in pooled))
    patches = [replace(heat, frames=[np.ma.masked_array(z, empty).tolist() for z in heat.frames])]
    if pool == 1 and columns <= 12:
        numbered = np.where(empty, "", np.char.mod("%.2f", np.array(pooled)))
        patches.append(Values("heatmap", "text", [np.where(empty, "", "?").tolist(), *numbered[1:].tolist()]))
        heatmap |= {"texttemplate": "%{text}", "textfont": {"color": INK}}
        heatmap["meta"] = {"cell": cell, "rows": rows, "columns": columns, "characters": 4}

    # In thin rows an outline would hide the cell that it begins at.
    box = {"color": CLEAR, "line": {"color": INK, "width": 1.5}} if rows <= 14 else {"color": "rgba(138,79,255,0.35)"}
    frames_of_boxes: dict[str, list] = {
        "base": [windows.start[shot.sites] + 0.5 for shot in frames.snapshots],
        "x": [np.full(len(shot.sites), windows.width) for shot in frames.snapshots],
        "y": [grid.row[shot.sites] for shot in frames.snapshots],
        "marker.opacity": [(0.15 + 0.85 * shot.site_z).round(2) for shot in frames.snapshots],
    }
    patches += [_patch("sites", key, [np.zeros(0), *values]) for key, values in frames_of_boxes.items()]
    data = [
        heatmap,
        {"type": "bar", "uid": "sites", "orientation": "h", "width": 0.9, "marker": box, "hoverinfo": "skip"},
    ]

    t = len(windows.sequences)
    remarks = [tr("first {shown} of {t:,}", shown=grid.sequences, t=t)] if grid.sequences < t else []
    readout, legend = [" · ".join(remarks)] * len(pooled), ""
    if run.scenario.reveal and run.known is not None:
        consensus = run.known.consensus
        data.append(known_sites(grid, run.known.sites, len(consensus)))
        legend = (
            tr("underlined: planted {word}", word=consensus) if consensus.strip("N") else tr("underlined: known sites")
        )
        overlaps = ([tr("overlap {score:.2f}", score=shot.performance)] for shot in frames.snapshots)
        readout = [" · ".join([*overlap, *remarks]) for overlap in ([], *overlaps)]
    if run.scenario.erased:
        data.append(erased_sites(grid, run.scenario.erased))
        legend = " · ".join(filter(None, [legend, tr("grey: earlier motifs' sites, erased")]))
    names = windows.sequences.names[: grid.sequences]
    ticked = range(0, grid.sequences, -(-grid.sequences // 5))
    y_axis = axis(range=[rows - 0.5, -0.5], showgrid=False, tickvals=[(i + 0.5) * grid.strands - 0.5 for i in ticked])
    y_axis |= {"ticktext": [label(names[i], 14) for i in ticked], "ticklabeloverflow": "allow"}
    x_axis = axis(legend, range=[0.5, columns * pool + 0.5], showgrid=False, dtick=1 if grid.longest <= 12 else None)
    drawn = figure(
        data, x_axis, y_axis, (12 + 7.5 * max(width_of(name[:14]) for name in names), 6, 4, 42 if legend else 24)
    )
    spans = [f"{c * pool + 1}–{(c + 1) * pool}" if pool > 1 else c + 1 for c in range(columns)]
    hints = [
        tr(
            "Z is the probability that a site starts at a position (column) of a sequence (row). "
            "A box is a likeliest site."
        )
    ]
    if pool > 1:
        hints.append(tr("Each column shows the largest Z of {pool} positions.", pool=pool))
    if grid.strands == 2:
        hints.append(tr("Each sequence has a row for its + strand, above one for its − strand."))
    numbers = table(tr("Sequence"), row_names(grid), spans, scale=THOUSANDTHS, cell=cell)
    return Panel("hidden", tr("Z in every sequence"), joined(hints), drawn, numbers, "hidden", patches, readout)


def pwm_panel(frames: Frames) -> Panel:
    """The PWM as it stands, for a lesson that asks for it."""
    windows = frames.run.model.windows
    alphabet, width = windows.alphabet, windows.width
    bands = np.arange(len(alphabet))[:, None] + np.zeros(width + 1)
    heatmap, patches = probability_heatmap(frames.table, bands, letter_colours(alphabet), "p", 2, zero=width < 6)
    if width > 12 or len(alphabet) > 4:
        heatmap |= {"xgap": 1, "ygap": 1}
    x_axis = column_axis(width, first=0)
    ticks = [k for k in x_axis["tickvals"] if k > 1 or width <= 12]
    x_axis |= {"tickvals": [0, *ticks], "ticktext": [tr("bg"), *map(str, ticks)]}
    divider = {
        "type": "line",
        "x0": 0.5,
        "x1": 0.5,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": INK, "width": 1},
    }
    y_axis = named_axis([f"<b>{letter}</b>" for letter in alphabet], reverse=True)
    if len(alphabet) > 4:
        y_axis["tickfont"] = {"size": 9}
    drawn = figure([heatmap], x_axis, y_axis, (20, 2, 4, 24), shapes=[divider])
    hint = tr("The probability of each letter (row) in each column of a site, and in the background (bg).")
    numbers = cell_table(tr("Letter"), list(alphabet), [tr("background"), *range(1, width + 1)], frames.table, "p")
    return Panel("pwm", tr("PWM and background"), hint, drawn, numbers, "params", patches)


def run_logo(run: MotifRun) -> Panel:
    pwms, alphabet = np.array([params.pwm for params in run.trace.params]), run.model.windows.alphabet
    # A column with no favourite letter gets a dot.
    consensus = list(
        map("".join, np.where(np.ptp(pwms, axis=2) > 1e-9, np.array(list(alphabet))[pwms.argmax(axis=2)], "·"))
    )
    return logo_panel(pwms, alphabet, run.scenario.logo, readout=consensus)


def stage_panels(frames: Frames) -> list[Panel]:
    hint = tr("The log-likelihood plus the pseudocounts' prior, at each iteration. E- and M-steps never lower it.")
    return [z_panel(frames), run_logo(frames.run), objective_panel(frames.run.trace, tr("Objective"), hint)]
