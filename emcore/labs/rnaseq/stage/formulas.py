"""The formulas of λ, α and ρ."""

from functools import partial

import numpy as np

from emcore.labs.rnaseq.run import is_weighted
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.player.formulas import (
    OVER,
    TIMES,
    Formula,
    Sheet,
    Slots,
    added,
    constant,
    equal,
    fraction,
    sum_over,
    symbol,
)

MOST_TERMS = 5  # a longer sum is shown as its total
LENGTH = '<mover accent="true"><mi>l</mi><mo stretchy="false">~</mo></mover>'


def length(tag: str) -> str:
    return symbol("l", tag).replace("<mi>l</mi>", LENGTH)


def lambda_sheet(frames: Frames) -> Sheet:
    problem, tags = frames.run.problem, frames.tags
    lengths, sizes = problem.effective_lengths[frames.transcripts], np.diff(problem.weights.indptr)[frames.classes]
    weighted = is_weighted(problem)
    in_rho = frames.run.scenario.form == "rho" and not weighted
    # Iteration i's E-step works from the parameters of iteration i − 1.
    alpha, rho, per_place = (np.roll(values, 1, axis=0) for values in (frames.alpha, frames.rho, frames.per_place))
    slot = Slots(alpha=alpha, rho=rho, lam=frames.lam, total=frames.totals / (per_place[:, None] if in_rho else 1))

    def term(f: int, k: int) -> str:
        if weighted:
            return constant(frames.weights[f, k]) + TIMES + slot("alpha", k)
        return slot("rho", k) if in_rho else slot("alpha", k) + OVER + constant(lengths[k])

    def general(tag: str) -> str:
        if weighted:
            return symbol("w", tag) + symbol("α", tag)
        return symbol("ρ", tag) if in_rho else symbol("α", tag) + OVER + length(tag)

    what = "share of molecules" if in_rho else "share of reads per starting place"
    what = "share of reads times the tool's weight" if weighted else what
    cells = {}
    for f, read in enumerate(frames.class_names):
        members = np.flatnonzero(frames.weights[f]).tolist()
        few = len(members) == sizes[f] <= MOST_TERMS
        total = added(members, partial(term, f)) if few else slot("total", f)
        for k, name in enumerate(frames.names):
            if k in members:
                working = equal(fraction(general(tags[k]), sum_over(general("i"))), fraction(term(f, k), total))
                words = f"E-step: {name}'s {what}, out of the sum of those over the transcripts i that fit this read."
            else:
                working, words = (
                    fraction(constant(0), total),
                    f"This read does not fit {name}, so none of it goes there.",
                )
            cells[f"lam:{f}:{k}"] = Formula(symbol("λ", read, tags[k]), working, slot("lam", f, k), words)
    return slot.sheet(frames.run.trace, "hidden", cells)


def share_sheet(frames: Frames) -> Sheet:
    problem, size = frames.run.problem, len(frames.names)
    lengths, n, total = problem.effective_lengths[frames.transcripts], problem.counts[frames.classes], problem.n_reads
    few = size == len(problem.names) <= MOST_TERMS
    per_place = frames.per_place
    arrays = {"reads": frames.alpha * total, "places": per_place, "per_place": per_place * total, "mean": 1 / per_place}
    slot = Slots(alpha=frames.alpha, rho=frames.rho, lam=frames.lam, **arrays)

    def counted(k: int) -> str:
        classes = np.flatnonzero(frames.weights[:, k]).tolist()
        if not frames.whole or len(classes) > MOST_TERMS + 1:
            return slot("reads", k)
        return added(classes, lambda f: (constant(n[f]) + TIMES if n[f] != 1 else "") + slot("lam", f, k))

    def converted(name: str, operator: str, k: int, denominator: str) -> str:
        def term(i: int) -> str:
            return slot(name, i) + operator + constant(lengths[i])

        return fraction(term(k), added(range(size), term) if few else slot(denominator))

    def rule(letter: str, operator: str, tag: str) -> str:
        return fraction(
            symbol(letter, tag) + operator + length(tag), sum_over(symbol(letter, "i") + operator + length("i"))
        )

    cells = {}
    for k, (tag, name) in enumerate(zip(frames.tags, frames.names, strict=True)):
        if frames.run.scenario.form == "alpha":
            alpha = equal(fraction(sum_over(symbol("λ", "f", tag)), symbol("N")), fraction(counted(k), constant(total)))
            alpha_words = f"M-step: the fractions of reads that {name} was given, out of all N reads."
            rho = equal(rule("α", OVER, tag), converted("alpha", OVER, k, "places"))
            rho_words = "From reads to molecules: a long transcript gives more reads a copy, so divide by its length."
        else:
            rho = equal(rule("X", OVER, tag), converted("reads", OVER, k, "per_place"))
            rho_words = f"M-step: X is the sum of {name}'s λ. Dividing by length turns those reads into molecules."
            alpha = equal(rule("ρ", TIMES, tag), converted("rho", TIMES, k, "mean"))
            alpha_words = (
                "From molecules to reads: a long transcript gives more reads a copy, so multiply by its length."
            )
        cells[f"share:0:{k}"] = Formula(symbol("α", tag), alpha, slot("alpha", k), alpha_words)
        cells[f"share:1:{k}"] = Formula(symbol("ρ", tag), rho, slot("rho", k), rho_words)
    return slot.sheet(frames.run.trace, "params", cells)
