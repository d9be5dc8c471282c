"""Sequence logos: in each column, letters stacked by probability with the likeliest on top."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from emcore.arrays import Floats, safe_log
from emcore.labs.motif.stage.glyphs import outline
from emcore.language import tr
from emcore.player.panel import BLUE, GREEN, ORANGE, PINK, RED, Panel, Plotly, Stretched, axis, figure, rounded, table

Scale = Literal["bits", "probability"]
BASES = {"A": GREEN, "C": BLUE, "G": ORANGE, "T": RED, "U": RED}
# Amino acids by their chemistry: polar, amide, basic, acidic, and the hydrophobic rest.
RESIDUES = {"GSTYC": GREEN, "QN": PINK, "KRH": BLUE, "DE": RED, "AVLIPWFM": ORANGE}


def letter_colours(alphabet: str) -> list[str]:
    colours = BASES if len(alphabet) == 4 else {c: colour for group, colour in RESIDUES.items() for c in group}
    return [colours[letter] for letter in alphabet]


def heights(pwm: Floats, scale: Scale) -> tuple[Floats, float]:
    """(…, W, A) each letter's height, and the most that a column can have."""
    if scale == "probability":
        return pwm, 1.0
    # information = log₂ A + Σ_c p_c log₂ p_c
    most = float(np.log2(pwm.shape[-1]))
    return pwm * np.maximum(most + (pwm * safe_log(pwm)).sum(axis=-1, keepdims=True) / np.log(2), 0), most


def boxes(height: Floats) -> Floats:
    """(…, W, A, 2) the bottom and top of each letter."""
    order = np.argsort(height, axis=-1, kind="stable")
    tops = np.empty_like(height)
    np.put_along_axis(tops, order, np.take_along_axis(height, order, -1).cumsum(axis=-1), -1)
    return np.stack([tops - height, tops], axis=-1).round(3)


def _scale_name(scale: Scale) -> str:
    return tr("bits") if scale == "bits" else tr("probability")


def column_axis(width: int, first: int = 1) -> Plotly:
    every = 1 if width <= 12 else 2 if width <= 20 else 5 if width < 60 else 10
    ticks = sorted({1, *range(every, width + 1, every)})
    return axis(range=[first - 0.5, width + 0.5], tickvals=ticks, showgrid=False, tickangle=0)


def logo_panel(
    pwms: Floats, alphabet: str, scale: Scale, title: str = "", readout: Sequence[str] | None = None
) -> Panel:
    """A logo for each frame of (frames, W, A) PWMs. The script stretches each letter's outline into its boxes."""
    height, most = heights(pwms, scale)
    stacks, width = boxes(height), pwms.shape[1]
    letters = [
        {"type": "scatter", "uid": letter, "mode": "none", "fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
        for letter, colour in zip(alphabet, letter_colours(alphabet), strict=True)
    ]
    patches = [Stretched(letter, outline(letter), stacks[:, :, c]) for c, letter in enumerate(alphabet)]
    y_axis = axis(_scale_name(scale), range=[0, most * 1.01], dtick=0.5 if most < 2 else 1)
    drawn = figure(letters, column_axis(width), y_axis, (44, 4, 8, 22))
    corner = tr("Height in bits") if scale == "bits" else tr("Height in probability")
    numbers = table(corner, list(alphabet), range(1, width + 1), frames=rounded(height.swapaxes(1, 2), 2))
    hint = tr("A sequence logo: the taller a letter, the more a site needs it in that column.")
    return Panel("logo", title or tr("Logo"), hint, drawn, numbers, "params", patches, readout)


def logo_svg(pwm: Floats, alphabet: str, scale: Scale = "bits") -> str:
    """One logo as a file of its own."""
    height, most = heights(pwm, scale)
    left, column, top, floor = 56, 36, 12, 172
    unit, right = (floor - top) / most, left + column * len(pwm)
    parts = [f'<path d="M{left} {top}V{floor}H{right}" fill="none" stroke="#444"/>']
    parts.append(f'<text transform="translate(16 {(top + floor) / 2}) rotate(-90)">{_scale_name(scale)}</text>')
    parts += [f'<text x="{left - 12}" y="{floor - tick * unit + 5:.1f}">{tick}</text>' for tick in range(int(most) + 1)]
    for k, stack in enumerate(boxes(height)):
        parts.append(f'<text x="{left + column * (k + 0.5)}" y="{floor + 18}">{k + 1}</text>')
        for letter, colour, (low, high) in zip(alphabet, letter_colours(alphabet), stack, strict=True):
            path = "".join("M" + " ".join(f"{x},{y}" for x, y in polygon) + "Z" for polygon in outline(letter))
            stretch = f"matrix({column} 0 0 {(low - high) * unit:.2f} {left + column * k} {floor - low * unit:.2f})"
            parts += [f'<path d="{path}" fill="{colour}" transform="{stretch}"/>'] if high > low else []
    size = f'width="{right + 8}" height="{floor + 28}" viewBox="0 0 {right + 8} {floor + 28}"'
    style = 'font-family="sans-serif" font-size="14" text-anchor="middle"'
    title = tr("Sequence logo")
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}><title>{title}</title>{"".join(parts)}</svg>\n'
