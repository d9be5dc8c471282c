"""Exercises for the static site, with every number and sentence that assets/player/40-exercises.js needs."""

from dataclasses import dataclass
from typing import Any, Literal

from emcore.arrays import Floats
from emcore.course import answers
from emcore.course.exercise_parts import Exercise
from emcore.course.exercises import TOPICS, exercise
from emcore.language import tr, tr_in

COUNT = 20  # on each topic: the Practice page's first


@dataclass(frozen=True)
class Exercises:
    topics: list[dict[str, Any]]
    verdicts: dict[str, dict[str, str]]
    reading: dict[str, Any]  # how `emcore.course.answers` reads and judges a typed number
    comma: str  # between the blanks that a verdict lists
    kind: Literal["exercises"] = "exercises"


def _allowed(task: Exercise, result: Floats) -> list[dict[str, float]]:
    return [{"blank": i, **blank._asdict()} for i, blank in answers.allowed(task, result)]


def _exercise(task: Exercise) -> dict[str, Any]:
    slips = [
        {"verdict": answers.slip_verdict(slip)._asdict(), "allowed": _allowed(task, result)}
        for slip, result in task.slips
    ]
    texts = {name: getattr(task, name) for name in ("statement", "hint", "solution", "blanks", "kind")}
    return texts | {"how": tr(answers.INSTRUCTIONS[task.kind]), "answer": _allowed(task, task.answer), "slips": slips}


def exercises_payload() -> Exercises:
    topics = [
        {"id": name, "title": tr(topic.title), "exercises": [_exercise(exercise(name, n)) for n in range(1, COUNT + 1)]}
        for name, topic in TOPICS.items()
    ]
    reading = {
        "pattern": f"^{answers.TYPED.pattern}$",
        "signs": {chr(sign): chr(plain) for sign, plain in answers.SIGNS.items()},
        "finest": answers.FINEST,
        "sumSlack": answers.SUM_SLACK,
    }
    verdicts = {name: verdict.translated()._asdict() for name, verdict in answers.VERDICTS.items()}
    return Exercises(topics, verdicts, reading, tr_in("between the items of a list", ", "))
