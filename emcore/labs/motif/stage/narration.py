"""What each step of a motif run did, in a sentence and in formulas."""

import numpy as np

from emcore import em
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import BestWindow, PwmStart, RandomStart, RouteStart, WindowStart, WordStart
from emcore.labs.motif.stage.frames import Frames
from emcore.motif.starts import windows_tried
from emcore.player.figures import hidden_frames
from emcore.player.formulas import ending, from_to, percent


def start_sentence(run: MotifRun) -> str:
    word = run.trace.params[0].consensus(run.model.windows.alphabet)
    match start := run.scenario.start:
        case BestWindow():
            windows = run.model.windows
            guess = f"a PWM that leans towards {word}, the most promising window in the data"
            if (tried := len(windows_tried(windows))) < np.count_nonzero(windows.reverse == 0):
                guess = f"a PWM that leans towards {word}, the most promising of the first {tried:,} windows"
        case WindowStart():
            guess = f"a PWM that leans towards {word}, the window at {start.start + 1} in sequence {start.sequence + 1}"
        case WordStart():
            guess = f"a PWM that leans towards {word}"
        case RouteStart():
            guess = f"a PWM that leans towards {start.start}, the start that won the search"
        case RandomStart():
            guess = "a random PWM"
        case PwmStart():
            guess = "the PWM below"
    return f"EM starts from a guess: {guess}. The E-step will score every window with it."


def step_sentence(frames: Frames, step: em.Step, frame: int) -> str:
    windows = frames.run.model.windows
    if step.kind == "E":
        shot = frames.snapshots[frame - 1]
        if len(windows) == len(windows.first) and frames.run.model.kind == "oops":
            return "The sites are already aligned: each sequence has one window, so every Z is 1."
        site = windows.site(shot.mover)
        gains = f"{windows.word(shot.mover)} in {windows.sequences.names[site.sequence][:30]}"
        sure = f"{shot.sure or 'no'} window{' has' if shot.sure < 2 else 's have'} over 50%"
        gains += f" gains most, to {percent(shot.mover_z)}"
        return f"Each window gets a Z by how well it fits the PWM: {gains}, and {sure}."
    if step.kind == "M":
        old, new = frames.table[step.params - 1 : step.params + 1, :, 1:]
        if np.array_equal(old, new):
            return "The PWM is recounted from the same Z as before, so it stays as it is."
        c, k = np.unravel_index((new - old).argmax(), new.shape)
        return (
            f"The PWM is recounted with each window weighted by its Z: "
            f"{windows.alphabet[c]} in column {k + 1} {from_to(old[c, k], new[c, k])}."
        )
    return f"This step is not EM. {step.note}"


def sentences(frames: Frames) -> list[str]:
    """One for each step."""
    trace = frames.run.trace
    later = zip(trace.steps[1:], hidden_frames(trace)[1:], strict=True)
    said = [start_sentence(frames.run), *(step_sentence(frames, step, frame) for step, frame in later)]
    said[max(i for i, step in enumerate(trace.steps) if step.kind != "move")] += f" {ending(trace, 'p')}"
    return said
