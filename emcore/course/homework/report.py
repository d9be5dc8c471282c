"""A class's grades in words and in a table, for the Practice page and for `emstep grade` alike."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from statistics import mean, median
from typing import NamedTuple

from emcore.course.exercises import TOPICS
from emcore.course.homework.grading import Graded, Student, Unread, grade
from emcore.errors import listed, naming
from emcore.io.files import Source
from emcore.io.spreadsheets import write_table
from emcore.language import joined, tr, tr_in
from emcore.progress import Progress

# 3/4 after a spreadsheet has taken it for a date: 2027-03-04, 3/4/2027, 04-Mar, Apr-59, 3月4日 or a count of days.
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+( [\d:]+)?|\d\d?[-. /]+[^\W\d]{3,4}\.?|[^\W\d]{3,4}[-. ]+\d\d|\d+月\d+日|\d{5}")


class CommonSlip(NamedTuple):
    students: int
    name: str
    topic: str  # its title


class Report(NamedTuple):
    summary: str
    warnings: list[str]  # what the lecturer must look into before using the scores
    notices: list[str]
    slips: list[CommonSlip]  # the commonest first
    rows: list[dict[str, object]]  # one for each student, under headings that are the same in every language

    def csv(self) -> str:
        return write_table(list(self.rows[0]), (list(row.values()) for row in self.rows))


def _unread(one: Unread) -> str:
    cell = {"heading": one.heading, "text": one.text[:40]}
    if one.why == "lacks percent":
        return tr('{heading}: "{text}" (right if it is a percentage)', **cell)
    if DATE.fullmatch(one.text):
        return tr('{heading}: "{text}" (a fraction that a spreadsheet turned into a date?)', **cell)
    return tr('{heading}: "{text}" (cannot be read)', **cell)


def _notes(student: Student, shares_name: bool) -> Iterator[str]:
    """What stands between a score and its use."""
    submission = student.grade.submission
    if submission.overflows:
        yield tr("Not graded: the row has more cells than headings. Did a decimal comma split its numbers?")
    elif not submission.variant_text:
        yield tr("Not graded: the row has no variant.")
    elif submission.variant is None:
        yield tr('Not graded: the variant "{text}" is unreadable or does not exist.', text=submission.variant_text[:40])
    if student.fits_variant:
        yield tr("These answers fit variant {number}. Check the variant on the sheet.", number=student.fits_variant)
    if not submission.student:
        yield tr("The row has no name.")
    if shares_name:
        yield tr("Another row has this name, with another variant or email address.")
    for earlier in student.earlier:
        yield tr(
            "Repeated submission: row {latest} counts, and not row {earlier}.",
            latest=submission.row,
            earlier=earlier.submission.row,
        )
        if earlier.score is not None:
            yield tr("That one scored {score}.", score=earlier.score)


def _warnings(graded: Graded, doubtful: list[str]) -> Iterator[str]:
    if graded.seed_in_doubt:
        yield tr(
            "Few answers fit seed {seed}, so it may be the wrong seed. "
            "Do not use these scores until you have checked it against the top of key.html.",
            seed=graded.seed,
        )
        return
    if topics := graded.topics_in_doubt():
        yield tr("Nobody has {topics} right. Check that each answer is under its own heading.", topics=listed(topics))
    if topics := graded.topics_unanswered():
        yield tr(
            "Nobody answered {topics}. Delete the columns of any topic that you did not set.", topics=listed(topics)
        )
    if doubtful:
        yield naming(doubtful, "The row of {} needs a look.", "The rows of {} need a look.")


def _summary(graded: Graded) -> str:
    if not (scores := [one.score for one in graded.grades if one.score is not None]):
        return tr("No row could be graded.")
    return tr(
        "Students graded: {n:,}. The mean is {mean:.1f} out of {out_of}, and the median {median:g}.",
        n=len(scores),
        mean=mean(scores),
        out_of=graded.out_of,
        median=median(scores),
    )


def report(
    source: Source, seed: int, topics: Collection[str] | None = None, progress: Progress | None = None
) -> Report:
    """Grade a table of answers. `topics` limits the grading to those."""
    graded, rows, doubtful = grade(source, seed, topics, progress), list[dict[str, object]](), []
    names = Counter(one.submission.student.casefold() for one in graded.grades)
    semicolon = tr_in("between the items of a list", "; ")
    for student in graded.students:
        own, submission = student.grade, student.grade.submission
        name = submission.student or tr("row {row}", row=submission.row)
        notes = list(_notes(student, bool(submission.student) and names[name.casefold()] > 1))
        if notes or own.unread:
            doubtful.append(name[:40])
        rows.append(
            {
                "student": name,
                "variant": submission.variant,
                "score": own.score,
                "out_of": graded.out_of,
                "slips": semicolon.join(f"{topic}: {tr(slip.name)}" for topic, slip in own.slips),
                "unreadable": semicolon.join(map(_unread, own.unread)),
                "notes": joined([tr("Possibly the wrong seed."), *notes] if graded.seed_in_doubt else notes),
                "empty_blanks": own.empty if own.points else None,
                **{f"points_{topic}": own.points.get(topic) for topic in graded.table.topics},
            }
        )
    notices = [tr("Topics graded: {topics}.", topics=listed(graded.table.topics, len(TOPICS))), *graded.table.notices]
    if unused := graded.table.unused:
        notices.append(tr("Columns left out: {columns}.", columns=listed((heading[:40] for heading in unused), 8)))
    slips = [
        CommonSlip(count, tr(slip.name), tr(TOPICS[topic].title)) for (topic, slip), count in graded.commonest_slips()
    ]
    return Report(
        _summary(graded), list(_warnings(graded, doubtful)), notices, [] if graded.seed_in_doubt else slips, rows
    )
