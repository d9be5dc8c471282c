"""PROJECTION (Buhler and Tompa): starts for EM from windows that agree in k random columns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, pdtrc

from emcore import limits
from emcore.arrays import Floats, Ints, stable_random
from emcore.errors import InputError
from emcore.language import tr, tr_in
from emcore.motif.background import INDEPENDENT, Context
from emcore.motif.model import MAX_ITER, TOL, MotifModel
from emcore.motif.search import batch
from emcore.motif.search.by_words.words import check_mutations, mismatches
from emcore.motif.search.route import Found, Route, found_by
from emcore.motif.sequences import Sequences, decode
from emcore.motif.starts import bucket_pwm
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

ITERATIONS = 5  # of EM, from each bucket
LEAST_BUCKET = 4  # Buhler and Tompa's s
FEW_BUCKETS = 150  # that chance fills in a trial. Their 20 × 600 letters, with k = 7 and s = 4, fill about 100


@dataclass(frozen=True, eq=False)
class Trial:
    """Every window, put in a bucket by its letters in some columns. The largest buckets come first."""

    windows: Windows
    columns: tuple[int, ...]
    sizes: Ints  # (buckets,)
    first: Ints  # (buckets,) where each begins in `order`
    order: Ints  # (M,) the windows, bucket by bucket

    def members(self, bucket: int) -> Ints:
        """Indices into the windows: see Windows.word and Windows.site."""
        return self.order[self.first[bucket] :][: self.sizes[bucket]]

    def key(self, bucket: int) -> str:
        """The bucket's letters in their columns, with a dot in the others."""
        word = self.windows.word(self.members(bucket)[0])
        return "".join(letter if k in self.columns else "." for k, letter in enumerate(word))


def _check_columns(windows: Windows, k: int) -> None:
    if not is_integer_between(k, 1, windows.width):
        raise InputError(tr("k must be a whole number from 1 to the width, {width}.", width=windows.width))


def trials(windows: Windows, k: int, seed: int) -> Iterator[Trial]:
    """Trials without end, each with its own k random columns."""
    _check_columns(windows, k)
    random = stable_random(seed)
    while True:
        columns = np.sort(random.permutation(windows.width)[:k])
        keys = windows.codes[:, columns]
        order = np.lexsort(keys.T[::-1])
        first = np.flatnonzero(np.append(True, np.diff(keys[order], axis=0).any(axis=1)))
        sizes = np.diff(first, append=len(order))
        largest = np.argsort(-sizes, kind="stable")
        yield Trial(windows, tuple(columns.tolist()), sizes[largest], first[largest], order)


def projection_trial(windows: Windows, k: int, seed: int = 0, number: int = 0) -> Trial:
    """One of the trials that `projection` makes for this seed, counted from 0."""
    if not 0 <= number < limits.PROJECTION_TRIALS:
        raise InputError(tr("There are at most {most:,} trials. Choose an earlier one.", most=limits.PROJECTION_TRIALS))
    return next(islice(trials(windows, k, seed), number, None))


def trials_needed(t: int, length: int, mutations: int, k: int = 7, s: int = 4) -> int:
    """m, for a 95% chance that in some trial s sites share the consensus's bucket.

    >>> trials_needed(20, 15, 4)
    172
    """
    check_mutations(mutations, length)
    if not (1 <= k <= length - mutations and 1 <= s <= t):
        raise InputError(
            tr("PROJECTION needs k from 1 to l − d = {most}, and s from 1 to t = {t}.", most=length - mutations, t=t)
        )
    return _trials_for_95_percent(t, length, mutations, k, s)


def _trials_for_95_percent(t: int, length: int, mutations: int, k: int, s: int) -> int:
    # m = log 0.05 / log P[Binomial(t, C(l−d,k) / C(l,k)) < s]
    failure = float(bdtr(s - 1, t, math.comb(length - mutations, k) / math.comb(length, k)))
    return max(round(math.log(0.05) / math.log(min(failure, 1 - 1e-15))), 1) if failure else 1


def bucket_size_needed(windows: Windows, mutations: int, k: int = 7) -> int:
    """s, for buckets of k columns: 4, or more where so many windows would fill most buckets by chance.

    Every bucket of s windows costs a run of EM, and a larger s needs more trials. So s rises until chance fills few
    buckets, unless a smaller s makes fewer runs in all.
    """
    check_mutations(mutations, windows.width)
    _check_columns(windows, k)
    t, buckets = len(windows.first), float(len(windows.alphabet)) ** k
    runs: dict[int, float] = {}
    for s in range(min(LEAST_BUCKET, t), t + 1):
        # filled = A^k P[Poisson(M / A^k) ≥ s]
        filled = buckets * pdtrc(s - 1, len(windows) / buckets)
        m = _trials_for_95_percent(t, windows.width, mutations, k, s)
        if runs and m > limits.PROJECTION_TRIALS:
            break
        runs[s] = filled * m
        if filled <= FEW_BUCKETS:
            break
    return min(runs, key=runs.__getitem__)


def projection(
    sequences: Sequences,
    width: int,
    mutations: int,
    k: int = 7,
    s: int | None = None,
    m: int | None = None,
    seed: int = 0,
    *,
    model: str = "oops",
    both_strands: bool = False,
    pseudocount: float = 1.0,
    fit_background: bool = True,
    background: ArrayLike | None = None,
    context: Context = INDEPENDENT,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> Found:
    """In each of m trials, every bucket of at least s windows starts EM.

    By default s is `bucket_size_needed`, and m is `trials_needed`. The keywords are as in `discover`.

    The trials use OOPS, as the method does. The winning run uses `model`, so in ZOOPS and TCM a sequence with no window
    within d gets no site.

    The score is the number of sequences within d of the consensus. Once that is all of them no later trial can
    win, so the rest are not made.
    """
    windows = Windows.of(sequences, width, both_strands)
    fitted = MotifModel(windows, model, pseudocount, fit_background, context=context).given(background)
    oops, t = replace(fitted, kind="oops"), len(windows.first)
    check_mutations(mutations, width)
    s = bucket_size_needed(windows, mutations, k) if s is None else s
    m = trials_needed(t, width, mutations, k, s) if m is None else m
    if min(m, s) < 1:
        raise InputError(tr("s and m must each be at least 1."))
    limits.check(m, limits.PROJECTION_TRIALS, tr_in("counted", "trials of PROJECTION"))
    score, route = -1, None
    for number, trial in enumerate(islice(trials(windows, k, seed), m)):
        large = np.arange(np.count_nonzero(trial.sizes >= s))
        stage = part(progress, number / m, (number + 1) / m)
        stage(0)
        for block in batch.blocks(len(large), len(windows), stage):
            pwms = np.array([bucket_pwm(oops, trial.members(b)) for b in large[block]], dtype=np.float32)
            words, near = refined(oops, pwms, mutations, part(stage, *[block.start / len(large)] * 2))
            if near.max() > score:
                score, best = int(near.max()), near.argmax()
                route = Route(trial.key(large[block][best]), (), decode(words[best], windows.alphabet), int(mutations))
        if score == t:
            break
    if route is None:
        raise InputError(tr("No bucket held s = {s} windows. Lower k or s, or raise m.", s=s))
    return found_by(fitted, route, score, (), max_iter, tol, part(progress, 1, 1))


def refined(model: MotifModel, pwms: Floats, mutations: int, progress: Progress) -> tuple[Ints, Ints]:
    """For each start, a consensus (B, W) and the number of sequences within d of it (B,).

    After EM, the likeliest windows give a consensus. Its nearest windows give the next, while that gains sequences.
    """
    windows = model.windows
    closeness = model.log_ratios(batch.advanced(model, batch.started(model, pwms), ITERATIONS, progress))
    words, near = np.zeros((len(pwms), windows.width), dtype=np.uint8), np.full(len(pwms), -1)
    gaining = np.arange(len(pwms))
    while gaining.size:
        letters = windows.codes[windows.best_by_sequence(closeness)]  # (B, t, W)
        consensus = (letters[..., None] == np.arange(len(windows.alphabet))).sum(axis=1).argmax(axis=-1)
        closeness = -mismatches(windows, consensus)
        count = np.count_nonzero(windows.max_by_sequence(closeness) >= -mutations, axis=-1)
        better = count > near[gaining]
        gaining, closeness = gaining[better], closeness[better]
        words[gaining], near[gaining] = consensus[better], count[better]
    return words, near
