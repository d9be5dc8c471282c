"""Homework as a question bank in Moodle XML: a category for each topic, with a cloze question for each variant.

A cloze blank is written {points:TYPE:=right~%0%wrong#feedback~…}, and a number in it as value:tolerance. Moodle takes
the first of these that matches.
"""

import html
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from emcore.course.answers import NO, YES, Allowed, allowed, written
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS
from emcore.course.homework.sets import Variant, with_variant
from emcore.course.slips import Slip
from emcore.language import current, joined, tr


def _feedback(slips: Sequence[Slip]) -> str:
    """The characters that would end a blank's feedback become entities, which Moodle decodes."""
    text = joined(
        tr("Possible slip: {slip}. {advice}", slip=tr(name), advice=tr(advice)) for name, advice in dict.fromkeys(slips)
    )
    return re.sub(r"[#~}\\]", lambda found: f"&#{ord(found[0])};", html.escape(text, False))


def _results(task: Exercise, i: int) -> dict[Allowed, list[Slip]]:
    """Blank i's answer, and then each other value that slips give it.

    Moodle judges a blank by itself, so slips that it could not tell apart there share their feedback.
    """
    results: dict[Allowed, list[Slip]] = {dict(allowed(task, task.answer))[i]: []}
    for slip, result in task.slips:
        if blank := dict(allowed(task, result)).get(i):
            same = next((other for other in results if abs(other.value - blank.value) <= other.coarse), blank)
            results.setdefault(same, []).append(slip)
    return results


def _blank(task: Exercise, i: int) -> str:
    (right, _), *wrong = _results(task, i).items()
    if task.kind == "yes or no":
        feedback = f"#{_feedback(wrong[0][1])}" if wrong else ""
        answer = written(task, task.answer)[i]
        options = (f"={tr(word)}" if word == answer else f"%0%{tr(word)}{feedback}" for word in (YES, NO))
        return f"{{1:MULTICHOICE:{'~'.join(options)}}}"
    slipped = "".join(f"~%0%{blank.value:.6g}:{blank.coarse:.6g}#{_feedback(slips)}" for blank, slips in wrong)
    return f"{{1:NUMERICAL:={right.value:.6g}:{right.coarse:.6g}{slipped}}}"


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _add_html(parent: Element, tag: str, markup: str) -> None:
    _add_text(parent, tag, f'<div lang="{current()}">{markup}</div>', format="html")


def question_bank(drawn: Sequence[Variant], code: str) -> str:
    quiz, decimals = Element("quiz"), tr("Give at least two decimals. Fractions and percentages do not work here.")
    for topic in drawn[0]:
        title = tr(TOPICS[topic].title)
        _add_text(SubElement(quiz, "question", type="category"), "category", f"$course$/top/EMstep {code}/{title}")
        for number, variant in enumerate(drawn, 1):
            task, question = variant[topic], SubElement(quiz, "question", type="cloze")
            blanks = (
                tr("{label}: {answer}", label=blank, answer=_blank(task, i)) for i, blank in enumerate(task.blanks)
            )
            statement = task.statement.replace('class="em-numbers"', 'class="table table-bordered w-auto"')
            _add_text(question, "name", with_variant(title, number))
            lines = blanks if task.kind == "yes or no" else (decimals, *blanks)
            _add_html(question, "questiontext", statement + "".join(f"<p>{line}</p>" for line in lines))
            _add_html(question, "generalfeedback", re.sub(r' data-term="[^"]*"', "", task.solution))
            _add_html(question, "hint", task.hint)
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, encoding="unicode")}\n'
