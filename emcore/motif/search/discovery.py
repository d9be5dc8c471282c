"""Finding motifs, and choosing whatever is not given. docs/search.md describes the method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from emcore import limits
from emcore.arrays import Ints
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.background import INDEPENDENT, Context, best_context
from emcore.motif.model import MAX_ITER, TOL, MotifModel, Trace, last_z
from emcore.motif.search.by_words.words import check_mutations
from emcore.motif.search.cautions import is_repeat
from emcore.motif.search.route import Found, found_by, replay
from emcore.motif.search.stages import DECISIVE, Answer, Search
from emcore.motif.sequences import DNA, Sequences, Span, encode
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows
from emcore.progress import Progress, part

PSEUDOCOUNT = 0.25  # a larger β blurs a weak motif and draws EM to look-alikes
WIDTHS = range(6, 31)  # that a search chooses from
ROUGH = 5, 1e-3  # iterations and tolerance of a run that only has to show where the sites are


def discover(
    sequences: Sequences,
    width: int | None = None,
    model: str | None = "oops",
    both_strands: bool | None = False,
    mutations: int | None = None,
    seed: int = 0,
    *,
    context: Context | None = None,
    pseudocount: float = PSEUDOCOUNT,
    fit_background: bool = True,
    background: ArrayLike | None = None,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> Found:
    """The motif that has the most evidence. `mutations` is d, if it is known.

    `model` is "oops", "zoops" or "tcm", and `context`, `pseudocount` and `fit_background` are as in MotifModel. If
    `width`, `model`, `both_strands` or `context` is None, the data chooses it: see the answer's `.model`.
    A `background` (A,) of independent letters is where EM starts, or without `fit_background` where it stays.
    `max_iter` and `tol` stop the winning run. The same `seed` gives the same answer. `progress` is called with the
    fraction done.
    """
    wanted = _Wanted(width, model, both_strands, context, mutations, seed, pseudocount, fit_background, background)
    return _found(wanted.best(sequences, part(progress, 0, 0.9)), (), max_iter, tol, part(progress, 0.9, 1))


def discover_all(
    sequences: Sequences,
    count: int = 3,
    width: int | None = None,
    model: str | None = "zoops",
    both_strands: bool | None = False,
    mutations: int | None = None,
    seed: int = 0,
    *,
    context: Context | None = None,
    pseudocount: float = PSEUDOCOUNT,
    fit_background: bool = True,
    background: ArrayLike | None = None,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> tuple[Found, ...]:
    """`count` motifs, best first. Each is what `discover` finds once the sites of those before it are erased.

    There are fewer only if no window is left. The other arguments are those of `discover`.
    """
    if not is_integer_between(count, 1, limits.MOTIFS):
        raise InputError(tr("The number of motifs must be a whole number from 1 to {most}.", most=limits.MOTIFS))
    wanted = _Wanted(width, model, both_strands, context, mutations, seed, pseudocount, fit_background, background)
    motifs: list[Found] = []
    left, erased = sequences, tuple[Span, ...]()
    for i in range(count):
        report = part(progress, i / count, (i + 1) / count)
        motifs.append(_found(wanted.best(left, part(report, 0, 0.9)), erased, max_iter, tol, part(report, 0.9, 1)))
        erased = tuple(sorted({*erased, *matches(motifs[-1].trace)}))
        left = sequences.without(erased)
        if left.longest_known < wanted.narrowest:
            break
    part(progress)(1)
    return tuple(sorted(motifs, key=lambda found: -found.evidence))


def matches(run: Trace) -> Iterator[Span]:
    """The sites of a run's last motif, and its further matches, so that a second copy is not taken for a new motif.

    A match is a window with R > m_i, which chance gives in well under one sequence in two.
    """
    model = cast(MotifModel, run.model)
    windows, sites = model.windows, model.site_model.chosen(last_z(run))
    strong = model.log_ratios(run.params[-1]) > windows.spread(np.log(windows.per_sequence))
    for site in map(windows.site, np.union1d(sites, np.flatnonzero(strong)).tolist()):
        yield site.sequence, site.start, site.start + windows.width


def _found(answer: Answer, erased: tuple[Span, ...], max_iter: int, tol: float, progress: Progress) -> Found:
    found = found_by(answer.model, answer.route, answer.evidence, erased, max_iter, tol, progress)
    progress(1)
    return found


def search(model: MotifModel, widths: range, mutations: int | None, seed: int, progress: Progress) -> Answer:
    """The strongest motif under one model, at one of `widths`.

    The stages stop at a decisive motif, whose variants may have crowded out a stronger one. So they look once more,
    with that motif erased.
    """
    first = Search(model, widths, mutations, seed).opening(part(progress, 0, 0.2)).further(part(progress, 0.2, 0.8))
    answer, windows = first.answer, model.windows
    if not first.decided:
        return answer
    left = windows.sequences.without(matches(replay(answer.model, answer.route, *ROUGH)))
    if left.longest_known < widths[0]:
        return answer
    widths = range(widths[0], min(widths[-1], left.longest_known) + 1)
    rest = replace(model, windows=Windows.of(left, widths[0], windows.both_strands))
    second = Search(rest, widths, mutations, seed).glance(part(progress, 0.8, 0.95))
    if second.best < first.best / 2:  # a rough word has less evidence than its motif
        return answer
    return first.consider(encode(second.answer.route.start, windows.alphabet), part(progress, 0.95, 1)).answer


@dataclass(frozen=True)
class _Wanted:
    """The arguments of `discover` that describe a search. None leaves a choice to the data."""

    width: int | None
    kind: str | None
    both_strands: bool | None
    context: Context | None
    mutations: int | None
    seed: int
    pseudocount: float
    fit_background: bool
    background: ArrayLike | None

    @property
    def narrowest(self) -> int:
        return WIDTHS[0] if self.width is None else self.width

    def best(self, sequences: Sequences, progress: Progress) -> Answer:
        """Search under the most general model that is allowed, then take the simplest that does as well."""
        widths = self._widths(sequences)
        both = sequences.alphabet == DNA if self.both_strands is None else self.both_strands
        kind, context, lead = "zoops" if self.kind is None else self.kind, self.context, np.inf
        if context is None:
            is_open = self.fit_background and self.background is None
            context, lead = best_context(sequences, both) if is_open else (INDEPENDENT, 0)
        windows = Windows.of(sequences, widths[0], both)
        model = MotifModel(windows, kind, self.pseudocount, self.fit_background, context=context).given(self.background)
        mutations, waiting = None if self.mutations is None else int(self.mutations), part(progress, 1, 1)

        def again(answer: Answer, changed: MotifModel, *words: Ints) -> Answer:
            """The same motif under a changed model."""
            retry = Search(changed, range(changed.windows.width, changed.windows.width + 1), mutations, self.seed)
            for word in words or [encode(answer.route.start, sequences.alphabet)]:
                retry.consider(word, waiting)
            return retry.answer

        one_strand = Windows.of(sequences, widths[0]) if both and self.both_strands is None else windows
        simplest = replace(model, windows=one_strand, kind=self.kind or "oops")
        may_retry = context.independent and (simplest.kind, one_strand) != (model.kind, windows)
        answer = search(model, widths, mutations, self.seed, part(progress, 0, 0.6 if may_retry else 1))
        if may_retry and answer.evidence < DECISIVE:  # a faint planted motif stands out only under its own model
            simple = search(simplest, widths, mutations, self.seed, part(progress, 0.6, 1))
            if simple.evidence > DECISIVE:
                return simple
        # In short sequences the motif itself can make the letters look dependent.
        if self.context is None and not context.independent and not is_repeat(answer.route.start):
            textbook = again(answer, replace(answer.model, context=INDEPENDENT))
            if textbook.evidence - lead > max(answer.evidence, 0) and not is_repeat(textbook.route.start):
                answer = textbook
        if self.both_strands is None and both:
            word = encode(answer.route.start, sequences.alphabet)
            one = again(answer, replace(answer.model, windows=Windows.of(sequences, len(word))), word, 3 - word[::-1])
            answer = one if one.evidence >= answer.evidence else answer
        if self.kind is None:
            sites = answer.model.site_model.chosen(last_z(replay(answer.model, answer.route, *ROUGH)))
            if len(sites) == len(answer.model.windows.first):
                answer = again(answer, replace(answer.model, kind="oops"))
        return answer

    def _widths(self, sequences: Sequences) -> range:
        """The widths to choose from. Arguments that do not suit the sequences raise InputError."""
        if self.width is not None:
            width = Windows.of(sequences, self.width, bool(self.both_strands)).width
            if self.mutations is not None:
                check_mutations(self.mutations, width)
            return range(width, width + 1)
        if isinstance(sequences, Sequences) and not sequences.longest_known:
            raise InputError(tr("These sequences have no known letters."))
        Windows.of(sequences, 1)  # which refuses anything but Sequences
        if self.mutations is not None:
            raise InputError(
                tr("d counts the mismatches in a word of a known length. Give the width too, or leave d out.")
            )
        fits = limits.WINDOW_LETTERS // (len(sequences.codes) * (1 if self.both_strands is False else 2))
        widest = min(WIDTHS[-1], sequences.longest_known, fits)
        return range(min(WIDTHS[0], widest), widest + 1)
