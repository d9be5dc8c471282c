"""Each transcript in a lane of its own, under the reads that fit it. A read is filled in as far as its λ."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from emcore.labs.rnaseq.stage.frames import Frames
from emcore.player.panel import CLEAR, INK, Panel, Plotly, Values, axis, figure, label, rounded, table
from emcore.rnaseq.simulation import Blocks

MOST_READS = 36
INTRON = 0.035  # every gap between exons is drawn this share of the exons' total length
Place = Callable[[tuple[int, int]], tuple[float, float]]


def placing(exons: Sequence[Blocks]) -> Place:
    """From a stretch of the gene to its ends in the picture, from 0 to 1. Introns shrink, or open, to one width."""
    stretches: list[list[int]] = []
    for begin, end in sorted({block for blocks in exons for block in blocks}):
        if stretches and begin < stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([begin, end])
    begins, ends = np.array(stretches).T
    widths = (ends - begins) / (ends - begins).sum()
    gap = min(INTRON, 0.5 / len(widths))
    lefts, total = np.cumsum([0, *(widths + gap)]), 1 + gap * (len(widths) - 1)

    def place(block: tuple[int, int]) -> tuple[float, float]:
        s = np.searchsorted(begins, block[0], side="right") - 1
        left, right = (lefts[s] + (np.array(block) - begins[s]) / (ends[s] - begins[s]) * widths[s]) / total
        return round(float(left), 4), round(float(right), 4)

    return place


class Bars:
    """Horizontal bars, gathered into one trace."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, float, float, float, str, str | None]] = []

    def add(self, ends: tuple[float, float], y: float, height: float, colour: str, cell: str | None = None) -> None:
        self.rows.append((ends[0], ends[1] - ends[0], y, height, colour, cell))

    def trace(self, filled: bool = True, **more: object) -> Plotly:
        base, x, y, width, colours, cells = map(list, zip(*self.rows, strict=True)) if self.rows else [[]] * 6
        marker = {"color": colours if filled else CLEAR, "line": {"color": colours, "width": 0 if filled else 1}}
        place = {"base": base, "x": x, "y": y, "width": width, "customdata": cells}
        return {"type": "bar", "orientation": "h", **place, "marker": marker, "hoverinfo": "none", **more}


def joins(lines: Plotly, blocks: Sequence[tuple[float, float]], y: float) -> None:
    """Add a thin line across each gap between blocks."""
    for (_, left), (right, _) in pairwise(blocks):
        lines["x"] += [left, right, None]
        lines["y"] += [y, y, None]


def stacked(spans: Sequence[tuple[float, float]]) -> list[int]:
    """A row for each span, such that none overlap."""
    reach: list[float] = []
    rows = [0] * len(spans)
    for i in sorted(range(len(spans)), key=spans.__getitem__):
        rows[i] = next((r for r, end in enumerate(reach) if end + 0.01 < spans[i][0]), len(reach))
        reach[rows[i] : rows[i] + 1] = [spans[i][1]]
    return rows


def isoform_panel(frames: Frames) -> Panel:
    run, size = frames.run, len(frames.names)
    lengths = run.problem.lengths[frames.transcripts]
    exons = [run.exons[k] for k in frames.transcripts] if run.exons else [()]
    if all(exons):
        place = placing(exons)
        shapes = [[place(block) for block in blocks] for blocks in exons]
    else:
        shapes = [[(0.0, float(length / lengths.max()))] for length in lengths]

    bodies, reads, cells, texts = Bars(), Bars(), [], []
    lines: Plotly = {"type": "scatter", "mode": "lines", "x": [], "y": [], "hoverinfo": "skip"}
    lines["line"] = {"color": "#8d8d8d", "width": 1}
    for k, blocks in enumerate(shapes):
        joins(lines, blocks, k + 0.88)
        for ends in blocks:
            bodies.add(ends, k + 0.88, 0.12, frames.colours[k], f"share:0:{k}")

    lam, title = np.nan_to_num(frames.lam).reshape(len(frames.lam), -1).round(3), "Reads on transcripts"
    top = min(0.12 + 0.035 * size, 0.45)  # of the lane, below its name
    if simulation := run.simulation:
        row_of = {f: row for row, f in enumerate(frames.classes.tolist())}
        shown = np.flatnonzero(
            np.isin(simulation.read_class, frames.classes) & np.isin(simulation.origin, frames.transcripts)
        )
        shown = shown[: MOST_READS * 3 // max(size, 3)]
        pieces = [[place(block) for block in simulation.read_blocks(read)] for read in shown.tolist()]
        rows = stacked([(blocks[0][0], blocks[-1][1]) for blocks in pieces])
        pitch = (0.78 - top) / max(max(rows, default=0) + 1, 4)
        for read, blocks, row in zip(shown, pieces, rows, strict=True):
            f = row_of[simulation.read_class[read]]
            for k in np.flatnonzero(frames.weights[f]).tolist():
                y = k + 0.78 - (row + 0.5) * pitch
                joins(lines, blocks, y)
                for ends in blocks:
                    reads.add(ends, y, 0.7 * pitch, frames.colours[k], f"lam:{f}:{k}")
                    cells.append(f * size + k)
        patch = Values("reads", "marker.opacity", lam[:, cells])
        if len(shown) < len(simulation.origin):
            title = f"{len(shown)} of the {len(simulation.origin):,} reads"
    else:
        pitch = 1 / max(len(frames.classes), 4)
        for f, k in np.argwhere(frames.weights).tolist():
            ends = (f * pitch, (f + 0.9) * pitch)
            reads.add(ends, k + (top + 0.8) / 2, min(0.34, 0.72 - top), frames.colours[k], f"lam:{f}:{k}")
            cells.append(f * size + k)
            texts.append(label(frames.class_names[f]) if len(frames.class_names[f]) <= 28 * pitch else "")
        patch = Values("reads", "x", (0.9 * pitch * lam[:, cells]).round(4))

    names = [
        f"<b>{label(tag)}</b> {label(name) if name != tag else ''} · l̃ = {effective:,.6g}"
        for tag, name, effective in zip(
            frames.tags, frames.names, run.problem.effective_lengths[frames.transcripts], strict=True
        )
    ]
    captions: Plotly = {
        "type": "scatter",
        "mode": "text",
        "x": [0] * size,
        "y": np.arange(size) + top / 2 + 0.02,
        "text": names,
    }
    captions |= {"textposition": "middle right", "hoverinfo": "skip", "cliponaxis": False}
    lettering = {"text": texts, "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    outlines = reads.trace(filled=False, **lettering, textfont={"color": INK})
    drawn = figure(
        [
            lines,
            bodies.trace(),
            reads.trace(uid="reads", hoverinfo="skip", opacity=1 if simulation else 0.6),
            outlines,
            captions,
        ],
        axis(range=[-0.01, 1.01], visible=False),
        axis(range=[max(size, 2), 0], visible=False),
        (2, 2, 2, 2),
        barmode="overlay",
    )
    counts = rounded(frames.lam * run.problem.counts[frames.classes, None])
    numbers = table("Reads given to", frames.class_names, frames.names, frames=counts)
    hint = "Each read is drawn above every transcript that it fits, and filled in as far as its λ."
    return Panel("data", title, hint, drawn, numbers, "hidden", [patch])
