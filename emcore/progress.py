"""Telling a caller how far a long job is. The caller may raise from its function, which cancels the job."""

from collections.abc import Callable

Progress = Callable[[float], object]  # takes the fraction done, from 0 to 1


def part(progress: Progress | None, low: float = 0.0, high: float = 1.0) -> Progress:
    """The progress of a stage that takes a job from `low` to `high`.

    >>> part(print, 0.5, 1.0)(0.5)
    0.75
    """
    return lambda done: progress(low + (high - low) * done) if progress else None


def out_of(total: int, progress: Progress | None) -> Callable[[int], object]:
    """The progress of a stage that counts up to `total`, such as the iterations of EM.

    >>> out_of(8, print)(2)
    0.25
    """
    return lambda count: progress(count / total) if progress else None
