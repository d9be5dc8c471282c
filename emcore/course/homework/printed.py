"""Homework to print: the students' sheets, and the worked key."""

import html
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from emcore.course.answers import INSTRUCTIONS, written
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS
from emcore.course.homework.sets import Variant, headings
from emcore.paths import ASSETS
from emcore.player.offline import bundle

MOST_ON_A_PAGE = 3


def _document(title: str, articles: Iterable[str]) -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>'
        f"<style>{bundle()['player.css']}{(ASSETS / 'homework.css').read_text('utf-8')}</style></head>"
        '<body class="em-static emstep"><main class="em-prose em-exercise">'
        f"{''.join(f'<article>{article}</article>' for article in articles)}</main></body></html>\n"
    )


def _question(number: int, topic: str, task: Exercise) -> str:
    line = "yes / no" if task.kind == "yes or no" else "= <i></i>"
    blanks = "".join(
        f"<span>{blank}{':' if task.kind == 'yes or no' else ''} {line}<small>{heading}</small></span>"
        for blank, heading in zip(task.blanks, headings(topic), strict=True)
    )
    return (
        f"<section><div><h2>{number}. {TOPICS[topic].title}</h2>{task.statement}</div>"
        f'<p class="em-room">Show your working. {INSTRUCTIONS[task.kind]}</p>'
        f'<p class="em-blanks">{blanks}</p></section>'
    )


def _pages(title: str, variant: Variant) -> Iterator[str]:
    """Past one page their number is even, so that two-sided printing never puts two students on one leaf."""
    questions = [_question(number, *pair) for number, pair in enumerate(variant.items(), 1)]
    count = 1 if len(questions) == 1 else 2 * -(-len(questions) // (2 * MOST_ON_A_PAGE))
    for page, places in enumerate(np.array_split(range(len(questions)), count), 1):
        yield (
            f'<div class="em-leaf"><header><h1>{title}</h1><span>Name: <i></i></span>'
            f"<span>Page {page} of {count}</span></header>{''.join(questions[i] for i in places)}</div>"
        )


def sheets(drawn: Sequence[Variant], code: str) -> str:
    """A whole HTML page. Every printed page has its variant, and room for working."""
    title = f"EM homework, set {code}"
    return _document(title, ("".join(_pages(f"{title}, variant {n}", variant)) for n, variant in enumerate(drawn, 1)))


def _solution(heading: str, task: Exercise) -> str:
    sign = ":" if task.kind == "yes or no" else " ="
    pairs = zip(task.blanks, written(task, task.answer, ".3f"), strict=True)
    wrong = "; ".join(f"{slip.name} ({', '.join(written(task, values, '.4g'))})" for slip, values in task.slips)
    return (
        f"<section><h2>{heading}</h2>{task.statement}"
        f"<p><strong>{', '.join(f'{blank}{sign} {value}' for blank, value in pairs)}</strong></p>"
        f"{task.solution}<p>Known slips: {html.escape(wrong)}.</p></section>"
    )


def key(drawn: Sequence[Variant], code: str, seed: int) -> str:
    """A whole HTML page. A solution may begin a printed page, so each names its variant."""
    title = f"EM homework key, set {code}"
    articles = (
        f"<h1>{title}, variant {n}</h1><p>Seed {seed}. Whoever has the seed can remake this key.</p>"
        + "".join(
            _solution(f"{i}. {TOPICS[topic].title} <small>Variant {n}</small>", task)
            for i, (topic, task) in enumerate(variant.items(), 1)
        )
        for n, variant in enumerate(drawn, 1)
    )
    return _document(title, articles)
