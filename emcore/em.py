"""The one EM loop, and the trace that it leaves.

A model has parameters θ and hidden variables. EM alternates two half-steps:

    E   given θ, the probability of each value of the hidden variables
    M   given those probabilities, the θ that explains the data best

Neither can lower the model's objective.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar, get_args

from emcore import limits
from emcore.arrays import Floats, frozen
from emcore.errors import InputError
from emcore.language import phrase, tr, tr_in

P = TypeVar("P")  # parameters
H = TypeVar("H")  # hidden variables
OnIteration = Callable[[int], object]  # takes the number of iterations done so far, and may raise to end the run
# What ends a run: a small change in the parameters, a small change in log L, or only the number of iterations.
Until = Literal["parameters", "likelihood", "iterations"]


class Expectation(NamedTuple, Generic[H]):
    """What an E-step finds. Its denominators are the likelihood, so the objective comes with it."""

    hidden: H
    objective: float


class Adjustment(NamedTuple, Generic[H]):
    """A named change to the hidden variables between E and M. It is not EM, and can lower the objective.

    A trace applies it again whenever it is read, so it must not be random. motif/sampling.py stores its draws instead.
    """

    name: str
    note: str
    apply: Callable[[H], H]


class Iteration(NamedTuple, Generic[P, H]):
    """What one round of E, adjust and M finds."""

    old_objective: float  # of the parameters that it began with
    hidden: H  # as the M-step took them
    params: P


class Model(Protocol[P, H]):
    """What the loop needs from a model."""

    @property
    def adjustments(self) -> Sequence[Adjustment[H]]:
        return ()

    def e_step(self, params: P) -> Expectation[H]: ...

    def m_step(self, hidden: H) -> P: ...

    def change(self, old: P, new: P) -> float:
        """The largest change in the parameters that decide when EM stops."""
        ...

    def objective(self, params: P) -> float:
        return self.e_step(params).objective

    def prior(self, params: P) -> float:
        """The part of the objective that is not log L."""
        return 0.0


@dataclass(frozen=True)
class Step(Generic[H]):
    """One step of a run. An "adjust" or a "move" is not EM, and `note` says what it did."""

    kind: Literal["start", "E", "adjust", "M", "move"]
    name: str  # in English, which the player translates
    iteration: int
    params: int  # index in Trace.params of the parameters after this step
    source: int | None = None  # index of the parameters that this step's hidden variables came from
    adjusted: int = 0  # how many of the model's adjustments those have been through
    note: str = ""
    hidden: H | None = None  # only for a move that sets the hidden variables itself


@dataclass(frozen=True, eq=False)
class Trace(Generic[P, H]):
    """A finished run. It keeps the parameters; hidden variables are large, so it recomputes those."""

    model: Model[P, H]
    params: tuple[P, ...]  # params[0] is the start
    objective: Floats  # objective[i] belongs to params[i]
    steps: tuple[Step[H], ...]
    stop: Literal["converged", "max_iter"]
    tol: float
    until: Until = "parameters"

    @property
    def converged(self) -> bool:
        return self.stop == "converged"

    @property
    def iterations(self) -> int:
        return self.steps[-1].iteration

    def hidden(self, step: Step[H]) -> H | None:
        """The hidden variables as they stand after a step; None before the first E-step."""
        if step.source is None:
            return step.hidden
        return adjusted(self.model, self.model.e_step(self.params[step.source]).hidden, step.adjusted)

    def each_hidden(self, steps: Iterable[Step[H]]) -> Iterator[H | None]:
        """`hidden` for each step. An adjustment goes on from the step before it, and so needs no E-step of its own."""
        hidden, reached = None, None
        for step in steps:
            if hidden is not None and reached == (step.source, step.adjusted - 1):
                hidden = self.model.adjustments[step.adjusted - 1].apply(hidden)
            else:
                hidden = self.hidden(step)
            reached = step.source, step.adjusted
            yield hidden

    def moved(self, name: str, note: str, params: P, hidden: H | None = None) -> "Trace[P, H]":
        """This run, followed by a named jump to other parameters."""
        step = Step("move", name, self.iterations, len(self.params), note=note, hidden=hidden)
        objective = frozen([*self.objective, self.model.objective(params)])
        return replace(self, params=(*self.params, params), objective=objective, steps=(*self.steps, step))

    def resumed(self, max_iter: int, tol: float, on_iteration: OnIteration | None = None) -> "Trace[P, H]":
        """This run, followed by EM from its last parameters. `on_iteration` counts the new iterations from 1."""
        if max_iter < 0 or not tol >= 0:
            raise InputError(tr("The number of iterations and the tolerance ε must be 0 or more."))
        limits.check(max_iter, limits.ITERATIONS, tr_in("counted", "iterations"))
        params, objective, steps = list(self.params), list(self.objective[:-1]), list(self.steps)
        adjustments = self.model.adjustments
        stop: Literal["converged", "max_iter"] = "max_iter"
        for done in range(1, max_iter + 1):
            old_objective, _, new = iterate(self.model, params[-1])
            i, old = steps[-1].iteration + 1, len(params) - 1
            steps.append(Step("E", phrase("E-step"), i, old, old))
            steps += [Step("adjust", a.name, i, old, old, n, a.note) for n, a in enumerate(adjustments, 1)]
            steps.append(Step("M", phrase("M-step"), i, old + 1, old, len(adjustments)))
            params.append(new)
            objective.append(old_objective)
            if on_iteration:
                on_iteration(done)
            if self._change(params[old], old_objective, new) < tol:
                stop = "converged"
                break
        objective.append(self.model.objective(params[-1]))
        return Trace(self.model, tuple(params), frozen(objective), tuple(steps), stop, tol, self.until)

    def _change(self, old: P, old_objective: float, new: P) -> float:
        """How much an iteration changed what `until` watches."""
        model = self.model
        if self.until == "likelihood":  # log L = objective − prior
            return abs((model.objective(new) - model.prior(new)) - (old_objective - model.prior(old)))
        return model.change(old, new) if self.until == "parameters" else inf


def iterate(model: Model[P, H], params: P) -> Iteration[P, H]:
    """EM itself: one iteration from `params`."""
    hidden, objective = model.e_step(params)
    hidden = adjusted(model, hidden)
    return Iteration(objective, hidden, model.m_step(hidden))


def adjusted(model: Model[P, H], hidden: H, count: int | None = None) -> H:
    """The hidden variables after the model's adjustments, or after only the first `count` of them."""
    for adjustment in model.adjustments[:count]:
        hidden = adjustment.apply(hidden)
    return hidden


def run(
    model: Model[P, H],
    start: P,
    max_iter: int,
    tol: float,
    on_iteration: OnIteration | None = None,
    *,
    until: Until = "parameters",
) -> Trace[P, H]:
    """Run EM until the model's `change` is under `tol`, or for `max_iter` iterations.

    With until="likelihood" it is the change in log L that must be under `tol`. With until="iterations" EM makes all
    `max_iter` of them. `on_iteration` is called after each iteration with its number, from 1.
    """
    if until not in get_args(Until):
        raise InputError(tr('The stopping rule `until` must be "parameters", "likelihood" or "iterations".'))
    first: Step[H] = Step("start", phrase("Start"), 0, 0)
    begun = Trace(model, (start,), frozen([model.objective(start)]), (first,), "max_iter", tol, until)
    return begun.resumed(max_iter, tol, on_iteration)
