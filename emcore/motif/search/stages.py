"""The search for one motif under one model: cheap stages first, and dearer ones while the answer is open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emcore.arrays import Ints, stable_random
from emcore.motif.model import MotifModel
from emcore.motif.search.by_words.growing import Grower
from emcore.motif.search.by_words.words import consensus, nearest, within
from emcore.motif.search.evidence import Evidence, Word
from emcore.motif.search.resizing import PER_COLUMN, reframed
from emcore.motif.search.route import Route
from emcore.motif.search.screening import Pwm, screen
from emcore.motif.sequences import decode
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

DECISIVE = 8.0  # evidence that chance reaches about once in e^8 = 3,000 data sets


class Grow(NamedTuple):
    """One try at growing words, from some columns chosen at random."""

    length: int
    gaps: int
    beam: int  # for a text of up to FULL_BEAM_LETTERS letters; a longer one gets fewer
    width: int = 15  # if none is given

    @property
    def cost(self) -> float:
        return self.beam


class Screen(NamedTuple):
    """One search for a free PWM."""

    pairs: int  # of a start and a window, which gives small data more starts
    starts: int  # at least
    width: int = 12  # if none is given

    @property
    def cost(self) -> float:
        return 300 + 3 * self.starts


Stage = Grow | Screen
QUICK, THOROUGH = Screen(300_000, 24), Screen(16_000_000, 1200)
# These always run. Without a width, they look for a short motif, a middling one and a long one.
OPENING: tuple[Stage, ...] = (Grow(9, 0, 150), QUICK)
OPENING_ANY_WIDTH: tuple[Stage, ...] = (
    *(Grow(8, 0, 150, 8), QUICK._replace(width=8)),
    *(Grow(9, 0, 150, 13), QUICK._replace(width=13)),
    *(Grow(9, 0, 150, 20), QUICK._replace(width=20)),
)
FURTHER: tuple[Stage, ...] = (
    Grow(10, 0, 500),
    Grow(10, 3, 1000),
    Grow(10, 4, 1000),
    THOROUGH,
    Grow(10, 4, 3000),
)
FURTHER_ANY_WIDTH: tuple[Stage, ...] = (
    Grow(10, 0, 500),
    Grow(10, 3, 1000, 18),
    Grow(10, 4, 1000),
    Screen(4_000_000, 150, 9),
)
# A given d means that such a word exists, so the search goes on for longer. A word that several narrow beams have
# missed is faint in all its columns, and a wider beam does more for it than another try.
DEEP: tuple[Stage, ...] = (
    *(Grow(11, 4, beam) for beam in (4000, 12_000, 35_000)),
    *(Grow(11, gaps, 70_000) for gaps in (4, 5, 4)),
)
FULL_BEAM_LETTERS = 25_000  # letters, past which beams are narrowed in proportion
NARROWEST = 150  # words in a beam
SCORED = 32  # grown words that get their exact evidence, and start EM


class Answer(NamedTuple):
    """A motif with its evidence, its model and the route that rebuilds it."""

    evidence: float
    model: MotifModel
    route: Route


class Search:
    """The best word and the best free PWM so far. Their width is one of `widths`, and `mutations` is d, if known."""

    def __init__(self, model: MotifModel, widths: range, mutations: int | None, seed: int) -> None:
        self.widths, self.mutations = widths, mutations
        self.random = np.random.default_rng(stable_random(seed).randint(2**31, dtype=np.int64))
        self.evidence = Evidence(model, mutations, PER_COLUMN if len(widths) > 1 else 0)
        self.word = Word(-np.inf, model.windows.codes[0], 0)
        self.pwm: Pwm | None = None
        self.starts = model.windows.codes[:0]  # the words that were grown last, until they have started EM
        self.exhausted: set[int] = set()  # the widths at which every word has been scored

    def opening(self, progress: Progress) -> "Search":
        """Run the cheap stages."""
        stages = self._opening_stages
        for stage, report in zip(stages, _shares(stages, progress), strict=True):
            if isinstance(stage, Grow) or self.mutations is None or not self.decided:
                self._run(stage, report)
        return self

    def glance(self, progress: Progress) -> "Search":
        """Run only the cheapest stages, which find a strong motif roughly: the growing of words, if there is any."""
        stages = [stage for stage in self._opening_stages if isinstance(stage, Grow)] or self._opening_stages
        for stage, report in zip(stages, _shares(stages, progress), strict=True):
            self._run(stage, report)
        return self

    def further(self, progress: Progress) -> "Search":
        """Run the dearer stages, until some motif is decisive."""
        wanted = FURTHER if len(self.widths) == 1 else FURTHER_ANY_WIDTH
        stages = self._suited(wanted if self.mutations is None else wanted + DEEP)
        for stage, report in zip(stages, _shares(stages, progress), strict=True):
            if not self.decided:
                self._run(stage, report)
        if self.mutations is None and self.answer.route.word:  # a word may be a rough version of a PWM
            self._run(Screen(0, 0, len(self.word.codes)), part(progress, 1, 1))
        return self

    def consider(self, word: Ints, progress: Progress) -> "Search":
        """Try one more word (W,), as it is and as a start of EM."""
        self.starts = word[None]
        self.word = max(self.word, self._polished(self.starts, part(progress, 0, 0)), key=lambda motif: motif.evidence)
        self._run(Screen(0, 0, len(word)), progress)
        return self

    @property
    def best(self) -> float:
        """The highest evidence so far, less the price of choosing the width."""
        return max(self.word.evidence, self.pwm.evidence if self.pwm else -np.inf)

    @property
    def decided(self) -> bool:
        return self.best > DECISIVE

    @property
    def answer(self) -> Answer:
        """The word or the PWM, whichever has more evidence."""
        word, pwm = self.word, self.pwm
        # Without d, a consensus may cover only a PWM's strongest sites, so it must lead the PWM by a margin.
        margin = DECISIVE if self.mutations is None and not self.evidence.model.site_model.always_a_site else 0
        if pwm and pwm.evidence > min(word.evidence, max(word.evidence - margin, DECISIVE)):
            evidence, route = pwm.evidence, pwm.route
        else:
            letters = decode(word.codes, self.evidence.model.windows.alphabet)
            evidence, route = word.evidence, Route(letters, (), letters, word.mutations)
        width = len(route.start)
        return Answer(evidence + self.evidence.per_column * width, self.evidence.at(width).model, route)

    def _run(self, stage: Stage, progress: Progress) -> None:
        evidence = self.evidence.at(stage.width)
        if isinstance(stage, Grow):
            if stage.width in self.exhausted:
                return
            if stage.length == stage.width:
                self.exhausted.add(stage.width)
            span = np.arange(stage.length + stage.gaps)
            columns = np.setdiff1d(span, self.random.permutation(span[1:-1])[: stage.gaps])
            words = self._grower(evidence).grow(columns, stage.beam, progress)
            # Growing ends on nearly the exact score of whole words, so only its best few need another look.
            self.starts, words = words[:SCORED], words[: SCORED if stage.length < stage.width else None]
        else:
            given = [word for word in (self.word.codes, *self.starts) if len(word) == stage.width]
            given_words = np.array(given, dtype=np.uint8).reshape(-1, stage.width)
            count = max(stage.pairs // len(evidence.model.windows), stage.starts)
            rival = self.best if self.decided else -np.inf
            pwm = screen(evidence, given_words, count, self.widths, rival, self.random, progress)
            self.pwm = max(filter(None, (self.pwm, pwm)), key=lambda motif: motif.evidence)
            words, self.starts = pwm.consensuses, self.starts[:0]
        self.word = max(self.word, self._polished(words, part(progress, 1, 1)), key=lambda motif: motif.evidence)

    def _polished(self, words: Ints, progress: Progress) -> Word:
        """The best of some words (B, W) after polishing, at other widths too for as long as those do better."""
        best = self.evidence.at(words.shape[1]).polished(words, progress)
        while len(self.widths) > 1:
            model = self.evidence.at(len(best.codes)).model
            others = reframed(model, nearest(model, best.codes, best.mutations), self.widths, 3)
            tried = [self.evidence.at(len(other)).best_word(consensus(other[None]), progress) for other in others]
            step = max(tried, key=lambda word: word.evidence, default=best)
            if step.evidence < best.evidence + 1e-3:
                break
            best = self.evidence.at(len(step.codes)).polished(step.codes[None], progress)
        return best

    def _grower(self, evidence: Evidence) -> Grower:
        d = _largest_findable_d(evidence.model.windows) if self.mutations is None else self.mutations
        return Grower(evidence.index, evidence.model.site_model, d)

    @property
    def _opening_stages(self) -> list[Stage]:
        return self._suited(OPENING if len(self.widths) == 1 else OPENING_ANY_WIDTH)

    def _suited(self, wanted: tuple[Stage, ...]) -> list[Stage]:
        """The stages as they suit this data and these widths."""
        windows, stages = self.evidence.model.windows, list[Stage]()
        for stage in wanted:
            width = int(np.clip(stage.width, self.widths[0], self.widths[-1]))
            if isinstance(stage, Screen):
                stages.append(stage._replace(width=width))
            elif len(windows.alphabet) == 4:  # protein has too many short words to score them all, so none is grown
                letters, length = max(len(self.evidence.index), FULL_BEAM_LETTERS), min(stage.length, width)
                beam = min(stage.beam * FULL_BEAM_LETTERS // letters, 8 * len(windows))
                if beam >= NARROWEST or stage.beam <= 1000:
                    stages.append(Grow(length, min(stage.gaps, width - length), max(beam, NARROWEST), width))
        return stages


def _shares(stages: Sequence[Stage], progress: Progress) -> list[Progress]:
    """Each stage's part of the progress."""
    done = np.cumsum([0, *(stage.cost for stage in stages)])
    return [part(progress, *done[i : i + 2] / done[-1]) for i in range(len(stages))]


def _largest_findable_d(windows: Windows) -> int:
    """The largest d at which a word with a site in every sequence would still stand out from chance."""
    look_alikes = windows.per_sequence.mean() * within(windows.width, np.arange(1, windows.width))
    gain = len(windows.first) * np.log1p(1 / (2 * look_alikes))
    return int(np.count_nonzero(gain > windows.width * np.log(4)))
