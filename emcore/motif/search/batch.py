"""EM from many starts at once: the model's own E and M, on parameters with a leading axis."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from emcore import em
from emcore.arrays import Floats, Ints
from emcore.motif.model import MotifModel, Params
from emcore.motif.starts import word_pwm
from emcore.progress import Progress

CELLS = 200_000  # values of Z in one block of starts, which then stays in the processor's cache


def started(model: MotifModel, pwms: Floats) -> Params:
    """A batch with `model.start` for each of the PWMs (B, W, A)."""
    start = model.start(pwms)
    rate = None if start.rate is None else np.full(len(pwms), start.rate, dtype=pwms.dtype)
    return Params(start.pwm, np.tile(start.background, (len(pwms), 1)), rate)


def from_words(model: MotifModel, words: Ints, dtype: DTypeLike = np.float32) -> Params:
    """A batch with a start for each word (B, W). Single precision is faster, and enough to rank starts."""
    return started(model, word_pwm(words, len(model.windows.alphabet)).astype(dtype))


def of_one(params: Params) -> Params:
    """One start as a batch."""
    return Params(params.pwm[None], params.background[None], None if params.rate is None else np.array([params.rate]))


def take(params: Params, index: int | slice | Ints) -> Params:
    """Some starts of a batch, as a batch. An integer index gives one start, with no batch axis."""
    return Params(params.pwm[index], params.background[index], None if params.rate is None else params.rate[index])


def joined(parts: Sequence[Params]) -> Params:
    """Several batches as one."""
    rate = None if parts[0].rate is None else np.concatenate([p.rate for p in parts])
    return Params(np.concatenate([p.pwm for p in parts]), np.concatenate([p.background for p in parts]), rate)


def blocks(count: int, cells: int, progress: Progress) -> Iterator[slice]:
    """`count` items of `cells` values each, a few at a time."""
    size = max(CELLS // cells, 1)
    for first in range(0, count, size):
        progress(first / count)
        yield slice(first, first + size)


def advanced(model: MotifModel, params: Params, iterations: int, progress: Progress) -> Params:
    """Every start, some iterations later."""
    done = []
    for block in blocks(len(params.pwm), len(model.windows), progress):
        some = take(params, block)
        for _ in range(iterations):
            some = em.iterate(model, some).params
            progress(block.start / len(params.pwm))
        done.append(some)
    return joined(done)
