"""Endless seeded exercises, small enough for paper. Their worked solutions are the player's own formulas."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from emcore.arrays import stable_random
from emcore.course.exercise_parts import Exercise
from emcore.labs.registry import LABS

APART = 0.025  # two results that differ by this much in some box cannot round to the same numbers
SMALLEST = 0.04  # of the answers that are not 0, so that two decimals say something

TOPICS = {name: topic for lab in LABS.values() for name, topic in lab.topics.items()}


def _is_fair(exercise: Exercise) -> bool:
    """Whether the answer and the results of the slips can all be told apart, even when rounded."""
    results = [exercise.answer, *(result for _, result in exercise.slips)]
    distinct = all((np.abs(a - b) > APART * np.maximum(a, 1)).any() for a, b in combinations(results, 2))
    return distinct and bool((exercise.answer[exercise.answer > 0] >= SMALLEST).all())


@lru_cache(maxsize=512)
def exercise(topic: str, seed: int) -> Exercise:
    """The exercise of this number on one of TOPICS."""
    random = stable_random(seed + 10**6 * list(TOPICS).index(topic))  # so that topics do not share their data
    while not ((drawn := TOPICS[topic].draw(random)) and _is_fair(drawn)):
        pass
    return drawn
