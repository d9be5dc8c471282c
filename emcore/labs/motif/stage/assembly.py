"""A motif run as the player's payload, and the parts of it that are fetched when the learner asks for them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from emcore.arrays import Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage import figures, narration
from emcore.labs.motif.stage.formulas import pwm_sheet, z_sheet
from emcore.labs.motif.stage.frames import Frames, Grid, frames_of
from emcore.labs.motif.stage.gibbs.assembly import gibbs_stage
from emcore.labs.motif.stage.mechanism import mechanism_panel
from emcore.labs.motif.stage.scan import Strip, cell_name, row_of, scores_of, stretch_around, strip_of
from emcore.labs.motif.stage.search_notes import search_notes
from emcore.labs.motif.stage.zeros import with_exact_zeros
from emcore.motif import GibbsTrace
from emcore.motif.search.cautions import STANDS_OUT, cautions, evidence_of
from emcore.player.formulas import Sheet
from emcore.player.payload import Player, steps_of
from emcore.progress import Progress, part

# Windows × frames whose numbers go to the browser with the run:
MOST_IN_A_TOY = 50_000  # if that is all of them
MOST_TRAVELLING = 25_000  # if not. The lab fetches the others when they are asked for


@dataclass(frozen=True)
class Fetched:
    """One window's formula, and the stretch of sequence around it."""

    cell: str
    sheet: Sheet
    strip: Strip


def _featured(frames: Frames) -> int:
    """The window that the stage follows at first: the first of the sites that the run is surest of."""
    sure = frames.sites[frames.site_z >= min(0.9, frames.site_z.max(initial=0))]
    return int(sure[0]) if sure.size else 0


def _travelling(frames: Frames, featured: int) -> tuple[list[Ints], Ints]:
    """The windows of each strip that is sent with the run, and those whose formulas are: on a toy, all of them."""
    run, rows = frames.run, frames.grid.row
    stretches, n_frames = [stretch_around(run, featured)], max(len(frames.snapshots), 30)
    toy, room = frames.grid.pool == 1 and len(rows) <= MOST_IN_A_TOY // n_frames, MOST_TRAVELLING // n_frames
    for row in np.setdiff1d(rows, row_of(run.model.windows, featured)):
        stretch = np.flatnonzero(rows == row)
        if not toy and sum(map(len, [*stretches, stretch])) > room:
            break
        stretches.append(stretch)
    return stretches, np.union1d(np.arange(len(rows) * toy), [featured])


def motif_stage(run: MotifRun, progress: Progress | None = None) -> Player:
    evidence = evidence_of(run.trace, run.consensus, run.polish[1] if run.polish[0] else None)
    notes = [*search_notes(run, evidence), *run.written.notices, *cautions(run.trace, *run.polish, evidence=evidence)]
    stage = gibbs_stage if isinstance(run.trace, GibbsTrace) else _em_stage
    return stage(run, evidence > STANDS_OUT, notes, progress)


def _em_stage(run: MotifRun, stands_out: bool, notes: list[str], progress: Progress | None) -> Player:
    frames, windows = frames_of(run, part(progress, 0, 0.8)), run.model.windows
    featured = _featured(frames)
    stretches, explained = _travelling(frames, featured)
    scores = scores_of(frames.run, np.unique(np.concatenate([*stretches, explained])), part(progress, 0.8, 0.9))
    strips = [strip_of(frames.run, stretch, scores) for stretch in stretches]
    strips[0] = replace(strips[0], best=int(windows.start[featured] - strips[0].first) * strips[0].direction)
    sheets = [pwm_sheet(run.model, frames.table, frames.counts, run.trace), z_sheet(frames.run, explained, scores)]
    part(progress)(0.9)
    return Player(
        steps_of(run.trace, narration.sentences(frames, stands_out), partial(narration.cell_of, frames)),
        [mechanism_panel(frames, strips), *figures.stage_panels(frames)],
        figures.GRID,
        sheets,
        cell_name(windows, featured),
        notes,
    )


def fetched(run: MotifRun, cell: str, step: int, progress: Progress | None = None) -> Fetched | None:
    """The window "z:row:start", or the likeliest at that step in "peak:row:column" or "peak:row:all"."""
    if isinstance(run.trace, GibbsTrace):  # its stage chooses the window itself
        return None
    run, windows = with_exact_zeros(run), run.model.windows
    name, row, place = [*cell.split(":"), "", ""][:3]
    if not (row.isdecimal() and (place.isdecimal() or place == "all") and 0 <= step < len(run.trace.steps)):
        return None
    inside = np.flatnonzero(row_of(windows, np.arange(len(windows))) == int(row))
    if place != "all":
        inside = inside[windows.start[inside] // (Grid(windows).pool if name == "peak" else 1) == int(place)]
    if not inside.size:
        return None
    z = run.trace.hidden(run.trace.steps[step]) if inside.size > 1 else None
    window = int(inside[0 if z is None else z[inside].argmax()])
    scores = scores_of(run, stretch := stretch_around(run, window), progress)
    return Fetched(cell_name(windows, window), z_sheet(run, np.array([window]), scores), strip_of(run, stretch, scores))
