"""What a reader must know before trusting the end of an RNA-seq run."""

from typing import NamedTuple

import numpy as np

from emcore import rnaseq
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage.frames import drawn_part
from emcore.player.formulas import ending, span
from emcore.rnaseq.solver.jump import reads_from_maximum

# EM is short of the maximum if a transcript is this many reads from it or, on a toy, this share of all reads.
FAR_READS, FAR_SHARE = 0.5, 0.01
STALLED = {
    "parameters": "Every step is now under ε, but this is not the maximum.",
    "likelihood": "log L now changes by less than ε, but this is not the maximum.",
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
    said = STALLED[trace.until] if short and trace.converged else ending(trace, "α")
    if short and not jumped:
        k = int(gaps.argmax())
        if (trace.params[0].alpha[best.counts > 0] == 0).any():
            why = "A share that starts at 0 stays at 0"
        else:
            why = "The steps fell under ε before EM was finished" if trace.converged else "EM was stopped early"
        if gaps[k] > FAR_SHARE * reads:
            ends, top = f"α = {last[k]:.4f}", span(best.ranges("alpha")[k], 4)
        else:
            ends, top = f"{last[k] * reads:,.2f} reads", span(best.ranges("counts")[k], 2)
        notes.append(f"{why}: {best.names[k]} ends with {ends}, and the maximum has {top}.")
    if tool := run.problem.tool:
        k = max(run.focus, 0) % len(last)
        low, high = best.ranges("counts")[k]
        notes.insert(
            0,
            f"{best.names[k]}: {span((low, high), 2)} reads at the maximum; {tool.name} reports {tool.counts[k]:,.2f}.",
        )
        if not low - 0.01 < tool.counts[k] < high + 0.01:
            notes[0] += f" {tool.reason}"
    drawn = drawn_part(run)[0]
    ridges = [ridge for ridge in best.ridges if np.isin(ridge.transcripts, drawn).any()]
    if ridges and not short:
        exact = any(ridge.exact for ridge in ridges)
        said += (
            " Other answers are just as good: see below." if exact else " Other answers are almost as good: see below."
        )
    return Caveats(notes, said)
