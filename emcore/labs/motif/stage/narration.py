"""What each step of a motif run did, in a sentence."""

import numpy as np

from emcore import em
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import BestWindow, PwmStart, RandomStart, RouteStart, SitesStart, WindowStart, WordStart
from emcore.labs.motif.stage.frames import Frames
from emcore.language import joined, tr, trn
from emcore.motif.starts import windows_tried
from emcore.player.figures import hidden_frames
from emcore.player.formulas import change, ending, percent


def _start(run: MotifRun) -> str:
    windows = run.model.windows
    word = run.trace.params[0].consensus(windows.alphabet)
    match start := run.scenario.start:
        case BestWindow() if (tried := len(windows_tried(windows))) < np.count_nonzero(windows.reverse == 0):
            return tr(
                "EM starts from a guess: a PWM that leans towards {word}, the best of the first {tried:,} windows.",
                word=word,
                tried=tried,
            )
        case BestWindow():
            return tr(
                "EM starts from a guess: a PWM that leans towards {word}, the most promising window in the data.",
                word=word,
            )
        case WindowStart():
            return tr(
                "EM starts from a guess: a PWM that leans towards {word}, "
                "the window at {position} in sequence {sequence}.",
                word=word,
                position=start.start + 1,
                sequence=start.sequence + 1,
            )
        case WordStart():
            return tr("EM starts from a guess: a PWM that leans towards {word}.", word=word)
        case RouteStart():
            return tr(
                "EM starts from a guess: a PWM that leans towards {word}, the start that won the search.",
                word=start.start,
            )
        case RandomStart():
            return tr("EM starts from a guess: a random PWM.")
        case SitesStart():
            return tr("EM starts from a guess: a PWM that is counted from the chosen sites.")
        case PwmStart():
            return tr("EM starts from a guess: the PWM below.")


def _e_step(frames: Frames, frame: int) -> str:
    model, shot = frames.run.model, frames.snapshots[frame - 1]
    if len(model.windows) == len(model.windows.first) and model.site_model.always_a_site:
        return tr("The sites are already aligned: each sequence has one window, so every Z is 1.")
    sure = trn("One window has over 50%.", "{n:,} windows have over 50%.", shot.sure)
    slides = tr("The PWM slides along every sequence, and each window gets a Z by how well it fits.")
    return joined([slides, sure if shot.sure else tr("No window has over 50%.")])


def _gainer(frames: Frames, frame: int) -> tuple[int, int]:
    """The letter and column, from 0, whose probability rose the most on the way to this frame."""
    old, new = frames.table[frame - 1 : frame + 1, :, 1:]
    return divmod(int((new - old).argmax()), new.shape[1])


def cell_of(frames: Frames, step: em.Step) -> str | None:
    """The cell of the PWM that a step's sentence is about. For a result, that is the surest letter."""
    if step.kind not in ("M", "move"):
        return None
    pwm, is_result = frames.table[step.params, :, 1:], frames.run.has_result and step is frames.run.trace.steps[-1]
    c, k = divmod(int(pwm.argmax()), pwm.shape[1]) if is_result else _gainer(frames, step.params)
    return f"p:{c}:{k + 1}"


def _m_step(frames: Frames, frame: int) -> str:
    old, new = frames.table[frame - 1 : frame + 1, :, 1:]
    if np.array_equal(old, new):
        return tr("The PWM is recounted from the same Z as before, so it stays as it is.")
    c, k = _gainer(frames, frame)
    return change(
        old[c, k],
        new[c, k],
        rises=tr(
            "Each window's letters are counted, weighted by its Z: {letter} in column {k} rises from {old} to {new}."
        ),
        falls=tr(
            "Each window's letters are counted, weighted by its Z: {letter} in column {k} falls from {old} to {new}."
        ),
        stays=tr("Each window's letters are counted, weighted by its Z, and the PWM hardly moves."),
        letter=frames.run.model.windows.alphabet[c],
        k=k + 1,
    )


def _step(frames: Frames, step: em.Step, frame: int) -> str:
    if step.kind == "E":
        return _e_step(frames, frame)
    return _m_step(frames, step.params) if step.kind == "M" else joined([tr("This step is not EM."), step.note])


def _result(frames: Frames, stands_out: bool) -> str:
    """A sequence counts if it has a site that is at least as likely as not."""
    windows, word = frames.run.model.windows, frames.run.consensus
    if not stands_out:
        return tr("The run ends on {word}, which may be chance.", word=word)
    found, t = len(np.unique(windows.sequence[frames.sites[frames.site_z >= 0.5]])), len(windows.first)
    if len(frames.sites) > found and frames.run.model.site_model.always_a_site:
        return tr(
            "Found {word} in {found:,} of {t:,} sequences. In the rest, no one window reaches {half}.",
            word=word,
            found=found,
            t=t,
            half=percent(0.5),
        )
    if len(frames.sites) > found and frames.run.model.site_model.many_per_sequence:
        return tr(
            "Found {word} at {sites:,} sites, in {found:,} of {t:,} sequences.",
            word=word,
            sites=len(frames.sites),
            found=found,
            t=t,
        )
    return (
        tr("Found {word} in {found:,} of {t:,} sequences.", word=word, found=found, t=t)
        if t > 1
        else tr("Found {word}.", word=word)
    )


def sentences(frames: Frames, stands_out: bool) -> list[str]:
    """One for each step. A run that has a result ends on that; `stands_out` is whether its motif beats chance."""
    run, trace = frames.run, frames.run.trace
    later = zip(trace.steps[1:], hidden_frames(trace)[1:], strict=True)
    said = [
        [_start(run), tr("The E-step will score every window with it.")],
        *([_step(frames, *pair)] for pair in later),
    ]
    said[max(i for i, step in enumerate(trace.steps) if step.kind != "move")].append(ending(trace, "p"))
    if run.has_result:
        said[-1] = [_result(frames, stands_out), *said[-1][trace.steps[-1].kind == "M" :]]
    return list(map(joined, said))
