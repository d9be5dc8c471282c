"""The formulas of λ, α and ρ."""

from functools import partial

import numpy as np

from emcore.labs.rnaseq.stage.frames import Frames
from emcore.language import tr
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
    term,
)

MOST_TERMS = 5  # a longer sum is shown as its total
LENGTH = '<mover accent="true"><mi>l</mi><mo stretchy="false">~</mo></mover>'


def length(tag: str) -> str:
    return symbol("l", tag).replace("<mi>l</mi>", LENGTH)


def lambda_sheet(frames: Frames) -> Sheet:
    problem, tags = frames.run.problem, frames.tags
    lengths, sizes = problem.effective_lengths[frames.transcripts], np.diff(problem.weights.indptr)[frames.classes]
    of_tool, y = problem.has_tool_weights, frames.y
    in_rho = frames.run.scenario.form == "rho" and not of_tool
    # Iteration i's E-step works from the parameters of iteration i − 1.
    alpha, rho, per_place = (np.roll(values, 1, axis=0) for values in (frames.alpha, frames.rho, frames.per_place))
    slot = Slots(alpha=alpha, rho=rho, lam=frames.lam, total=frames.totals / (per_place[:, None] if in_rho else 1))

    def level(f: int, k: int) -> str:
        if of_tool:
            return term(f"piece:{f}:{k}", constant(frames.weights[f, k])) + TIMES + term(f"area:{k}", slot("alpha", k))
        per_place = term(f"area:{k}", slot("alpha", k)) + OVER + term(f"width:{k}", constant(lengths[k]))
        weight = term(f"fit:{f}:{k}", constant(y[f, k])) + TIMES if problem.is_weighted else ""
        return weight + term(f"level:{k}", slot("rho", k) if in_rho else per_place)

    def general(tag: str) -> str:
        if of_tool:
            return symbol("w", tag) + symbol("α", tag)
        weight = symbol("y", tag) if problem.is_weighted else ""
        return weight + (symbol("ρ", tag) if in_rho else symbol("α", tag) + OVER + length(tag))

    meaning = tr("E-step: {name}'s level, out of the levels of all the transcripts i that fit this read.")
    if of_tool:
        meaning = tr(
            "E-step: {name}'s share of reads times the tool's weight, out of the sum of those over all that fit."
        )
    elif problem.is_weighted:
        meaning = tr(
            "E-step: {name}'s level times this read's weight y for it, out of the sum of those over all that fit."
        )
    cells = {}
    for f, read in enumerate(frames.class_names):
        members = np.flatnonzero(frames.weights[f]).tolist()
        few = len(members) == sizes[f] <= MOST_TERMS
        total = added(members, partial(level, f)) if few else term(f"block:{f}", slot("total", f))
        for k, name in enumerate(frames.names):
            if k in members:
                rule = fraction(term(f"level:{k}", general(tags[k])), term(f"block:{f}", sum_over(general("i"))))
                working = equal(rule, fraction(level(f, k), total))
                words = meaning.format(name=name)
            else:
                working = fraction(constant(0), total)
                words = tr("This read does not fit {name}, so none of it goes there.", name=name)
            piece = partial(term, f"piece:{f}:{k}")
            lam = symbol("λ", read if frames.classes_are_named else "f", tags[k])
            cells[f"lam:{f}:{k}"] = Formula(piece(lam), working, piece(slot("lam", f, k)), words)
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
            return term(f"area:{k}", slot("reads", k))

        def piece(f: int) -> str:
            reads = term(f"block:{f}", constant(n[f])) + TIMES if n[f] != 1 else ""
            return term(f"piece:{f}:{k}", reads + slot("lam", f, k))

        return added(classes, piece)

    def converted(name: str, operator: str, k: int, denominator: str) -> str:
        given, made = ("level", "area") if name == "rho" else ("area", "level")

        def one(i: int) -> str:
            width = term(f"width:{i}", constant(lengths[i]))
            return term(f"{made}:{i}", term(f"{given}:{i}", slot(name, i)) + operator + width)

        return fraction(one(k), added(range(size), one) if few else slot(denominator))

    def rule(letter: str, operator: str, tag: str) -> str:
        return fraction(
            symbol(letter, tag) + operator + length(tag), sum_over(symbol(letter, "i") + operator + length("i"))
        )

    cells = {}
    for k, (tag, name) in enumerate(zip(frames.tags, frames.names, strict=True)):
        if frames.run.scenario.form == "alpha":
            general = fraction(term(f"area:{k}", sum_over(symbol("λ", "f", tag))), term("all", symbol("N")))
            alpha = equal(general, fraction(counted(k), term("all", constant(total))))
            alpha_words = tr("M-step: the fractions of reads that {name} was given, out of all N reads.", name=name)
            rho = equal(rule("α", OVER, tag), converted("alpha", OVER, k, "places"))
            rho_words = tr(
                "From reads to molecules: a long transcript gives more reads a copy, so divide by its length."
            )
        else:
            rho = equal(rule("X", OVER, tag), converted("reads", OVER, k, "per_place"))
            rho_words = tr(
                "M-step: X is the sum of {name}'s λ. Dividing by length turns those reads into molecules.", name=name
            )
            alpha = equal(rule("ρ", TIMES, tag), converted("rho", TIMES, k, "mean"))
            alpha_words = tr(
                "From molecules to reads: a long transcript gives more reads a copy, so multiply by its length."
            )
        area, level = partial(term, f"area:{k}"), partial(term, f"level:{k}")
        cells[f"share:0:{k}"] = Formula(area(symbol("α", tag)), alpha, area(slot("alpha", k)), alpha_words)
        cells[f"share:1:{k}"] = Formula(level(symbol("ρ", tag)), rho, level(slot("rho", k)), rho_words)
    return slot.sheet(frames.run.trace, "params", cells)
