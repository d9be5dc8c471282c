"""An exercise on telling a motif from chance. Its scores are drawn, so that no change to the search changes a seed."""

import numpy as np
from numpy.random import RandomState

from emcore.course import prose
from emcore.course.exercise_parts import Exercise, Text, pick, stated
from emcore.course.slips import Slip

SHUFFLES = 5

CONVERGED = Slip("Convergence taken for evidence", "EM converges on shuffled letters too. Compare with the shuffles.")
HIGHEST = Slip(
    "Scores compared between sets",
    "More or longer sequences score more by chance. Compare a set with its own shuffles.",
)
AVERAGE = Slip("Compared with the average shuffle", "Chance beats its own average half of the time. Look at its best.")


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
        before = (
            "Suppose that you search three sets of sequences, and that EM converges on a motif in each. You then "
            f"shuffle the letters of each set {SHUFFLES} times, and search again. A higher score is a better fit."
        )
        found = "Set {n}: **yes.** Its score of {score} is far above its best shuffle's {top}."
        not_found = "Set {n}: **no.** A shuffle, which has no motif, scored {top} against its {score}."
        verdicts = [(found if real[i] else not_found).format(n=i + 1, score=scores[i], top=best[i]) for i in range(3)]
        return Text(
            stated(
                before,
                [prose.table(["Set", "Score", "Scores of its shuffles"], rows)],
                "**Read the result.** In which sets does the motif beat chance?",
            ),
            prose.blocks("A shuffle has the same letters and no motif. What can the search score there?"),
            prose.blocks("\n\n".join(verdicts)),
        )

    results = (CONVERGED, np.ones(3)), (HIGHEST, highest), (AVERAGE, above_average)
    wrong = [(slip, result.astype(float)) for slip, result in results if (result != real).any()]
    return Exercise(tuple(f"Set {n} beats chance" for n in (1, 2, 3)), real.astype(float), wrong, write, "yes or no")
