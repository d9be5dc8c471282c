"""An RNA-seq run as a student's program would make it, with and without slips."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from emcore import rnaseq
from emcore.arrays import Floats, Ints, safe_log
from emcore.course import slips
from emcore.course.slips import E_STEP, M_STEP, SCORE, Fault
from emcore.io.spreadsheets import write_table
from emcore.labs.protocol import InCode
from emcore.labs.rnaseq.practice.slips import (
    COUNTS_LEFT_OUT,
    LENGTH_LEFT_OUT,
    LENGTH_MULTIPLIED,
    WEIGHTS_LEFT_OUT,
    scaled_rows,
    slipped_alphas,
    slipped_lambdas,
    slipped_rhos,
)
from emcore.labs.rnaseq.practice.snippet import snippet
from emcore.labs.rnaseq.run import RnaSeqRun, y_of
from emcore.labs.rnaseq.stage.frames import drawn_part, largest
from emcore.language import tr
from emcore.player.figures import params_steps

MOST_NUMBERS = 500_000  # in a download, which is then about 11 MB
MOST_DATA_CELLS = 1_000_000
RHO = "ρ"  # the part of a program that converts α


def _parameter_row(params: rnaseq.Params) -> Floats:
    return np.concatenate([params.alpha, params.rho])


@dataclass(frozen=True)
class RnaSeqInCode(InCode):
    run: RnaSeqRun

    def column_names(self) -> list[str]:
        return [f"{share}_{name}" for share in ("alpha", "rho") for name in self.run.problem.names] + ["log_likelihood"]

    def rows(self) -> Iterator[Floats]:
        return map(np.append, map(_parameter_row, self.run.trace.params), self.run.trace.objective)

    def log_likelihoods(self) -> Floats:
        return self.run.trace.objective

    def settings(self) -> str:
        if self.run.problem.is_weighted and not self.run.problem.has_tool_weights:
            return tr("The start is α in row 0. Each read's weights y multiply α / l̃ in the E-step and in log L.")
        return tr("The start is α in row 0.")

    def snippet(self) -> str:
        return snippet(self.run)

    def data_file(self) -> tuple[str, str] | None:
        problem = self.run.problem
        if problem.y.max() > 1 + 1e-9 or problem.has_tool_weights or np.prod(problem.weights.shape) > MOST_DATA_CELLS:
            return None
        fits, counts = y_of(problem).astype(float if problem.is_weighted else int).tolist(), problem.counts.tolist()
        rows = [[f"r{f}", *row, count] for f, (row, count) in enumerate(zip(fits, counts, strict=True), 1)]
        lengths = ["effective length", *problem.effective_lengths.tolist(), None]
        return "reads.csv", write_table(["read", *problem.names, "count"], [lengths, *rows])

    def slipped(self, i: int, right: Floats, likelihood: bool) -> Iterator[tuple[Fault, Floats]]:
        run = self.run
        problem, lengths, now = run.problem, run.problem.effective_lengths, run.trace.params[i].alpha

        def score(alpha: Floats) -> float:
            return float(problem.counts @ safe_log(problem.weights @ alpha))

        for slip, rho in slipped_rhos(now, lengths).items():
            yield Fault(slip, RHO), np.concatenate([now, rho, right[-1:]])
        yield Fault(LENGTH_LEFT_OUT, SCORE), np.append(right[:-1], score(now * lengths))
        yield Fault(LENGTH_MULTIPLIED, SCORE), np.append(right[:-1], score(now * lengths**2))
        yield Fault(COUNTS_LEFT_OUT, SCORE), np.append(right[:-1], safe_log(problem.weights @ now).sum())
        if problem.is_weighted:
            yield (
                Fault(WEIGHTS_LEFT_OUT, SCORE),
                np.append(right[:-1], problem.counts @ safe_log((problem.weights > 0) @ (now / lengths))),
            )
        if params_steps(run.trace)[i].kind == "M":
            lambdas = slipped_lambdas(problem, run.trace.params[i - 1].alpha)
            alphas = {Fault(slip, E_STEP): problem.counts @ lam / problem.n_reads for slip, lam in lambdas.items()}
            right_lambda = scaled_rows(lambdas[slips.NOT_NORMALISED])
            alphas |= {Fault(slip, M_STEP): alpha for slip, alpha in slipped_alphas(problem, right_lambda).items()}
            for fault, alpha in alphas.items():
                yield fault, np.append(_parameter_row(rnaseq.Params(alpha, lengths)), score(alpha))

    def _transcripts_that_fit(self) -> int:
        return MOST_NUMBERS // (2 * len(self.run.trace.params))

    def download_label(self) -> str:
        if (count := self._transcripts_that_fit()) < (total := len(self.run.problem.names)):
            return tr("Every iteration, for {n:,} of the {total:,} transcripts (CSV)", n=count, total=total)
        return super().download_label()

    def download_columns(self) -> Ints:
        """Of a giant group, those of the drawn transcripts and then of the largest."""
        priority = self.run.trace.params[-1].alpha.copy()
        priority[drawn_part(self.run)[0]] = np.inf
        chosen, size = largest(priority, self._transcripts_that_fit()), len(priority)
        return np.concatenate([chosen, size + chosen, [2 * size]])
