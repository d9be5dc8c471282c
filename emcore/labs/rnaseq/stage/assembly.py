"""An RNA-seq run as the player's payload."""

from dataclasses import replace
from functools import partial

from emcore import rnaseq
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.scenario import UploadedGroup
from emcore.labs.rnaseq.stage import figures, narration
from emcore.labs.rnaseq.stage.caveats import caveats
from emcore.labs.rnaseq.stage.formulas import lambda_sheet, share_sheet
from emcore.labs.rnaseq.stage.frames import frames_of
from emcore.labs.rnaseq.stage.mechanism import mechanism_panel
from emcore.language import tr
from emcore.player.payload import Player, steps_of
from emcore.progress import Progress, part


def rnaseq_stage(run: RnaSeqRun, progress: Progress | None = None) -> Player:
    frames, problem = frames_of(run), run.problem
    best = run.maximum or rnaseq.fit(problem, part(progress, 0.4, 0.9))
    notes, ending = caveats(replace(run, maximum=best))
    part(progress)(0.9)
    if not frames.whole:
        drawn = tr(
            "EM runs on all {transcripts:,} transcripts and {classes:,} classes of reads. "
            "The stage draws {drawn_transcripts} and {drawn_classes} of them, and what the rest add or take.",
            transcripts=len(problem.names),
            classes=len(problem.counts),
            drawn_transcripts=len(frames.names),
            drawn_classes=len(frames.classes),
        )
        notes.insert(1 if problem.tool else 0, drawn)  # after the tool's count, which is what the user came for
    if isinstance(run.scenario.data, UploadedGroup):
        notes.append(tr("α and ρ are shares of this group alone. No transcript outside it shares its reads."))
    sheets = [lambda_sheet(frames), share_sheet(frames)]
    f, k = narration.featured(frames)
    steps = steps_of(run.trace, narration.sentences(frames, ending), partial(narration.cell_of, frames, f, k))
    panels = [mechanism_panel(frames, f), *figures.stage_panels(frames)]
    return Player(steps, panels, figures.GRID, sheets, f"lam:{f}:{k}", notes)
