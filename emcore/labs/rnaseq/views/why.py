"""The views that show why EM works, as payloads."""

from itertools import pairwise
from math import inf

from emcore import rnaseq
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.stage import narration as words
from emcore.labs.rnaseq.stage.caveats import caveats
from emcore.labs.rnaseq.stage.figures import likelihood_panel
from emcore.labs.rnaseq.stage.frames import frames_of
from emcore.labs.rnaseq.views import comparison, landscape
from emcore.language import joined, phrase, tr
from emcore.player.formulas import change
from emcore.player.payload import Gallery, Player, steps_of
from emcore.rnaseq.likelihood import log_likelihood_of_rho

GRID = '"land objective" 1fr / minmax(0, 2fr) minmax(0, 1fr)'
THE_TRUTH = phrase("Reads are drawn by chance, so even the truth can explain them less well than EM does.")
NO_SOURCE = phrase("Here that leaves some reads with no possible source.")
TO_THE_TOP = {
    "rises": phrase(
        "The M-step goes to the bound's top, so α rises from {old} to {new}; log L there is at least as high."
    ),
    "falls": phrase(
        "The M-step goes to the bound's top, so α falls from {old} to {new}; log L there is at least as high."
    ),
    "stays": phrase("The M-step goes to the bound's top, so α stays at {new}."),
}


def climb(run: RnaSeqRun) -> Player:
    """The player on the likelihood of two or three transcripts."""
    frames, trace = frames_of(run), run.trace
    notes, ending = caveats(run)
    if len(frames.names) == 3:
        panel, said = landscape.triangle_panel(frames), words.sentences(frames, ending)
    else:
        panel = landscape.bound_panel(frames)
        said = [tr("EM starts from a guess, the dot. It cannot see the whole curve.")]
        to_the_top = {way: tr(message) for way, message in TO_THE_TOP.items()}
        for old, new in pairwise(frames.alpha[: trace.iterations + 1, 0]):
            said.append(tr("The E-step builds a simpler curve that touches log L at the dot and is nowhere above it."))
            said.append(change(old, new, **to_the_top))
        said[-1] = joined([said[-1], ending])
        said += words.jump_sentences(frames)
    return Player(steps_of(trace, said), [panel, likelihood_panel(trace)], GRID, notes=notes)


def shortcuts(run: RnaSeqRun) -> tuple[Gallery, str]:
    """The methods' answers, and in Markdown what each does and its log L."""
    best, others = rnaseq.fit(run.problem), rnaseq.shortcuts(run.problem)
    methods = [("EM", best.log_likelihood, tr("The maximum: no other answer explains the reads better."))]
    methods += [(shortcut.name, shortcut.log_likelihood, shortcut.note) for shortcut in others]
    if run.truth is not None and run.scenario.reveal:
        methods.insert(0, (tr("The truth"), log_likelihood_of_rho(run.problem, run.truth), tr(THE_TRUTH)))
    lines = [tr("| Method | log L | What it does |"), "|---|--:|---|"]
    for name, score, note in methods:
        shown = f"{score:,.3f}".replace("-", "−").replace("inf", "∞")
        does = joined([note, tr(NO_SOURCE)]) if score == -inf else note
        lines.append(f"| **{name}** | {shown} | {does} |")
    if best.ridges:
        lines += ["", tr("**Other answers fit these reads as well as EM's, or almost as well.** See “How sure?”.")]
    panels = comparison.shortcut_panels(run, best, others)
    answers = panels[0].figure
    legend_lines = len(answers["data"]) if answers["layout"]["showlegend"] else 0
    return Gallery(panels, height=17 + 1.3 * legend_lines), "\n".join(lines)


def speed(run: RnaSeqRun) -> tuple[Gallery, int, bool]:
    """Plain and accelerated EM side by side, the updates that the latter used, and whether it met the stopping rule."""
    problem, trace, most = run.problem, run.trace, max(run.trace.iterations, 30)
    fast = rnaseq.accelerated_path(problem, trace.params[0].alpha, most, trace.tol)
    had_time = fast.updates[-1] + 3 <= most  # for another cycle, which takes three updates
    finished = bool(had_time) or rnaseq.trace(problem, fast.alpha[-1], max_iter=1, tol=trace.tol).converged
    return Gallery(comparison.speed_panels(run, rnaseq.fit(problem), fast), height=22), int(fast.updates[-1]), finished
