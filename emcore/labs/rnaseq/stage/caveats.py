"""What a reader must know before trusting the end of an RNA-seq run."""

from typing import NamedTuple

import numpy as np

from emcore import rnaseq
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part
from emcore.language import joined, phrase, tr
from emcore.player.formulas import ending, span
from emcore.rnaseq.io import tool_reasons
from emcore.rnaseq.solver.jump import reads_from_maximum

# EM is short of the maximum if a transcript is this many reads from it or, on a toy, this share of all reads.
FAR_READS, FAR_SHARE = 0.5, 0.01
STALLED = {
    "parameters": phrase("Every step is now under ε, but this is not the maximum."),
    "likelihood": phrase("log L now changes by less than ε, but this is not the maximum."),
}


class Caveats(NamedTuple):
    notes: list[str]  # shown under the stage
    ending: str  # why plain EM stopped, to follow the sentence of its last step


def caveats(run: RnaSeqRun) -> Caveats:
    best, trace = run.maximum or rnaseq.fit(run.problem), run.trace
    notes, jumped = list(best.notices), trace.steps[-1].kind == "move"
    last, reads = trace.params[-1 - jumped].alpha, run.problem.n_reads
    gaps = reads_from_maximum(best, last)
    short = gaps.max() > min(FAR_READS, FAR_SHARE * reads)
    said = tr(STALLED[trace.until]) if short and trace.converged else ending(trace, "α")
    if short and not jumped:
        k = int(gaps.argmax())
        if (trace.params[0].alpha[best.counts > 0] == 0).any():
            why = tr("A share that starts at 0 stays at 0:")
        else:
            why = (
                tr("The steps fell under ε before EM was finished:") if trace.converged else tr("EM was stopped early:")
            )
        if gaps[k] > FAR_SHARE * reads:
            top = span(best.ranges("alpha")[k], 4)
            ends = tr(
                "{name} ends with α = {alpha:.4f}, and the maximum has {top}.",
                name=best.names[k],
                alpha=last[k],
                top=top,
            )
        else:
            top = span(best.ranges("counts")[k], 2)
            ends = tr(
                "{name} ends with {reads:,.2f} reads, and the maximum has {top}.",
                name=best.names[k],
                reads=last[k] * reads,
                top=top,
            )
        notes.append(joined([why, ends]))
    if tool := run.problem.tool:
        k = max(run.focus, 0) % len(last)
        low, high = best.ranges("counts")[k]
        notes.insert(
            0,
            tr(
                "{name}: {reads} reads at the maximum; {tool} reports {reported:,.2f}.",
                name=best.names[k],
                reads=span((low, high), 2),
                tool=tool.name,
                reported=tool.counts[k],
            ),
        )
        if not low - 0.01 < tool.counts[k] < high + 0.01:
            notes[0] = joined([notes[0], tool_reasons.translated(tool.reason)])
    drawn = drawn_part(run)[0]
    ridges = [ridge for ridge in best.ridges if np.isin(ridge.transcripts, drawn).any()]
    if ridges and not short:
        if any(ridge.exact for ridge in ridges):
            said = joined([said, tr("Other answers are just as good: see below.")])
        else:
            said = joined([said, tr("Other answers are almost as good: see below.")])
    return Caveats(notes, said)
