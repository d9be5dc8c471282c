"""Telling a caller how far a long job is. The caller may raise from its function, which cancels the job."""

from collections.abc import Callable

Progress = Callable[[float], object]  # takes the fraction done, from 0 to 1


def part(progress: Progress | None, low: float = 0.0, high: float = 1.0) -> Progress:
    """The progress of a stage that takes a job from `low` to `high`.

    >>> part(print, 0.5, 1.0)(0.5)
    0.75
    """
    return lambda done: progress(low + (high - low) * done) if progress else None
