"""A lesson as the payload of assets/player/30-lesson.js, for the app and for the static site alike."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from emcore import coins, links
from emcore.course import prose
from emcore.course.lessons import Coins, Course, Lesson, Question, Showing, faulty
from emcore.errors import InputError, listed
from emcore.labs.coins.stage import coin_stage
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.zeros import log_likelihoods
from emcore.labs.registry import Scenario
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.views import why
from emcore.player.figures import objective_panel
from emcore.player.panel import Json, Panel
from emcore.presets import first_scenario
from emcore.runs import run_of, stage

LABS = {"rnaseq": "RNA-seq lab", "motif": "motif lab"}


def likelihood_panel(run: MotifRun) -> Panel:
    plain = log_likelihoods(run)
    hint = "The log-likelihood alone, without the pseudocounts' prior. It can fall."
    return replace(objective_panel(replace(run.trace, objective=plain), "log L", hint), id="likelihood")


def arranged(panels: list[Panel], rows: tuple[str, ...]) -> Json:
    """The panels that some rows of names ask for, and their grid. A repeated name takes more room."""
    known, cells = {panel.id: panel for panel in panels}, [row.split() for row in rows]
    if len(set(map(len, cells))) > 1 or not cells[0]:
        raise InputError("Each row of “panels” needs the same number of names.")
    wanted = dict.fromkeys(name for row in cells for name in row)
    for name in wanted:
        if name not in known:
            raise InputError(f"This run has no panel “{name}”. It has {listed(known, 10)}.")
        places = np.argwhere(np.array(cells) == name)
        if np.prod(np.ptp(places, axis=0) + 1) != len(places):
            raise InputError(f"The places of the panel “{name}” must form a rectangle.")
    areas = " ".join(f'"{" ".join(row)}" minmax(0, 1fr)' for row in cells)
    return {"panels": [known[name] for name in wanted], "grid": f"{areas} /{' minmax(0, 1fr)' * len(cells[0])}"}


def player_of(showing: Showing) -> Json:
    scenario, extra = showing.scenario, []
    run = None if isinstance(scenario, Coins) else run_of(scenario)
    if showing.view == "climb":
        if not isinstance(run, RnaSeqRun) or len(run.problem.names) not in (2, 3):
            raise InputError("The view “climb” needs an RNA-seq scenario with two or three transcripts.")
        player = why.climb(run)
    elif run is None:
        player = coin_stage(coins.trace(**scenario.model_dump(exclude={"lab"})))
    else:
        player, extra = stage(run), [likelihood_panel(run)] if isinstance(run, MotifRun) else []
    if showing.panels:
        player |= arranged([*player["panels"], *extra], showing.panels)
    if showing.cell:
        if not any(showing.cell in sheet.cells for sheet in player["sheets"] or ()):
            raise InputError(f"This run has no formula for the cell “{showing.cell}”.")
        player["cell"] = showing.cell
    return player


def run_payload(showing: Showing) -> Json:
    player = player_of(showing)
    last = len(player["steps"]["step"]) - 1
    until = last if showing.until == "end" else showing.until
    if until is not None and not showing.step < until <= last:
        raise InputError(f"“until” must be after step {showing.step}, and at most this run's last step, {last}.")
    return {"label": showing.label, "player": player, "step": showing.step, "until": until}


def question_payload(question: Question, texts: tuple[str, str]) -> Json:
    return {
        "setup": prose.blocks(texts[0]),
        "ask": prose.line(question.ask),
        "choices": [{"text": prose.line(c.text), "why": prose.line(c.why), "right": c.right} for c in question.choices],
        "watch": prose.line(question.watch),
        "explanation": prose.blocks(texts[1]),
        "runs": list(map(run_payload, question.runs)),
    }


@lru_cache(maxsize=4)
def questions_of(lesson: Lesson) -> list[Json]:
    try:
        return list(map(question_payload, lesson.questions, lesson.texts))
    except InputError as error:
        raise faulty(lesson.file, error) from None


def lab_scenario(showing: Showing) -> Scenario:
    """What “open this in the lab” opens. The coins have no lab, so they lead to the simplest run that has."""
    return first_scenario("rnaseq") if isinstance(showing.scenario, Coins) else showing.scenario


def lab_words(showing: Showing) -> str:
    if isinstance(showing.scenario, Coins):
        return "See the same loop in the RNA-seq lab"
    return f"Open this in the {LABS[showing.scenario.lab]}"


def lab_view(showing: Showing) -> str:
    return "why" if showing.view == "climb" else "steps"


def lab_link(showing: Showing, app_url: str = "") -> Json:
    """A run's link to its lab. The script adds the step and the formula that the learner has reached."""
    scenario, view = lab_scenario(showing), lab_view(showing)
    href = f"{app_url}{scenario.lab}?s={links.to_link(scenario)}" + ("" if view == "steps" else f"&view={view}")
    return {"text": lab_words(showing), "href": href, "sameRun": scenario is showing.scenario}


def neighbours(course: Course, slug: str) -> tuple[tuple[str, str, str], ...]:
    """The word, slug and heading of the lessons before and after one."""
    slugs = [None, *course.lessons, None]
    pairs = zip(("Previous", "Next"), slugs[slugs.index(slug) - 1 :: 2], strict=False)
    return tuple((word, other, course.lessons[other].title) for word, other in pairs if other)


def lesson_payload(
    lesson: Lesson, beside: tuple[tuple[str, str, str], ...], address: str, link_to_lab: Callable[[Showing], Json]
) -> Json:
    """`address` is a lesson's, with {} for its slug. `link_to_lab` gives the text and attributes of a run's link."""
    return {
        "kind": "lesson",
        "id": lesson.slug,
        "questions": questions_of(lesson),
        "labs": [list(map(link_to_lab, question.runs)) for question in lesson.questions],
        "beside": [
            {"word": w, "lesson": slug, "title": title, "href": address.format(slug)} for w, slug, title in beside
        ],
    }
