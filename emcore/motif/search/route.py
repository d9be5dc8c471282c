"""A search's answer, and the short description from which its winning run is rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from emcore import em, limits
from emcore.arrays import Floats, Ints, frozen
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.motif import narration, starts
from emcore.motif.model import MAX_ITER, TOL, MotifModel, Params, Trace, last_z
from emcore.motif.search.by_words import words
from emcore.motif.search.cautions import Verdict, cautions, evidence_of, verdict_of
from emcore.motif.search.selection import selected
from emcore.motif.sequences import Span, decode
from emcore.motif.windows import Site
from emcore.progress import Progress, out_of, part

SELECT = "."  # a polish that names no letters, and so leaves the choice of sites to the PWM


@dataclass(frozen=True)
class Route:
    """EM from a word; for each shift, a move and EM again; then, if there is a `polish`, a last move to its sites."""

    start: str  # a word (starts.from_word) or, if it has dots, a bucket of PROJECTION (starts.from_bucket)
    shifts: tuple[int, ...] = ()  # columns to the right; to the left if negative
    polish: str = ""  # a consensus, whose nearest windows become the sites, or SELECT
    mutations: int = 0  # in ZOOPS and TCM, only those within this many mismatches of `polish` do

    @property
    def word(self) -> str:
        """The consensus of the polish; empty if the motif is a free PWM."""
        return "" if self.polish == SELECT else self.polish


@dataclass(frozen=True, eq=False)
class Found:
    """A search's answer: the motif that `trace` ends on, and the route that rebuilds that trace."""

    trace: Trace
    route: Route
    score: float  # what the search ranked by
    erased: tuple[Span, ...] = ()  # earlier motifs' sites: the model is of `sequences.without(erased)`

    @property
    def model(self) -> MotifModel:
        return cast(MotifModel, self.trace.model)

    @property
    def pwm(self) -> Floats:
        """(W, A) the final PWM."""
        return self.trace.params[-1].pwm

    @property
    def consensus(self) -> str:
        """The word that the search ended on, or else the final PWM's likeliest letters."""
        return self.route.word or self.trace.params[-1].consensus(self.model.windows.alphabet)

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        """The sites at the last step, in order of sequence and start."""
        return self.model.site_model.sites(last_z(self.trace))

    @cached_property
    def evidence(self) -> float:
        """The log of how much likelier the sequences are with this motif than with the best background alone."""
        return evidence_of(self.trace, self.consensus, self.route.mutations if self.route.word else None)

    @property
    def verdict(self) -> Verdict:
        """ "beats chance", "too close to call" or "no better than chance"."""
        return verdict_of(self.evidence)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What to know before trusting the answer, such as that it may be chance."""
        return cautions(self.trace, self.route.word, self.route.mutations, self.evidence)


@dataclass(frozen=True, eq=False)
class AnsweredModel(MotifModel):
    """The model of a search's answer, which can rebuild that answer. A copy made by `replace` cannot.

    A new search under the same model may end elsewhere, because it no longer chooses the width or the background.
    """

    answer: dict[str, Any] = field(default_factory=dict, init=False, repr=False)  # the arguments of `found_by`


def found_by(
    model: MotifModel,
    route: Route,
    score: float,
    erased: tuple[Span, ...] = (),
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    progress: Progress | None = None,
) -> Found:
    """A search's answer, from the route that won it."""
    own = AnsweredModel(**{one.name: getattr(model, one.name) for one in fields(MotifModel)})
    own.answer.update(route=route, score=score, erased=erased, max_iter=max_iter, tol=tol)
    return Found(replay(own, route, max_iter, tol, progress), route, score, erased)


def check_model(model: object) -> None:
    """Refuse anything but a MotifModel."""
    if not isinstance(model, MotifModel):
        raise InputError(
            tr("Pass a model, such as found.model or motif.MotifModel(motif.Windows.of(sequences, width)).")
        )


def shifted(params: Params, columns: int) -> Params:
    """The motif moved `columns` to the right, or left if negative. The new columns hold the background."""
    pwm = np.roll(params.pwm, -columns, axis=0)
    pwm[slice(-columns, None) if columns > 0 else slice(-columns)] = params.background
    return replace(params, pwm=frozen(pwm, pwm.dtype))


def replay(
    model: MotifModel, route: Route, max_iter: int = MAX_ITER, tol: float = TOL, progress: Progress | None = None
) -> Trace:
    """The run that a route describes. With the search's own model, `max_iter` and `tol`, it ends on its answer."""
    check_model(model)
    width = model.windows.width
    if not (isinstance(route.start, str) and isinstance(route.polish, str) and isinstance(route.shifts, Sequence)):
        raise InputError(tr("The route of the search is damaged. Run the search again."))
    if len(route.shifts) > limits.ROUTE_SHIFTS or not all(
        isinstance(s, int) and 0 < abs(s) < width for s in route.shifts
    ):
        raise InputError(
            tr(
                "A route has at most {most} shifts, each smaller than W. Run the search again.",
                most=limits.ROUTE_SHIFTS,
            )
        )
    words.check_mutations(route.mutations, width)
    polish = starts.word_codes(model, route.word) if route.word else None

    legs = 1 + len(route.shifts)
    reports = (out_of(max_iter, part(progress, leg / legs, (leg + 1) / legs)) for leg in range(legs))
    start = (starts.from_bucket if "." in route.start else starts.from_word)(model, route.start)
    trace = em.run(model, start, max_iter, tol, next(reports))
    for shift in route.shifts:
        trace = trace.moved(phrase("Shift"), narration.shift(shift), shifted(trace.params[-1], shift))
        trace = trace.resumed(max_iter, tol, next(reports))
    if route.polish == SELECT:
        return with_site_selection(trace)
    if polish is None:
        return trace
    z = frozen(words.nearest(model, polish, route.mutations))
    return trace.moved(phrase("Consensus polish"), _polish_note(model, route, polish), model.m_step(z), z)


def with_site_selection(run: Trace) -> Trace:
    """A run of ZOOPS or TCM, followed by a step that drops the look-alikes among its sites."""
    model = cast(MotifModel, run.model)
    z = frozen(selected(model, run.params[-1]))
    return run.moved(phrase("Site selection"), narration.site_selection(int(z.sum())), model.m_step(z), z)


def _polish_note(model: MotifModel, route: Route, polish: Ints) -> str:
    windows, d = model.windows, route.mutations
    word, always_a_site = decode(polish, windows.alphabet), model.site_model.always_a_site
    if "." not in route.start:
        return narration.search_polish(word, d, always_a_site)
    near = int(np.count_nonzero(windows.max_by_sequence(-words.mismatches(windows, polish)) >= -d))
    return narration.projection_polish(word, d, always_a_site, near, len(windows.first))
