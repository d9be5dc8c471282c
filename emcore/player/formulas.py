"""Formulas in MathML with numbered slots, and the numbers that go in the slots at each frame.

A formula is written once for a cell, not once for each step: the player only substitutes.
"""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emcore import em
from emcore.arrays import Floats
from emcore.language import tr
from emcore.player.figures import params_steps, setting_steps
from emcore.player.panel import NOTHING, rounded

PLUS, MINUS, TIMES, EQUALS = "<mo>+</mo>", "<mo>−</mo>", "<mo>×</mo>", "<mo>=</mo>"
OVER = '<mo lspace="0" rspace="0">/</mo>'


def symbol(letter: str, *indices: object) -> str:
    """A letter with its subscripts, which may be a user's names."""
    below = html.escape(", ".join(map(str, indices))).replace("{", "&#123;")
    return f"<msub><mi>{letter}</mi><mtext>{below}</mtext></msub>" if indices else f"<mi>{letter}</mi>"


def shown(value: float | str) -> str:
    """A number that is already rounded, as text."""
    return value if isinstance(value, str) else f"{value:.10g}".replace("-", "−")


def constant(value: float) -> str:
    return f"<mn>{shown(float(rounded(value, 6)))}</mn>"


def fraction(top: str, bottom: str) -> str:
    return f"<mfrac><mrow>{top}</mrow><mrow>{bottom}</mrow></mfrac>"


def sum_over(term: str) -> str:
    return f'<mo largeop="false" lspace="0" rspace="0.1em">Σ</mo>{term}'


def bracketed(inside: str) -> str:
    return f'<mo stretchy="false">(</mo>{inside}<mo stretchy="false">)</mo>'


def term(name: str, markup: str) -> str:
    """A part of a formula that lights up with the mechanism's shapes of the same name."""
    return f'<mrow data-term="{name}">{markup}</mrow>'


def equal(*sides: str) -> str:
    return EQUALS.join(sides)


@dataclass(frozen=True)
class Formula:
    """Read as: symbol = working = value."""

    symbol: str
    working: str
    value: str
    words: str  # plain text
    aside: str = ""  # more mathematics, after the value


@dataclass(frozen=True)
class Sheet:
    """The formulas of the cells whose frames count the hidden variables, or the parameters."""

    role: Literal["hidden", "params"]
    cells: Mapping[str, Formula]
    numbers: Floats  # (frames, slots), with the text “∞” where JSON has no number
    remarks: Sequence[str]  # for a frame that the formula did not make, what did
    blank: Sequence[bool]  # whether a frame has no values yet

    def filled(self, cell: str, frame: int) -> str:
        """A cell's formula at a frame that an E- or M-step made, as a <math> element."""
        formula = self.cells[cell]
        template = equal(formula.symbol, formula.working, formula.value) + formula.aside
        markup = re.sub(r"\{(\d+)\}", lambda slot: shown(self.numbers[frame, int(slot[1])]), template)
        return f'<math displaystyle="true">{markup}</math>'


class Slots:
    """Hands out slots for values of (frames, …) arrays, and remembers which are in use."""

    def __init__(self, **arrays: Floats) -> None:
        self.arrays = arrays
        self.used: dict[tuple[str, tuple[int, ...]], str] = {}

    def __call__(self, name: str, *index: int) -> str:
        return self.used.setdefault((name, index), f"<mn>{{{len(self.used)}}}</mn>")

    def sheet(self, trace: em.Trace | None, role: Literal["hidden", "params"], cells: Mapping[str, Formula]) -> Sheet:
        """Call this once the cells have taken their slots. Without a trace there is one frame, which they made."""
        if trace is None:
            remarks = [""]
        elif role == "hidden":
            remarks = [tr("Not known yet: an E-step works it out."), *map(not_em, setting_steps(trace))]
        else:
            remarks = [tr("A starting value. The first M-step replaces it."), *map(not_em, params_steps(trace)[1:])]
        return self.remarked(role, cells, remarks)

    def remarked(
        self, role: Literal["hidden", "params"], cells: Mapping[str, Formula], remarks: Sequence[str]
    ) -> Sheet:
        """A sheet with a remark of the caller's own for each frame."""
        columns = [self.arrays[name].T[index[::-1]] for name, index in self.used]
        numbers = rounded(np.array(columns).reshape(len(columns), len(remarks)).T)
        if (infinite := numbers > 1 / NOTHING).any():  # divided by the stand-in for 0
            numbers = np.where(infinite, "∞", numbers.astype(object))
        return Sheet(role, cells, numbers, remarks, [role == "hidden" and not i for i in range(len(remarks))])


def not_em(step: em.Step) -> str:
    return "" if step.kind in ("E", "M") else tr("Set by the step “{name}”, which is not EM.", name=tr(step.name))


def added(indices: Iterable[int], written: Callable[[int], str]) -> str:
    return PLUS.join(map(written, indices)) or constant(0)


def percent(share: float) -> str:
    """A share that is not rounded to nothing or to everything.

    >>> percent(0.636), percent(0.999), percent(1.0)
    ('64%', 'over 99%', '100%')
    """
    if 0.995 <= share < 1 - 1e-12:
        return tr("over 99%")
    return tr("under 1%") if NOTHING <= share < 0.005 else f"{share:.0%}"


def span(ends: Iterable[float], digits: int) -> str:
    """A range, or one number if its ends look the same.

    >>> span([0, 1250], 1), span([3.001, 3.002], 2)
    ('0.0 to 1,250.0', '3.00')
    """
    low, high = (f"{end:,.{digits}f}" for end in ends)
    return low if low == high else tr("{low} to {high}", low=low, high=high)


def change(old: float, new: float, rises: str, falls: str, stays: str, **facts: object) -> str:
    """The sentence that suits a change, with {old} and {new} to the digits that it takes to see it.

    >>> [change(0.64038, new, "{old} up to {new}", "down", "at {new}") for new in (0.7, 0.64039, 0.64038)]
    ['0.640 up to 0.700', '0.64038 up to 0.64039', 'at 0.640']
    """
    least = 3 if not 1e-9 < max(old, new) < 0.01 else 2 - int(np.floor(np.log10(max(old, new))))
    for digits in range(least, least + 5):
        if (before := f"{old:.{digits}f}") != (after := f"{new:.{digits}f}"):
            return (rises if new > old else falls).format(old=before, new=after, **facts)
    return stays.format(new=f"{new:.{least}f}", **facts)


def ending(trace: em.Trace, watched: str) -> str:
    """Why a run stopped. `watched` is the symbol of the parameters whose change decides that."""
    if trace.until == "iterations":
        return tr("Stopped at iteration {n:,}, as asked.", n=trace.iterations)
    if trace.converged and trace.until == "likelihood":
        return tr("Converged: log L changed by less than ε.")
    if trace.converged:
        return tr("Converged: no {watched} changed by as much as ε.", watched=watched)
    return tr("Stopped at iteration {n:,}, which is the limit, and not converged.", n=trace.iterations)
