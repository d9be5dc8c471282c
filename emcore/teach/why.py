"""The views that show why EM works and how far to trust it, as payloads."""

from typing import NamedTuple

import numpy as np

from emcore import rnaseq
from emcore.errors import InputError
from emcore.figures import comparison, landscape
from emcore.figures.panel import Json
from emcore.figures.rnaseq import likelihood_panel
from emcore.figures.rnaseq_frames import drawn_part, frames_of
from emcore.runs import RnaSeqRun
from emcore.teach import rnaseq as words
from emcore.teach.formulas import ending, from_to, span
from emcore.teach.stage import gallery, player, rnaseq_notes

GRID = '"land objective" 1fr / minmax(0, 2fr) minmax(0, 1fr)'


def climb(run: RnaSeqRun) -> Json:
    """The player on the likelihood of two or three transcripts."""
    frames, trace = frames_of(run), run.trace
    notes, undecided = rnaseq_notes(run)
    if len(frames.names) == 3:
        panel, said = landscape.triangle_panel(frames), words.sentences(frames, undecided)
    else:
        panel, said = landscape.bound_panel(frames), ["EM starts from a guess, the dot. It cannot see the whole curve."]
        for old, new in zip(frames.alpha[:-1, 0], frames.alpha[1:, 0], strict=True):
            said.append("The E-step builds a simpler curve that touches log L at the dot and is nowhere above it.")
            said.append(
                f"The M-step goes to the bound's top, so α {from_to(old, new)}; log L there is at least as high."
            )
        said[-1] += f" {ending(trace)}"
    return player(trace, said, [panel, likelihood_panel(trace)], GRID, notes=notes)


def shortcuts(run: RnaSeqRun) -> tuple[Json, list[str]]:
    best, others = rnaseq.fit(run.problem), rnaseq.shortcuts(run.problem)
    notes = [f"**{shortcut.name}.** {shortcut.note}" for shortcut in others]
    if best.ridges:
        notes.append("**EM's row is one of many equally good answers here.** See “How sure?”.")
    return gallery(comparison.shortcut_panels(run, best, others), height=20), notes


def speed(run: RnaSeqRun) -> tuple[Json, int]:
    panels, updates = comparison.speed_panels(run, rnaseq.fit(run.problem))
    return gallery(panels, height=22), updates


class Trust(NamedTuple):
    figures: Json
    table: dict[str, list[str]]
    notices: tuple[str, ...]


def trust(run: RnaSeqRun) -> Trust:
    problem, best = run.problem, rnaseq.fit(run.problem)
    notices, spread = best.notices, None
    try:
        spread = rnaseq.bootstrap(problem)
    except InputError:
        notices += ("This problem has too many classes, or too few reads, for bootstrap intervals.",)
    drawn = drawn_part(run)[0]
    panels = [comparison.interval_panel(best, spread and getattr(spread, of), of, drawn) for of in ("counts", "rho")]

    order = np.lexsort((-best.counts, ~np.isin(np.arange(len(best.names)), drawn)))  # the drawn ones first

    def column(values: np.ndarray, digits: int) -> list[str]:
        """Values, or ranges with two ends."""
        rows = values[order].reshape(len(order), -1).tolist()
        return [span(ends, digits) for ends in rows]

    table = {
        "Transcript": [best.names[k] for k in order],
        "Effective length": column(problem.effective_lengths, 1),
        "Reads": column(best.ranges("counts"), 2),
    }
    if spread:
        table["95% interval"] = column(spread.counts, 1)
    if problem.tool:
        table[f"Reads from {problem.tool.name}"] = column(problem.tool.counts, 2)
        notices += (problem.tool.reason,)
    table["TPM among these"] = column(1e6 * best.ranges("rho"), 0)
    return Trust(gallery(panels, height=5 + 2.2 * max(len(drawn), 3)), table, notices)
