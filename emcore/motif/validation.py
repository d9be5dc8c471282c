"""Checks on what a user passes to the motif models."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, frozen, normalised, numbers
from emcore.errors import InputError
from emcore.language import tr

if TYPE_CHECKING:
    from emcore.motif.model import MotifModel, Params


def is_integer_between(value: object, least: int, most: float) -> bool:
    """Whether a value is an integer from `least` to `most`, both included."""
    return isinstance(value, int | np.integer) and least <= int(value) <= most


def checked_background(values: ArrayLike, alphabet: str) -> Floats:
    """(A,) a user's background, scaled to sum to 1. A bad one raises InputError."""
    background = numbers(values, tr("The background's values"))
    if background.shape != (len(alphabet),) or not background.any():
        raise InputError(
            tr("The background needs a value for each of {alphabet}, and not all of them 0.", alphabet=alphabet)
        )
    return normalised(background)


def checked_start(model: "MotifModel", start: "Params") -> "Params":
    """A user's start, scaled to sum to 1 and with the usual rate if it has none. A bad one raises InputError."""
    pwm, background = (
        numbers(start.pwm, tr("The PWM's values")),
        numbers(start.background, tr("The background's values")),
    )
    size = len(model.windows.alphabet)
    if pwm.shape != (model.windows.width, size) or background.shape != (size,):
        raise InputError(
            tr(
                "The PWM must be W × {size} and the background {size} long: {alphabet}.",
                size=size,
                alphabet=model.windows.alphabet,
            )
        )
    if not (pwm.sum(axis=1).all() and background.any()):
        raise InputError(tr("The background and each column of the PWM need a value above 0."))
    usual = model.start(pwm)
    rate = usual.rate if start.rate is None or usual.rate is None else start.rate
    if rate is not None and not 0 < rate <= 1:
        raise InputError(tr("The starting rate of sites must be above 0 and at most 1."))
    background = model.background.strand_symmetric(normalised(background))
    if not model.context.independent:  # then it is not a parameter
        background = usual.background
    return replace(usual, pwm=frozen(normalised(pwm)), background=frozen(background), rate=rate)
