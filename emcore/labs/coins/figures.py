"""The panels of the two coins' stage."""

import numpy as np

from emcore.arrays import Floats
from emcore.coins import CoinModel, Trace
from emcore.labs.coins.mechanism import NAMES, ROUND, mechanism_panel
from emcore.language import phrase, tr
from emcore.player.figures import cell_table, curve, growing, iteration_axis, objective_panel, probability_heatmap
from emcore.player.panel import COLOURS, Panel, axis, figure, named_axis, rounded, table, width_of

GRID = '"mechanism hidden" 1.3fr "mechanism theta" 1fr "mechanism objective" 1fr / minmax(0, 2fr) minmax(0, 1fr)'
THETA = phrase("θ is the probability that a coin lands heads.")


def _coins() -> list[str]:
    return [tr("coin {name}", name=name) for name in NAMES]


def stage_panels(trace: Trace, model: CoinModel, lam: Floats, theta: Floats) -> list[Panel]:
    """From the frames of λ (frames, rounds, 2) and of θ (frames, 2)."""
    rows = [tr(ROUND).format(r, round(h)) for r, h in enumerate(model.heads, 1)]
    coins = _coins()
    columns = named_axis([f"<b>{coin}</b>" for coin in coins], side="top", tickangle=0)
    margin = (14 + 7.5 * max(map(width_of, rows)), 4, 22, 4)

    heatmap, patches = probability_heatmap(lam, np.arange(2) + np.zeros(lam.shape[1:]), COLOURS[:2], "lam", 2)
    drawn = figure([heatmap], columns, named_axis(rows, reverse=True), margin)
    hint = tr("λ is the probability that a round (row) used a coin (column).")
    numbers = cell_table(tr("Round"), rows, coins, lam, "lam")
    hidden = Panel("hidden", tr("λ: which coin each round used"), hint, drawn, numbers, "hidden", patches)

    x, shown = list(range(len(theta))), rounded(theta)
    lines = [curve(x, shown[:, k], COLOURS[k], k, name, meta={"cell": f"theta:0:{k}"}) for k, name in enumerate(NAMES)]
    drawn = figure(lines, iteration_axis(x[-1]), axis(range=[0, 1]), (48, 10, 8, 22))
    numbers = table(tr("Iteration"), x, coins, values=shown, grow=True)
    history = Panel("theta", tr("θ so far"), tr(THETA), drawn, numbers, "params", growing(lines))
    objective = objective_panel(trace, "log L", tr("The log-likelihood at each iteration. EM never lowers it."))
    return [mechanism_panel(trace, model, lam, theta), hidden, history, objective]


def biases_panel(trace: Trace) -> Panel:
    """θ as it stands, for a lesson that asks for it."""
    theta, coins = np.array(trace.params)[:, None], _coins()
    heatmap, patches = probability_heatmap(theta, np.arange(2.0), COLOURS[:2], "theta", 3)
    drawn = figure([heatmap], named_axis(coins, side="top"), named_axis(["<b>θ</b> "]), (30, 4, 22, 4))
    numbers = cell_table(tr("Bias"), ["θ"], coins, theta, "theta")
    return Panel("biases", tr("θ now: the chance of heads"), tr(THETA), drawn, numbers, "params", patches)
