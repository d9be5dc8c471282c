"""Would sequences without a motif have given as good an answer?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from emcore import limits
from emcore.arrays import stable_random
from emcore.errors import InputError
from emcore.motif.model import MotifModel
from emcore.motif.search.cautions import STANDS_OUT
from emcore.motif.search.discovery import search
from emcore.motif.search.route import Found, check_model, replay
from emcore.motif.search.words import check_mutations, within
from emcore.motif.sequences import Sequences
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows
from emcore.progress import Progress, part


@dataclass(frozen=True)
class Chance:
    """A search's score on the real sequences, beside its score on each shuffle of them."""

    score: float  # as Found.score
    shuffled: tuple[float, ...]
    found: Found | None = None  # the motif that was judged

    @property
    def verdict(self) -> Literal["beats chance", "too close to call", "no better than chance"]:
        # The margin is there because the best of a few shuffles is not the best that chance can do.
        if self.score > max(*self.shuffled, 0) + STANDS_OUT:
            return "beats chance"
        return "too close to call" if self.score > max(self.shuffled) else "no better than chance"


def chance_check(
    model: MotifModel,
    mutations: int | None = None,
    seed: int = 0,
    shuffles: int = 5,
    progress: Progress | None = None,
) -> Chance:
    """The score of `discover` on a model's sequences, and of the same search on shuffles of them.

    It judges the motif that this search finds, `.found`, and not any earlier run.

    `mutations` and `seed` are as in `discover`. The result has the real score, one for each of the `shuffles`,
    and a verdict.
    """
    check_model(model)
    if not is_integer_between(shuffles, 1, limits.SHUFFLES):
        raise InputError(f"The number of shuffles must be a whole number from 1 to {limits.SHUFFLES}.")
    model = replace(model, hard=False, cap=True)
    real, random, results = model.windows, stable_random(seed), []
    for i in range(shuffles + 1):
        windows = Windows.of(shuffled(real.sequences, random), real.width, real.both_strands) if i else real
        stage = part(progress, i / (shuffles + 1), (i + 1) / (shuffles + 1))
        results.append(search(replace(model, windows=windows), mutations, seed, stage))
    (route, score), *others = results
    found = Found(replay(model, route), route, score)
    part(progress)(1)
    return Chance(score, tuple(other for _, other in others), found)


def shuffled(sequences: Sequences, random: np.random.RandomState) -> Sequences:
    """Each sequence's own letters in random order. Unknown letters stay, so the windows are in the same places."""
    letters = np.array(list("".join(sequences.letters)))
    known = sequences.codes < len(sequences.alphabet)
    pieces = np.split(letters, sequences.offsets[1:-1])
    for piece, movable in zip(pieces, np.split(known, sequences.offsets[1:-1]), strict=True):
        piece[movable] = random.permutation(piece[movable])
    return replace(sequences, letters=tuple("".join(piece.tolist()) for piece in pieces))


def chance_motifs(t: int, n: int, length: int, mutations: int, size: int = 4) -> float:
    """How many words are expected to be within d of a window in all t random sequences: 4^l (1 − (1 − q)^(n−l+1))^t.

    >>> round(chance_motifs(20, 600, 13, 4), 1)
    5.2
    """
    if not (t >= 1 and 1 <= length <= n):
        raise InputError("t and l must be at least 1, and l at most n.")
    check_mutations(mutations, length)
    with np.errstate(divide="ignore", over="ignore"):
        somewhere = -np.expm1((n - length + 1) * np.log1p(-within(length, mutations, size)))
        return float(np.exp(length * np.log(size) + t * np.log(somewhere)))
