"""A run as the player's payload: its steps, sentences, panels and formulas."""

import base64
import gzip
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from emcore import em, rnaseq
from emcore import scenario as sc
from emcore.figures import motif as motif_figures
from emcore.figures import motif_frames, rnaseq_frames
from emcore.figures import rnaseq as rnaseq_figures
from emcore.figures.common import hidden_frames
from emcore.figures.panel import Json, Panel
from emcore.motif.cautions import cautions
from emcore.progress import Progress, part
from emcore.runs import MotifRun, RnaSeqRun, Run, run_of
from emcore.teach import motif as motif_words
from emcore.teach import rnaseq as rnaseq_words
from emcore.teach.formulas import Sheet
from emcore.teach.rnaseq_notes import caveats

CHANGES = {"start": "params", "E": "hidden", "adjust": "hidden", "M": "params", "move": "params"}


def player(
    trace: em.Trace,
    sentences: Sequence[str],
    panels: Sequence[Panel],
    grid: str,
    sheets: Sequence[Sheet] | None = None,
    cell: str | None = None,
    notes: Sequence[str] = (),
) -> Json:
    """The payload of any model's player. `grid` is a CSS grid-template of panel ids; `cell` is explained first."""
    steps = trace.steps
    columns = {
        "kind": [step.kind for step in steps],
        "name": [step.name for step in steps],
        "label": [f"Iteration {s.iteration} · {s.name}" if s.kind in ("E", "adjust", "M") else s.name for s in steps],
        "sentence": sentences,
        "changed": [CHANGES[step.kind] for step in steps],
        "hidden": hidden_frames(trace),
        "params": [step.params for step in steps],
        "step": list(range(len(steps))),
    }
    return {
        "kind": "player",
        "steps": columns,
        "panels": panels,
        "grid": grid,
        "sheets": sheets,
        "cell": cell,
        "notes": notes,
    }


def gallery(panels: Sequence[Panel], columns: int = 2, height: float = 20, frame: int = 0) -> Json:
    """The payload of panels that do not step. `height` is each row's, in lines of text."""
    return {"kind": "figures", "panels": panels, "columns": columns, "height": height, "frame": frame}


def rnaseq_stage(run: RnaSeqRun, progress: Progress | None = None) -> Json:
    frames, problem = rnaseq_frames.frames_of(run), run.problem
    best = run.maximum or rnaseq.fit(problem, part(progress, 0.4, 0.9))
    notes, ending = caveats(replace(run, maximum=best))
    part(progress)(0.9)
    if not frames.whole:
        drawn = (
            f"EM runs on all {len(problem.names):,} transcripts and {len(problem.counts):,} classes of reads. "
            f"The figures draw {len(frames.names)} and {len(frames.classes)} of them."
        )
        if len(frames.names) < len(problem.names):
            drawn += " So a row of λ need not add up to 1."
        notes.insert(1 if problem.tool else 0, drawn)  # after the tool's count, which is what the user came for
    if isinstance(run.scenario.data, sc.Classes):
        notes.append("α and ρ are shares of this group alone. No transcript outside it shares its reads.")
    sheets = [rnaseq_words.lambda_sheet(frames), rnaseq_words.share_sheet(frames)]
    cell = "lam:{}:{}".format(*rnaseq_words.featured(frames))
    sentences, panels = rnaseq_words.sentences(frames, ending), rnaseq_figures.stage_panels(frames)
    return player(run.trace, sentences, panels, rnaseq_figures.GRID, sheets, cell, notes)


def motif_stage(run: MotifRun, progress: Progress | None = None) -> Json:
    frames, windows = motif_frames.frames_of(run, part(progress, 0, 0.8)), run.model.windows
    cells, last = motif_words.travelling_cells(frames), frames.table[-1][:, 1:]
    c, k = np.unravel_index(last.argmax(), last.shape)
    cell = f"p:{c}:{k + 1}"
    if cells and frames.snapshots and frames.snapshots[0].sites.size:
        cell = motif_words.cell_name(frames.grid, frames.snapshots[0].sites[0])
    sheets = [
        motif_words.pwm_sheet(frames),
        *([motif_words.z_sheet(run, cells, part(progress, 0.8, 0.9))] if cells else []),
    ]
    notes = [*windows.sequences.notices, *cautions(run.trace, *run.polish)]
    part(progress)(0.9)
    panels, grid = motif_figures.stage_panels(frames), motif_figures.stage_grid(frames)
    return player(run.trace, motif_words.sentences(frames), panels, grid, sheets, cell, notes)


def stage(run: Run, progress: Progress | None = None) -> Json:
    return rnaseq_stage(run, progress) if isinstance(run, RnaSeqRun) else motif_stage(run, progress)


def _plain(value: Any) -> Any:
    """What orjson does not take as it is: arrays that are not contiguous, and named tuples."""
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.c_contiguous else list(value)


def to_json(payload: object) -> bytes:
    return orjson.dumps(payload, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def pack(payload: Json) -> str:
    """A payload as it travels: JSON, gzipped, in base64. No name in it can then be taken for markup."""
    return base64.b64encode(gzip.compress(to_json(payload), 2, mtime=0)).decode()


def packed_stage(scenario: sc.Scenario, progress: Progress | None = None) -> tuple[Run, str]:
    run = run_of(scenario, part(progress, 0, 0.5))
    return run, pack(stage(run, part(progress, 0.5, 1)))
