"""Panels: a Plotly figure, how it changes from frame to frame, and its numbers as a table.

Figures are plain dicts, because Plotly's own objects take longer to validate than EM takes to run. A colour such as
var(--em-ink) is filled in by the browser from the page's theme.
"""

import html
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints

Plotly = dict[str, Any]  # a figure or a part of one, in Plotly's own schema

INK, SOFT, LINE = "var(--em-ink)", "var(--em-soft)", "var(--em-line)"
FAINT, PAPER, HEAT, CLEAR = "var(--em-faint)", "var(--em-paper)", "var(--em-heat)", "rgba(0,0,0,0)"
# The first six are close to Okabe and Ito's colours, which stay distinct with colour blindness. All take dark text.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#2f8fd0", "#e69f00", "#12a67c", "#cc79a7", "#56b4e9", "#e0661a"
GREY = "#9aa0a8"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#b3a400", "#9b7fe0", GREY, "#a3703f")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
# The models put about 10⁻³⁰⁸ in place of 0 before a logarithm or a division. Its products stay far below this.
NOTHING = 1e-200


Role = Literal["hidden", "params", "step"]  # what a panel's frames count
Cells = Floats | Ints | Sequence[Any]  # nested rows of numbers or text


@dataclass(frozen=True)
class Values:
    """A patch that sets one property of a Plotly trace at each frame. Every patch names its trace by its `uid`."""

    uid: str
    key: str  # such as "marker.opacity"
    frames: Cells
    at: Ints | Sequence[int] | None = None  # the place in `frames` of each frame's value, where frames share values
    kind: Literal["values"] = "values"


@dataclass(frozen=True)
class Growing:
    """A patch that draws a curve only as far as the frame."""

    uid: str
    kind: Literal["growing"] = "growing"


@dataclass(frozen=True)
class Stretched:
    """A patch that stretches a letter into its boxes in a logo."""

    uid: str
    outline: Sequence[Floats]  # polygons in the unit square
    frames: Floats  # (frames, W, 2) the bottom and the top in each column
    kind: Literal["stretched"] = "stretched"


Patch = Values | Growing | Stretched


@dataclass(frozen=True)
class Table:
    """A panel's numbers: fixed `values`, or `frames`. With neither, they are those that the figure's heatmap shows."""

    corner: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Cells | None = None
    frames: Cells | None = None
    grow: bool = False  # whether only the rows up to the frame are shown
    scale: float = 1  # that the numbers are divided by
    cell: str | None = None  # if each number is a button, the name of its formula before ":row:column"
    total: str | None = None  # the same before ":column", if the last row holds totals
    fixed: Mapping[str, Floats] = field(default_factory=dict)  # rows that stand first at every frame
    role: Role | None = None  # what its frames count, if not what the panel's do


class Drawing(Protocol):
    """A dataclass that a script draws as a mechanism. `kind` chooses the script."""

    @property
    def kind(self) -> str: ...


@dataclass(frozen=True)
class Panel:
    id: str
    title: str
    hint: str  # what the figure shows, for a tooltip and for screen readers
    figure: Plotly
    table: Table
    role: Role | None = None
    patches: Sequence[Patch] = ()
    readout: Sequence[str] | None = None  # a few words beside the title, for each frame
    drawing: Drawing | None = None  # a mechanism, in place of a figure
    result: Table | None = None  # in place of `table` at the last step


def label(name: str, most: int = 24) -> str:
    """A user's name as Plotly text, which would otherwise be read as HTML. `most` is a `width_of`."""
    if width_of(name[: most + 1]) > most:
        name = name[: sum(width < most for width in accumulate(map(width_of, name[:most])))] + "…"
    return html.escape(name, quote=False)


def width_of(text: str) -> int:
    """How many Latin letters' room a text takes. A Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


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


def axis(title: str = "", **more: Any) -> Plotly:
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


def named_axis(names: Sequence[str], reverse: bool = False, **more: Any) -> Plotly:
    """An axis of positions 0, 1, … with names on them. Plotly's own categories would merge equal names."""
    ends = [-0.5, len(names) - 0.5]
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names), "showgrid": False}
    return axis(**{"range": ends[::-1] if reverse else ends, **ticks, **more})


def padded(values: ArrayLike, share: float = 0.08) -> list[float]:
    """An axis range with a little room at both ends."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = share * (high - low) if high - low > 1e-9 * abs(high) else max(abs(high) * 0.01, 0.5)
    return [low - room, high + room]


def figure(
    data: Sequence[Plotly], x: Plotly, y: Plotly, margin: Sequence[float] = (48, 10, 6, 40), **more: Any
) -> Plotly:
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


def table(corner: str, rows: Iterable[object], columns: Iterable[object], **fields: Any) -> Table:
    """A Table whose rows and columns are named by anything that can be written as text."""
    return Table(corner, list(map(str, rows)), list(map(str, columns)), **fields)
