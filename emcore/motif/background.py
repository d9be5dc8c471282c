"""The background: what explains the letters outside the sites.

In the textbook, letters are independent, with frequencies p_{c,0}. But real DNA avoids CG, and is full of runs such as
AAAA and CACACA. A background with a context knows that:

    q = P(a letter | the letters before it in its sequence)

is fitted once to all the sequences, as they are written. It takes the place of p_{c,0} in a window's ratio R.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emcore import limits
from emcore.arrays import Floats, Ints, frozen, normalised, safe_log
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.sequences import Sequences
from emcore.motif.site_models import SiteModel
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows

PERIODS = 12  # the longest unit of a simple repeat
BEGINS, ENDS = 0.01, 0.1  # the probability, at each letter, that a repeat does
COPIED = 0.8  # the probability that a letter of a repeat is a copy of the one a unit earlier
STRETCH, RUN_UP = 96, 32  # letters: repeats are followed in all stretches at once, each from a little before it


@dataclass(frozen=True)
class Background:
    """Independent letters. Their frequencies p_{c,0} are parameters, so they are passed in, as (…, A) arrays."""

    windows: Windows
    pseudocount: float  # β, per letter
    fitted: bool  # if not, it stays as `held`
    held: tuple[float, ...] | None = field(default=None, kw_only=True)  # uniform by default

    def log_ratios(self, pwm: Floats, frequencies: Floats) -> Floats:
        """(…, M) each window's log R under a PWM (…, W, A), against this background."""
        # log R_ij = Σ_k log(p_{c,k} / p_{c,0}), with c the window's k-th letter
        return self.windows.score(safe_log(pwm) - safe_log(frequencies)[..., None, :])

    def letter_probabilities(self, frequencies: Floats, which: Ints) -> Floats:
        """(…, n, W) what R divides p_{c,k} by, for each letter of n windows, given by index, on their own strands."""
        return frequencies[..., self.windows.codes[which]]

    def score(self, frequencies: Floats, which: Ints) -> Floats:
        """(…, n) log P(window | background) for the windows with these indices."""
        return safe_log(self.letter_probabilities(frequencies, which)).sum(axis=-1)

    def log_likelihood(self, frequencies: Floats, site_model: SiteModel) -> Floats:
        """(…) log P(letters | background) = Σ_c (count of c) log p_{c,0}."""
        return safe_log(frequencies) @ site_model.letter_counts

    def estimate(self, counts: Floats) -> Floats:
        """The M-step, from counts (…, A): p_{c,0} = (n_{c,0} + β) / Σ_b (n_{b,0} + β)."""
        if self.fitted:
            return normalised(counts + self.pseudocount)
        return normalised(self.strand_symmetric(np.ones_like(counts) * np.array(self.held or 1, counts.dtype)))

    def strand_symmetric(self, values: Floats) -> Floats:
        """With both strands, a letter and its complement share the mean of their values (…, A)."""
        return (values + values[..., ::-1]) / 2 if self.windows.both_strands else values

    @property
    def without_sites(self) -> Floats:
        """(A,) the frequencies if there were no sites: the data's own, or the held ones."""
        return self.estimate(self.strand_symmetric(self.windows.letter_counts))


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


@dataclass(frozen=True)
class ContextBackground(Background):
    """Each letter has its own probability q, given the letters before it. EM holds these fixed.

    A window covers the same letters on either strand, so both divide by the same q. The frequencies are not used.
    """

    context: Context

    def log_ratios(self, pwm: Floats, frequencies: Floats) -> Floats:
        # log R_ij = Σ_k log p_{c,k} − Σ_k log q
        log_r = self.windows.score(safe_log(pwm))
        log_r -= self._window_scores(log_r.dtype)
        return log_r

    def letter_probabilities(self, frequencies: Floats, which: Ints) -> Floats:
        windows, k = self.windows, np.arange(self.windows.width)
        places = windows.position[which][..., None] + np.where(windows.reverse[which][..., None], k[::-1], k)
        q = self.context.probabilities(windows.sequences)[places]
        return np.broadcast_to(q, frequencies.shape[:-1] + q.shape)

    def log_likelihood(self, frequencies: Floats, site_model: SiteModel) -> Floats:
        # Σ log q, over the letters of the sequences that take part. TCM counts a letter once for each of its windows.
        if site_model.many_per_sequence:
            return self._window_scores(np.dtype(float)).sum()
        return self._fixed[2]

    def estimate(self, counts: Floats) -> Floats:
        held = super().estimate(self.strand_symmetric(self.windows.letter_counts))
        return np.broadcast_to(held, counts.shape).astype(counts.dtype)

    def _window_scores(self, dtype: np.dtype) -> Floats:
        """(M,) Σ_k log q."""
        return self._fixed[1] if dtype == np.float32 else self._fixed[0]

    @property
    def _fixed(self) -> tuple[Floats, Floats, Floats]:
        """Σ log q for each window, in double and in single precision, and for all the sequences that take part."""
        windows, known = self.windows, _FIXED.setdefault(self.windows, {})
        if self.context not in known:
            so_far = np.append(0, np.log(self.context.probabilities(windows.sequences)).cumsum())
            scores = so_far[windows.position + windows.width] - so_far[windows.position]
            total = np.diff(so_far[windows.sequences.offsets])[windows.sequence[windows.first]].sum()
            known[self.context] = scores, scores.astype(np.float32), total
        return known[self.context]


_FIXED: WeakKeyDictionary[Windows, dict[Context, tuple[Floats, Floats, Floats]]] = WeakKeyDictionary()


def best_context(sequences: Sequences, both_strands: bool, generous: bool = False) -> tuple[Context, float]:
    """The context that predicts the letters best, and its lead over independent letters.

    Each is scored by Σ log q, less ½ log N for each of its parameters (the Bayesian information criterion).
    `generous` halves that price, so that dependence which is likely but not certain counts too.
    """
    size, counts = len(sequences.alphabet), sequences.letter_counts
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
