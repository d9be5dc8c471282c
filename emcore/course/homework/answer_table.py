"""A class's answers, as a form or a spreadsheet saves them: whose each row is, and what it has in each blank."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from dateutil import parser as dates

from emcore import limits
from emcore.course.exercises import TOPICS
from emcore.course.homework.sets import headings, in_order
from emcore.errors import InputError, listed, naming
from emcore.io.files import Source
from emcore.io.spreadsheets import Table, is_number, keyword, read_cells
from emcore.language import WIDE_LETTER, tr, tr_in

# Headings, the likeliest first. Microsoft Forms' "ID" only counts the responses.
STUDENT = ("student", "student id", "student number", "student name", "name", "full name", "your name", "学号", "姓名")
EMAIL = ("email", "email address", "username", "邮箱", "电子邮件")
TIME = ("timestamp", "completion time", "submitted at", "提交时间", "提交答卷时间", "完成时间")
# Rows that a spreadsheet adds under a class.
SUMMARIES = {"total", "totals", "sum", "mean", "average", "median", "合计", "总计", "平均", "平均值", "平均分"}
ABOUT_A_QUESTION = {"score", "points", "feedback"}  # a quiz's export has such columns beside each answer
VARIANT = re.compile(r"(?:variant|v|no|试卷编号|试卷|编号)?[ .:#]*0*([1-9]\d{0,5})(?:[.,]0*| ?号)?")


class Submission(NamedTuple):
    """One row of the table."""

    row: int  # as a spreadsheet shows it
    student: str
    email: str
    time: str
    variant: int | None  # None if `variant_text` names none
    variant_text: str
    texts: dict[str, list[str]]  # by topic, one for each blank
    overflows: bool  # whether it runs past the last heading, so that its cells may have moved


class AnswerTable(NamedTuple):
    topics: list[str]
    submissions: list[Submission]
    unused: list[str]  # the headings of the columns that are neither answers nor about the student
    notices: tuple[str, ...]


def _words(text: str) -> list[str]:
    """Chinese has no spaces, so each of its characters counts as a word."""
    return re.findall(rf"[{WIDE_LETTER}]|[^\W_{WIDE_LETTER}]+", unicodedata.normalize("NFKC", text).casefold())


def _columns(header: Sequence[str], heading: str) -> list[int]:
    """The columns that have just this heading, or else have it among other words, as in “2. e-step A (λ for A)”."""
    wanted, words = _words(heading), list(map(_words, header))
    return [j for j, own in enumerate(words) if "".join(own) == "".join(wanted)] or [
        j
        for j, own in enumerate(words)
        if f" {' '.join(wanted)} " in f" {' '.join(own)} " and not {own[0], own[-1]} & ABOUT_A_QUESTION
    ]


def _only_column(table: Table, heading: str, taken: Collection[int] = ()) -> int | None:
    """The column with this heading. Of several, empty ones are ignored: forms keep those of deleted questions."""
    found = [j for j in _columns(table.header, heading) if j not in taken]
    if len(filled := [j for j in found if any(row[j] for row in table.rows)]) > 1:
        names = listed(f"“{table.header[j][:40]}”" for j in filled)
        raise InputError(
            tr(
                "More than one column could be “{heading}”: {names}. Keep one, and rename the others.",
                heading=heading,
                names=names,
            )
        )
    return next(iter(filled or found), None)


def _blank_columns(table: Table, wanted: Collection[str] | None) -> dict[str, list[int]]:
    """By topic, the column of each of its blanks."""
    found: dict[str, list[int]] = {}
    # A heading of one word, such as “likelihood”, may also stand in another's question, so those come last.
    for topic in sorted(TOPICS if wanted is None else in_order(wanted), key=lambda topic: len(headings(topic)) == 1):
        taken = [j for columns in found.values() for j in columns]
        columns = {heading: _only_column(table, heading, taken) for heading in headings(topic)}
        if not (missing := [f"“{heading}”" for heading, j in columns.items() if j is None]):
            found[topic] = [j for j in columns.values() if j is not None]
        elif wanted or len(missing) < len(columns):
            raise InputError(
                naming(
                    missing,
                    "The table has no column {}. Use the headings of answers.csv.",
                    "The table has no columns {}. Use the headings of answers.csv.",
                )
            )
    if not found:
        raise InputError(
            tr(
                "The table has no column of answers, such as “{example}”. Use the headings of answers.csv.",
                example=headings(next(iter(TOPICS)))[0],
            )
        )
    return {topic: found[topic] for topic in in_order(found)}


def _name_columns(table: Table, taken: Collection[int]) -> list[int]:
    """The columns that may name a student, the likeliest first. An anonymous form fills some with “anonymous”."""
    exact = [j for name in STUDENT for j in table.find(name)]
    loose = [j for name in ("student", "name", "学号", "姓名") for j in _columns(table.header, name)]
    return [j for j in dict.fromkeys([*exact, *loose]) if j not in taken]


def _has_split_decimal(row: Sequence[str]) -> bool:
    """Whether some 0,25 has become the cells 0 and 25."""
    return any(left == "0" and right.isdecimal() and right != "0" for left, right in pairwise(row))


def read_answers(source: Source, topics: Collection[str] | None = None) -> AnswerTable:
    """The rows that have a name or an answer. The columns say which topics were set, unless `topics` does.

    Other columns may stand among them, and a heading may have more words. A name or an email address can stand for
    `student`. Of repeated rows the latest is told by the form's timestamp, or else is the lower.
    """
    blanks = [heading for topic in TOPICS for heading in headings(topic)]
    table = read_cells(source, lambda row: bool(_columns(row, "variant")) and any(_columns(row, b) for b in blanks))
    limits.check(len(table.rows), limits.ANSWER_ROWS, tr_in("counted", "rows of answers"))
    answers = _blank_columns(table, topics)
    taken = [j for columns in answers.values() for j in columns]
    if (variant := _only_column(table, "variant", taken)) is None:
        raise InputError(tr("The table has no column “variant”. Add one, with the number from each student's sheet."))
    names, emails, times = _name_columns(table, [*taken, variant]), table.find(*EMAIL), table.find(*TIME)
    halves = table.find("first name", "given name")[:1] + table.find("last name", "surname", "family name")[:1]
    if len(halves) == 2 and not table.find(*STUDENT):
        names = []
    unheaded = range(1 + max(j for j, heading in enumerate(table.header) if heading), len(table.header))

    def first(row: Sequence[str], columns: Sequence[int]) -> str:
        return next((row[j] for j in columns if row[j] and keyword(row[j]) != "anonymous"), "")

    submissions, notices = [], list(table.notices)
    for i, (number, row) in enumerate(zip(table.row_numbers, table.rows, strict=True)):
        email, texts = first(row, emails), {topic: [row[j] for j in columns] for topic, columns in answers.items()}
        student = first(row, names) or " ".join(row[j] for j in halves).strip() or email
        if keyword(student) in SUMMARIES:
            notices.append(tr("Row {row}, “{name}”, was not taken for a student.", row=number, name=student))
        elif (student or any(map(any, texts.values()))) and tuple(row) != table.header:  # joined files repeat it
            named = VARIANT.fullmatch(unicodedata.normalize("NFKC", row[variant]).casefold())
            which = int(named[1]) if named and int(named[1]) <= limits.HOMEWORK_VARIANTS else None
            overflows = any(is_number(row[j]) for j in unheaded) or (i in table.long_rows and _has_split_decimal(row))
            submissions.append(
                Submission(number, student, email, first(row, times), which, row[variant], texts, overflows)
            )
    if not submissions:
        raise InputError(tr("The table has no answers yet. Fill in a row for each student."))
    used = {*taken, variant, *names, *halves, *emails, *times}
    unused = [heading for j, heading in enumerate(table.header) if heading and j not in used]
    return AnswerTable(list(answers), submissions, unused, tuple(notices))


def _latest(repeats: Sequence[Submission]) -> Submission:
    """The latest timestamp, if day-first and month-first dates agree on it. Otherwise the lowest row."""
    with suppress(ValueError, OverflowError):
        one, other = (
            max(reversed(repeats), key=lambda row: dates.parse(row.time, dayfirst=dayfirst, ignoretz=True))
            for dayfirst in (False, not repeats[0].time[:4].isdecimal())
        )
        if one is other:
            return one
    return repeats[-1]


def by_student(submissions: Sequence[Submission]) -> list[tuple[Submission, list[Submission]]]:
    """Each student's latest submission, and their others. Namesakes with another variant or address stay apart."""
    groups = defaultdict(list)
    for one in submissions:
        groups[" ".join(one.student.casefold().split()) or one.row, one.email.casefold(), one.variant].append(one)
    latest = [_latest(group) if len(group) > 1 else group[0] for group in groups.values()]
    return [
        (last, [one for one in group if one is not last]) for last, group in zip(latest, groups.values(), strict=True)
    ]
