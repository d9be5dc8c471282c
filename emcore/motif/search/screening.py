"""The search for a free PWM: many starts run a little EM, and the weaker ones are dropped each time."""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import kl_div

from emcore import em
from emcore.arrays import Floats, Ints, normalised
from emcore.motif.model import MotifModel, Params
from emcore.motif.search import batch
from emcore.motif.search.by_words.words import consensus, distinct
from emcore.motif.search.evidence import Evidence
from emcore.motif.search.resizing import reframed
from emcore.motif.search.route import SELECT, Route
from emcore.motif.sequences import decode
from emcore.progress import Progress, part

SAMPLE_CELLS = 6_000_000  # windows × W × A, in the sample that the starts run on
ROUNDS = ((1, 24), (3, 8), (6, 3), (10, 1))  # iterations, and how many starts are left after them
MOVED, RESTARTED = 5, 20  # iterations after a move to other columns, and from the consensus that moves end on
HOPELESS = 5.0  # after a few iterations, a PWM this far short of half its rival's evidence will not catch up
CLOSE = 3.0  # a moved PWM that scores this little under the best may yet win, once its sites are selected
TRIED = 4  # other stretches of columns, at each move


class Pwm(NamedTuple):
    """The winner of a screen: its evidence, and the route that rebuilds it."""

    evidence: float
    route: Route
    consensuses: Ints  # (B, W) of the winner and of the starts that came near it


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


class _Sampled:
    """The data that starts run on: all of it, or if that is large some sequences drawn at random."""

    def __init__(self, whole: Evidence, random: np.random.Generator) -> None:
        windows = whole.model.windows
        self.whole, self.most = whole, SAMPLE_CELLS // (windows.width * len(windows.alphabet))
        self.order = random.permutation(len(windows.sequences))

    def at(self, width: int) -> Evidence:
        whole = self.whole.at(width)
        windows = whole.model.windows
        if len(windows) <= self.most:
            return whole
        kept = np.sort(np.argsort(self.order[windows.sequence], kind="stable")[: self.most])
        return whole.under(replace(whole.model, windows=windows.only(kept)))

    def on_all(self, params: Params, progress: Progress) -> float:
        """The evidence of a batch of one, on all the data."""
        whole = self.whole.at(params.pwm.shape[1])
        iterations = 0 if len(whole.model.windows) <= self.most else 3
        return whole.of_motif(batch.advanced(whole.model, params, iterations, progress), progress)


def screen(
    all_data: Evidence,
    words: Ints,
    count: int,
    widths: range,
    rival: float,
    random: np.random.Generator,
    progress: Progress,
) -> Pwm:
    """The best free PWM from the starts `words` (B, W) and the `count` most promising windows of the data.

    The winner may move to any of `widths`. The screen ends early if the best start falls far short of the evidence
    `rival`. Large data is screened on a sample drawn with `random`, and only the winner is scored on `all_data`.
    """
    data = _Sampled(all_data, random)
    evidence = data.at(words.shape[1])
    model, alphabet = evidence.model, evidence.model.windows.alphabet
    opening = evidence.under(replace(model, cap=False))  # TCM's cap is slow, and matters only once EM has got going
    given = len(distinct(words))
    words = distinct(np.concatenate([words, _promising_words(model)[:count]]) if count else words)
    is_window = (np.arange(len(words)) >= given).astype(int)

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
        consensuses.append(consensus(params.pwm))
        if (
            i == 1
            and rival > -np.inf
            and (score := data.on_all(batch.take(params, slice(1)), waiting)) < rival / 2 - HOPELESS
        ):
            return Pwm(score, Route(decode(words[0], alphabet)), consensuses[-1])

    finalists = [(data.on_all(params, waiting), words[0], params)]
    for word in _moves(data, evidence, params, scores.max(), widths, waiting):
        # A route begins with a word, so EM must get there from the moved consensus.
        there = data.at(len(word)).model
        again = batch.advanced(there, batch.from_words(there, word[None]), RESTARTED, waiting)
        finalists.append((data.on_all(again, waiting), word, again))
    score, word, params = max(finalists, key=lambda finalist: finalist[0])
    route = Route(decode(word, alphabet), (), "" if model.site_model.always_a_site else SELECT)
    as_wide = [some for some in consensuses[::-1] if some.shape[1] == len(word)]
    return Pwm(score, route, distinct(np.concatenate([consensus(params.pwm), *as_wide])))


def _moves(
    data: _Sampled, evidence: Evidence, params: Params, score: float, widths: range, progress: Progress
) -> list[Ints]:
    """Move a batch of one to other columns for as long as EM then ends higher.

    The result is the consensuses that came close to the highest score, best first, apart from its own.
    """
    first, reached = consensus(params.pwm).tobytes(), dict[bytes, float]()
    while True:
        model, before = evidence.model, params
        others = reframed(model, em.adjusted(model, model.posterior(batch.take(params, 0))[0]), widths, TRIED)
        for width in list(dict.fromkeys(map(len, others)))[:2]:  # each new width is costly to set up
            there = evidence if width == evidence.model.windows.width else data.at(width)
            pwms = normalised(np.array([c for c in others if len(c) == width], np.float32) + model.pseudocount)
            moved = replace(batch.take(before, np.zeros(len(pwms), dtype=int)), pwm=pwms)
            moved = batch.advanced(there.model, moved, MOVED, progress)
            scores = there.of_pwms(moved, progress)
            reached |= {word.tobytes(): one for word, one in zip(consensus(moved.pwm), scores, strict=True)}
            if scores.max() > score + 0.1:
                evidence, params, score = there, batch.take(moved, np.array([scores.argmax()])), scores.max()
        if params is before:
            close = [word for word in reached if word != first and reached[word] > score - CLOSE]
            close.sort(key=lambda word: -reached[word])
            return [np.frombuffer(word, dtype=np.uint8) for word in close[: 2 if len(widths) == 1 else 1]]
