"""Estimates in the format of salmon's quant.sf."""

import numpy as np

from emcore.io.spreadsheets import write_table
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.solver.estimate import Fit, fit


def quant_sf(fit: Fit) -> str:
    """Tab-separated estimates. If some counts lie on a ridge or a near-ridge, four more columns give the ranges."""
    problem = fit.problem
    header = ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]
    columns = [problem.effective_lengths, 1e6 * fit.rho, fit.counts]
    if fit.ridges:
        header += ["TPMLow", "TPMHigh", "NumReadsLow", "NumReadsHigh"]
        columns += [*(1e6 * fit.ranges("rho").T), *fit.ranges("counts").T]
    lengths = [int(length) if length.is_integer() else length for length in problem.lengths.tolist()]
    return write_table(header, zip(problem.names, lengths, *np.round(columns, 6).tolist(), strict=True), sep="\t")


def fitted_quant_sf(problem: Problem) -> str:
    """`quant_sf` of a problem's fit."""
    return quant_sf(fit(problem))
