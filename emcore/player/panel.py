"""Panels: a Plotly figure, how it changes from frame to frame, and its numbers as a table.

Figures are plain dicts, because Plotly's own objects take longer to validate than EM takes to run. A colour such as
var(--em-ink) is filled in by the browser from the page's theme.
"""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats

Json = dict[str, Any]

INK, SOFT, LINE = "var(--em-ink)", "var(--em-soft)", "var(--em-line)"
FAINT, PAPER, HEAT, CLEAR = "var(--em-faint)", "var(--em-paper)", "var(--em-heat)", "rgba(0,0,0,0)"
# The first six are Okabe and Ito's colours, which stay distinct with colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#1f83c6", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#b3a400", "#8c6bd8", "#8d8d8d", "#a3703f")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
# The models put about 10⁻³⁰⁸ in place of 0 before a logarithm or a division. Its products stay far below this.
NOTHING = 1e-200


@dataclass(frozen=True)
class Panel:
    id: str
    title: str
    hint: str  # what the figure shows, for a tooltip and for screen readers
    figure: Json
    table: Json
    role: Literal["hidden", "params", "step"] | None = None  # what its frames count
    patches: Sequence[Json] = field(default_factory=list)
    readout: Sequence[str] | None = None  # a few words beside the title, for each frame


def label(name: str, most: int = 24) -> str:
    """A user's name as Plotly text, which would otherwise be read as HTML."""
    return html.escape(name if len(name) <= most else name[: most - 1] + "…", quote=False)


def rounded(values: ArrayLike, digits: int = 4) -> Floats:
    """Values as shown: to `digits` significant digits, large ones to one decimal, and a stand-in for 0 as 0."""
    x = np.asarray(values, dtype=float)
    x = np.where(np.abs(x) < NOTHING, 0.0, x)
    magnitude = np.floor(np.log10(np.clip(np.abs(np.nan_to_num(x, nan=1)), 1e-290, 1e290)))
    places = np.where((magnitude >= digits - 1) & (magnitude < 7), 1, digits - 1 - magnitude)
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    shown = np.round(x * up / down) * down / up
    # Powers of ten are exact only up to 10²², so past that the digits are cut through text.
    extreme = (np.abs(places) > 22) & (shown != 0)
    if shown.ndim and extreme.any():
        shown[extreme] = [float(f"{value:.{digits}g}") for value in x[extreme]]
    return shown


def axis(title: str = "", **more: Any) -> Json:
    """An axis that holds still: give it a `range`."""
    heading = {"title": {"text": title, "standoff": 4}} if title else {}
    return {
        "fixedrange": True,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 3,
        "gridcolor": FAINT,
        "linecolor": LINE,
        **heading,
        **more,
    }


def named_axis(names: Sequence[str], reverse: bool = False, **more: Any) -> Json:
    """An axis of positions 0, 1, … with names on them. Plotly's own categories would merge equal names."""
    ends = [-0.5, len(names) - 0.5]
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names), "showgrid": False}
    return axis(**{"range": ends[::-1] if reverse else ends, **ticks, **more})


def padded(values: ArrayLike, share: float = 0.08) -> list[float]:
    """An axis range with a little room at both ends."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = share * (high - low) if high - low > 1e-9 * abs(high) else max(abs(high) * 0.01, 0.5)
    return [low - room, high + room]


def figure(data: Sequence[Json], x: Json, y: Json, margin: Sequence[float] = (48, 10, 6, 40), **more: Any) -> Json:
    """`margin` is left, right, top and bottom, for 14-pixel text."""
    layout = {
        "xaxis": x,
        "yaxis": y,
        "margin": dict(zip("lrtb", margin, strict=True)),
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": PAPER,
        "font": {"color": INK},
        "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
        "showlegend": False,
        "dragmode": False,
        "hovermode": "closest",
    }
    return {"data": list(data), "layout": layout | more}


def table(corner: str, rows: Iterable[object], columns: Iterable[object], **source: Any) -> Json:
    """A table of fixed `values`, or of `frames`. With neither, it shows the frames of the panel's first patch."""
    return {"corner": corner, "rows": list(map(str, rows)), "columns": list(map(str, columns)), **source}
