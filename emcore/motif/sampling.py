"""Gibbs sampling (Lawrence et al. 1993). Soft EM averages over Z, hard EM takes its maximum, and this draws from it.

It keeps one site in each sequence. An iteration takes the next sequence in turn, i, through three steps:

    Hold out   count the PWM and the background from the other sequences and their sites
    Slide      Z_ij = R_ij / Σ_j R_ij, for the windows of sequence i alone
    Draw       a random window becomes the site of sequence i: window j with probability Z_ij

The score of the sites can fall and nothing converges, so the answer is the best state seen.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn, cast

import numpy as np

from emcore import em, limits
from emcore.arrays import Floats, Ints, frozen, normalised, safe_log, stable_random
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.motif.background import INDEPENDENT, Context
from emcore.motif.model import MotifModel, Params
from emcore.motif.sequences import Sequences
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows

ROUNDS = 100  # how many times each sequence is held out, unless the number of draws is given
MOST_USUAL_DRAWS = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class GibbsTrace(em.Trace[Params, Floats]):
    """A run of the sampler. Draws cannot be recomputed as Z is, so they are stored.

    `params[n]` is what iteration n counted from the others' sites, and `objective[n]` the score after its draw.
    The first and the last of each are those of all the sites: at the start, and in the best state.
    "Hold out", "Slide" and "Draw" are steps of the kinds "M", "E" and "adjust".
    """

    first_sites: Ints  # (t,) a window for each sequence that takes part
    chances: Floats  # (draws,) the random number u behind each draw
    draws: Ints  # (draws,) the window that it picked
    best: int  # the first iteration after which the score was highest

    def held_out(self, iteration: int) -> int:
        """Which of the t sequences an iteration holds out."""
        return (iteration - 1) % len(self.first_sites)

    def sites_after(self, iteration: int) -> Ints:
        """(t,) each sequence's window after so many draws."""
        sites, latest = self.first_sites.copy(), np.arange(max(iteration - len(self.first_sites), 0), iteration)
        sites[latest % len(sites)] = self.draws[latest]
        return sites

    def hidden(self, step: em.Step[Floats]) -> Floats:
        """Z (M,): 1 at each site. A sequence that is held out has none, and once scored has its windows' Z."""
        windows = self.sampler.model.windows
        z = np.zeros(len(windows))
        z[self.sites_after(self.best if step.kind == "move" else step.iteration)] = 1
        if step.kind in ("M", "E"):
            i = self.held_out(step.iteration)
            z[self.sampler.span(i)] = self.sampler.scored(i, self.params[step.params]) if step.kind == "E" else 0
        return z

    def each_hidden(self, steps: Iterable[em.Step[Floats]]) -> Iterator[Floats]:
        return map(self.hidden, steps)

    def resumed(self, *_: object, **__: object) -> NoReturn:
        raise InputError(tr("A run of Gibbs sampling cannot be continued. Start EM from its last parameters instead."))

    moved = resumed

    @cached_property
    def sampler(self) -> "Sampler":
        return Sampler(cast(MotifModel, self.model))


@dataclass(frozen=True, eq=False)
class Sampler:
    """The arithmetic of one iteration. It reads only the held-out sequence's windows, and the counts of the sites."""

    model: MotifModel

    def span(self, i: int) -> slice:
        """The windows of the ith sequence that takes part."""
        windows = self.model.windows
        return slice(windows.first[i], windows.first[i] + windows.per_sequence[i])

    def site_counts(self, sites: Ints) -> Floats:
        """(W, A) n_{c,k}: how many of these windows have letter c in column k."""
        windows = self.model.windows
        return (windows.codes[sites][..., None] == np.arange(len(windows.alphabet))).sum(axis=0).astype(float)

    def background_counts(self, site_counts: Floats, without: int | None = None) -> Floats:
        """(A,) n_{c,0}: the letters outside the sites, in all the sequences or in all but one."""
        windows = self.model.windows
        letters = windows.letter_counts
        if without is not None:
            sequence, offsets = windows.sequence[windows.first[without]], windows.sequences.offsets
            own = windows.sequences.codes[offsets[sequence] : offsets[sequence + 1]]
            letters = letters - np.bincount(own, minlength=len(letters) + 1)[:-1]
        return self.model.background.strand_symmetric(letters - site_counts.sum(axis=0))

    def counted(self, site_counts: Floats, without: int | None = None) -> Params:
        """p_{c,k} = (n_{c,k} + β) / Σ_b (n_{b,k} + β), and the background alike: EM's own M-step."""
        background = self.model.background.estimate(self.background_counts(site_counts, without))
        return Params(frozen(normalised(site_counts + self.model.pseudocount)), frozen(background))

    def _letter_ratios(self, params: Params) -> Floats:
        """(W, A) log(p_{c,k} / p_{c,0}). In a context it is log p_{c,k}, and `_context_scores` has the rest."""
        return safe_log(params.pwm) - (safe_log(params.background) if self.model.context.independent else 0)

    @cached_property
    def _context_scores(self) -> Floats:
        """(M,) Σ_k log q, which no draw changes. For independent letters it is 0."""
        ones = np.ones((self.model.windows.width, len(self.model.windows.alphabet)))
        return -self.model.log_ratios(Params(ones, ones[0]))

    def log_ratios(self, i: int, params: Params) -> Floats:
        """(m_i,) log R_ij = Σ_k log(p_{c,k} / p_{c,0}), with c the window's k-th letter."""
        log_r, codes = -self._context_scores[self.span(i)], self.model.windows.codes[self.span(i)]
        for column, letters in zip(self._letter_ratios(params), codes.T, strict=True):
            log_r += column.take(letters)
        return log_r

    def scored(self, i: int, params: Params) -> Floats:
        """(m_i,) the Z of a held-out sequence."""
        return shares(self.log_ratios(i, params))

    def score(self, sites: Ints, site_counts: Floats) -> float:
        """log P(letters, sites) + β Σ log p, under the parameters that all the sites give.

        It is EM's objective with one window in place of each sequence's sum over windows, and so never above that.
        """
        model, params = self.model, self.counted(site_counts)
        no_sites = model.background.log_likelihood(params.background, model.site_model)
        # score = log P(letters | background) + Σ_i log(R of its site / m_i) + β Σ log p
        log_r = (site_counts * self._letter_ratios(params)).sum() - self._context_scores[sites].sum()
        return float(no_sites + log_r - np.log(model.windows.per_sequence).sum() + model.prior(params))


def shares(log_r: Floats) -> Floats:
    """Z_ij = R_ij / Σ_j R_ij, with R in units of the largest so that it cannot overflow."""
    return normalised(np.exp(log_r - log_r.max()))


def drawn(z: Floats, u: float) -> int:
    """The window whose share of the line from 0 to 1 holds u, when the Z lie end to end.

    >>> [drawn(np.array([0.2, 0.0, 0.8]), u) for u in (0.0, 0.19, 0.2, 0.99)]
    [0, 0, 2, 2]
    """
    ends = z.cumsum()
    return int(np.searchsorted(ends, u * ends[-1], side="right"))


def sample(
    model: MotifModel,
    draws: int,
    seed: int = 0,
    sites: Ints | None = None,
    on_iteration: em.OnIteration | None = None,
) -> GibbsTrace:
    """So many iterations from `sites` (t,), the index of a window in each sequence, or else from random sites."""
    windows, sampler, random = model.windows, Sampler(model), stable_random(seed)
    if model.kind != "oops" or model.hard:
        raise InputError(tr("Gibbs sampling keeps one site in each sequence. Choose OOPS, without hard assignment."))
    if (t := len(windows.first)) < 2:
        raise InputError(tr("Gibbs sampling holds one sequence out and counts the others, so it needs at least two."))
    if not is_integer_between(draws, 0, limits.ITERATIONS):
        raise InputError(tr("The number of draws must be a whole number from 0 to {most:,}.", most=limits.ITERATIONS))
    at_random = windows.first + random.randint(windows.per_sequence)
    first_sites, chances = at_random if sites is None else np.asarray(sites), random.random_sample(draws)
    if not np.array_equal(windows.sequence[first_sites], windows.sequence[windows.first]):
        raise InputError(tr("Gibbs sampling starts from one site in each sequence, in their order."))

    sites, counts, picked = first_sites.copy(), sampler.site_counts(first_sites), []
    params, scores = [sampler.counted(counts)], [sampler.score(sites, counts)]
    steps: list[em.Step[Floats]] = [em.Step("start", phrase("Start"), 0, 0, 0)]
    for n, u in enumerate(chances, 1):
        i = (n - 1) % t
        counts -= sampler.site_counts(sites[[i]])
        params.append(sampler.counted(counts, without=i))
        sites[i] = windows.first[i] + drawn(sampler.scored(i, params[-1]), u)
        counts += sampler.site_counts(sites[[i]])
        picked.append(sites[i])
        scores.append(sampler.score(sites, counts))
        steps += [
            em.Step("M", phrase("Hold out"), n, n, n),
            em.Step("E", phrase("Slide"), n, n, n),
            em.Step("adjust", phrase("Draw"), n, n, n),
        ]
        if on_iteration:
            on_iteration(n)

    best = int(np.argmax(scores))
    steps.append(em.Step("move", phrase("Best state"), draws, draws + 1, draws + 1))
    stored = {"first_sites": frozen(first_sites, int), "chances": frozen(chances), "draws": frozen(picked, int)}
    run = GibbsTrace(
        model, (), frozen([*scores, scores[best]]), tuple(steps), "max_iter", 0.0, "iterations", best=best, **stored
    )
    return replace(run, params=(*params, sampler.counted(sampler.site_counts(run.sites_after(best)))))


def gibbs(
    sequences: Sequences,
    width: int,
    seed: int = 0,
    *,
    draws: int | None = None,
    pseudocount: float = 1.0,
    both_strands: bool = False,
    fit_background: bool = True,
    context: Context = INDEPENDENT,
) -> GibbsTrace:
    """Gibbs sampling from random sites, with every step kept. The same seed gives the same run.

    By default each sequence is held out 100 times, in at most 20,000 draws. The last of the trace's `params` is the
    PWM of the best state seen. MotifModel describes the other options.
    """
    windows = Windows.of(sequences, width, both_strands)
    model = MotifModel(windows, "oops", pseudocount, fit_background, context=context)
    return sample(model, min(ROUNDS * len(windows.first), MOST_USUAL_DRAWS) if draws is None else draws, seed)
