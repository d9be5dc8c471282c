"""What each half-step of the isoform model did, in a sentence."""

import numpy as np

from emcore import em
from emcore.arrays import Floats
from emcore.errors import listed
from emcore.labs.rnaseq.stage.frames import Frames
from emcore.language import joined, phrase, tr
from emcore.player.formulas import change, percent

MOST_NAMED = 4  # transcripts in the sentence that ends a run
STARTS = {
    "alpha": phrase("EM starts from a guess: every transcript gets the same share of the reads."),
    "rho": phrase("EM starts from a guess: every transcript gets the same share of the molecules."),
    "typed": phrase("EM starts from a guess: every transcript gets the share of the reads that was set for it."),
}
# For one read, and for several.
SPLITS = {
    "even": (
        phrase("Read {read} fits {fits}, which are level, so it is split evenly."),
        phrase("{count} reads fit {fits}, which are level, so each is split evenly."),
    ),
    "ahead": (
        phrase("Read {read} fits {fits}, and {name} is ahead, so {name} takes {share} of it."),
        phrase("{count} reads fit {fits}, and {name} is ahead, so {name} takes {share} of each."),
    ),
    "higher": (
        phrase("Read {read} fits {fits}, and {name} has more reads for its length, so {name} takes {share} of it."),
        phrase("{count} reads fit {fits}, and {name} has more reads for its length, so {name} takes {share} of each."),
    ),
    "better": (
        phrase("Read {read} fits {fits}, and {name} best, so {name} takes {share} of it."),
        phrase("{count} reads fit {fits}, and {name} best, so {name} takes {share} of each."),
    ),
    "outweighs": (
        phrase("Read {read} fits {best} best, but {name}'s level makes up for that, so {name} takes {share} of it."),
        phrase("{count} reads fit {best} best, but {name}'s level makes up for that, so {name} takes {share} of each."),
    ),
    "plain": (
        phrase("Read {read} fits {fits}, and {name} takes {share} of it."),
        phrase("{count} reads fit {fits}, and {name} takes {share} of each."),
    ),
    "many": (
        phrase("One read fits {size} transcripts, and {name} takes {share} of it."),
        phrase("{count} reads fit the same {size} transcripts, and {name} takes {share} of each."),
    ),
}


def featured(frames: Frames) -> tuple[int, int]:
    """The (class, transcript) that the E-step's sentences follow.

    That is a shared class with many reads, and the transcript that was searched for or else the class's winner.
    """
    problem, focus = frames.run.problem, frames.focus
    sizes, counts = np.diff(problem.weights.indptr)[frames.classes], problem.counts[frames.classes]
    final = np.nan_to_num(frames.lam[-1]) + 1e-9 * (frames.weights > 0)
    has_focus = frames.weights[:, focus] > 0 if focus is not None else np.zeros(len(sizes), dtype=bool)
    f = max(
        range(len(sizes)), key=lambda f: (has_focus[f], sizes[f] > 1, counts[f], -sizes[f], round(final[f].max(), 6))
    )
    return f, focus if focus is not None and has_focus[f] else int(final[f].argmax())


def _taker(frames: Frames, f: int, k: int, iteration: int) -> int:
    return k if k == frames.focus else int(frames.lam[iteration, f].argmax())


def _gainer(frames: Frames, iteration: int) -> int:
    old, new = (frames.rho if frames.run.scenario.form == "rho" else frames.alpha)[iteration - 1 : iteration + 1]
    return int((new - old).round(12).argmax()) if frames.focus is None else frames.focus


def cell_of(frames: Frames, f: int, k: int, step: em.Step) -> str:
    """The cell that a step's sentence is about, given the featured class and transcript."""
    if step.kind in ("M", "move"):
        return f"share:{int(frames.run.scenario.form == 'rho')}:{_gainer(frames, step.params)}"
    return f"lam:{f}:{_taker(frames, f, k, step.iteration) if step.iteration else k}"


def _weighted_case(y: Floats, lam: Floats, followed: int) -> str:
    """The sentence for a read whose weights y (K,) differ, and that is split as λ (K,)."""
    best = np.flatnonzero(y > (1 - 1e-9) * y.max())
    if len(best) > 1 or followed != lam.argmax():
        return "plain"
    return "better" if followed in best else "outweighs"


def _e_step(frames: Frames, f: int, k: int, iteration: int) -> str:
    problem, members = frames.run.problem, np.flatnonzero(frames.weights[f])
    sizes, count = np.diff(problem.weights.indptr), problem.counts[frames.classes[f]]
    if sizes.max() == 1:
        return tr("Every read fits just one transcript, so each λ is 1 and there is nothing to share out.")
    size, names = sizes[frames.classes[f]], [frames.names[k] for k in members]
    lam, alpha = frames.lam[iteration, f], frames.alpha[iteration - 1]
    followed, y = _taker(frames, f, k, iteration), frames.y[f]
    if size > len(names) or sum(map(len, names)) >= 50:
        case = "many"
    elif y[members].min() < (1 - 1e-9) * y.max():
        case = _weighted_case(y, lam, followed) if not problem.has_tool_weights else "plain"
    elif size > 1 and lam.max() - 1 / size < 1e-9:
        case = "even"
    elif size == 1 or followed != lam.argmax():
        case = "plain"
    elif (alpha[members] > alpha[followed] - 1e-12).sum() == 1:
        case = "ahead"
    else:
        case = "plain" if problem.has_tool_weights else "higher"
    if count == 1 and not frames.classes_are_named:
        case = "many" if size > 1 else "plain"
    facts = {"read": frames.class_names[f], "count": f"{count:,.10g}", "fits": listed(names), "size": size}
    facts["best"] = frames.names[y.argmax()]
    return tr(SPLITS[case][int(count != 1)], **facts, name=frames.names[followed], share=percent(lam[followed]))


def _m_step(frames: Frames, iteration: int) -> str:
    total = frames.run.problem.n_reads
    letter, shares = ("ρ", frames.rho) if frames.run.scenario.form == "rho" else ("α", frames.alpha)
    old, new = shares[iteration - 1 : iteration + 1]
    k = _gainer(frames, iteration)
    return change(
        old[k],
        new[k],
        rises=tr("{name} was given {reads} of the {total} reads, so its {letter} rises from {old} to {new}."),
        falls=tr("{name} was given {reads} of the {total} reads, so its {letter} falls from {old} to {new}."),
        stays=tr("{name} was given {reads} of the {total} reads, so its {letter} stays at {new}."),
        name=frames.names[k],
        reads=f"{frames.alpha[iteration, k] * total:,.2f}",
        total=f"{total:,.10g}",
        letter=letter,
    )


def _result(frames: Frames, frame: int) -> str:
    if frames.focus is not None:
        reads = frames.alpha[frame, frames.focus] * frames.run.problem.n_reads
        return tr("EM gives {name} {reads:,.2f} reads.", name=frames.names[frames.focus], reads=reads)
    rho = frames.rho[frame]
    if len(rho) > MOST_NAMED or frames.tags != frames.names:
        return tr(
            "EM gives the most molecules, {share}, to {name}.",
            share=percent(rho.max()),
            name=frames.names[rho.argmax()],
        )
    shares = listed(f"{name} {percent(share)}" for name, share in zip(frames.names, rho, strict=True))
    return tr("EM shares out the molecules as {shares}.", shares=shares)


def sentences(frames: Frames, ending: str) -> list[str]:
    """One for each step. `ending` says why EM stopped. A run that has settled ends on its result."""
    trace, start, followed = frames.run.trace, frames.run.scenario.start, featured(frames)
    guess = tr(STARTS[start if isinstance(start, str) else "typed"])
    said = [joined([guess, tr("The E-step will share out each read by that guess.")])]
    for iteration in range(1, trace.iterations + 1):
        said += [_e_step(frames, *followed, iteration), _m_step(frames, iteration)]
    said[-1] = joined([_result(frames, trace.iterations) if trace.converged else said[-1], ending])
    return said + jump_sentences(frames)


def jump_sentences(frames: Frames) -> list[str]:
    """One if the run ends with a jump."""
    step = frames.run.trace.steps[-1]
    if step.kind != "move":
        return []
    before, after = frames.alpha[-2:] * frames.run.problem.n_reads
    visibly = before.round(2) != after.round(2)
    k = frames.focus if frames.focus is not None and visibly[frames.focus] else int(np.abs(after - before).argmax())
    moved = tr(
        "{name} had {before:,.2f} reads, and has {after:,.2f}.", name=frames.names[k], before=before[k], after=after[k]
    )
    return [joined([tr("This step is not EM."), step.note, moved])]
