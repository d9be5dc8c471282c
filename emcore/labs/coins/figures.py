"""The panels of the two coins' stage."""

import numpy as np

from emcore.arrays import Floats
from emcore.coins import CoinModel, Trace
from emcore.player.figures import cell_table, curve, growing, iteration_axis, objective_panel, probability_heatmap
from emcore.player.panel import COLOURS, Panel, axis, figure, named_axis, rounded, table

NAMES = ("A", "B")
GRID = '"hidden theta" 1.8fr "biases objective" 1fr / minmax(0, 1fr) minmax(0, 1fr)'


def stage_panels(trace: Trace, model: CoinModel, lam: Floats, theta: Floats) -> list[Panel]:
    """From the frames of λ (frames, rounds, 2) and of θ (frames, 2)."""
    rows = [f"Round {r}: {h:.0f} heads" for r, h in enumerate(model.heads, 1)]
    coins = [f"coin {name}" for name in NAMES]
    columns = named_axis([f"<b>{coin}</b>" for coin in coins], side="top", tickangle=0)
    margin = (14 + 7.5 * max(map(len, rows)), 4, 22, 4)

    heatmap, patches = probability_heatmap(lam, np.arange(2) + np.zeros(lam.shape[1:]), COLOURS[:2], "lam", 2)
    drawn = figure([heatmap], columns, named_axis(rows, reverse=True), margin)
    hint = "λ is the probability that a round (row) used a coin (column)."
    numbers = cell_table("Round", rows, coins, lam, "lam")
    hidden = Panel("hidden", "λ: which coin each round used", hint, drawn, numbers, "hidden", patches)

    heatmap, patches = probability_heatmap(theta[:, None], np.arange(2.0), COLOURS[:2], "theta", 3)
    drawn = figure([heatmap], columns, named_axis(["<b>θ</b> "]), margin)
    hint = "θ is the probability that a coin lands heads."
    numbers = cell_table("Bias", ["θ"], coins, theta[:, None], "theta")
    now = Panel("biases", "θ now: the chance of heads", hint, drawn, numbers, "params", patches)

    x, shown = list(range(len(theta))), rounded(theta)
    lines = [curve(x, shown[:, k], COLOURS[k], k, name, meta={"cell": f"theta:0:{k}"}) for k, name in enumerate(NAMES)]
    drawn = figure(lines, iteration_axis(x[-1]), axis(range=[0, 1]), (48, 10, 8, 22))
    numbers = table("Iteration", x, coins, values=shown, grow=True)
    history = Panel("theta", "θ at each iteration", hint, drawn, numbers, "params", growing(lines))
    objective = objective_panel(trace, "log L", "The log-likelihood at each iteration. EM never lowers it.")
    return [hidden, now, history, objective]
