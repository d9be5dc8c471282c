"""A learner's typed numbers, judged against an exercise's answer and its slips."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats
from emcore.errors import listed
from emcore.teach.exercises import Exercise

NUMBER = r"(\d{1,15}(?:\.\d{0,20})?|\.\d{1,20})(e[+-]?\d{1,2})?"
TYPED = re.compile(rf"\+?{NUMBER}(?: ?/ ?{NUMBER})? ?(%)?")
FINEST, COARSEST = 0.002, 0.0075  # how far an answer may be off: rounding on the way costs a little, 0.66 is 2/3


class Typed(NamedTuple):
    value: float
    slack: float  # how far its rounding may have moved it


class Verdict(NamedTuple):
    kind: Literal["right", "slip", "wrong", "unread"]
    title: str
    advice: str


def read_number(text: str) -> Typed | None:
    """A fraction, a decimal with a point or a comma, or a percentage.

    >>> [read_number(text).value for text in ("3/4", "0,75", "75 %", "¾")], read_number("three")
    ([0.75, 0.75, 0.75, 0.75], None)
    """
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split()).replace("⁄", "/").replace(",", ".")
    if not (parts := TYPED.fullmatch(plain)):
        return None
    top, top_power, bottom, bottom_power, percent = parts.groups("")
    divisor = float(bottom + bottom_power or 1) * (100 if percent else 1)
    if not divisor:
        return None
    last_place = 10.0 ** -len(top.partition(".")[2]) * float(f"1{top_power}") / divisor
    return Typed(float(top + top_power) / divisor, FINEST if bottom else min(max(last_place, FINEST), COARSEST))


def agree(values: Floats, slack: Floats, target: Floats) -> NDArray[np.bool_]:
    """Which values are the target, rounded. The slack grows with a large target, and tiny ones are not all 0."""
    return np.abs(values - target) <= np.minimum(slack * np.maximum(target, 1), 0.25 * target.max())


def judge(exercise: Exercise, texts: Sequence[str]) -> Verdict:
    typed = [read_number(text) for text in texts]
    for blank, text, number in zip(exercise.blanks, texts, typed, strict=True):
        if not text.strip():
            return Verdict("unread", f"{blank} is empty", "Fill in every box. Write 0 where the answer is 0.")
        if number is None:
            advice = "Write one number in each box, not below 0: a fraction (3/8), a decimal (0.375) or a percentage."
            return Verdict("unread", f"{blank} cannot be read as a number", advice)
    (values, slack), answer = np.array(typed).T, exercise.answer
    right = agree(values, slack, answer)
    if right.all():
        return Verdict("right", "Right", "")
    for slip, result in exercise.slips:
        if agree(values, slack, result).all():
            return Verdict("slip", f"Not yet. Likely slip: {slip.name}", slip.advice)
    if agree(values / 100, np.array(COARSEST), answer).all():
        return Verdict("unread", "These look like percentages", "Add a % sign to each.")
    if (right | (np.abs(values - answer.round(1)) < 1e-9)).all():
        return Verdict("wrong", "Close, but rounded too far", "Give at least two decimals, or a fraction.")
    advice = f"Look again at {listed(np.array(exercise.blanks)[~right])}." if right.any() else "Try the hint."
    if abs(values.sum() - 1) > 0.03:
        advice += f" Your numbers add up to {values.sum():.3g}, and they should add up to 1."
    return Verdict("wrong", "Not yet", advice)
