"""The search for a free PWM: many starts run a little EM, and the weaker ones are dropped each time."""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import kl_div

from emcore import limits
from emcore.arrays import Floats, Ints
from emcore.motif import batch
from emcore.motif.model import MotifModel, Params
from emcore.motif.search.evidence import Evidence
from emcore.motif.search.route import SELECT, Route, shifted
from emcore.motif.search.words import distinct
from emcore.motif.sequences import decode
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

SAMPLE_CELLS = 6_000_000  # windows × W × A, in the sample that the starts run on
ROUNDS = ((1, 24), (3, 8), (6, 3), (10, 1))  # iterations, and how many starts are left after them
SHIFT_ITERATIONS = 8
HOPELESS = 10.0  # after a few iterations, a PWM this far behind its rival will not catch up


class Pwm(NamedTuple):
    """The winner of a screen: its evidence, and the route that rebuilds it."""

    evidence: float
    route: Route
    consensuses: Ints  # (B, W) of the winner and of the starts that came near it


def _sample(windows: Windows, random: np.random.Generator) -> Windows:
    """The windows of randomly chosen sequences, if all of them would be too many."""
    most = SAMPLE_CELLS // (windows.width * len(windows.alphabet))
    if len(windows) <= most:
        return windows
    order = random.permutation(len(windows.sequences))
    return windows.only(np.sort(np.argsort(order[windows.sequence], kind="stable")[:most]))


def _in_turns(scores: Floats, groups: Ints) -> Ints:
    """An order: the best of each group, best first, then the second best of each, and so on.

    >>> _in_turns(np.array([5, 9, 8, 1]), np.array([0, 1, 1, 0]))
    array([1, 0, 2, 3])
    """
    order = np.lexsort((-scores, groups))
    turn = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[np.lexsort((-scores[order], turn))]


def _promising_words(model: MotifModel) -> Ints:
    """The words of the forward windows. Sequences take turns to give the one whose short pieces recur most."""
    windows, size = model.windows, len(model.windows.alphabet)
    length = int(np.clip(np.log(len(windows)) / np.log(size) + 0.5, 1, windows.width))  # so each is expected about once
    places = windows.width - length + 1
    pieces = sum(windows.codes[:, k : k + places].astype(np.int32) * size**k for k in range(length))
    others = np.bincount(np.ravel(pieces), minlength=size**length) / places - 1
    expected = len(windows) * reduce(np.kron, [model.background.without_sites] * length) + 1e-9
    surprise = kl_div(np.maximum(others, expected), expected)  # the log-likelihood ratio of a Poisson count
    forward = windows.reverse == 0
    return distinct(windows.codes[forward][_in_turns(surprise[pieces].sum(axis=1)[forward], windows.sequence[forward])])


def screen(
    all_data: Evidence, words: Ints, count: int, rival: float, random: np.random.Generator, progress: Progress
) -> Pwm:
    """The best free PWM from the starts `words` (B, W) and the `count` most promising windows of the data.

    It ends early if the best start falls far short of the evidence `rival`. Large data is screened on a sample of
    its sequences, drawn with `random`, and only the winner is scored on `all_data`.
    """
    windows = _sample(all_data.model.windows, random)
    model = replace(all_data.model, windows=windows)
    evidence = Evidence(model)
    opening = Evidence(replace(model, cap=False))  # TCM's cap is slow, and matters only once EM has got going
    given = len(distinct(words))
    words = distinct(np.concatenate([words, _promising_words(model)[:count]]))
    is_window = (np.arange(len(words)) >= given).astype(int)

    def on_all(params: Params, waiting: Progress) -> float:
        iterations = 0 if windows is all_data.model.windows else 3
        return all_data.of_motif(batch.advanced(all_data.model, params, iterations, waiting), waiting)

    params, consensuses = batch.from_words(model, words), []
    marks = np.linspace(0, 0.8, 2 * len(ROUNDS) + 1) ** 0.3
    for i, (iterations, kept) in enumerate(ROUNDS):
        scorer = evidence if i else opening
        params = batch.advanced(scorer.model, params, iterations, part(progress, *marks[2 * i : 2 * i + 2]))
        scores = scorer.of_pwms(params, part(progress, *marks[2 * i + 1 : 2 * i + 3]))
        waiting = part(progress, marks[2 * i + 2], marks[2 * i + 2])
        # The two kinds of start take places in turn, or a sharp motif would crowd out a stronger one that is slower.
        best = _in_turns(scores, is_window)[:kept]
        words, is_window, params = words[best], is_window[best], batch.take(params, best)
        consensuses.append(params.pwm.argmax(axis=-1).astype(np.uint8))
        if i and rival > -np.inf and (score := on_all(batch.take(params, slice(1)), waiting)) < rival - HOPELESS:
            return Pwm(score, Route(decode(words[0], windows.alphabet)), consensuses[-1])

    params, shifts = _best_shifts(model, evidence, params, scores.max(), waiting)
    consensuses.append(params.pwm.argmax(axis=-1).astype(np.uint8))
    route = Route(decode(words[0], windows.alphabet), shifts, "" if model.site_model.always_a_site else SELECT)
    return Pwm(on_all(params, waiting), route, distinct(np.concatenate(consensuses[::-1])))


def _best_shifts(
    model: MotifModel, evidence: Evidence, params: Params, score: float, progress: Progress
) -> tuple[Params, tuple[int, ...]]:
    """Move a batch of one sideways for as long as EM then ends higher."""
    steps = [s * sign for s in (1, 2, 4) if 2 * s <= model.windows.width for sign in (1, -1)]
    shifts: list[int] = []
    while steps and len(shifts) < limits.ROUTE_SHIFTS:
        pwms = np.array([shifted(batch.take(params, 0), step).pwm for step in steps])
        moved = replace(batch.take(params, np.zeros(len(steps), dtype=int)), pwm=pwms)
        moved = batch.advanced(model, moved, SHIFT_ITERATIONS, progress)
        scores = evidence.of_pwms(moved, progress)
        best = int(scores.argmax())
        if scores[best] < score + 0.5:
            break
        params, score = batch.take(moved, slice(best, best + 1)), scores[best]
        shifts.append(steps[best])
    return params, tuple(shifts)
