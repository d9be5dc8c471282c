"""The views that show why EM works, as payloads."""

from itertools import pairwise
from math import inf

from emcore import rnaseq
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage import narration as words
from emcore.labs.rnaseq.stage.caveats import caveats
from emcore.labs.rnaseq.stage.figures import likelihood_panel
from emcore.labs.rnaseq.stage.frames import frames_of
from emcore.labs.rnaseq.views import comparison, landscape
from emcore.player.formulas import change
from emcore.player.payload import Gallery, Player, steps_of

GRID = '"land objective" 1fr / minmax(0, 2fr) minmax(0, 1fr)'
TO_THE_TOP = {
    "rises": "The M-step goes to the bound's top, so α rises from {old} to {new}; log L there is at least as high.",
    "falls": "The M-step goes to the bound's top, so α falls from {old} to {new}; log L there is at least as high.",
    "stays": "The M-step goes to the bound's top, so α stays at {new}.",
}


def climb(run: RnaSeqRun) -> Player:
    """The player on the likelihood of two or three transcripts."""
    frames, trace = frames_of(run), run.trace
    notes, ending = caveats(run)
    if len(frames.names) == 3:
        panel, said = landscape.triangle_panel(frames), words.sentences(frames, ending)
    else:
        panel, said = landscape.bound_panel(frames), ["EM starts from a guess, the dot. It cannot see the whole curve."]
        for old, new in pairwise(frames.alpha[: trace.iterations + 1, 0]):
            said.append("The E-step builds a simpler curve that touches log L at the dot and is nowhere above it.")
            said.append(change(old, new, **TO_THE_TOP))
        said[-1] += f" {ending}"
        said += words.jump_sentences(frames)
    return Player(steps_of(trace, said), [panel, likelihood_panel(trace)], GRID, notes=notes)


def shortcuts(run: RnaSeqRun) -> tuple[Gallery, list[str]]:
    best, others = rnaseq.fit(run.problem), rnaseq.shortcuts(run.problem)
    notes = [f"**{shortcut.name}.** {shortcut.note}" for shortcut in others]
    if any(shortcut.log_likelihood == -inf for shortcut in others):
        notes.append("**A log L of −∞** means that some read fits only transcripts that the method sets to 0.")
    if best.ridges:
        notes.append("**Other answers fit these reads as well as EM's, or almost as well.** See “How sure?”.")
    panels = comparison.shortcut_panels(run, best, others)
    answers = panels[0].figure
    legend_lines = len(answers["data"]) if answers["layout"]["showlegend"] else 0
    return Gallery(panels, columns=3, height=20 + 1.3 * legend_lines), notes


def speed(run: RnaSeqRun) -> tuple[Gallery, int]:
    panels, updates = comparison.speed_panels(run, rnaseq.fit(run.problem))
    return Gallery(panels, height=22), updates
