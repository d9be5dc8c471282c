"""The panels of the RNA-seq stage."""

from dataclasses import replace

import numpy as np

from emcore.arrays import Floats
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.language import joined, tr
from emcore.player.figures import (
    cell_table,
    curve,
    growing,
    iteration_axis,
    objective_panel,
    params_steps,
    probability_heatmap,
)
from emcore.player.panel import Panel, Plotly, Values, axis, figure, label, named_axis, rounded, table, width_of
from emcore.rnaseq.model import Trace, to_alpha

GRID = (
    '"mechanism hidden hidden" 1.55fr "mechanism alpha rho" 1fr "mechanism objective objective" 0.85fr'
    " / minmax(0, 3.5fr) minmax(0, 1fr) minmax(0, 1fr)"
)


def _transcript_axis(frames: Frames) -> Plotly:
    return named_axis([f"<b>{label(tag)}</b>" for tag in frames.tags], side="top", tickangle=0)


def lambda_panel(frames: Frames) -> Panel:
    """λ, and under it the reads that each column adds up to over all classes."""
    rows, size = [*frames.class_labels, tr("total reads")], len(frames.names)
    lam = np.concatenate([frames.lam, np.zeros((len(frames.lam), 1, size))], axis=1)
    bands = np.vstack([np.where(frames.weights > 0, np.arange(size), np.nan), np.zeros(size)])
    heatmap, (heat, words) = probability_heatmap(lam, bands, frames.colours, "lam", 2, zero=size < 6)
    totals = frames.alpha * frames.run.problem.n_reads
    totals[0] = np.nan
    for text, reads in zip(words.frames, totals.tolist(), strict=True):
        text[-1] = ["?" if np.isnan(n) else f"<b>{n:,.{(n < 10) + (n < 100)}f}</b>" for n in reads]
    heatmap["meta"] |= {"characters": max(4, len(f"{np.nanmax(totals, initial=0):,.0f}")), "total": "share:0"}
    names = [*(label(row, 20) for row in rows[:-1]), f"<b>{rows[-1]}</b>"]
    margin = (10 + 7.2 * max(width_of(row[:20]) for row in rows), 4, 22, 4)
    drawn = figure([heatmap], _transcript_axis(frames), named_axis(names, reverse=True), margin)
    hint = tr("λ is the probability that a read (row) came from a transcript (column). An empty cell does not fit.")
    lam[:, -1] = totals
    numbers = replace(cell_table(tr("Read"), rows, frames.names, lam, "lam"), total="share:0")
    return Panel("hidden", tr("λ: where each read came from"), hint, drawn, numbers, "hidden", [heat, words])


def shares_panel(frames: Frames) -> Panel:
    """α and ρ as they stand, for a lesson that asks for them."""
    shares, size = np.stack([frames.alpha, frames.rho], axis=1), len(frames.names)
    heatmap, patches = probability_heatmap(shares, np.arange(size), frames.colours, "share", 2 + (size < 6), size < 6)
    y_axis = named_axis(["<b>α</b> ", "<b>ρ</b> "], reverse=True)
    drawn = figure([heatmap], _transcript_axis(frames), y_axis, (30, 4, 22, 4))
    hint = tr("α is each transcript's share of the reads, and ρ its share of the molecules.")
    numbers = cell_table(tr("Share"), ["α", "ρ"], frames.names, shares, "share")
    return Panel("shares", tr("α and ρ now"), hint, drawn, numbers, "params", patches)


def share_panel(frames: Frames, row: int, values: Floats, truth: Floats | None) -> Panel:
    name, title = (("alpha", tr("α: reads")), ("rho", tr("ρ: molecules")))[row]
    x, shown = [step.iteration for step in params_steps(frames.run.trace)], rounded(values)
    lines = [
        curve(x, shown[:, k], colour, k, label(tag), meta={"cell": f"share:{row}:{k}"})
        for k, (tag, colour) in enumerate(zip(frames.tags, frames.colours, strict=True))
    ]
    # The labels of curves that are close together stand side by side, up to four of them.
    crowded = np.tril(np.abs(values[:, None] - values[:, :, None]) < 0.14 * values.max(), -1).sum(axis=2)
    gap, patches = "\u2002" * max(map(width_of, frames.tags)) + "\u2005", growing(lines)
    for k, tag in enumerate(frames.tags):
        places = [*(gap * n + label(tag) for n in range(4)), ""]
        patches.append(Values(lines[k]["uid"], "text", places, np.minimum(crowded[:, k], 4)))
    x_axis, highest = iteration_axis(x[-1]), values.max()
    hint, readout = tr("Each transcript's share of the reads (α) or of the molecules (ρ) at each iteration."), None
    numbers = table(tr("Iteration"), x, frames.names, values=shown, grow=True)
    if truth is not None:
        marks = {"symbol": "triangle-left", "size": 13, "color": frames.colours}
        x_axis["range"][1] *= 1.2  # beyond the curves' labels
        # Plotly hides a marker that is outside the axis's range.
        place = {"x": [x_axis["range"][1]] * len(truth), "y": rounded(truth), "cliponaxis": False}
        lines.append({"type": "scatter", "mode": "markers", **place, "marker": marks, "hoverinfo": "y"})
        highest, readout = max(highest, truth.max()), None if row else [tr("◀ truth")] * len(x)  # said once for both
        marked = ", ".join(f"{value:.3f}" for value in truth)
        hint = joined([hint, tr("The triangles mark the truth: {shares}.", shares=marked)])
        numbers = replace(numbers, fixed={tr("Truth"): rounded(truth)})
    y_axis = axis(range=[-0.05 * highest, 1.15 * highest], nticks=5)
    drawn = figure(lines, x_axis, y_axis, (40, 14, 4, 22))
    return Panel(name, title, hint, drawn, numbers, "params", patches, readout)


def likelihood_panel(trace: Trace) -> Panel:
    return objective_panel(trace, "log L", tr("The log-likelihood at each iteration. EM never lowers it."))


def stage_panels(frames: Frames) -> list[Panel]:
    run = frames.run
    truths: list[Floats | None] = [None, None]
    if run.scenario.reveal and run.truth is not None:
        truths = [
            shares[frames.transcripts] for shares in (to_alpha(run.truth, run.problem.effective_lengths), run.truth)
        ]
    return [
        lambda_panel(frames),
        share_panel(frames, 0, frames.alpha, truths[0]),
        share_panel(frames, 1, frames.rho, truths[1]),
        likelihood_panel(run.trace),
    ]
