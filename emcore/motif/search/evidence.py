"""One scale for two kinds of motif, a free PWM and a word with mismatches.

    evidence = log P(sequences | a motif of this kind) − log P(sequences | background alone)

It is the log-likelihood ratio less the price of the parameters that were fitted. A free PWM fits chance far better
than a word does, and pays more for it. Sequences without a motif seldom score above 0.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, gammaln, logit

from emcore import em
from emcore.arrays import Floats, Ints, safe_log
from emcore.motif.model import MotifModel, Params
from emcore.motif.search import batch
from emcore.motif.search.by_words.mismatch_index import MismatchIndex
from emcore.motif.search.by_words.words import distinct, within
from emcore.motif.search.selection import PRIOR, selected
from emcore.motif.site_models import log_site_or_none, scaled_ratios
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

NEARLY_ALL = 0.98  # the share of sequences with a site in OOPS, so that one exception does not rule out a motif
COMMON = 0.02  # without d, no radius is tried that takes in more than this share of all windows
COLUMNS = ((0.8, PRIOR), (0.2, 8 * PRIOR))  # the share and Dirichlet prior of conserved columns, and of loose ones
NO_SITE = -50  # a log mean R so low that R is as good as 0
SHARP = 0.05  # a pseudocount that hardly blurs a PWM
RELATED = 3  # sequences that may share a stretch by descent
KEPT_WINDOWS = 200_000  # of the widths that were used last, which saves making them again
SITES_SAMPLED = 2000  # enough to tell the commonest letter of a column


class Word(NamedTuple):
    """A consensus, encoded (W,), with its radius d and its evidence."""

    evidence: float
    codes: Ints
    mutations: int


def _log_marginal(counts: Floats, prior: float) -> Floats:
    """(…, A) → (…): log P(a column's letters), averaged over a Dirichlet prior whose parameters sum to `prior`."""
    each = prior / counts.shape[-1]
    letters = (gammaln(counts + each) - gammaln(each)).sum(axis=-1)
    return letters - gammaln(counts.sum(axis=-1) + prior) + gammaln(prior)


def log_column_probability(counts: Floats) -> Floats:
    """(…, A) → (…): log P(a column's letters), averaged over all that a PWM's column might be."""
    return np.logaddexp.reduce([np.log(share) + _log_marginal(counts, prior) for share, prior in COLUMNS])


class _Family:
    """What the evidence at all widths has in common."""

    def __init__(self, model: MotifModel) -> None:
        self.model = model
        self.by_width: LRUCache[int, Evidence] = LRUCache(max(KEPT_WINDOWS // len(model.windows), 1))

    @cached_property
    def index(self) -> MismatchIndex:
        return MismatchIndex(self.model)


class Evidence:
    """Scores motifs on a model's windows. `mutations` is the radius d of a word, or None to try several.

    Where the width is being chosen, `per_column` is the price of each column, and the few best groups count no more
    than the next best does. Otherwise a long stretch that two or three related sequences share would beat any motif.
    The windows fall into groups with at most one site each: sequences, or in TCM stretches of W positions.
    """

    def __init__(self, model: MotifModel, mutations: int | None = None, per_column: float = 0.0) -> None:
        self.model, self.mutations, windows = model, mutations, model.windows
        self.per_column, self._family = per_column, _Family(model)
        self.size = len(windows.alphabet)
        starts_group = np.diff(windows.sequence, prepend=-1) != 0
        if model.site_model.many_per_sequence:
            starts_group |= np.diff(windows.start // windows.width, prepend=-1) != 0
        self.first = np.flatnonzero(starts_group)
        self.sizes = np.diff(self.first, append=len(windows))
        fewest = min(2 / len(self.first), 0.5)
        self.shares = expit(np.linspace(logit(NEARLY_ALL), logit(fewest), 1 if model.site_model.always_a_site else 12))
        rare = np.count_nonzero(within(windows.width, np.arange(1, windows.width), self.size) <= COMMON)
        self.radii = np.arange(rare + 1) if mutations is None else np.array([mutations])

    def at(self, width: int) -> "Evidence":
        """The same for motifs of another width."""
        windows, known = self.model.windows, self._family.by_width
        if width == windows.width:
            return self
        if width not in known:
            model = replace(self.model, windows=Windows.of(windows.sequences, width, windows.both_strands))
            known[width] = self.under(model)
            known[width]._family = self._family
        return known[width]

    def under(self, model: MotifModel) -> "Evidence":
        """The same for another model."""
        return Evidence(model, self.mutations, self.per_column)

    def _log_likelihood_ratio(self, log_mean: Floats) -> Floats:
        """(…, groups) → (…): the ZOOPS likelihood ratio from each group's log mean R, averaged over the shares γ."""
        if self.per_column and (few := min(RELATED, len(self.model.windows.first) // 3)):
            log_mean = np.minimum(log_mean, np.partition(log_mean, -few - 1, axis=-1)[..., -few - 1, None])
        shares = self.shares.astype(log_mean.dtype)[:, None]
        # Most groups hold no site of a given word. Each of those adds log(1 − γ), so only the rest are worked out.
        possible, terms = np.flatnonzero(log_mean > NO_SITE), np.repeat(np.log(1 - shares), log_mean.size, axis=1)
        terms[:, possible] = log_site_or_none(shares, np.log(shares) + log_mean.take(possible))
        return np.logaddexp.reduce(terms.reshape(-1, *log_mean.shape).sum(axis=-1)) - np.log(len(shares))

    def of_pwms(self, params: Params, progress: Progress) -> Floats:
        """(B,) the evidence of a batch of PWMs.

        The price of a PWM is what its counts lose when it is averaged over a Dirichlet prior.
        """
        model, scores = self.model, []
        for block in batch.blocks(len(params.pwm), len(model.windows), progress):
            some = batch.take(params, block)
            log_r = model.log_ratios(Params(some.pwm, model.background.without_sites.astype(some.pwm.dtype)))
            r, log_unit = scaled_ratios(log_r, self.first, self.sizes)
            mean = np.add.reduceat(r, self.first, axis=-1) / self.sizes
            counts = model.windows.count(em.adjusted(model, model.site_model.posterior(log_r, some.rate)[0])).astype(
                float
            )
            price = ((counts * safe_log(some.pwm)).sum(axis=-1) - log_column_probability(counts) + self.per_column).sum(
                axis=-1
            )
            scores.append(self._log_likelihood_ratio(log_unit + np.log(mean)) - price)
        return np.concatenate(scores)

    def of_motif(self, params: Params, progress: Progress) -> float:
        """The evidence of a batch of one, or of a sharper PWM from its selected sites if that has more.

        Pseudocounts blur a PWM, which understates the evidence for its motif.
        """
        z = selected(self.model, batch.take(params, 0)).astype(params.pwm.dtype)
        sharp = replace(self.model, pseudocount=SHARP).m_step(z[None])
        return float(self.of_pwms(batch.joined([params, sharp]), progress).max())

    @property
    def index(self) -> MismatchIndex:
        """The sequences, ready for looking up words."""
        return self._family.index

    @cached_property
    def _places(self) -> tuple[Ints, Floats]:
        """For each position of the text, its group and its weight in the group's mean."""
        group = np.zeros(len(self.index), dtype=np.int32)
        group[self.index.places(self.model.windows)] = np.repeat(np.arange(len(self.first)), self.sizes)
        return group, self.index.rarity(np.arange(self.model.windows.width)) / self.sizes[group]

    def best_word(self, words: Ints, progress: Progress) -> Word:
        """The best of (B, W) words, with its best radius d.

        A site is any of the words within d, so R = rarity / q for a window within d and 0 for the rest.
        The price is that of naming W letters and a radius.
        """
        width, (group, weight) = words.shape[1], self._places
        radii, groups, scores = self.radii, len(self.first), []
        log_q = np.log(within(width, radii, self.size))[:, None]
        for hits in self.index.hits(words, radii[-1], progress):
            ring = np.maximum(hits.mismatches - radii[0], 0)
            cell = (hits.word * len(radii) + ring) * groups + group[hits.at]
            sums = np.bincount(cell, weight[hits.at], hits.words * len(radii) * groups).astype(float)
            log_mean = safe_log(sums.reshape(-1, len(radii), groups).cumsum(axis=1)) - log_q
            scores.append(self._log_likelihood_ratio(log_mean.astype(np.float32)))
        table = np.concatenate(scores) - width * (np.log(self.size) + self.per_column) - np.log(len(radii))
        word, radius = np.unravel_index(table.argmax(), table.shape)
        return Word(float(table[word, radius]), words[word], int(radii[radius]))

    def polished(self, words: Ints, progress: Progress) -> Word:
        """From the best of some words, change a letter or move by a column for as long as that helps."""
        best = self.best_word(words, progress)
        while (step := self.best_word(self._neighbours(best), progress)).evidence > best.evidence + 1e-3:
            best = step
        return best

    def _neighbours(self, word: Word) -> Ints:
        """Each change of one letter, and each move sideways: with the sites' commonest letters, or by one with any."""
        width, letters = len(word.codes), np.arange(self.size, dtype=np.uint8)
        changed = np.where(np.eye(width, dtype=bool), letters[:, None, None], word.codes)  # (A, W, W)
        moved = np.roll(changed[:, 0], -1, axis=1), np.roll(changed[:, -1], 1, axis=1)
        at = next(self.index.hits(word.codes[None], word.mutations, part(None))).at[:SITES_SAMPLED]
        around = self.index.letters.take(at[:, None] + np.arange(-(width // 2), width + width // 2), mode="wrap")
        majority = (around[..., None] == letters).sum(axis=0).argmax(axis=-1).astype(np.uint8)
        return distinct(np.concatenate([*changed, *moved, sliding_window_view(majority, width)]))
