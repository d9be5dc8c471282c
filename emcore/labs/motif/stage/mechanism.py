"""The numbers behind a PWM that slides, and windows that stack into the logo.

assets/player/14-motif-scan.js draws the E-step from strips (see `scan`), and 15-motif-stack.js the M-step from stacks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.frames import Frames, Tallest
from emcore.labs.motif.stage.glyphs import outline
from emcore.labs.motif.stage.logo import letter_colours
from emcore.labs.motif.stage.scan import Strip, cell_name, reverse_complement
from emcore.language import phrase, tr, tr_in
from emcore.motif import Windows
from emcore.player.figures import cell_table
from emcore.player.panel import NOTHING, Panel, Table, rounded, table

MOST_LISTED = 200  # sites in the table at the end of a run
RATES = {"oops": "", "zoops": "γ = {:.3g}", "tcm": "π = {:.3g}"}
CAPTIONS = {
    "start": phrase("drag the PWM along the sequence"),
    "E": phrase("each lit cell ÷ the background (bg), multiplied: R"),
    "adjust": phrase("Z is changed before it is counted"),
    "M": phrase("each window is as tall as its Z"),
    "move": "",
}
CAPTIONS_IN_CONTEXT = CAPTIONS | {"E": phrase("each lit cell ÷ the background's q (grey), multiplied: R")}


@dataclass(frozen=True)
class Row:
    """A strand that the PWM can be put under."""

    row: int
    name: str


@dataclass(frozen=True)
class Window:
    word: str
    name: Sequence[str]  # of its sequence, longest first
    cell: str
    left: float  # where it lies in its sequence, from 0 to 1
    right: float


@dataclass(frozen=True)
class Stack:
    """What one M-step counts. The windows that are not drawn share a band, so that the counts stay exact."""

    windows: Ints  # (n,) places in `MotifDrawing.windows`
    z: Floats  # (n,)
    others: int
    rest: float  # their ΣZ
    rest_counts: Floats  # (W, A) their letters
    total: float  # ΣZ


@dataclass(frozen=True)
class MotifDrawing:
    alphabet: str
    colours: Sequence[str]
    outlines: Sequence[Sequence[Floats]]
    width: int
    beta: float
    tables: Floats  # (frames, A, 1 + W) the background, then the PWM
    ratios: Floats | None  # (frames, A, W) the PWM over the background; None if each strip has its own q
    counts: Floats  # (frames, A, 1 + W)
    rows: Sequence[Row]
    strips: Sequence[Strip]
    windows: Sequence[Window]
    stacks: Sequence[Stack | None]  # for each frame of the parameters, unless no Z made them
    consensus: str
    reverse_complement: str  # empty for protein
    words: Mapping[str, Sequence[str]]
    kind: str = "motif"


def _window(windows: Windows, index: int) -> Window:
    sequence, start, strand = windows.site(index)
    name, length = windows.sequences.names[sequence], len(windows.sequences.letters[sequence])
    sign = f" {strand.replace('-', '−')}" if windows.both_strands else ""
    names = [f"{name}{sign}", *(f"{name[:n]}…{sign}" for n in (10, 7, 4))]
    ends = round(start / length, 3), round((start + windows.width) / length, 3)
    return Window(windows.word(index), names, cell_name(windows, index), *ends)


def stack_of(windows: Windows, tallest: Tallest, counts: Floats, listed: Ints) -> Stack:
    letters = np.eye(len(windows.alphabet))[windows.codes[tallest.windows]]
    rest = np.maximum(counts[:, 1:].T - np.tensordot(tallest.z, letters, 1), 0)
    total, places = float(counts[:, 1].sum()), np.searchsorted(listed, tallest.windows)
    return Stack(places, tallest.z.round(5), tallest.others, round(float(rest[0].sum()), 5), rest.round(5), total)


def _rows(frames: Frames, strips: Sequence[Strip]) -> list[Row]:
    windows = frames.run.model.windows
    strands, names = 1 + windows.both_strands, windows.sequences.names
    rows = sorted({*np.unique(frames.grid.row).tolist(), *(strip.row for strip in strips)})
    signs = [" +", " −"] if windows.both_strands else [""]
    return [Row(row, names[row // strands][:30] + signs[row % strands]) for row in rows]


def sites_table(windows: Windows, every: Ints, site_z: Floats) -> Table:
    sites = every[:MOST_LISTED].tolist()
    places = list(map(windows.site, sites))
    values = [
        [place.start + 1, place.strand.replace("-", "−"), windows.word(site), round(float(z), 2)]
        for site, place, z in zip(sites, places, site_z, strict=False)
    ]
    corner = (
        tr("Sequence")
        if len(sites) == len(every)
        else tr("The first {shown} of {sites:,} sites", shown=len(sites), sites=len(every))
    )
    names = [windows.sequences.names[place.sequence] for place in places]
    return table(corner, names, [tr_in("of a site", "start"), tr("strand"), tr("site"), "Z"], values=values)


def _words(beta: float) -> dict[str, Sequence[str]]:
    """What the scripts write. From a list they take the first wording that fits."""
    counted = [tr("count the letters, and add β"), tr("count, add β")] if beta else [tr("count the letters")]
    return {
        "sequence": tr("Sequence to draw"),
        "startHere": tr("Start EM from this window"),
        "wholes": [tr("here"), tr("elsewhere"), tr("no site")],
        "background": tr("bg"),
        "overBackground": tr("÷ bg"),
        "overContext": "÷ q",
        "context": "q",
        "erased": tr("erased"),
        "proteinRows": ["p", tr("bg")],
        "product": "R = {0}",
        "aligned": [tr("line up the windows"), tr("windows")],
        "sites": [tr("the aligned sites"), tr("sites")],
        "counted": [*counted, tr("count")],
        "pwm": [tr("the new PWM"), "PWM"],
        "others": tr("{0} other windows"),
        "reverse": tr("Reverse complement"),
    }


def shared_fields(run: MotifRun, tables: Floats, counts: Floats, listed: Ints) -> dict[str, Any]:
    """The fields of a drawing that EM and Gibbs sampling fill alike. `listed` are the windows that the stacks hold."""
    model, windows, alphabet = run.model, run.model.windows, run.model.windows.alphabet
    ratios = rounded(tables[..., 1:] / np.maximum(tables[..., :1], NOTHING), 3)
    return {
        "alphabet": alphabet,
        "colours": letter_colours(alphabet),
        "outlines": list(map(outline, alphabet)),
        "width": windows.width,
        "beta": model.pseudocount,
        "tables": rounded(tables),
        "ratios": ratios if model.context.independent else None,
        "counts": counts.round(4),
        "windows": [_window(windows, index) for index in listed.tolist()],
        "consensus": run.consensus,
        "reverse_complement": reverse_complement(run.consensus, alphabet) if len(alphabet) == 4 else "",
        "words": _words(model.pseudocount),
    }


def mechanism_panel(frames: Frames, strips: Sequence[Strip]) -> Panel:
    run, model = frames.run, frames.run.model
    windows, alphabet = model.windows, model.windows.alphabet
    listed = np.unique(np.concatenate([np.zeros(0, int), *(one.windows for one in frames.tallest if one)]))
    drawing = MotifDrawing(
        rows=_rows(frames, strips),
        strips=strips,
        stacks=[
            one and stack_of(windows, one, n, listed) for one, n in zip(frames.tallest, frames.counts, strict=True)
        ],
        **shared_fields(run, frames.table, frames.counts, listed),
    )
    counts = np.where([[[one is not None]] for one in frames.tallest], frames.counts, np.nan)
    numbers = cell_table(
        tr("Count"), list(alphabet), [tr("background"), *range(1, windows.width + 1)], counts, "p", "params"
    )
    hint = tr(
        "In the E-step the PWM slides along a sequence and gives each window a Z. In the M-step the windows line up, "
        "each as tall as its Z, and their letters are counted into the new PWM."
    )
    rates = [RATES[model.kind].format(run.trace.params[step.params].rate) for step in run.trace.steps]
    captions = CAPTIONS if model.context.independent else CAPTIONS_IN_CONTEXT
    said = [tr(captions[step.kind]) for step in run.trace.steps]
    readout = [" · ".join(filter(None, parts)) for parts in zip(rates, said, strict=True)]
    result = sites_table(windows, frames.sites, frames.site_z) if run.has_result else None
    return Panel("mechanism", tr("Slide and stack"), hint, {}, numbers, "step", (), readout, drawing, result)
