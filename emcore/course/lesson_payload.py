"""A lesson as the payload of assets/player/30-lesson.js, for the app and for the static site alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emcore import links
from emcore.course import prose
from emcore.course.glossary import Marker, terms
from emcore.course.lessons import Course, Lesson, Question, Showing, faulty
from emcore.errors import InputError, listed
from emcore.labs.registry import LABS, pages
from emcore.language import ENGLISH, current, per_language, phrase, tr
from emcore.player.formulas import Formula
from emcore.player.panel import Panel
from emcore.player.payload import Player
from emcore.presets import first_scenario
from emcore.runs import run_of, stage
from emcore.scenario import Scenario

RENAMED = {"data": "mechanism"}  # panels that stored lesson files name
_SIDES = {"Previous": ("prev", phrase("Previous lesson")), "Next": ("next", phrase("Next lesson"))}  # rel and text


@dataclass(frozen=True)
class RunPayload:
    label: str
    player: Player
    step: int  # where the player waits for the prediction
    until: int | None  # the step that shows the answer
    covered: Sequence[str]  # panels that wait for the explanation
    without: Sequence[str]  # parts of the stage that are left out


@dataclass(frozen=True)
class ChoicePayload:
    text: str  # HTML
    why: str  # HTML
    right: bool


@dataclass(frozen=True)
class QuestionPayload:
    """Its texts are HTML."""

    setup: str
    ask: str
    choices: list[ChoicePayload]
    watch: str
    explanation: str
    runs: list[RunPayload]


@dataclass(frozen=True)
class LabLink:
    """A run's link to its lab."""

    text: str
    href: str
    sameRun: bool  # if so, the script adds the step and the formula that the learner has reached


@dataclass(frozen=True)
class FileLink:
    """A run's scenario file, for where there is no lab to link to."""

    text: str
    href: str
    download: str  # the file's name
    note: str


@dataclass(frozen=True)
class LessonLink:
    rel: str
    text: str
    lesson: str  # its slug
    title: str
    href: str


@dataclass(frozen=True)
class LessonPayload:
    id: str
    identity: str
    questions: list[QuestionPayload]
    labs: list[list[LabLink | FileLink]]  # for each run of each question
    beside: list[LessonLink]
    glossary: list[str]  # the lines, in HTML, that the texts' terms point to
    kind: str = "lesson"


class Neighbour(NamedTuple):
    side: str  # "Previous" or "Next"
    slug: str
    title: str


def _arranged(player: Player, more: Sequence[Panel], rows: tuple[str, ...]) -> Player:
    """A player with the panels that some rows of names ask for. A repeated name takes more room."""
    known, cells = (
        {panel.id: panel for panel in [*player.panels, *more]},
        [[RENAMED.get(name, name) for name in row.split()] for row in rows],
    )
    if len(set(map(len, cells))) > 1 or not cells[0]:
        raise InputError(tr("Each row of “panels” needs the same number of names."))
    wanted = dict.fromkeys(name for row in cells for name in row)
    for name in wanted:
        if name not in known:
            raise InputError(
                tr("This run has no panel “{name}”. It has {panels}.", name=name, panels=listed(known, 10))
            )
        places = np.argwhere(np.array(cells) == name)
        if np.prod(np.ptp(places, axis=0) + 1) != len(places):
            raise InputError(tr("The places of the panel “{name}” must form a rectangle.", name=name))
    areas = " ".join(f'"{" ".join(row)}" minmax(0, 1fr)' for row in cells)
    grid = f"{areas} /{' minmax(0, 1fr)' * len(cells[0])}"
    return replace(player, panels=[known[name] for name in wanted], grid=grid)


def player_of(showing: Showing) -> Player:
    """A run as its lesson shows it."""
    lab, run = LABS[showing.scenario.lab], run_of(showing.scenario)
    view = lab.lesson_views.get(showing.view)
    player = stage(run) if showing.view == "steps" else view.draw(run) if view else None
    if player is None:
        owner = lab if view else next(other for other in LABS.values() if showing.view in other.lesson_views)
        raise InputError(tr(owner.lesson_views[showing.view].refusal))
    if showing.panels:
        of_the_stage = stage(run).panels if view else ()
        player = _arranged(player, [*of_the_stage, *lab.lesson_panels(run)], showing.panels)
    for name in set(showing.covered) - {panel.id for panel in player.panels}:
        raise InputError(tr("“covered” names the panel “{name}”, which this run does not show.", name=name))
    return _without(_with_sentences(_with_cells(player, showing), showing), showing)


def _with_cells(player: Player, showing: Showing) -> Player:
    for cell in filter(None, (showing.cell, showing.e_step_cell)):
        if not any(cell in sheet.cells for sheet in player.sheets):
            raise InputError(tr("This run has no formula for the cell “{cell}”.", cell=cell))
    cells = {"M": showing.cell, "move": showing.cell}
    otherwise = showing.e_step_cell or showing.cell
    steps = [replace(step, cell=cells.get(step.kind, otherwise) or step.cell) for step in player.steps]
    return replace(player, cell=otherwise or player.cell, steps=steps)


def _with_sentences(player: Player, showing: Showing) -> Player:
    steps, last = list(player.steps), len(player.steps) - 1
    for step, sentence in showing.sentences:
        if (at := last if step == "end" else step) > last:
            raise InputError(
                tr("“sentences” names step {step}, but this run's last step is {last}.", step=at, last=last)
            )
        steps[at] = replace(steps[at], sentence=sentence)
    return replace(player, steps=steps)


def _without(player: Player, showing: Showing) -> Player:
    """Take out the words and numbers that a lesson leaves out. Its style sheet hides the formula's box and shapes."""
    if "Z" in showing.without:
        panels = [replace(one, readout=None, hint="") if one.drawing else one for one in player.panels]
        player = replace(player, panels=panels)
    if "formula" in showing.without:  # the cells stay, since the mechanism follows the chosen one
        blank = Formula("", "", "", "")
        sheets = [replace(s, cells=dict.fromkeys(s.cells, blank), numbers=s.numbers[:, :0]) for s in player.sheets]
        player = replace(player, sheets=sheets)
    return replace(player, notes=()) if "notes" in showing.without else player


def _run_payload(showing: Showing) -> RunPayload:
    player = player_of(showing)
    step, last = showing.step, len(player.steps) - 1
    until = last if showing.until == "end" else showing.until
    if showing.covered and step == until and step <= last:  # under the cover, this step is all there is to see
        player, step, until = replace(player, steps=[player.steps[step]]), 0, 0
    elif until is not None and not step < until <= last:
        raise InputError(
            tr("“until” must be after step {step}, and at most this run's last step, {last}.", step=step, last=last)
        )
    return RunPayload(showing.label, player, step, until, showing.covered, showing.without)


def _question_payload(question: Question, texts: tuple[str, str]) -> QuestionPayload:
    before, after = Marker(), Marker()
    return QuestionPayload(
        setup=prose.blocks(texts[0], before),
        ask=prose.line(question.ask, before),
        choices=[ChoicePayload(prose.line(c.text), prose.line(c.why, Marker()), c.right) for c in question.choices],
        watch=prose.line(question.watch, before),
        explanation=prose.blocks(texts[1], after),
        runs=list(map(_run_payload, question.runs)),
    )


@per_language(8)
def questions_of(lesson: Lesson) -> list[QuestionPayload]:
    """A lesson's questions with their runs worked out. An InputError names the lesson's file."""
    try:
        return list(map(_question_payload, lesson.questions, lesson.texts))
    except InputError as error:
        raise faulty(lesson.file, error) from None


def lab_scenario(showing: Showing) -> Scenario:
    """What “open this in the lab” opens."""
    onward = LABS[showing.scenario.lab].onward
    return first_scenario(onward.lab) if onward else showing.scenario


def lab_view(showing: Showing) -> str:
    """The ID of the view in which it opens."""
    view = LABS[showing.scenario.lab].lesson_views.get(showing.view)
    return view.page_view if view else "steps"


def in_language(address: str) -> str:
    """An address in the app, which has a query already, made to open in the present language."""
    return address if current() == ENGLISH else f"{address}&lang={current()}"


def lab_link(showing: Showing, app_url: str = "") -> LabLink:
    """`app_url` ends in a slash. Without it the link is relative."""
    scenario, view, onward = lab_scenario(showing), lab_view(showing), LABS[showing.scenario.lab].onward
    href = f"{app_url}{scenario.lab}?s={links.to_link(scenario)}" + ("" if view == "steps" else f"&view={view}")
    return LabLink(tr((onward or pages()[scenario.lab]).link_text), in_language(href), onward is None)


def neighbours(course: Course, slug: str) -> tuple[Neighbour, ...]:
    """The lessons before and after one."""
    slugs = [None, *course.lessons, None]
    pairs = zip(_SIDES, slugs[slugs.index(slug) - 1 :: 2], strict=False)
    return tuple(Neighbour(side, other, course.lessons[other].title) for side, other in pairs if other)


def lesson_payload(
    lesson: Lesson, beside: Sequence[Neighbour], address: str, link_to_lab: Callable[[Showing], LabLink | FileLink]
) -> LessonPayload:
    """`address` is a lesson's, with {} for its slug. `link_to_lab` makes a run's link."""

    def link(other: Neighbour) -> LessonLink:
        rel, text = _SIDES[other.side]
        return LessonLink(rel, tr(text), other.slug, other.title, address.format(other.slug))

    return LessonPayload(
        id=lesson.slug,
        identity=lesson.identity,
        questions=questions_of(lesson),
        labs=[list(map(link_to_lab, question.runs)) for question in lesson.questions],
        beside=list(map(link, beside)),
        glossary=[term.line for term in terms()],
    )
