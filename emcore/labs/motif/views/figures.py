"""Pictures of a motif search: where many starts end, one trial of PROJECTION, and the score against chance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore import motif
from emcore.labs.motif.stage.logo import Scale, logo_panel
from emcore.language import tr, tr_in, trn
from emcore.player.panel import (
    BLUE,
    GREEN,
    HEAT,
    INK,
    ORANGE,
    PAPER,
    Panel,
    Plotly,
    axis,
    figure,
    named_axis,
    padded,
    table,
)

GREY = "#8d8d8d"
VERDICTS = {"right": (GREEN, "circle"), "shifted": (ORANGE, "diamond"), "wrong": (GREY, "x"), "": (BLUE, "circle")}
MOST_BUCKETS = 14


def verdict_name(verdict: str) -> str:
    """One of VERDICTS as it is shown."""
    names = {
        "right": tr_in("optimum", "right"),
        "shifted": tr_in("optimum", "shifted"),
        "wrong": tr_in("optimum", "wrong"),
    }
    return names.get(verdict, "")


def endings_panel(optima: Sequence[tuple[motif.Optimum, str]]) -> Panel:
    """A mark for each start, at the height where it ended. A click reports its starting word."""
    starts = [(ending, verdict) for optimum, verdict in optima for ending in optimum.endings]
    data = []
    for verdict, (colour, symbol) in VERDICTS.items():
        if mine := [(x + 1, ending) for x, (ending, its) in enumerate(starts) if its == verdict]:
            points = {"x": [x for x, _ in mine], "y": [round(ending.objective, 3) for _, ending in mine]}
            words = {
                "text": [f"{e.start} → {e.consensus}" for _, e in mine],
                "hovertemplate": "%{text}<extra></extra>",
            }
            marker = {"color": colour, "symbol": symbol, "size": 9}
            name = tr("{name} ({count})", name=verdict_name(verdict) or tr_in("legend", "starts"), count=len(mine))
            trace: Plotly = {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
            data.append(trace | points | words | {"customdata": [e.start for _, e in mine], "meta": {"report": True}})
    y_axis = axis(tr("objective"), range=padded([ending.objective for ending, _ in starts]), tickformat="~f", nticks=5)
    drawn = figure(data, axis(tr("starts, best first"), showgrid=False), y_axis, (76, 14, 26, 42), showlegend=True)
    rows = [
        [o.best.consensus, round(o.best.objective, 3), len(o.endings), verdict_name(verdict)] for o, verdict in optima
    ]
    columns = [tr("consensus"), tr("objective"), tr_in("how many", "starts"), tr("sites")]
    numbers = table(tr("Optimum"), range(1, len(rows) + 1), columns, values=rows)
    hint = tr("Each mark is one run of EM. Runs at the same height reached the same optimum.")
    return Panel(
        "endings", tr("Where each start ended"), hint, drawn, numbers, readout=[tr("click one to step through it")]
    )


def optimum_panels(optima: Sequence[tuple[motif.Optimum, str]], alphabet: str, scale: Scale) -> list[Panel]:
    panels = []
    for rank, (optimum, verdict) in enumerate(optima, 1):
        starts = trn("{n} start", "{n} starts", len(optimum.endings))
        words = f"{starts} · {optimum.best.objective:,.1f}".replace("-", "−")
        logo = logo_panel(optimum.best.pwm[None], alphabet, scale, f"{rank}. {verdict_name(verdict)}", [words])
        panels.append(replace(logo, id=f"optimum{rank}", hint=tr("The logo of {word}.", word=optimum.best.consensus)))
    return panels


def bucket_panels(trial: motif.Trial, s: int, known: motif.Planted | None) -> list[Panel]:
    """The largest buckets, and how many there are of each size. With `known`, planted sites are marked."""
    planted = np.zeros(len(trial.windows), dtype=bool)
    if known:
        places = {(site.sequence, site.start) for site in known.sites}
        planted = np.array(
            [
                place in places
                for place in zip(trial.windows.sequence.tolist(), trial.windows.start.tolist(), strict=True)
            ]
        )
    held = np.add.reduceat(planted[trial.order], starts := np.sort(trial.first), dtype=int)
    held = held[np.searchsorted(starts, trial.first)]
    shown = sorted({*range(min(MOST_BUCKETS - 1, len(held))), int(held.argmax())})
    keys, sizes, sites = [trial.key(b) for b in shown], trial.sizes[shown], held[shown]
    bar = {"type": "bar", "orientation": "h", "hoverinfo": "x"}
    data: list[Plotly] = [
        bar | {"x": sizes - sites, "name": tr("other windows") if known else tr("windows"), "marker": {"color": HEAT}}
    ]
    if known:
        data.insert(
            0, bar | {"x": sites, "name": tr("planted sites"), "marker": {"color": ORANGE, "pattern": {"shape": "/"}}}
        )
    line = {
        "type": "line",
        "x0": s - 0.5,
        "x1": s - 0.5,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": INK, "dash": "dash"},
    }
    y_axis = named_axis(keys, reverse=True, tickfont={"family": "monospace"})
    margin = (16 + 8.8 * min(len(keys[0]), 30), 14, 26, 42)
    largest = figure(
        data, axis(tr("windows in the bucket")), y_axis, margin, barmode="stack", shapes=[line], showlegend=True
    )
    counts = np.bincount(trial.sizes)
    size = np.flatnonzero(counts)
    columns = {
        "type": "bar",
        "x": size,
        "y": counts[size],
        "marker": {"color": [HEAT if n >= s else GREY for n in size]},
        "hoverinfo": "x+y",
    }
    spread = figure(
        [columns],
        axis(tr("windows in a bucket")),
        axis(tr("buckets"), type="log", dtick=1),
        (62, 14, 26, 42),
        shapes=[line],
    )
    chosen = ", ".join(str(k + 1) for k in trial.columns)
    numbers = table(
        tr("Bucket"),
        keys,
        [tr("windows"), tr("planted sites")][: 1 + bool(known)],
        values=np.stack([sizes, sites][: 1 + bool(known)], axis=1),
    )
    enough = tr(
        "{enough:,} of {buckets:,} reach s = {s}", enough=int((trial.sizes >= s).sum()), buckets=len(trial.sizes), s=s
    )
    hint = tr("Buckets to the right of the dashed line start EM.")
    return [
        Panel(
            "buckets",
            tr("The largest buckets"),
            hint,
            largest,
            numbers,
            readout=[tr("by columns {columns}", columns=chosen)],
        ),
        Panel(
            "sizes",
            tr("All the buckets"),
            hint,
            spread,
            table(tr("Size"), size, [tr("buckets")], values=counts[size, None]),
            readout=[enough],
        ),
    ]


def chance_panel(motifs: Sequence[float], shuffles: Sequence[float]) -> Panel:
    """The evidence of the listed motifs, beside that of the best motif in each shuffle."""
    scores, ranks = np.round([*motifs, *shuffles], 2), [str(rank) for rank in range(1, len(motifs) + 1)]
    points = {"type": "scatter", "hoverinfo": "x", "cliponaxis": False}
    real = {"x": scores[: len(motifs)], "y": [0] * len(motifs), "mode": "markers+text", "text": ranks}
    real |= {"marker": {"size": 20, "color": HEAT}, "textfont": {"color": PAPER}}
    mixed = {"x": scores[len(motifs) :], "y": [1] * len(shuffles), "mode": "markers"}
    mixed |= {"marker": {"size": 14, "color": GREY, "symbol": "x"}}
    x_axis = axis(tr("evidence (higher is stronger)"), range=padded(scores))
    y_axis = named_axis([tr("your motifs"), tr("in shuffles")], reverse=True)
    drawn = figure([points | real, points | mixed], x_axis, y_axis, (96, 14, 6, 44))
    rows = [
        *(tr("motif {rank}", rank=rank) for rank in ranks),
        *(tr("shuffle {number}", number=i + 1) for i in range(len(shuffles))),
    ]
    hint = tr("The best motif in each shuffle of the letters, from a search with the width and the model of motif 1.")
    return Panel(
        "chance", tr("Against chance"), hint, drawn, table(tr("Data"), rows, [tr("evidence")], values=scores[:, None])
    )
