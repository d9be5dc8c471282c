"""A learner's typed numbers, judged against an exercise's answer and its slips."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from math import isnan
from typing import Literal, NamedTuple

from emcore.arrays import Floats
from emcore.course.exercise_parts import Exercise
from emcore.course.slips import Slip
from emcore.errors import listed
from emcore.io.spreadsheets import TRUTH
from emcore.language import phrase, tr

NUMBER = r"(\d{1,15}(?:\.\d{0,60})?|\.\d{1,60})(e[+-]?0?\d{1,2})?"
# A spreadsheet keeps a fraction as typed only after ', = or "0 ".
TYPED = re.compile(rf"""['=≈~ "]*(?:0 (?=\d+/))?([+-]?) ?{NUMBER}(?: ?/ ?{NUMBER})? ?(%)?"?""")
SIGNS = str.maketrans(",。٫⁄∕÷−–٪", "...///--%")  # those that NFKC does not make plain
YES, NO, EITHER = phrase("yes"), phrase("no"), phrase("either")
YES_OR_NO = {  # whatever the language of the sheet, or of whoever grades it
    **TRUTH,
    **dict.fromkeys(["y", "1", "ja", "oui", "sí", "是的", "对"], 1.0),
    **dict.fromkeys(["n", "0", "nein", "non", "不是", "不", "不对", "错"], 0.0),
}
FINEST, COARSEST = 0.002, 0.0075  # how far a share may be off: rounding on the way costs a little, 0.66 is 2/3
LOG_SLACK = 0.04  # and a sum of logarithms, each of which may have been rounded to two decimals

INSTRUCTIONS = {
    "shares": phrase("Give fractions, percentages, or at least two decimals."),
    "logarithm": phrase("Give two decimals."),
    "yes or no": phrase("Answer yes or no."),
}


class Typed(NamedTuple):
    value: float
    last_place: float  # what its last digit counts: 0.01 for 0.20 and for 20%, and 0 for a fraction


class Allowed(NamedTuple):
    """A blank's value, and how far from it an answer may be."""

    value: float
    fine: float  # for a fraction, or three decimals and more
    coarse: float  # for fewer

    def admits(self, typed: Typed | None) -> bool:
        if typed is None:
            return False
        return abs(typed.value - self.value) <= (self.coarse if typed.last_place > FINEST else self.fine)


class Comparison(NamedTuple):
    """What was found in the blanks of one exercise."""

    typed: list[Typed | None]  # None for a blank that is empty or unreadable
    right: list[bool]
    slips: list[Slip]  # that give what was typed
    lacks_percent: list[bool]  # would be right with a %
    too_round: list[bool]  # is the answer rounded to tenths


class Verdict(NamedTuple):
    kind: Literal["right", "slip", "wrong", "unread"]
    title: str
    advice: str  # in VERDICTS, this and the title have a field for the {blanks} that they are about

    def translated(self) -> "Verdict":
        return Verdict(self.kind, tr(self.title), tr(self.advice))

    def about(self, blanks: Sequence[str], total: float = 1) -> "Verdict":
        facts = {"blanks": listed(blanks), "total": f"{total:.3g}"}
        return Verdict(self.kind, tr(self.title, **facts), tr(self.advice, **facts))


VERDICTS = {
    "right": Verdict("right", phrase("Right"), ""),
    "empty": Verdict(
        "unread", phrase("{blanks} is empty"), phrase("Fill in every box. Write 0 where the answer is 0.")
    ),
    "unchosen": Verdict("unread", phrase("“{blanks}” has no answer"), phrase("Choose yes or no.")),
    "minus": Verdict(
        "unread", phrase("{blanks} has a minus sign"), phrase("A share or a probability is never below 0.")
    ),
    "unreadable": Verdict(
        "unread",
        phrase("{blanks} cannot be read"),
        phrase("Write one number in each box: a fraction (3/8), a decimal (0.375) or a percentage (37.5%)."),
    ),
    "percent": Verdict("unread", phrase("Percentages need their sign"), phrase("Add % to {blanks}.")),
    "rounded": Verdict(
        "wrong",
        phrase("Close, but rounded too far"),
        phrase("Give at least two decimals, or a fraction, for {blanks}."),
    ),
    "wrong": Verdict("wrong", phrase("Not yet"), phrase("Look again at {blanks}.")),
    "sum": Verdict(
        "wrong",
        phrase("Not yet"),
        phrase("Look again at {blanks}. Your numbers add up to {total}, and they should add up to 1."),
    ),
}
SUM_SLACK = 0.03


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).translate(SIGNS)


def read_number(text: str) -> Typed | None:
    """A fraction, a decimal with a point or a comma, or a percentage.

    >>> [read_number(text).value for text in ("3/4", "0,75", "75 %", "¾")], read_number("three")
    ([0.75, 0.75, 0.75, 0.75], None)
    """
    if not text.isascii() and any(a.isdecimal() and unicodedata.category(b) == "No" for a, b in pairwise(text)):
        return None  # NFKC would turn 1½ into 11/2, and 0.5² into 0.52
    if not (parts := TYPED.fullmatch(_plain(text))):
        return None
    sign, top, top_power, bottom, bottom_power, percent = parts.groups("")
    divisor = float(bottom + bottom_power or 1) * (100 if percent else 1)
    if not divisor:
        return None
    last_place = 10.0 ** -len(top.partition(".")[2]) * float(f"1{top_power}") / divisor
    return Typed(float(sign + top + top_power) / divisor, 0 if bottom else last_place)


def read_answer(exercise: Exercise, text: str) -> Typed | None:
    if exercise.kind != "yes or no":
        return read_number(text)
    value = YES_OR_NO.get(_plain(text).rstrip("."))
    return None if value is None else Typed(value, 0)


def written(exercise: Exercise, values: Floats, style: str = ".6g") -> list[str]:
    """An answer or a slip's result, as key.csv gives it in every language."""
    if exercise.kind == "yes or no":
        return [EITHER if isnan(value) else YES if value else NO for value in values]
    return [format(value, style) for value in values]


def allowed(exercise: Exercise, result: Floats) -> Iterator[tuple[int, Allowed]]:
    """What counts as this result in each blank that it says something about, with the blank's index.

    The slack of a share grows with a large result, and tiny ones are not all 0.
    """
    values = result.tolist()
    for i, value in enumerate(values):
        if exercise.kind == "shares":
            scale, most = max(value, 1), 0.25 * max(values)
            yield i, Allowed(value, min(FINEST * scale, most), min(COARSEST * scale, most))
        elif not isnan(value):
            yield i, Allowed(value, LOG_SLACK, LOG_SLACK)


def compare(exercise: Exercise, texts: Sequence[str]) -> Comparison:
    """What was typed, one text for each of the exercise's blanks, beside its answer and its slips."""
    typed, answer = [read_answer(exercise, text) for text in texts], dict(allowed(exercise, exercise.answer)).values()
    right, none = [blank.admits(one) for blank, one in zip(answer, typed, strict=True)], [False] * len(texts)
    if all(right):
        return Comparison(typed, right, [], none, none)
    slips = [
        slip for slip, result in exercise.slips if all(blank.admits(typed[i]) for i, blank in allowed(exercise, result))
    ]
    if slips or exercise.kind == "yes or no":
        return Comparison(typed, right, slips if exercise.kind == "yes or no" else slips[:1], none, none)
    lacks_percent, too_round = none.copy(), none.copy()
    for i, (blank, one) in enumerate(zip(answer, typed, strict=True)):
        if one and not right[i]:
            lacks_percent[i] = one.value > 1 and blank.admits(read_number(f"{texts[i]}%"))
            too_round[i] = one.last_place > 0.05 and abs(one.value - blank.value) < 0.05 + 1e-9
    return Comparison(typed, right, [], lacks_percent, too_round)


def slip_verdict(slip: Slip) -> Verdict:
    return Verdict("slip", tr("Not yet. Likely slip: {slip}", slip=tr(slip.name)), tr(slip.advice))


def mark(exercise: Exercise, texts: Sequence[str]) -> Verdict:
    """What to tell a learner. For the static site, assets/player/40-exercises.js asks the same in the same order."""
    found, are_shares = compare(exercise, texts), exercise.kind == "shares"
    for blank, text, typed in zip(exercise.blanks, texts, found.typed, strict=True):
        if typed is None:
            why = "unchosen" if exercise.kind == "yes or no" else "unreadable" if text.strip() else "empty"
            return VERDICTS[why].about([blank])
        if are_shares and typed.value < 0:
            return VERDICTS["minus"].about([blank])
    if found.slips:
        return slip_verdict(found.slips[0])
    wrong, total = [not right for right in found.right], sum(one.value for one in found.typed if one)
    if not any(wrong):
        why = "right"
    elif wrong == found.lacks_percent:
        why = "percent"
    elif wrong == found.too_round:
        why = "rounded"
    else:
        why = "sum" if are_shares and abs(total - 1) > SUM_SLACK else "wrong"
    return VERDICTS[why].about(list(compress(exercise.blanks, wrong)), total)
