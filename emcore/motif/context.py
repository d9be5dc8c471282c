"""What the letters before a letter say about it. Real DNA avoids CG, and is full of runs such as AAAA and CACACA.

    q = P(a letter | the letters before it in its sequence)

is fitted once to all the sequences, as they are written. It takes the place of p_{c,0} in a window's ratio R.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emcore import limits
from emcore.arrays import Floats, Ints, frozen, normalised
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.sequences import Sequences
from emcore.motif.validation import is_integer_between

PERIODS = 12  # the longest unit of a simple repeat
BEGINS, ENDS = 0.01, 0.1  # the probability, at each letter, that a repeat does
COPIED = 0.8  # the probability that a letter of a repeat is a copy of the one a unit earlier
STRETCH, RUN_UP = 96, 32  # letters: repeats are followed in all stretches at once, each from a little before it


@dataclass(frozen=True)
class Context:
    """What the background knows of the letters before a letter. By default nothing: the letters are independent."""

    order: int = 0  # of a Markov chain: a letter depends on this many before it
    repeats: bool = False  # whether a letter may also continue a simple repeat

    def __post_init__(self) -> None:
        if not is_integer_between(self.order, 0, limits.MARKOV_ORDER):
            raise InputError(
                tr("The background's order must be a whole number from 0 to {most}.", most=limits.MARKOV_ORDER)
            )
        object.__setattr__(self, "order", int(self.order))
        object.__setattr__(self, "repeats", bool(self.repeats))

    @property
    def independent(self) -> bool:
        """Whether this is the textbook's background."""
        return not (self.order or self.repeats)

    def probabilities(self, sequences: Sequences) -> Floats:
        """q for each of `sequences.codes`. An unknown letter gets 1."""
        known = _PROBABILITIES.setdefault(sequences, {})
        if self not in known:
            *_, q = _markov_chains(sequences, self.order)
            known[self] = frozen(_with_repeats(sequences, q) if self.repeats else q)
        return known[self]


INDEPENDENT = Context()
_PROBABILITIES: WeakKeyDictionary[Sequences, dict[Context, Floats]] = WeakKeyDictionary()


def best_context(sequences: Sequences, both_strands: bool, generous: bool = False) -> tuple[Context, float]:
    """The context that predicts the letters best, and its lead over independent letters.

    Each is scored by Σ log q, less ½ log N for each of its parameters (the Bayesian information criterion).
    `generous` halves that price, so that dependence which is likely but not certain counts too.
    """
    size = len(sequences.alphabet)
    counts = np.bincount(sequences.codes, minlength=size + 1)[:size]
    price = np.log(counts.sum()) / (4 if generous else 2)
    scores = {}
    for order, q in enumerate(_markov_chains(sequences, limits.MARKOV_ORDER)):
        scores[Context(order)] = np.log(q).sum() - price * (size - 1) * size**order
    if both_strands:  # the textbook then gives a letter and its complement one frequency
        scores[INDEPENDENT] = counts @ np.log(normalised((counts + counts[::-1]) / 2 + 1)) - price * (size - 1)
    repeats = Context(max(scores, key=scores.__getitem__).order, repeats=True)
    scores[repeats] = np.log(repeats.probabilities(sequences)).sum() - price * ((size - 1) * size**repeats.order + 1)
    best = max(scores, key=scores.__getitem__)
    return best, float(scores[best] - scores[INDEPENDENT])


def _markov_chains(sequences: Sequences, order: int) -> Iterator[Floats]:
    """q under each order up to this one, in one array. Near a start or an unknown letter the order is lower."""
    size, before = len(sequences.alphabet), sequences.known_before
    q, word = np.ones(len(before)), np.zeros(len(before), dtype=np.int32)
    for k in range(order + 1):
        # q = (count of the k letters followed by c + 1) / Σ_b (count of them followed by b + 1)
        word += np.roll(sequences.codes, k).astype(np.int32) * size**k
        counted = before >= k
        counts = np.bincount(word[counted], minlength=size ** (k + 1))
        q[counted] = normalised(counts.reshape(-1, size) + 1.0).ravel()[word[counted]]
        yield q


def _with_repeats(sequences: Sequences, plain: Floats) -> Floats:
    """q under a hidden Markov model: a letter is outside any repeat, or in one whose unit has 1 to PERIODS letters.

    q = (1 − c) · plain q + Σ_p c_p · [the letter p earlier is the same], with c_p = COPIED · P(in a repeat of unit p)
    """

    def in_stretches(values: Ints | Floats, lead: int) -> np.ndarray:
        padded = np.pad(values, (lead, STRETCH))
        return sliding_window_view(padded, lead + STRETCH)[::STRETCH].T.copy()

    letters = in_stretches(sequences.codes, PERIODS + RUN_UP)
    before, q = in_stretches(sequences.known_before, RUN_UP), in_stretches(plain, RUN_UP)
    periods = np.arange(PERIODS, 0, -1)[:, None]
    begins = BEGINS / periods / (1 / periods).sum()  # short units are the commonest
    inside = np.zeros((PERIODS, q.shape[1]))  # P(in a repeat of each unit | the letters so far)
    for i in range(len(q)):
        inside = ((1 - ENDS) * inside + begins * (1 - inside.sum(axis=0))) * (before[i] >= periods)
        copies = COPIED * (letters[i : i + PERIODS] == letters[i + PERIODS])
        joint = inside * (copies + (1 - COPIED) * q[i])
        q[i] = (1 - inside.sum(axis=0)) * q[i] + joint.sum(axis=0)
        inside = joint / np.maximum(q[i], 1e-300)
    return q[RUN_UP:].T.ravel()[: len(plain)]
