"""Huang's experiment as figures: accuracy and time against l, and the motifs that chance alone makes."""

from collections.abc import Sequence

import numpy as np

from emcore import motif
from emcore.language import tr
from emcore.motif import experiment
from emcore.motif.experiment import Row
from emcore.player.figures import curve
from emcore.player.panel import (
    BLUE,
    GREEN,
    HEAT,
    INK,
    ORANGE,
    PINK,
    RED,
    Panel,
    Plotly,
    axis,
    figure,
    named_axis,
    rounded,
    table,
)

STYLES = {
    "one_start": (RED, "x"),
    "best_start": (ORANGE, "triangle-up"),
    "search": (BLUE, "circle"),
    "projection": (GREEN, "square"),
    "oracle": ("#8d8d8d", "diamond"),
}
REPORTED_STYLES = (PINK, "star-open"), (INK, "square-open"), (INK, "triangle-down-open")
IN_LEGEND = {"Buhler and Tompa's PROJECTION": "Buhler–Tompa"}
CHANCE_CASES = (12, 3), (13, 4), (14, 4), (15, 4), (15, 5), (16, 5), (17, 6), (18, 5), (18, 6)


def cases_of(rows: Sequence[Row]) -> list[tuple[int, int]]:
    return sorted({(row.length, row.mutations) for row in rows})


def named(cases: Sequence[tuple[int, int]]) -> list[str]:
    return [f"({length},{mutations})" for length, mutations in cases]


def measured(rows: Sequence[Row], field: str, digits: int) -> tuple[list[Plotly], dict[str, list[str]]]:
    """A curve with error bars for each method, and the same numbers as text."""
    cases, lines, text = cases_of(rows), [], {}
    for n, (method, (colour, symbol)) in enumerate(STYLES.items()):
        label = tr(experiment.LABELS[method])
        found = {(row.length, row.mutations): row for row in rows if row.method == method}
        mean, error = np.array(
            [[getattr(found.get(case), name, np.nan) for case in cases] for name in (field, f"{field}_error")]
        )
        bars = {"array": error, "thickness": 1.5, "width": 3}
        marker = {"color": colour, "symbol": symbol, "size": 9}
        # Each method stands a little to one side, so that equal results do not hide each other.
        x = np.arange(len(cases)) + 0.06 * (n - 3)
        lines.append(
            curve(
                x, rounded(mean), colour, n, label, mode="lines+markers", marker=marker, error_y=bars, cliponaxis=True
            )
        )
        text[label] = [
            "" if np.isnan(m) else f"{m:.{digits}f} ± {e:.{digits}f}" for m, e in zip(mean, error, strict=True)
        ]
    return lines, text


def accuracy(rows: Sequence[Row]) -> tuple[list[Plotly], dict[str, list[str]]]:
    """The measured curves, with the reported values beside them."""
    (lines, text), cases = measured(rows, "performance", 2), cases_of(rows)
    for n, (reported, (colour, symbol)) in enumerate(zip(experiment.REPORTED, REPORTED_STYLES, strict=True)):
        values = [reported.performance.get(case) for case in cases]
        labels = reported.label, IN_LEGEND.get(reported.label, reported.label)
        name, in_legend = (tr("{method} (reported)", method=tr(label)) for label in labels)
        marker = {"color": colour, "symbol": symbol, "size": 11}
        x = np.arange(len(cases)) + 0.18 + 0.09 * n
        points = {"type": "scatter", "mode": "markers", "x": x, "y": values}
        lines.append(points | {"name": in_legend, "marker": marker, "hoverinfo": "y"})
        text[name] = ["" if value is None else f"{value:.2f}" for value in values]
    return lines, text


def result_panels(rows: Sequence[Row]) -> list[Panel]:
    names = named(cases_of(rows))

    def panel(name: str, title: str, lines: list[Plotly], text: dict[str, list[str]], y_axis: Plotly) -> Panel:
        drawn = figure(lines, named_axis(names, title={"text": "(l,d)"}), y_axis, (56, 10, 6, 46), showlegend=True)
        drawn["layout"]["legend"] |= {"y": 1.01, "font": {"size": 12}}
        numbers = table(tr("Method"), list(text), names, values=list(text.values()))
        return Panel(name, title, tr("Means over the samples, with their standard errors."), drawn, numbers)

    # The time axis is in powers of ten. It stays still from run to run, unless a time would fall outside it.
    powers = np.log10([row.seconds for row in rows if row.seconds > 0])
    time_range = [(powers - 0.2).min(initial=-3.6), (powers + 0.3).max(initial=1.5)]
    return [
        panel("accuracy", tr("Performance coefficient"), *accuracy(rows), axis(range=[-0.04, 1.06])),
        panel(
            "time",
            tr("CPU seconds for one sample"),
            *measured(rows, "seconds", 3),
            axis(type="log", dtick=1, range=[float(end) for end in time_range]),
        ),
    ]


def chance_panel(cases: Sequence[tuple[int, int]]) -> Panel:
    cases = sorted({*CHANCE_CASES, *cases})
    expected = rounded([motif.chance_motifs(experiment.T, experiment.N, *case) for case in cases], 2)
    # The bars stand on 10⁻¹⁰, so a height of 10 is one motif.
    heights = np.clip(np.log10(np.maximum(expected, 1e-300)), -9.5, 3) + 10
    bars = {
        "type": "bar",
        "y": heights,
        "text": [f"{value:g}" for value in expected],
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    marker = {
        "color": [RED if value > 0.5 else HEAT for value in expected],
        "pattern": {"shape": ["/" * int(value > 0.5) for value in expected]},
    }
    line = {
        "type": "line",
        "x0": 0,
        "x1": 1,
        "xref": "paper",
        "y0": 10,
        "y1": 10,
        "line": {"color": INK, "dash": "dot", "width": 1},
    }
    y_axis = axis(range=[0, 15], tickvals=[1, 4, 7, 10], ticktext=["10⁻⁹", "10⁻⁶", "10⁻³", "1"])
    drawn = figure(
        [bars | {"marker": marker}],
        named_axis(named(cases), title={"text": "(l,d)"}),
        y_axis,
        (48, 10, 6, 46),
        shapes=[line],
    )
    numbers = table("(l,d)", named(cases), [tr("expected by chance")], values=expected[:, None])
    hint = tr("The expected number of words that are within d of a window in all 20 random sequences.")
    return Panel("chance", tr("Motifs expected by chance alone"), hint, drawn, numbers)
