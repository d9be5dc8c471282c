"""The slips that learners make, and the numbers that each one gives. Exercises and code checks share them."""

from typing import NamedTuple

from emcore.language import phrase


class Slip(NamedTuple):
    """A mistake and its cure. Both are held in English, so that a slip can be a key, and translated when shown."""

    name: str
    advice: str


WINNER = Slip(
    phrase("Winner takes all"),
    phrase("The likeliest choice got everything. EM keeps the fractions, so every choice gets its share."),
)
NOT_NORMALISED = Slip(phrase("Not normalised"), phrase("These must add up to 1, so divide each by their sum."))
LOG_BASE = Slip(phrase("Another logarithm"), phrase("Use the natural logarithm."))

E_STEP, M_STEP, SCORE = phrase("E-step"), phrase("M-step"), phrase("objective")  # the parts of every EM program


class Fault(NamedTuple):
    """A slip in one part of a program. A run may reveal it in one part and not in another."""

    slip: Slip
    part: str
