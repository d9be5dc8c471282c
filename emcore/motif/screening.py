"""The search for a free PWM: many starts run a little EM, and the weaker ones are dropped each time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from emcore.arrays import Ints
from emcore.motif import batch
from emcore.motif.evidence import Evidence
from emcore.motif.model import MotifModel, Params
from emcore.motif.progress import Progress, part
from emcore.motif.route import MOST_SHIFTS, Route, shifted
from emcore.motif.sequences import decode
from emcore.motif.windows import Windows
from emcore.motif.words import distinct

SAMPLE_LETTERS = 1_500_000  # in all the windows that the starts run on
HEATS = ((1, 48), (3, 12), (8, 4), (20, 1))  # iterations, and how many starts are left after them
SHIFT_ITERATIONS = 20


class Pwm(NamedTuple):
    evidence: float
    route: Route
    consensuses: Ints  # (B, W) of the winner and of the starts that came near it


def sample(windows: Windows, random: np.random.Generator) -> Windows:
    """The windows of randomly chosen sequences, if all of them would be too many."""
    most = SAMPLE_LETTERS // windows.width
    if len(windows) <= most:
        return windows
    order = random.permutation(len(windows.sequences))
    return windows.only(np.sort(np.argsort(order[windows.sequence], kind="stable")[:most]))


def screen(whole: Evidence, words: Ints, pairs: int, random: np.random.Generator, progress: Progress) -> Pwm:
    """The starts are `words` and the data's own windows, as many as make `pairs` pairs of a start and a window."""
    windows = sample(whole.model.windows, random)
    model = replace(whole.model, windows=windows)
    evidence = Evidence(model)
    # Whole sequences are tried, one after another: each is likely to hold a site.
    forward = np.flatnonzero(windows.reverse == 0)
    order = np.argsort(random.permutation(len(windows.sequences))[windows.sequence[forward]], kind="stable")
    words = distinct(np.concatenate([words, windows.codes[forward[order[: pairs // len(windows)]]]]))

    params, consensuses = batch.from_words(model, words), []
    marks = np.linspace(0, 0.8, 2 * len(HEATS) + 1) ** 0.3
    for i, (iterations, kept) in enumerate(HEATS):
        params = batch.advanced(model, params, iterations, part(progress, *marks[2 * i : 2 * i + 2]))
        scores = evidence.of_pwms(params, part(progress, *marks[2 * i + 1 : 2 * i + 3]))
        best = np.argsort(-scores, kind="stable")[:kept]
        words, params = words[best], batch.take(params, best)
        consensuses.append(params.pwm.argmax(axis=-1).astype(np.uint8))

    waiting = part(progress, marks[-1], marks[-1])
    params, shifts = best_shifts(model, evidence, params, scores.max(), waiting)
    if windows is not whole.model.windows:
        params = batch.advanced(whole.model, params, 3, waiting)
    consensuses.append(params.pwm.argmax(axis=-1).astype(np.uint8))
    route = Route(decode(words[0], windows.alphabet), shifts)
    return Pwm(float(whole.of_pwms(params, waiting)[0]), route, distinct(np.concatenate(consensuses[::-1])))


def best_shifts(
    model: MotifModel, evidence: Evidence, params: Params, score: float, progress: Progress
) -> tuple[Params, tuple[int, ...]]:
    """Move a batch of one sideways for as long as EM then ends higher."""
    steps = [s * sign for s in (1, 2, 4) if 2 * s <= model.windows.width for sign in (1, -1)]
    shifts: list[int] = []
    while steps and len(shifts) < MOST_SHIFTS:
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
