"""What each half-step of the isoform model did, in a sentence and in formulas."""

from functools import partial

import numpy as np

from emcore.errors import listed
from emcore.figures.rnaseq_frames import Frames
from emcore.runs import is_weighted
from emcore.teach.formulas import (
    OVER,
    TIMES,
    Formula,
    Sheet,
    Slots,
    added,
    constant,
    equal,
    fraction,
    from_to,
    percent,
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


def featured(frames: Frames) -> tuple[int, int]:
    """The (class, transcript) that the E-step's sentences follow: a shared class with many reads, and its winner."""
    sizes, counts = np.count_nonzero(frames.weights, axis=1), frames.run.problem.counts[frames.classes]
    final = np.nan_to_num(frames.lam[-1]) + 1e-9 * (frames.weights > 0)
    f = max(range(len(sizes)), key=lambda f: (sizes[f] > 1, counts[f], -sizes[f], round(final[f].max(), 6)))
    return f, int(final[f].argmax())


def e_sentences(frames: Frames) -> list[str]:
    """For iterations 1, 2, …"""
    f, _ = featured(frames)
    problem, members = frames.run.problem, np.flatnonzero(frames.weights[f])
    size, count = np.diff(problem.weights.indptr)[frames.classes[f]], problem.counts[frames.classes[f]]
    if np.diff(problem.weights.indptr).max() == 1:
        return ["Every read fits just one transcript, so each λ is 1 and there is nothing to share out."] * len(
            frames.lam
        )
    names = [frames.names[k] for k in members]
    fitted = listed(names) if size == len(names) and sum(map(len, names)) < 50 else f"the same {size} transcripts"
    subject = f"Read {frames.class_names[f]} fits {fitted}" if count == 1 else f"{count:,.10g} reads fit {fitted}"
    each = "it" if count == 1 else "each"
    otherwise = "explains them better" if is_weighted(problem) else "has more reads for its length"
    sentences = []
    for lam, alpha in zip(frames.lam[1:, f, members], frames.alpha[:-1, members], strict=True):
        top = lam.argmax()
        if size > 1 and lam[top] - 1 / size < 1e-9 and len(names) == size:
            sentences.append(f"{subject}, which are level, so {each} is split evenly.")
        elif lam[top] < 1 - lam.sum():
            sentences.append(f"{subject}, and {names[top]} takes {percent(lam[top])} of {each}.")
        else:
            ahead = (alpha > alpha[top] - 1e-12).sum() == 1
            why = "is ahead" if ahead else otherwise
            sentences.append(f"{subject}, and {names[top]} {why}, so {names[top]} takes {percent(lam[top])} of {each}.")
    return sentences


def sentences(frames: Frames, ending: str) -> list[str]:
    """One for each step. `ending` says why EM stopped."""
    run, total = frames.run, frames.run.problem.n_reads
    letter, shares = ("ρ", frames.rho) if run.scenario.form == "rho" else ("α", frames.alpha)
    guess = {"alpha": "gets the same share of the reads", "rho": "gets the same share of the molecules"}
    begins = guess.get(str(run.scenario.start), "gets the share of the reads that was set for it")
    said = [f"EM starts from a guess: every transcript {begins}. The E-step will share out each read by that guess."]
    reads = "1 read" if total == 1 else f"{total:,.10g} reads"
    movers = np.diff(shares[: run.trace.iterations + 1], axis=0).round(12).argmax(axis=1).tolist()
    for i, (k, expectation) in enumerate(zip(movers, e_sentences(frames), strict=False), 1):
        held = f"{frames.names[k]} was given {frames.alpha[i, k] * total:,.2f} of the {reads}"
        said += [expectation, f"{held}, so its {letter} {from_to(shares[i - 1, k], shares[i, k])}."]
    said[-1] += f" {ending}"
    return said + jump_sentences(frames)


def jump_sentences(frames: Frames) -> list[str]:
    """One if the run ends with a jump. It follows the transcript that was searched for, unless that stays put."""
    step = frames.run.trace.steps[-1]
    if step.kind != "move":
        return []
    before, after = frames.alpha[-2:] * frames.run.problem.n_reads
    moves = np.abs(after - before)
    k = int(np.where((frames.transcripts == frames.run.focus) & (moves >= 0.01), np.inf, moves).argmax())
    return [f"This step is not EM. {step.note} {frames.names[k]} had {before[k]:,.2f} reads, and has {after[k]:,.2f}."]
