"""A motif run as a student's program would make it, with and without slips."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from emcore import em, motif
from emcore.arrays import Floats, Ints, safe_log
from emcore.course import slips
from emcore.course.slips import E_STEP, M_STEP, SCORE, Fault, Slip
from emcore.labs.motif.practice.slips import (
    LAST_WINDOW,
    NO_BACKGROUND,
    OFF_BY_ONE,
    SITES_IN_BACKGROUND,
    before_last,
    moved_windows,
    slipped_tables,
    slipped_zs,
)
from emcore.labs.motif.practice.snippet import snippet
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.zeros import log_likelihoods, with_exact_zeros
from emcore.labs.protocol import InCode
from emcore.language import phrase, tr, tr_in
from emcore.player.figures import params_steps

NO_PRIOR = Slip(phrase("Prior left out"), phrase("The objective adds β Σ log p, over the PWM and the background."))
PRIOR_ADDED = Slip(
    phrase("Prior added"), phrase("With β Σ log p added, that is the objective. Name its column “objective”.")
)
NO_WINDOW_PRIOR = Slip(phrase("1/m left out"), phrase("Each of a sequence's m windows has the prior probability 1/m."))
FIXED_BACKGROUND = Slip(
    phrase("Background not updated"), phrase("The M-step recounts the background as well as the PWM.")
)
FIXED_RATE = Slip(phrase("Rate of sites not updated"), phrase("The M-step also sets γ or π, from the sum of Z."))
NO_CAP = Slip(
    phrase("A step left out"),
    phrase("This run changes Z between its E-step and its M-step. See the step in the player."),
)


def _parameter_row(params: motif.Params) -> Floats:
    return np.concatenate([params.pwm.ravel(), params.background, [] if params.rate is None else [params.rate]])


@dataclass(frozen=True)
class MotifInCode(InCode):
    run: MotifRun

    def column_names(self) -> list[str]:
        run = self.run
        alphabet, rate = run.model.windows.alphabet, {"oops": [], "zoops": ["gamma"], "tcm": ["pi"]}[run.model.kind]
        names = [f"p_{letter}_{k + 1}" for k in range(run.model.windows.width) for letter in alphabet]
        return names + [f"background_{letter}" for letter in alphabet] + rate + ["objective"]

    def rows(self) -> Iterator[Floats]:
        trace = with_exact_zeros(self.run).trace
        return map(np.append, map(_parameter_row, trace.params), trace.objective)

    def log_likelihoods(self) -> Floats:
        return log_likelihoods(self.run)

    def settings(self) -> str:
        model = self.run.model
        parts = [
            model.kind.upper(),
            f"W = {model.windows.width}",
            tr("β = {beta:g} for each letter", beta=model.pseudocount),
        ]
        parts += [tr("both strands") if model.windows.both_strands else tr("one strand")]
        unfitted = tr("a background that stays as in row 0") if model.held_background else tr("a uniform background")
        parts += [tr("a fitted background") if model.fit_background else unfitted]
        parts += [tr(step.name).lower() for step in model.adjustments]
        return tr("This run uses {settings}.", settings=tr_in("between the items of a list", ", ").join(parts))

    def unchecked(self) -> str:
        if self.run.scenario.gibbs:
            return tr(
                "This check is for EM. A Gibbs sampler's numbers depend on its random draws, so yours would differ."
            )
        if not self.run.model.context.independent:
            return tr("This check is for a background of independent letters. Choose one under “Model and stopping”.")
        return ""

    def snippet(self) -> str:
        return snippet(self.run)

    def data_file(self) -> tuple[str, str]:
        sequences = self.run.model.windows.sequences
        records = zip(sequences.names, sequences.letters, strict=True)
        return "sequences.fa", "".join(f">{' '.join(name.split())}\n{letters}\n" for name, letters in records)

    def in_objective(self, fault: Fault) -> Fault:
        return Fault(NO_PRIOR, SCORE) if fault.slip == PRIOR_ADDED else fault

    def slipped(self, i: int, right: Floats, likelihood: bool) -> Iterator[tuple[Fault, Floats]]:
        run = self.run
        model, now, ours = run.model, run.trace.params[i], right[-1]
        scoring = replace(model, pseudocount=0) if likelihood else model
        prior = model.prior(now) if likelihood else -model.prior(now)
        yield Fault(PRIOR_ADDED if likelihood else NO_PRIOR, SCORE), np.append(right[:-1], ours + prior)
        if model.kind == "oops":
            without_m = ours + np.log(model.windows.per_sequence).sum()
            yield Fault(NO_WINDOW_PRIOR, SCORE), np.append(right[:-1], without_m)
            yield Fault(NO_WINDOW_PRIOR, SCORE), np.append(right[:-1], without_m + prior)
        log_totals = model.posterior(now)[1].sum()
        for slip, _, slipped_totals in _slipped_posteriors(model, now):
            yield Fault(slip, SCORE), np.append(right[:-1], ours - log_totals + slipped_totals)
        if params_steps(run.trace)[i].kind == "M":
            for fault, params in _slipped_iterations(model, run.trace.params[i - 1], now):
                yield fault, np.append(_parameter_row(params), scoring.objective(params))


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
    kept = np.flatnonzero(before_last(windows))
    return (replace(model, windows=windows.only(kept)), kept) if kept.size else None


def _slipped_iterations(
    model: motif.MotifModel, before: motif.Params, now: motif.Params
) -> Iterator[tuple[Fault, motif.Params]]:
    """The parameters that follow `before` after each fault. `now` is what follows without one."""
    plain = model.e_step(before).hidden
    z = em.adjusted(model, plain)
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
        yield Fault(slip, E_STEP), model.m_step(em.adjusted(model, wrong))
    if (shorter := _without_last_windows(model)) is not None:  # TCM then counts its background over fewer windows too
        fewer = shorter[0]
        yield Fault(LAST_WINDOW, E_STEP), fewer.m_step(em.adjusted(fewer, fewer.e_step(before).hidden))
    for moved in moved_windows(model.windows, z):
        yield Fault(OFF_BY_ONE, E_STEP), model.m_step(moved)
