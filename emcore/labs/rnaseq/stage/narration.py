"""What each half-step of the isoform model did, in a sentence and in formulas."""

import numpy as np

from emcore.errors import listed
from emcore.labs.rnaseq.run import is_weighted
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.player.formulas import from_to, percent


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
