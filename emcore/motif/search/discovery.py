"""Finding a motif from its width. docs/search.md describes the method."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import stable_random
from emcore.motif.model import MAX_ITER, TOL, MotifModel
from emcore.motif.search.evidence import Evidence, Word
from emcore.motif.search.growing import Grower
from emcore.motif.search.route import Found, Route, replay
from emcore.motif.search.screening import screen
from emcore.motif.search.words import check_mutations, within
from emcore.motif.sequences import Sequences, decode
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

PSEUDOCOUNT = 0.25  # a larger β blurs a weak motif and draws EM to look-alikes
DECISIVE = 8.0  # evidence that chance reaches about once in e^8 = 3,000 data sets


class Grow(NamedTuple):
    """One try at growing words, from some columns chosen at random."""

    length: int
    gaps: int
    beam: int  # for a text of up to FULL_BEAM_LETTERS letters; a longer one gets fewer

    @property
    def cost(self) -> float:
        return self.beam


class Screen(NamedTuple):
    """One search for a free PWM."""

    pairs: int  # of a start and a window, which gives small data more starts
    starts: int  # at least

    @property
    def cost(self) -> float:
        return 300 + 3 * self.starts


QUICK, THOROUGH = Screen(300_000, 24), Screen(16_000_000, 1200)
Stage = Grow | Screen
STAGES: tuple[Stage, ...] = (
    Grow(9, 0, 150),
    QUICK,
    Grow(10, 0, 500),
    Grow(10, 3, 1000),
    Grow(10, 4, 1000),
    THOROUGH,
    Grow(10, 4, 3000),
    QUICK,
)
# A given d means that such a word exists, so the search goes on for longer.
DEEP_STAGES: tuple[Stage, ...] = (
    *(Grow(10, gaps, 3000) for gaps in (2, 4)),
    *(Grow(11, gaps, 10_000) for gaps in (3, 4, 2)),
    *(Grow(11, gaps, 25_000) for gaps in (4, 3, 5)),
)
# These take most of the time. They are skipped if the earlier stages would have found any such word.
DEEPEST_STAGES: tuple[Stage, ...] = tuple(Grow(11, gaps, 70_000) for gaps in (3, 4, 2, 5, 4, 3))
CLEAR = 3.8  # in standard deviations: (15,4) in 20 × 600 has 4.2, and (14,4) has 3.3
FULL_BEAM_LETTERS = 25_000  # letters, past which beams are narrowed in proportion
NARROWEST = 150  # words in a beam
SCORED = 32  # grown words that get their exact evidence, and start EM


def discover(
    sequences: Sequences,
    width: int,
    model: str = "oops",
    both_strands: bool = False,
    mutations: int | None = None,
    seed: int = 0,
    *,
    pseudocount: float = PSEUDOCOUNT,
    fit_background: bool = True,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> Found:
    """The motif of this width that has the most evidence. `mutations` is d, if it is known.

    `model` is "oops", "zoops" or "tcm", and `pseudocount` and `fit_background` are as in MotifModel. `max_iter`
    and `tol` stop the winning run. The same `seed` gives the same answer, whose `.score` is its evidence.
    `progress` is called with the fraction done.
    """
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
        mutations = int(mutations)
    random = np.random.default_rng(stable_random(seed).randint(2**31, dtype=np.int64))
    evidence = Evidence(model, mutations)
    grower = Grower(evidence.index, model.site_model, _largest_findable_d(windows) if mutations is None else mutations)
    stages = list(STAGES)
    if mutations is not None:
        stands_out = model.site_model.always_a_site and grower.contrast() > CLEAR
        stages += DEEP_STAGES if stands_out else DEEP_STAGES + DEEPEST_STAGES
    stages = _affordable_stages(stages, windows, len(evidence.index))
    done = np.append(0, np.cumsum([stage.cost for stage in stages])) / sum(stage.cost for stage in stages)

    word, pwm = Word(-np.inf, windows.codes[0], 0), None
    starts, screened = windows.codes[:1], False  # the last words grown, and whether they have started EM
    for i, stage in enumerate(stages):
        if pwm and pwm.evidence > max(word.evidence, DECISIVE):
            break
        # A decisive word may be a rough version of a PWM, so without d one quick screen of PWMs still runs.
        if word.evidence > DECISIVE and (stage != QUICK or mutations is not None or screened):
            continue
        report, screened = part(progress, *done[i : i + 2]), isinstance(stage, Screen)
        if isinstance(stage, Grow):
            columns = np.sort(random.permutation(stage.length + stage.gaps)[: stage.length])
            words = grower.grow(columns - columns[0], stage.beam, report)
            # Growing ends on nearly the exact score of whole words, so only its best few need another look.
            starts, words = words[:SCORED], words[: SCORED if stage.length < windows.width else None]
        else:
            rival = word.evidence if word.evidence > DECISIVE else -np.inf
            count = max(stage.pairs // len(windows), stage.starts)
            new = screen(evidence, np.concatenate([word.codes[None], starts]), count, rival, random, report)
            pwm, words = new if not pwm or new.evidence > pwm.evidence else pwm, new.consensuses
        word = max(word, evidence.polished(words, part(report, 1, 1)), key=lambda w: w.evidence)

    # Without d, a consensus may cover only a PWM's strongest sites, so it must lead the PWM by a margin.
    margin = DECISIVE if mutations is None and not model.site_model.always_a_site else 0
    if pwm and pwm.evidence > min(word.evidence, max(word.evidence - margin, DECISIVE)):
        return pwm.route, pwm.evidence
    consensus = decode(word.codes, windows.alphabet)
    return Route(consensus, (), consensus, word.mutations), word.evidence


def _affordable_stages(wanted: list[Stage], windows: Windows, letters: int) -> list[Stage]:
    """The stages that suit this data."""
    if len(windows.alphabet) > 4:  # protein has too many short words to score them all, so none is grown
        return [THOROUGH]
    stages: list[Stage] = []
    for stage in wanted:
        grown = [s for s in stages if isinstance(s, Grow)]
        if isinstance(stage, Screen):
            stages.append(stage)
        elif not (grown and grown[-1].length == windows.width):  # a full-width stage has scored every word
            length = min(stage.length, windows.width)
            beam = min(stage.beam * FULL_BEAM_LETTERS // max(letters, FULL_BEAM_LETTERS), 8 * len(windows))
            if beam >= NARROWEST or len(grown) < 3:
                stages.append(Grow(length, min(stage.gaps, windows.width - length), max(beam, NARROWEST)))
    return stages


def _largest_findable_d(windows: Windows) -> int:
    """The largest d at which a word with a site in every sequence would still stand out from chance."""
    look_alikes = windows.per_sequence.mean() * within(windows.width, np.arange(1, windows.width))
    gain = len(windows.first) * np.log1p(1 / (2 * look_alikes))
    return int(np.count_nonzero(gain > windows.width * np.log(4)))
