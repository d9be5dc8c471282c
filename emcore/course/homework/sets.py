"""Which exercises a seed gives."""

import hashlib
import re
from collections.abc import Collection, Sequence

from emcore import limits
from emcore.arrays import stable_random
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS, USUAL_TOPICS, drawn_with, topic_seed
from emcore.errors import InputError, listed
from emcore.language import tr, tr_in

# These are past the last number of the Practice page, which would otherwise show their solutions.
NUMBERS = 2**30, 2**31 - 1
GIVEN = re.compile(r">([\d.,−ACGT ]+)<")  # in a statement's HTML: a cell of numbers, or a word of DNA

Variant = dict[str, Exercise]  # by topic


def in_order(topics: Collection[str]) -> list[str]:
    """The topics as a sheet has them. An unknown one is refused."""
    if unknown := [topic for topic in topics if topic not in TOPICS]:
        known = listed(TOPICS, len(TOPICS))
        raise InputError(tr("There is no topic “{topic}”. Choose from {topics}.", topic=unknown[0][:40], topics=known))
    if not topics:
        raise InputError(tr("Choose at least one of the topics."))
    return [topic for topic in TOPICS if topic in topics]


class Seeded:
    """A seed's exercises. Each stays the same whatever other topics, labs and variants there are."""

    def __init__(self, topics: Collection[str], seed: int) -> None:
        self.topics, most = in_order(topics), limits.HOMEWORK_VARIANTS
        self._random = stable_random(seed)
        usual = self._random.randint(*NUMBERS, size=(most, len(USUAL_TOPICS)), dtype="int32")
        self._numbers = dict(zip(USUAL_TOPICS, usual.T.tolist(), strict=True))
        for topic in set(topics) - set(USUAL_TOPICS):
            self._random.seed(topic_seed(topic, seed))
            self._numbers[topic] = self._random.randint(*NUMBERS, size=most, dtype="int32").tolist()
        self._drawn: dict[int, Variant] = {}

    def variant(self, number: int) -> Variant:
        """The variant of this number, counted from 1."""
        if number not in self._drawn:
            self._drawn[number] = {
                topic: drawn_with(self._random, topic, self._numbers[topic][number - 1]) for topic in self.topics
            }
        return self._drawn[number]


def variants(topics: Collection[str], count: int, seed: int) -> list[Variant]:
    """The first `count` variants, each with an exercise on each topic."""
    seeded = Seeded(topics, seed)
    if count < 1:
        raise InputError(tr("Ask for at least one variant."))
    limits.check(count, limits.HOMEWORK_VARIANTS, tr_in("counted", "variants"))
    return [seeded.variant(number) for number in range(1, count + 1)]


def set_code(drawn: Sequence[Variant]) -> str:
    """A short name for these variants, such as 3F9A-07C2, whichever language they are in.

    It is a digest of the questions alone, so it says nothing that the sheets do not. A digest of the seed could be
    undone by trying all 2³² seeds, and one of the answers would let a student test guesses.
    """
    questions = [GIVEN.findall(task.statement) or task.statement for variant in drawn for task in variant.values()]
    digest = hashlib.sha256(repr(questions).encode()).hexdigest().upper()
    return f"{digest[:4]}-{digest[4:8]}"


def with_variant(title: str, number: int) -> str:
    return tr("{title}, variant {number}", title=title, number=number)


def headings(topic: str) -> list[str]:
    """The columns of a topic's blanks in a table of answers. They are the same in every language.

    >>> headings("e-step"), headings("likelihood")
    (['e-step A', 'e-step B', 'e-step C'], ['likelihood'])
    """
    return [f"{topic} {column}".strip() for column in TOPICS[topic].columns]
