"""Finding a motif from its width. docs/search.md describes the method."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Ints, stable_random
from emcore.motif.evidence import Evidence, Word
from emcore.motif.growing import grow
from emcore.motif.model import MAX_ITER, TOL, MotifModel
from emcore.motif.progress import Progress, part
from emcore.motif.route import Found, Route, replay
from emcore.motif.screening import screen
from emcore.motif.sequences import Sequences, decode
from emcore.motif.windows import Windows
from emcore.motif.words import check_mutations, distinct, within

DECISIVE = 8.0  # evidence that chance reaches about once in e^8 = 3,000 data sets


class Round(NamedTuple):
    """One try at growing words."""

    length: int
    beam: int  # for a text of up to TEXT letters, and fewer for a longer one
    done: float  # the progress after it


TEXT = 25_000
ROUNDS = (Round(9, 200, 0.02), Round(10, 1000, 0.05), Round(11, 4000, 0.1))
DEEP_ROUNDS = (Round(11, 20_000, 0.25), Round(11, 120_000, 0.9))  # only when d is given
SCORED = 2000  # grown words that get their exact evidence
PAIRS, MANY_PAIRS = 1_000_000, 16_000_000


def discover(
    sequences: Sequences,
    width: int,
    model: str = "oops",
    both_strands: bool = False,
    mutations: int | None = None,
    seed: int = 0,
    *,
    pseudocount: float = 1.0,
    fit_background: bool = True,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> Found:
    """The motif of this width that has the most evidence. `mutations` is d, if it is known."""
    fitted = MotifModel(Windows.of(sequences, width, both_strands), model, pseudocount, fit_background)
    route, score = search(fitted, mutations, seed, part(progress, 0, 0.9))
    found = Found(replay(fitted, route, max_iter, tol, part(progress, 0.9, 1)), route, score)
    part(progress)(1)
    return found


def search(model: MotifModel, mutations: int | None, seed: int, progress: Progress) -> tuple[Route, float]:
    """The route to the best motif, and its evidence. Each stage costs more, and runs only if the answer is open."""
    windows = model.windows
    if mutations is not None:
        check_mutations(mutations, windows.width)
    random = np.random.default_rng(stable_random(seed).randint(2**31, dtype=np.int64))
    evidence = Evidence(model, mutations)
    radius = hardest(windows) if mutations is None else mutations
    rounds = [] if evidence.size != 4 else [*ROUNDS, *(DEEP_ROUNDS if mutations is not None else ())]
    word = Word(-np.inf, windows.codes[0], 0)

    def improved(words: Ints, stage: Progress) -> Word:
        return max(word, evidence.polished(words, stage), key=lambda w: w.evidence)

    def grown(attempt: Round, stage: Progress) -> Ints:
        beam = max(min(attempt.beam * TEXT // max(len(evidence.text), TEXT), 12 * len(windows)), 16)
        return grow(evidence.text, radius, attempt.length, beam, stage)[: min(beam, SCORED)]

    quiet = part(progress, 0, 0)
    words = windows.codes[:1]
    for attempt in rounds[:2]:
        words = grown(attempt, quiet)
        word = improved(words, quiet)
        if word.evidence > DECISIVE:
            break
    pwm = None
    if mutations is None or word.evidence <= DECISIVE:
        starts = distinct(np.concatenate([word.codes[None], words[:24]]))
        pwm = screen(evidence, starts, PAIRS, random, quiet)
        word = improved(pwm.consensuses, quiet)
        for attempt in rounds[2:3]:
            if max(word.evidence, pwm.evidence) <= DECISIVE:
                word = improved(grown(attempt, quiet), quiet)
        if word.evidence <= max(DECISIVE, pwm.evidence):
            again = screen(evidence, starts, MANY_PAIRS, random, quiet)
            pwm = max(pwm, again, key=lambda p: p.evidence)
            word = improved(again.consensuses, quiet)
        for attempt in rounds[3:]:
            if max(word.evidence, pwm.evidence) <= DECISIVE:
                word = improved(grown(attempt, quiet), quiet)
    if pwm and pwm.evidence > word.evidence:
        return pwm.route, pwm.evidence
    consensus = decode(word.codes, windows.alphabet)
    return Route(consensus, (), consensus, word.mutations), word.evidence


def hardest(windows: Windows) -> int:
    """The largest d at which a word with a site in every sequence would still stand out from chance."""
    look_alikes = windows.per_sequence.mean() * within(windows.width, np.arange(1, windows.width))
    gain = len(windows.first) * np.log1p(1 / (2 * look_alikes))
    return int(np.count_nonzero(gain > windows.width * np.log(4)))
