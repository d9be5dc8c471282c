"""What a row of a run's table would hold after each known slip, and so which slips a run can reveal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from emcore import motif, rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, Ints, safe_log
from emcore.course import slips
from emcore.course.code_check.iterations import columns, parameter_row
from emcore.course.code_check.student_table import SINGLE_PRECISION
from emcore.course.slips import Slip
from emcore.labs.motif.practice.slips import (
    LAST_WINDOW,
    NO_BACKGROUND,
    OFF_BY_ONE,
    SITES_IN_BACKGROUND,
    moved_windows,
    slipped_tables,
    slipped_zs,
)
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.zeros import log_likelihoods
from emcore.labs.registry import Scenario
from emcore.labs.rnaseq.practice.slips import (
    COUNTS_LEFT_OUT,
    LENGTH_LEFT_OUT,
    LENGTH_MULTIPLIED,
    scaled_rows,
    slipped_alphas,
    slipped_lambdas,
    slipped_rhos,
)
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.player.figures import params_steps
from emcore.presets import presets
from emcore.runs import Run, run_of

FINE = 1e-6  # the last place of a table that is written finely enough

LOG_BASE = Slip("Another logarithm", "Use the natural logarithm.")
NO_PRIOR = Slip("Prior left out", "The objective adds β Σ log p, over the PWM and the background.")
PRIOR_ADDED = Slip("Prior added", "With β Σ log p added, that is the objective. Name its column “objective”.")
NO_WINDOW_PRIOR = Slip("1/m left out", "Each of a sequence's m windows has the prior probability 1/m.")
FIXED_BACKGROUND = Slip("Background not updated", "The M-step recounts the background as well as the PWM.")
FIXED_RATE = Slip("Rate of sites not updated", "The M-step also sets γ or π, from the sum of Z.")
NO_CAP = Slip("A step left out", "This run changes Z between its E-step and its M-step. See the step in the player.")

E_STEP, M_STEP, RHO, SCORE = "E-step", "M-step", "ρ", "objective"


class Fault(NamedTuple):
    """A slip in one part of a program. A run may reveal it in one part and not in another."""

    slip: Slip
    part: str


class Reference:
    """A run's table. With `likelihood`, a motif run's last column is log L, which lacks the prior."""

    def __init__(self, run: Run, likelihood: bool = False) -> None:
        self.run, self.steps = run, params_steps(run.trace)
        self.names, self.values = columns(run)
        self.likelihood = likelihood
        if likelihood and isinstance(run, MotifRun):
            self.values[:, -1] = log_likelihoods(run)
        self.names[-1] = "log_likelihood" if likelihood else "objective"

    def slipped(self, i: int) -> Iterator[tuple[Fault, Floats]]:
        """(C,) row i after each fault, if all was right until then. NaN is a cell that the fault says nothing about."""
        yield from self._rnaseq(self.run, i) if isinstance(self.run, RnaSeqRun) else self._motif(self.run, i)
        for base in (2, 10):
            yield Fault(LOG_BASE, SCORE), self._scored(i, self.values[i, -1] / np.log(base))

    def _scored(self, i: int, score: float) -> Floats:
        return np.append(self.values[i, :-1], score)

    def _rnaseq(self, run: RnaSeqRun, i: int) -> Iterator[tuple[Fault, Floats]]:
        problem, lengths, now = run.problem, run.problem.effective_lengths, run.trace.params[i].alpha

        def score(alpha: Floats) -> float:
            return float(problem.counts @ safe_log(problem.weights @ alpha))

        for slip, rho in slipped_rhos(now, lengths).items():
            yield Fault(slip, RHO), np.concatenate([now, rho, self.values[i, -1:]])
        yield Fault(LENGTH_LEFT_OUT, SCORE), self._scored(i, score(now * lengths))
        yield Fault(LENGTH_MULTIPLIED, SCORE), self._scored(i, score(now * lengths**2))
        yield Fault(COUNTS_LEFT_OUT, SCORE), self._scored(i, safe_log(problem.weights @ now).sum())
        if self.steps[i].kind == "M":
            lambdas = slipped_lambdas(problem, run.trace.params[i - 1].alpha)
            alphas = {Fault(slip, E_STEP): problem.counts @ lam / problem.n_reads for slip, lam in lambdas.items()}
            right = scaled_rows(lambdas[slips.NOT_NORMALISED])
            alphas |= {Fault(slip, M_STEP): alpha for slip, alpha in slipped_alphas(problem, right).items()}
            for fault, alpha in alphas.items():
                yield fault, np.append(parameter_row(rnaseq.Params(alpha, lengths)), score(alpha))

    def _motif(self, run: MotifRun, i: int) -> Iterator[tuple[Fault, Floats]]:
        model, now, ours = run.model, run.trace.params[i], self.values[i, -1]
        scoring = replace(model, pseudocount=0) if self.likelihood else model
        prior = model.prior(now) if self.likelihood else -model.prior(now)
        yield Fault(PRIOR_ADDED if self.likelihood else NO_PRIOR, SCORE), self._scored(i, ours + prior)
        if model.kind == "oops":
            without_m = ours + np.log(model.windows.per_sequence).sum()
            yield Fault(NO_WINDOW_PRIOR, SCORE), self._scored(i, without_m)
            yield Fault(NO_WINDOW_PRIOR, SCORE), self._scored(i, without_m + prior)
        log_totals = model.posterior(now)[1].sum()
        for slip, _, slipped_totals in _slipped_posteriors(model, now):
            yield Fault(slip, SCORE), self._scored(i, ours - log_totals + slipped_totals)
        if self.steps[i].kind == "M":
            for fault, params in _slipped_iterations(model, run.trace.params[i - 1], now):
                yield fault, np.append(parameter_row(params), scoring.objective(params))

    def effects(self, rows: Iterable[int]) -> dict[Fault, dict[int, Floats]]:
        """How far each fault moves the cells (C,) of some of these rows, beyond what single precision would.

        The first rows, where EM moves most, stand for the rest, with the middle one and the last.
        """
        plain = [i for i in rows if self.steps[i].kind != "move"]
        found: dict[Fault, dict[int, Floats]] = {}
        for i in sorted({*plain[:4], *plain[len(plain) // 2 :][:1], *plain[-1:]}):
            ours = np.where(np.isfinite(self.values[i]), self.values[i], np.nan)
            for fault, row in self.slipped(i):
                moved = np.nan_to_num(np.abs(row - ours) - SINGLE_PRECISION * np.maximum(np.abs(ours), 1))
                by_row = found.setdefault(fault, {})
                by_row[i] = np.maximum(by_row.get(i, 0), moved)
        return found

    def reveals(self) -> dict[Fault, bool]:
        """For each fault that a program for this run could have, whether it would change the table."""
        effects = self.effects(range(len(self.steps)))
        return {fault: any((moved > FINE).any() for moved in rows.values()) for fault, rows in effects.items()}


def _slipped_posteriors(model: motif.MotifModel, params: motif.Params) -> Iterator[tuple[Slip, Floats, float]]:
    """Z and the sum of the logs of its denominators, after each slip that changes both."""
    windows = model.windows
    z, log_totals = model.posterior(replace(params, background=np.ones_like(params.background)))
    yield NO_BACKGROUND, z, log_totals.sum()
    if (shorter := _without_last_windows(model)) is not None:
        z = np.zeros(len(windows))
        z[shorter[1]], log_totals = shorter[0].posterior(params)
        yield LAST_WINDOW, z, log_totals.sum()
    if model.kind == "zoops":
        # Without 1/m, Z_ij = γ R_ij / (1 − γ + γ Σ_j R_ij)
        log_site = safe_log(params.rate) + model.log_ratios(params)
        log_totals = np.logaddexp(safe_log(1 - params.rate), np.logaddexp.reduceat(log_site, windows.first))
        yield NO_WINDOW_PRIOR, np.exp(log_site - windows.spread(log_totals)), log_totals.sum()


def _without_last_windows(model: motif.MotifModel) -> tuple[motif.MotifModel, Ints] | None:
    """The model of a program that stops one window early, and the windows that it keeps, if there are any."""
    windows = model.windows
    kept = np.flatnonzero(windows.start < windows.spread(windows.max_by_sequence(windows.start * 1.0)))
    return (replace(model, windows=windows.only(kept)), kept) if kept.size else None


def _slipped_iterations(
    model: motif.MotifModel, before: motif.Params, now: motif.Params
) -> Iterator[tuple[Fault, motif.Params]]:
    """The parameters that follow `before` after each fault. `now` is what follows without one."""

    def adjusted(z: Floats, model: motif.MotifModel = model) -> Floats:
        for adjustment in model.adjustments:
            z = adjustment.apply(z)
        return z

    plain = model.e_step(before).hidden
    z = adjusted(plain)
    if model.adjustments:
        yield Fault(NO_CAP, E_STEP), model.m_step(plain)
    for slip, table in slipped_tables(model, z):
        if slip != slips.WINNER:
            background = table[0] if model.fit_background else now.background
            yield Fault(slip, M_STEP), motif.Params(table[1:], background, now.rate)
    if model.fit_background:  # TCM counts its background over windows, and not over sequences
        yield Fault(SITES_IN_BACKGROUND, M_STEP), replace(now, background=model.m_step(0 * z).background)
    yield Fault(FIXED_BACKGROUND, M_STEP), replace(now, background=before.background)
    if model.kind != "oops":
        yield Fault(FIXED_RATE, M_STEP), replace(now, rate=before.rate)
    wrong_zs = [(slip, wrong) for slip, wrong, _ in _slipped_posteriors(model, before)]
    for slip, wrong in [*wrong_zs, *slipped_zs(model, before)]:
        yield Fault(slip, E_STEP), model.m_step(adjusted(wrong))
    if (shorter := _without_last_windows(model)) is not None:  # TCM then counts its background over fewer windows too
        fewer = shorter[0]
        yield Fault(LAST_WINDOW, E_STEP), fewer.m_step(adjusted(fewer.e_step(before).hidden, fewer))
    for moved in moved_windows(model.windows, z):
        yield Fault(OFF_BY_ONE, E_STEP), model.m_step(moved)


@cache
def _revealed_by(scenario: Scenario) -> frozenset[Fault]:
    reveals = Reference(run_of(sc.changed(scenario, max_iter=3))).reveals()
    return frozenset(fault for fault, revealed in reveals.items() if revealed)


def revealing_example(lab: str, faults: Iterable[Fault]) -> str | None:
    """The title of a lab's first example that reveals all of these faults, if there is one."""
    wanted = {Fault(NO_PRIOR, SCORE) if fault.slip == PRIOR_ADDED else fault for fault in faults}
    return next((title for title, preset in presets(lab).items() if wanted <= _revealed_by(preset.scenario)), None)
