"""An exercise on reading two runs of EM: did they converge, and do the reads decide α?"""

import numpy as np
from numpy.random import RandomState

from emcore import em
from emcore.course import prose
from emcore.course.exercise_parts import Exercise, Text, for_each, pick, stated
from emcore.course.slips import Slip
from emcore.errors import listed
from emcore.labs.rnaseq.practice.exercises import NAMES, reads_table
from emcore.labs.rnaseq.practice.on_paper import OnPaper
from emcore.language import phrase, tr

EPSILON = 0.005
# The classes beside the one that fits all three. Only in the last do two transcripts always go together.
DECIDING, UNDECIDING = [("100", "010", "001"), ("110", "101", "011")], ("110", "001")
STARTS = (0.7, 0.1, 0.2), (0.1, 0.3, 0.6)

SMALL_STEPS = Slip(
    phrase("Small steps taken for the maximum"),
    phrase("EM can stop on small steps far from the top. At the maximum, log L is the same."),
)
OTHER_END = Slip(
    phrase("α compared in place of log L"),
    phrase("The maximum can be a flat ridge, with many α. Compare the runs' log L."),
)
RIDGE_MISSED = Slip(
    phrase("Ridge missed"), phrase("Look for two transcripts that fit exactly the same reads. Nothing can part them.")
)
RIDGE_IMAGINED = Slip(
    phrase("Ridge where there is none"),
    phrase("Shared reads slow EM down. Ask whether some row tells each two transcripts apart."),
)


def two_runs(random: RandomState) -> Exercise | None:
    converged, decided = random.randint(2, size=2).tolist()
    order, classes = pick(random, range(3), 3), pick(random, DECIDING, 1)[0] if decided else UNDECIDING
    # The more of the reads fit everything, the slower EM is.
    counts = [*pick(random, range(10, 20), len(classes)), 10 * random.randint(*((1, 4) if converged else (40, 80)))]
    reads = OnPaper([100] * 3, ["".join(row[k] for k in order) for row in (*classes, "111")], counts)
    runs = [em.run(reads, np.take(start, order), 200, EPSILON) for start in pick(random, STARTS, 2)]
    low, high = sorted(round(run.objective[-1], 1) for run in runs)
    if converged and low != round(runs[0].resumed(200, EPSILON / 50).objective[-1], 1):
        return None
    if not converged and high - low < 0.15:
        return None

    def write() -> Text:
        ends = prose.table(
            [tr("Run"), *for_each("α", NAMES), "log L"],
            [
                [number, *(f"{share:.2f}" for share in run.params[-1]), f"{run.objective[-1]:.1f}".replace("-", "−")]
                for number, run in enumerate(runs, 1)
            ],
        )
        before = tr(
            "Three transcripts have equal lengths. EM ran from two distant starts, until no α changed by {tolerance}.",
            tolerance=EPSILON,
        )
        question = tr(
            "**Read the result.** Did both runs reach the maximum of log L, to the digits shown? "
            "Do these reads decide α, so that only one α has that maximum?"
        )
        if converged:
            about_runs = tr(
                "Both at the maximum? **Yes.** log L has no local optima, "
                "and runs from distant starts ended at the same log L."
            )
        else:
            about_runs = tr(
                "Both at the maximum? **No.** One run is {gap:.1f} below the other in log L, and log L has no local "
                "optima. Most reads fit every transcript, so its steps became small before it arrived.",
                gap=high - low,
            )
        if decided:
            about_reads = tr(
                "Is α decided? **Yes.** The rows tell each transcript from the other two, so the maximum is a single α."
            )
        else:
            about_reads = tr(
                "Is α decided? **No.** {twins} fit exactly the same reads. "
                "Only their sum is decided: the maximum is a ridge.",
                twins=listed(name for name, k in zip(NAMES, order, strict=True) if k < 2),
            )
        return Text(
            stated(before, [reads_table(reads), ends], question),
            prose.blocks(
                tr("Compare the runs' log L. Then ask whether the reads can tell each two transcripts apart.")
            ),
            prose.blocks(f"{about_runs}\n\n{about_reads}"),
        )

    wrong = [(RIDGE_IMAGINED if decided else RIDGE_MISSED, np.array([np.nan, 1 - decided]))]
    if not (converged and decided):
        wrong.insert(0, (OTHER_END if converged else SMALL_STEPS, np.array([1 - converged, np.nan])))
    answer = np.array([converged, decided], dtype=float)
    return Exercise((tr("Both at the maximum"), tr("α is decided")), answer, wrong, write, "yes or no")
