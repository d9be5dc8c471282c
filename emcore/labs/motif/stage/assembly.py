"""A motif run as the player's payload."""

import numpy as np

from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage import figures as motif_figures
from emcore.labs.motif.stage import frames as motif_frames
from emcore.labs.motif.stage import narration as motif_words
from emcore.labs.motif.stage.formulas import cell_name, pwm_sheet, travelling_cells, z_sheet
from emcore.motif.search.cautions import cautions
from emcore.player.payload import Player, steps_of
from emcore.progress import Progress, part


def motif_stage(run: MotifRun, progress: Progress | None = None) -> Player:
    frames, windows = motif_frames.frames_of(run, part(progress, 0, 0.8)), run.model.windows
    cells, last = travelling_cells(frames), frames.table[-1][:, 1:]
    c, k = np.unravel_index(last.argmax(), last.shape)
    cell = f"p:{c}:{k + 1}"
    if cells and frames.snapshots and frames.snapshots[0].sites.size:
        cell = cell_name(frames.grid, frames.snapshots[0].sites[0])
    sheets = [
        pwm_sheet(frames),
        *([z_sheet(run, cells, part(progress, 0.8, 0.9))] if cells else []),
    ]
    notes = [*windows.sequences.notices, *cautions(run.trace, *run.polish)]
    part(progress)(0.9)
    panels, grid = motif_figures.stage_panels(frames), motif_figures.stage_grid(frames)
    return Player(steps_of(run.trace, motif_words.sentences(frames)), panels, grid, sheets, cell, notes)
