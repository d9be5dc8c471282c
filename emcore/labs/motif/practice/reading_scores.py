"""An exercise on telling a motif from chance. Its scores are drawn, so that no change to the search changes a seed."""

import numpy as np
from numpy.random import RandomState

from emcore.course import prose
from emcore.course.exercise_parts import Exercise, Text, pick, stated
from emcore.course.slips import Slip
from emcore.language import phrase, tr, tr_in

SHUFFLES = 5

CONVERGED = Slip(
    phrase("Convergence taken for evidence"), phrase("EM converges on shuffled letters too. Compare with the shuffles.")
)
HIGHEST = Slip(
    phrase("Scores compared between sets"),
    phrase("More or longer sequences score more by chance. Compare a set with its own shuffles."),
)
AVERAGE = Slip(
    phrase("Compared with the average shuffle"),
    phrase("Chance beats its own average half of the time. Look at its best."),
)


def three_searches(random: RandomState) -> Exercise | None:
    levels = np.array(pick(random, (20, 50, 80, 110, 140), 3)) + random.randint(10, size=3)
    shuffled = levels[:, None] + np.array([pick(random, range(-6, 7), SHUFFLES) for _ in levels])
    real = np.array(pick(random, (True, False, False, True), 3))
    best, mean = shuffled.max(axis=1), shuffled.mean(axis=1)
    scores = best + np.where(real, random.randint(12, 25, size=3), -random.randint(1, 7, size=3))
    # What students would answer who took the largest scores for the motifs, or all that are above the average.
    highest, above_average = scores >= np.sort(scores)[-real.sum()], scores > mean
    if (highest == real).all() or (highest == above_average).all() or above_average.all():
        return None

    def write() -> Text:
        rows = [
            [n, score, ", ".join(map(str, row))] for n, (score, row) in enumerate(zip(scores, shuffled, strict=True), 1)
        ]
        before = tr(
            "Suppose that you search three sets of sequences, and that EM converges on a motif in each. You then "
            "shuffle the letters of each set {times} times, and search again. A higher score is a better fit.",
            times=SHUFFLES,
        )
        found = tr("Set {n}: **yes.** Its score of {score} is far above its best shuffle's {top}.")
        not_found = tr("Set {n}: **no.** A shuffle, which has no motif, scored {top} against its {score}.")
        verdicts = [(found if real[i] else not_found).format(n=i + 1, score=scores[i], top=best[i]) for i in range(3)]
        return Text(
            stated(
                before,
                [prose.table([tr_in("of sequences", "Set"), tr("Score"), tr("Scores of its shuffles")], rows)],
                tr("**Read the result.** In which sets does the motif beat chance?"),
            ),
            prose.blocks(tr("A shuffle has the same letters and no motif. What can the search score there?")),
            prose.blocks("\n\n".join(verdicts)),
        )

    results = (CONVERGED, np.ones(3)), (HIGHEST, highest), (AVERAGE, above_average)
    wrong = [(slip, result.astype(float)) for slip, result in results if (result != real).any()]
    blanks = tuple(tr("Set {n} beats chance", n=n) for n in (1, 2, 3))
    return Exercise(blanks, real.astype(float), wrong, write, "yes or no")
