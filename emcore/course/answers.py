"""A learner's typed numbers, judged against an exercise's answer and its slips."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats
from emcore.course.exercise_parts import Exercise
from emcore.errors import listed

NUMBER = r"(\d{1,15}(?:\.\d{0,60})?|\.\d{1,60})(e[+-]?0?\d{1,2})?"
TYPED = re.compile(rf"\+?{NUMBER}(?: ?/ ?{NUMBER})? ?(%)?")
SIGNS = str.maketrans(",。٫⁄∕÷−٪", "...///-%")  # those that NFKC does not make plain
FINEST, COARSEST = 0.002, 0.0075  # how far an answer may be off: rounding on the way costs a little, 0.66 is 2/3


class Typed(NamedTuple):
    value: float
    last_place: float  # what its last digit counts: 0.01 for 0.20 and for 20%, and 0 for a fraction

    @property
    def slack(self) -> float:
        """How far its rounding may have moved it."""
        return min(max(self.last_place, FINEST), COARSEST)


class Verdict(NamedTuple):
    kind: Literal["right", "slip", "wrong", "unread"]
    title: str
    advice: str


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).translate(SIGNS)


def read_number(text: str) -> Typed | None:
    """A fraction, a decimal with a point or a comma, or a percentage.

    >>> [read_number(text).value for text in ("3/4", "0,75", "75 %", "¾")], read_number("three")
    ([0.75, 0.75, 0.75, 0.75], None)
    """
    if any(a.isdecimal() and unicodedata.category(b) == "No" for a, b in pairwise(text)):
        return None  # NFKC would turn 1½ into 11/2, and 0.5² into 0.52
    if not (parts := TYPED.fullmatch(_plain(text))):
        return None
    top, top_power, bottom, bottom_power, percent = parts.groups("")
    divisor = float(bottom + bottom_power or 1) * (100 if percent else 1)
    if not divisor:
        return None
    last_place = 10.0 ** -len(top.partition(".")[2]) * float(f"1{top_power}") / divisor
    return Typed(float(top + top_power) / divisor, 0 if bottom else last_place)


def agree(values: Floats, slack: Floats, target: Floats) -> NDArray[np.bool_]:
    """Which values are the target, rounded. The slack grows with a large target, and tiny ones are not all 0."""
    return np.abs(values - target) <= np.minimum(slack * np.maximum(target, 1), 0.25 * target.max())


def _matches(typed: Sequence[Typed], target: Floats) -> NDArray[np.bool_]:
    return agree(np.array([number.value for number in typed]), np.array([number.slack for number in typed]), target)


def _unread(blank: str, text: str) -> Verdict:
    """Why a box that gave no number cannot be judged."""
    if not text.strip():
        return Verdict("unread", f"{blank} is empty", "Fill in every box. Write 0 where the answer is 0.")
    if read_number(_plain(text).removeprefix("-")) and _plain(text).startswith("-"):
        return Verdict("unread", f"{blank} has a minus sign", "A share or a probability is never below 0.")
    advice = "Write one number in each box: a fraction (3/8), a decimal (0.375) or a percentage (37.5%)."
    return Verdict("unread", f"{blank} cannot be read", advice)


def mark(exercise: Exercise, texts: Sequence[str]) -> Verdict:
    """The verdict on what was typed, one text for each of the exercise's blanks."""
    typed = []
    for blank, text in zip(exercise.blanks, texts, strict=True):
        if (number := read_number(text)) is None:
            return _unread(blank, text)
        typed.append(number)
    right = _matches(typed, exercise.answer)
    if right.all():
        return Verdict("right", "Right", "")
    for slip, result in exercise.slips:
        if _matches(typed, result).all():
            return Verdict("slip", f"Not yet. Likely slip: {slip.name}", slip.advice)

    wrong = listed(np.array(exercise.blanks)[~right])
    with_percent = [read_number(f"{text}%") or number for text, number in zip(texts, typed, strict=True)]
    if (right | _matches(with_percent, exercise.answer)).all():
        return Verdict("unread", "Percentages need their sign", f"Add % to {wrong}.")
    values, last_places = np.array(typed).T
    rounded_to_tenths = (last_places > 0.05) & (np.abs(values - exercise.answer) < 0.05 + 1e-9)
    if (right | rounded_to_tenths).all():
        return Verdict(
            "wrong", "Close, but rounded too far", f"Give at least two decimals, or a fraction, for {wrong}."
        )
    advice = f"Look again at {wrong}."
    if abs(values.sum() - 1) > 0.03:
        advice += f" Your numbers add up to {values.sum():.3g}, and they should add up to 1."
    return Verdict("wrong", "Not yet", advice)
