"""Each student's score and slips, as facts. report.py puts them in words."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import pdtrc

from emcore import limits
from emcore.arrays import Floats
from emcore.course.answers import COARSEST, SUM_SLACK, Comparison, compare
from emcore.course.homework.answer_table import AnswerTable, Submission, by_student, read_answers
from emcore.course.homework.sets import Seeded, headings
from emcore.course.slips import Slip
from emcore.errors import InputError
from emcore.io.files import Source
from emcore.language import phrase, tr
from emcore.progress import Progress, part

ROUNDED = Slip(phrase("Rounded too far"), phrase("Give at least two decimals, or a fraction."))
DATE_SERIALS = 10_000, 80_000  # a spreadsheet counts days from 1900, and no answer or slip is that large
RARELY = 0.1  # the seed is questioned only if a smaller share of the exercises have the answer or a known slip
LUCKY_SHARES, LUCKY_LOG = 0.008, 0.015  # at most this share of another seed's answers do: of shares, and of log L
LUCKY_GUESS = 0.6  # a little over the share of yeses and noes that are right by luck
PLENTY = 10  # different worked answers, to show that a seed is wrong. That is more than one sheet has
SPARE = 20  # variants that a set may have past the highest that a student named
ENOUGH = 5  # if this many students tried a topic and none has it right, its columns may be mixed up


class Unread(NamedTuple):
    heading: str
    text: str
    why: Literal["unreadable", "lacks percent"]


@dataclass(frozen=True)
class Grade:
    """A point for each blank that is right. A row whose variant or layout is in doubt has no `points`."""

    submission: Submission
    points: dict[str, int]  # by topic
    slips: tuple[tuple[str, Slip], ...] = ()  # each with its topic
    unread: tuple[Unread, ...] = ()
    empty: int = 0  # blanks
    tried: dict[str, tuple[float, ...]] = field(default_factory=dict)  # by topic, the numbers, if every blank has one
    fitting: tuple[str, ...] = ()  # the topics whose numbers are the answer or a known slip

    @property
    def score(self) -> int | None:
        return sum(self.points.values()) if self.points else None


class Student(NamedTuple):
    grade: Grade  # of the latest submission
    earlier: list[Grade]
    fits_variant: int | None  # another variant, whose answers these are


class Graded(NamedTuple):
    table: AnswerTable
    seed: int
    seed_in_doubt: bool
    students: list[Student]

    @property
    def out_of(self) -> int:
        return sum(len(headings(topic)) for topic in self.table.topics)

    @property
    def grades(self) -> list[Grade]:
        return [student.grade for student in self.students]

    def topics_in_doubt(self) -> list[str]:
        """Those that several students tried, with neither the answer nor a known slip."""
        tried = Counter(topic for grade in self.grades for topic in grade.tried)
        fitting = {topic for grade in self.grades for topic in grade.fitting}
        return [topic for topic in self.table.topics if tried[topic] >= ENOUGH and topic not in fitting]

    def topics_unanswered(self) -> list[str]:
        return [topic for topic in self.table.topics if not any(any(g.submission.texts[topic]) for g in self.grades)]

    def commonest_slips(self) -> list[tuple[tuple[str, Slip], int]]:
        """Each topic's slips with their numbers of students, the commonest first."""
        return Counter(slip for grade in self.grades for slip in grade.slips).most_common()


def _seed_verdict(grades: list[Grade]) -> Literal["right", "in doubt", "wrong"]:
    """A weak class fits its own seed more often than luck would. Another seed's answers are worked out, yet do not."""
    tried = sum(len(grade.tried) for grade in grades)
    if not tried:  # yeses and noes cannot tell a wrong seed from a class that guessed
        blanks = sum(sum(map(len, grade.submission.texts.values())) - grade.empty for grade in grades if grade.points)
        return "in doubt" if sum(grade.score or 0 for grade in grades) < LUCKY_GUESS * blanks else "right"
    if sum(len(grade.fitting) for grade in grades) >= RARELY * tried:
        return "right"
    # Students who share a variant share its luck, so each exercise and each answer to it counts once.
    answers = {(grade.submission.variant, *answer) for grade in grades for answer in grade.tried.items()}
    fitted = {(grade.submission.variant, topic) for grade in grades for topic in grade.fitting}
    expected = sum(LUCKY_LOG if len(numbers) == 1 else LUCKY_SHARES for *_, numbers in answers)
    by_luck = pdtrc(len(fitted) - 1, expected) if fitted else 1  # the Poisson chance of that many fits or more
    if by_luck < 0.001:
        return "right"
    # A worked answer is a log L, or shares that add up to 1.
    worked = {numbers for *_, numbers in answers if len(numbers) == 1 or abs(sum(numbers) - 1) <= SUM_SLACK}
    return "wrong" if by_luck > 0.05 and len(worked) >= PLENTY else "in doubt"


def _unread(topic: str, texts: list[str], found: Comparison) -> Iterator[Unread]:
    for heading, text, typed, lacks in zip(headings(topic), texts, found.typed, found.lacks_percent, strict=True):
        if text and (typed is None or DATE_SERIALS[0] < typed.value < DATE_SERIALS[1]):
            yield Unread(heading, text, "unreadable")
        elif lacks:
            yield Unread(heading, text, "lacks percent")


def _grade(submission: Submission, seeded: Seeded) -> Grade:
    if submission.variant is None or submission.overflows:
        return Grade(submission, {})
    points, slips, unread, tried, fitting = {}, [], list[Unread](), {}, []
    for topic, task in seeded.variant(submission.variant).items():
        found = compare(task, texts := submission.texts[topic])
        points[topic] = sum(found.right)
        slips += [(topic, slip) for slip in found.slips]
        wrong = [not right for right in found.right]
        if any(wrong):
            unread += _unread(topic, texts, found)
            slips += [(topic, ROUNDED)] if found.too_round == wrong else []
        if all(found.typed) and task.kind != "yes or no":
            tried[topic] = tuple(typed.value for typed in found.typed if typed)
            fitting += [topic] if all(found.right) or found.slips else []
    empty = sum(texts.count("") for texts in submission.texts.values())
    return Grade(submission, points, tuple(slips), tuple(unread), empty, tried, tuple(fitting))


def _variant_that_fits(grade: Grade, seeded: Seeded, keys: dict[str, Floats]) -> int | None:
    """The variant under which most of a student's numbers are right. `keys` has each topic's (variants, blanks)."""
    close = np.hstack([np.abs(keys[topic] - numbers) <= COARSEST for topic, numbers in grade.tried.items()])
    best = int(close.sum(axis=1).argmax()) + 1
    other = _grade(grade.submission._replace(variant=best), seeded)
    # One exercise alone may well fit some variant by chance.
    return best if len(other.fitting) > max(1, len(grade.tried) / 2) else None


def grade(source: Source, seed: int, topics: Collection[str] | None = None, progress: Progress | None = None) -> Graded:
    """Grade a table in the layout of answers.csv. Its columns say which topics were set, unless `topics` does.

    Answers that plainly belong to another seed are refused.
    """
    table = read_answers(source, topics)
    seeded, groups, students = Seeded(table.topics, seed), by_student(table.submissions), []
    for done, (latest, earlier) in enumerate(groups):
        part(progress)(done / len(groups))
        students.append(Student(_grade(latest, seeded), [_grade(one, seeded) for one in earlier], None))
    if (verdict := _seed_verdict([student.grade for student in students])) == "wrong":
        raise InputError(
            tr(
                "Nothing was graded, because these answers do not belong to seed {seed}. Use the seed at the top of "
                "key.html. If that is the one, check that the column “variant” has each sheet's number.",
                seed=seed,
            )
        )

    # For a student who has half or more wrong, see whether the variant was mistyped.
    lost = [i for i, student in enumerate(students) if 0 < len(student.grade.tried) >= 2 * len(student.grade.fitting)]
    if lost and verdict == "right":
        last = max(one.variant or 1 for one in table.submissions) + SPARE
        every = [seeded.variant(number) for number in range(1, min(last, limits.HOMEWORK_VARIANTS) + 1)]
        keys = {topic: np.array([variant[topic].answer for variant in every]) for topic in table.topics}
        for i in lost:
            students[i] = students[i]._replace(fits_variant=_variant_that_fits(students[i].grade, seeded, keys))
    return Graded(table, seed, verdict == "in doubt", students)
