"""Homework to print: the students' sheets, and the worked key."""

import html
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from emcore.arrays import Floats
from emcore.course.answers import INSTRUCTIONS, NO, YES, written
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS
from emcore.course.homework.sets import Variant, headings, with_variant
from emcore.language import current, joined, tr, tr_in
from emcore.paths import ASSETS
from emcore.player.offline import bundle

MOST_ON_A_PAGE = 3


def _document(title: str, articles: Iterable[str]) -> str:
    return (
        f'<!doctype html><html lang="{current()}"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>'
        f"<style>{bundle()['player.css']}{(ASSETS / 'homework.css').read_text('utf-8')}</style></head>"
        '<body class="em-static emstep"><main class="em-prose em-exercise">'
        f"{''.join(f'<article>{article}</article>' for article in articles)}</main></body></html>\n"
    )


def _answered(task: Exercise, blank: str, answer: str) -> str:
    return tr("{label}: {answer}", label=blank, answer=answer) if task.kind == "yes or no" else f"{blank} = {answer}"


def _question(number: int, topic: str, task: Exercise) -> str:
    line = f"{tr(YES)} / {tr(NO)}" if task.kind == "yes or no" else "<i></i>"
    blanks = "".join(
        f"<span>{_answered(task, blank, line)}<small>{heading}</small></span>"
        for blank, heading in zip(task.blanks, headings(topic), strict=True)
    )
    how = joined([tr("Show your working."), tr(INSTRUCTIONS[task.kind])])
    return (
        f"<section><div><h2>{number}. {tr(TOPICS[topic].title)}</h2>{task.statement}</div>"
        f'<p class="em-room">{how}</p><p class="em-blanks">{blanks}</p></section>'
    )


def _pages(title: str, variant: Variant) -> Iterator[str]:
    """Past one page their number is even, so that two-sided printing never puts two students on one leaf."""
    questions = [_question(number, *pair) for number, pair in enumerate(variant.items(), 1)]
    count = 1 if len(questions) == 1 else 2 * -(-len(questions) // (2 * MOST_ON_A_PAGE))
    for page, places in enumerate(np.array_split(range(len(questions)), count), 1):
        name, place = tr("Name: {line}", line="<i></i>"), tr("Page {page} of {count}", page=page, count=count)
        yield (
            f'<div class="em-leaf"><header><h1>{title}</h1><span>{name}</span>'
            f"<span>{place}</span></header>{''.join(questions[i] for i in places)}</div>"
        )


def sheets(drawn: Sequence[Variant], code: str) -> str:
    """A whole HTML page. Every printed page has its variant, and room for working."""
    title = tr("EM homework, set {code}", code=code)
    return _document(title, ("".join(_pages(with_variant(title, n), variant)) for n, variant in enumerate(drawn, 1)))


def _values(task: Exercise, values: Floats, style: str) -> list[str]:
    texts = written(task, values, style)
    return list(map(tr, texts)) if task.kind == "yes or no" else texts


def _solution(heading: str, task: Exercise) -> str:
    comma, semicolon = tr_in("between the items of a list", ", "), tr_in("between the items of a list", "; ")
    pairs = zip(task.blanks, _values(task, task.answer, ".3f"), strict=True)
    wrong = semicolon.join(
        tr("{slip} ({details})", slip=tr(slip.name), details=comma.join(_values(task, values, ".4g")))
        for slip, values in task.slips
    )
    known = tr("Known slips: {slips}.", slips=html.escape(wrong))
    return (
        f"<section><h2>{heading}</h2>{task.statement}"
        f"<p><strong>{comma.join(_answered(task, *pair) for pair in pairs)}</strong></p>"
        f"{task.solution}<p>{known}</p></section>"
    )


def key(drawn: Sequence[Variant], code: str, seed: int) -> str:
    """A whole HTML page. A solution may begin a printed page, so each names its variant."""
    title = tr("EM homework key, set {code}", code=code)
    warning = tr("Seed {seed}. Whoever has the seed can remake this key.", seed=seed)

    def article(number: int, variant: Variant) -> str:
        corner = tr("Variant {number}", number=number)
        return f"<h1>{with_variant(title, number)}</h1><p>{warning}</p>" + "".join(
            _solution(f"{i}. {tr(TOPICS[topic].title)} <small>{corner}</small>", task)
            for i, (topic, task) in enumerate(variant.items(), 1)
        )

    return _document(title, (article(*pair) for pair in enumerate(drawn, 1)))
