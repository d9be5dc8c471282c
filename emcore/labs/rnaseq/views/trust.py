"""The view "How sure?": intervals, the profile likelihood behind one of them, and the table of estimates."""

from dataclasses import dataclass

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, Ints
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part
from emcore.labs.rnaseq.views.intervals import interval_panel, profile_panel
from emcore.language import joined, tr
from emcore.player.formulas import span
from emcore.player.panel import COLOURS, INK
from emcore.player.payload import Gallery
from emcore.rnaseq.io import tool_reasons
from emcore.rnaseq.solver.profiles import QUICK_WORK, affordable, count_intervals, cutoff


@dataclass(frozen=True, eq=False)
class Trust:
    best: rnaseq.Fit
    drawn: Ints
    truth: Floats | None  # (K,) the reads that the true shares give on average, if they are to be shown
    ends: Floats  # (K, 2) each count's interval, or NaN
    choices: list[int]  # the transcripts that have a profile to draw
    first: int | None  # the one of them to begin with
    table: dict[str, list[str]]
    notices: tuple[str, ...]
    footnotes: list[str]  # to the table


def trust(run: RnaSeqRun) -> Trust:
    """All that does not depend on whose profile is drawn.

    In a large group only the first rows get intervals, and in a very large one only for their counts.
    """
    problem, best, drawn = run.problem, rnaseq.fit(run.problem), drawn_part(run)[0]
    every, lengths, notices = np.arange(len(best.names)), problem.effective_lengths, best.notices
    order = np.lexsort((-best.counts, ~np.isin(every, drawn), every != run.focus))
    # A drawn dot without its interval would look certain, so those are worth a longer wait.
    done = order[: max(affordable(problem, QUICK_WORK), min(len(drawn), affordable(problem, 3 * QUICK_WORK)))]
    ends, rho_ends = np.full((2, len(every), 2), np.nan)
    if done.size:
        ends[done], _, rho_ends[done] = rnaseq.intervals(problem, done.tolist())
    elif (done := order[: min(len(drawn), affordable(problem, 3 * QUICK_WORK, counts_only=True))]).size:
        ends[done] = count_intervals(problem, done)
    else:
        notices += (
            tr(
                "Intervals would take too long here: each means refitting all {transcripts:,} transcripts many times.",
                transcripts=len(every),
            ),
        )
    footnotes = []
    if 0 < len(done) < len(every):
        footnotes.append(
            tr(
                "To save time, intervals are worked out for only {done:,} of the {transcripts:,} transcripts.",
                done=len(done),
                transcripts=len(every),
            )
        )

    def column(values: Floats, digits: int) -> list[str]:
        """Values, or ranges with two ends."""
        rows = values[order].reshape(len(order), -1).tolist()
        return ["" if np.isnan(row[0]) else span((row[0], row[-1]), digits) for row in rows]

    rho = run.truth if run.scenario.reveal else None
    truth = None if rho is None else problem.n_reads * rnaseq.to_alpha(rho, lengths)
    table = {
        tr("Transcript"): [best.names[k] for k in order],
        tr("Effective length"): column(lengths, 1),
        tr("Reads"): column(best.ranges("counts"), 2),
    }
    if done.size:
        table[tr("95% interval")] = column(ends, 1)
    if truth is not None:
        table[tr("True mean reads")] = column(truth, 1)
    if problem.tool:
        table[tr("Reads from {tool}", tool=problem.tool.name)] = column(problem.tool.counts, 2)
        if np.abs(problem.tool.counts - best.counts).max() >= 0.01:
            footnotes.append(tool_reasons.translated(problem.tool.reason))
    table[tr("TPM among these")] = column(1e6 * best.ranges("rho"), 0)
    if np.isfinite(rho_ends).any():
        table[tr("95% interval of TPM")] = column(1e6 * rho_ends, 0)
    if rho is not None:
        table[tr("True TPM")] = column(1e6 * rho, 0)

    widths = np.diff(ends)[:, 0]
    choices = np.flatnonzero(widths > 0).tolist()
    # The least certain has the widest interval for its size.
    least_certain = max(choices, key=lambda k: widths[k] / (best.counts[k] + 1), default=None)
    first = run.focus if run.focus in choices else least_certain
    return Trust(best, drawn, truth, ends, choices, first, table, notices, footnotes)


def figures(found: Trust, chosen: int | None) -> tuple[Gallery, str]:
    """The intervals beside the chosen transcript's profile, and how to read them."""
    best, drawn, problem = found.best, found.drawn, found.best.problem
    panels = [interval_panel(best, found.ends, drawn, found.truth)]
    if chosen is None:
        return Gallery(panels, columns=1, height=5 + 2.2 * max(len(drawn), 3)), ""
    ends, truth = found.ends[chosen], None if found.truth is None else float(found.truth[chosen])
    marked = [*ends, *([] if truth is None else [truth])]
    room, most = 0.3 * np.ptp(ends), problem.n_reads if problem.total_is_fixed else np.inf
    points = 61 if affordable(problem, QUICK_WORK) > 20 else 15
    grid = np.linspace(max(min(marked) - room, 0), min(max(marked) + room, most), points)
    reads = np.unique(np.minimum([*grid, *ends, best.counts[chosen]], most))
    heights = rnaseq.profile(problem, chosen, reads)
    colour = dict(zip(drawn.tolist(), COLOURS, strict=False)).get(chosen, INK)
    panels.append(profile_panel(best.names[chosen], reads, heights, ends, colour, truth))

    said = [tr("The curve is the best log L with this transcript held at each number of reads.")]
    at_ends = heights[np.searchsorted(reads, ends)]
    if heights.min() > -cutoff() and problem.total_is_fixed:
        said.append(tr("It never falls to the cut-off, so these reads rule out no count at all."))
    elif at_ends.min() < -cutoff(reads=problem.n_reads) - 0.05:
        said.append(
            tr(
                "The interval reaches past the cut-off, "
                "because the best fit leaves a transcript at 0 and its reads may be missing by chance."
            )
        )
    elif at_ends.min() < -cutoff() - 0.1:
        said.append(tr("The interval reaches a little past the cut-off, which is too bold for so few reads."))
    else:
        said.append(tr("The counts above the cut-off fit nearly as well as the best, and they form the interval."))
    if not problem.total_is_fixed:
        said.append(tr("The group's total is left to chance too."))
    if np.isnan(found.ends[drawn]).any():
        said.append(tr("A dot without an interval is uncertain too, but working that out would take too long."))
    return Gallery(panels, height=max(17, 5 + 2.2 * len(drawn))), joined(said)
