"""Local optima: where EM ends from each of many starts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emcore import em, limits
from emcore.arrays import Floats, stable_random
from emcore.errors import InputError
from emcore.language import tr, tr_in
from emcore.motif.model import MAX_ITER, TOL, MotifModel
from emcore.motif.planting import Planted
from emcore.motif.search import batch
from emcore.motif.search.route import check_model
from emcore.motif.sequences import decode
from emcore.motif.starts import word_codes
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Site
from emcore.progress import Progress, part

SAME = 0.02  # two endings are one optimum if no PWM value differs by more


@dataclass(frozen=True, eq=False)
class Ending:
    """What em.run gives from starts.from_word(model, start)."""

    start: str
    objective: float
    pwm: Floats
    consensus: str
    sites: tuple[Site, ...]
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Optimum:
    """One local optimum, and every run that ended on it."""

    endings: tuple[Ending, ...]  # of the starts that reached it, highest first

    @property
    def best(self) -> Ending:
        return self.endings[0]


def local_optima(
    model: MotifModel,
    starts: int = 100,
    seed: int = 0,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    *,
    words: Iterable[str] = (),
    progress: Progress | None = None,
) -> tuple[Optimum, ...]:
    """The distinct optima, highest first, from `words` and from `starts` words drawn from the data's own windows.

    Each start runs as `em.run` would with `max_iter` and `tol`. `seed` chooses the drawn words.
    """
    check_model(model)
    if not is_integer_between(starts, 1, limits.MOTIF_STARTS):
        raise InputError(
            tr("The number of starts must be a whole number from 1 to {most:,}.", most=limits.MOTIF_STARTS)
        )
    if max_iter < 1 or not tol >= 0:
        raise InputError(tr("The number of iterations must be 1 or more, and the tolerance ε 0 or more."))
    limits.check(max_iter, limits.ITERATIONS, tr_in("counted", "iterations"))
    windows = model.windows
    drawn = map(windows.word, stable_random(seed).permutation(len(windows))[:starts])
    given = (decode(word_codes(model, word), windows.alphabet) for word in words)
    tried, endings = list(dict.fromkeys([*given, *drawn])), []
    for block in batch.blocks(len(tried), len(windows), part(progress)):
        stage = part(progress, block.start / len(tried), min(block.stop / len(tried), 1))
        endings += _converge(model, tried[block], max_iter, tol, stage)
    return _grouped(endings, windows.both_strands)


def _grouped(endings: Sequence[Ending], both_strands: bool) -> tuple[Optimum, ...]:
    """The highest ending takes all that are like it, then the highest of the rest does, and so on."""
    endings = sorted(endings, key=lambda ending: -ending.objective)
    pwms = np.array([ending.pwm for ending in endings])
    forms = np.array([pwms, pwms[:, ::-1, ::-1]][: 1 + both_strands])  # a reverse complement is the same motif
    left, optima = np.arange(len(endings)), []
    while left.size:
        same = np.abs(forms[:, left] - pwms[left[0]]).max(axis=(2, 3)).min(axis=0) <= SAME
        optima.append(Optimum(tuple(endings[i] for i in left[same])))
        left = left[~same]
    return tuple(optima)


def _converge(model: MotifModel, words: Sequence[str], max_iter: int, tol: float, progress: Progress) -> list[Ending]:
    """Run a batch, and take each start out of it when it stops."""
    params = batch.from_words(model, np.array([word_codes(model, word) for word in words]), float)
    running, endings = np.arange(len(words)), []
    for i in range(1, max_iter + 1):
        old = params
        _, z, params = em.iterate(model, old)
        settled = np.array([model.change(batch.take(old, b), batch.take(params, b)) < tol for b in range(len(z))])
        for b in np.flatnonzero(settled | (i == max_iter)).tolist():
            last, sites = batch.take(params, b), model.site_model.sites(z[b])
            objective, consensus = float(model.objective(last)), last.consensus(model.windows.alphabet)
            endings.append(Ending(words[running[b]], objective, last.pwm, consensus, sites, i, bool(settled[b])))
        running, params = running[~settled], batch.take(params, np.flatnonzero(~settled))
        progress(max(i / max_iter, len(endings) / len(words)))
        if not running.size:
            break
    return endings


def judge(planted: Planted, sites: Iterable[Site], width: int) -> Literal["right", "shifted", "wrong"]:
    """Whether some predicted sites are the planted ones, moved by no columns or by a few.

    A planted site must be found, at one offset, in half of the sequences that have any. A motif of another width is in
    place when the shorter of the two lies inside the longer.
    """
    length, sites, sought = len(planted.consensus), tuple(sites), [planted.sites]
    if all(site.strand == "+" for site in sites):  # a search of one strand can find the sites of only one
        sought += [some for strand in "+-" if len(some := _on_strand(planted.sites, strand)) > 2]
    for known in sought:
        offset, found_in = _commonest_offset(known, length, sites, width)
        if found_in and 2 * found_in >= len({site.sequence for site in known}):
            return "right" if min(0, length - width) <= offset <= max(0, length - width) else "shifted"
    return "wrong"


def _on_strand(sites: Iterable[Site], strand: str) -> tuple[Site, ...]:
    return tuple(site for site in sites if site.strand == strand)


def _commonest_offset(known: Iterable[Site], length: int, sites: Iterable[Site], width: int) -> tuple[int, int]:
    """The offset at which predicted sites overlap known ones in the most sequences, and the number of those."""
    starts, sequences = defaultdict(list), defaultdict(set)
    for site in known:
        starts[site.sequence].append(site.start)
    for site in sites:
        for start in starts[site.sequence]:
            # Along the predicted site's own strand, since a palindrome is found on either.
            offset = site.start - start if site.strand == "+" else (start + length) - (site.start + width)
            if -width < offset < length:
                sequences[offset].add(site.sequence)
    return max(((offset, len(found)) for offset, found in sequences.items()), key=lambda pair: pair[1], default=(0, 0))
