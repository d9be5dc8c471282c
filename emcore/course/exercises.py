"""Endless seeded exercises, small enough for paper. Their worked solutions are the player's own formulas."""

import zlib
from itertools import combinations

import numpy as np
from numpy.random import RandomState

from emcore.course.exercise_parts import Exercise, too_small
from emcore.labs.registry import LABS
from emcore.language import per_language

APART = 0.025  # two results that differ by this much in some box cannot round to the same numbers

TOPICS = {name: topic for lab in LABS.values() for name, topic in lab.topics.items()}
# Homework sets these unless it is told otherwise. Their seeds go by their place here, so the list can never change.
USUAL_TOPICS = ("e-step", "m-step", "shares", "z", "pwm", "background")


def topic_seed(topic: str, seed: int) -> int | list[int]:
    """The seed of a stream of the topic's own. It goes by the topic's ID, so no other topic or lab can change it."""
    if topic in USUAL_TOPICS:
        return seed + 10**6 * USUAL_TOPICS.index(topic)
    return [seed, zlib.crc32(topic.encode())]


def _is_fair(exercise: Exercise) -> bool:
    """Whether the answer and the results of the slips can all be told apart, even when rounded."""
    if exercise.kind == "yes or no":
        return True
    results = np.array([exercise.answer, *(result for _, result in exercise.slips)])[:, None]
    apart = (np.abs(results - results[:, 0]) > APART * np.maximum(np.abs(results), 1)).any(axis=2).tolist()
    return not too_small(exercise.answer) and all(apart[a][b] for a, b in combinations(range(len(results)), 2))


def drawn_with(random: RandomState, topic: str, seed: int) -> Exercise:
    """`exercise`, with a generator that is seeded anew. Making one takes as long as drawing an exercise."""
    random.seed(topic_seed(topic, seed))
    while not ((drawn := TOPICS[topic].draw(random)) and _is_fair(drawn)):
        pass
    return drawn


@per_language(512)
def exercise(topic: str, seed: int) -> Exercise:
    """The exercise of this number on one of TOPICS."""
    return drawn_with(RandomState(), topic, seed)
