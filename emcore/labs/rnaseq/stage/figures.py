"""The panels of the RNA-seq stage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.labs.rnaseq.stage.isoforms import isoform_panel
from emcore.player.figures import (
    cell_table,
    curve,
    growing,
    iteration_axis,
    objective_panel,
    params_steps,
    probability_heatmap,
)
from emcore.player.panel import Panel, Values, axis, figure, label, named_axis, rounded, table
from emcore.rnaseq.model import Trace, to_alpha

GRID = (
    '"data hidden alpha" 1fr "data hidden rho" 1fr "data shares objective" 1.2fr'
    " / minmax(0, 1fr) minmax(0, 1.1fr) minmax(0, 1fr)"
)


def row_labels(frames: Frames) -> list[str]:
    counts = frames.run.problem.counts[frames.classes]
    return [
        name[:11] + "…" * (len(name) > 11) + ("" if (counts == 1).all() else f" ×{n:,.10g}")
        for name, n in zip(frames.class_names, counts, strict=True)
    ]


def heatmap_panels(frames: Frames, truths: Sequence[Floats | None]) -> list[Panel]:
    """λ, and under it the shares that its columns add up to."""
    rows, size = row_labels(frames), len(frames.names)
    left = 14 + 7.5 * max(map(len, rows))
    columns = named_axis([f"<b>{label(tag)}</b>" for tag in frames.tags], side="top", tickangle=0)
    bands = np.where(frames.weights > 0, np.arange(size), np.nan)
    heatmap, patches = probability_heatmap(frames.lam, bands, frames.colours, "lam", 2, zero=size < 6)
    drawn = figure([heatmap], columns, named_axis([label(row, 30) for row in rows], reverse=True), (left, 4, 22, 4))
    hint = "λ is the probability that a read (row) came from a transcript (column). An empty cell does not fit."
    numbers = cell_table("Read", rows, frames.names, frames.lam, "lam")
    hidden = Panel("hidden", "λ: where each read came from", hint, drawn, numbers, "hidden", patches)

    shares = np.stack([frames.alpha, frames.rho], axis=1)
    heatmap, patches = probability_heatmap(
        shares, np.arange(size), frames.colours, "share", 3 if size < 6 else 2, size < 6
    )
    title = "α and ρ now"
    if shares.max() < 0.01:  # as in a very large group
        title = "α and ρ, per million"
        patches.append(Values("heatmap", "text", np.char.mod("%.0f", 1e6 * shares).tolist()))
        heatmap["meta"]["characters"] = 4
    drawn = figure([heatmap], columns, named_axis(["<b>α</b> ", "<b>ρ</b> "], reverse=True), (left, 4, 22, 4))
    hint = "α is each transcript's share of the reads, and ρ its share of the molecules."
    numbers = cell_table("Share", ["α", "ρ"], frames.names, shares, "share")
    known = {f"True {name}": rounded(row) for name, row in zip("αρ", truths, strict=True) if row is not None}
    numbers = replace(numbers, fixed=known)
    return [hidden, Panel("shares", title, hint, drawn, numbers, "params", patches)]


def share_panel(frames: Frames, row: int, values: Floats, truth: Floats | None) -> Panel:
    name, title = (("alpha", "α: share of reads"), ("rho", "ρ: share of molecules"))[row]
    x, shown = [step.iteration for step in params_steps(frames.run.trace)], rounded(values)
    lines = [
        curve(x, shown[:, k], colour, k, label(tag), meta={"cell": f"share:{row}:{k}"})
        for k, (tag, colour) in enumerate(zip(frames.tags, frames.colours, strict=True))
    ]
    # The labels of curves that are close together stand side by side, up to four of them.
    crowded = np.tril(np.abs(values[:, None] - values[:, :, None]) < 0.14 * values.max(), -1).sum(axis=2)
    gap, patches = "\u2002" * max(map(len, frames.tags)) + "\u2005", growing(lines)
    for k, tag in enumerate(frames.tags):
        places = [*(gap * n + label(tag) for n in range(4)), ""]
        patches.append(Values(lines[k]["uid"], "text", places, np.minimum(crowded[:, k], 4)))
    x_axis, highest = iteration_axis(x[-1]), values.max()
    hint, readout = "Each transcript's share at each iteration.", None
    numbers = table("Iteration", x, frames.names, values=shown, grow=True)
    if truth is not None:
        marks = {"symbol": "triangle-left", "size": 13, "color": frames.colours}
        # Plotly hides a marker that is outside the axis's range.
        place = {"x": [x_axis["range"][1]] * len(truth), "y": rounded(truth), "cliponaxis": False}
        lines.append({"type": "scatter", "mode": "markers", **place, "marker": marks, "hoverinfo": "y"})
        highest, readout = max(highest, truth.max()), ["◀ truth"] * len(x)
        hint += f" The triangles mark the truth: {', '.join(f'{value:.3f}' for value in truth)}."
        numbers = replace(numbers, fixed={"Truth": rounded(truth)})
    y_axis = axis(range=[-0.05 * highest, 1.15 * highest], nticks=5)
    drawn = figure(lines, x_axis, y_axis, (48, 22, 4, 22))
    return Panel(name, title, hint, drawn, numbers, "params", patches, readout)


def likelihood_panel(trace: Trace) -> Panel:
    return objective_panel(trace, "log L", "The log-likelihood at each iteration. EM never lowers it.")


def stage_panels(frames: Frames) -> list[Panel]:
    run = frames.run
    truths: list[Floats | None] = [None, None]
    if run.scenario.reveal and run.truth is not None:
        truths = [
            shares[frames.transcripts] for shares in (to_alpha(run.truth, run.problem.effective_lengths), run.truth)
        ]
    return [
        isoform_panel(frames),
        *heatmap_panels(frames, truths),
        share_panel(frames, 0, frames.alpha, truths[0]),
        share_panel(frames, 1, frames.rho, truths[1]),
        likelihood_panel(run.trace),
    ]
