"""The slips that learners make, and the numbers that each one gives. Exercises and code checks share them."""

from typing import NamedTuple


class Slip(NamedTuple):
    name: str
    advice: str


WINNER = Slip(
    "Winner takes all", "The likeliest choice got everything. EM keeps the fractions, so every choice gets its share."
)
NOT_NORMALISED = Slip("Not normalised", "These must add up to 1, so divide each by their sum.")
LOG_BASE = Slip("Another logarithm", "Use the natural logarithm.")

E_STEP, M_STEP, SCORE = "E-step", "M-step", "objective"  # the parts that every EM program has


class Fault(NamedTuple):
    """A slip in one part of a program. A run may reveal it in one part and not in another."""

    slip: Slip
    part: str
