"""The numbers behind a sequence that is held out, and a site that is drawn.

assets/player/15-motif-with-draws.js draws them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emcore import em
from emcore.arrays import Floats, Ints
from emcore.labs.motif.stage.frames import Tallest
from emcore.labs.motif.stage.gibbs.turns import Turns
from emcore.labs.motif.stage.mechanism import MotifDrawing, shared_fields, sites_table, stack_of
from emcore.labs.motif.stage.scan import revealed
from emcore.language import phrase, tr, tr_in
from emcore.motif.planting import overlap, places, places_of
from emcore.motif.sequences import Span
from emcore.player.figures import cell_table
from emcore.player.panel import Panel

MOST_ROWS = 20  # sequences in view. The rest share a band
CAPTIONS = {
    "start": "",
    "M": phrase("the PWM is counted without one sequence"),
    "E": phrase("each lit cell ÷ the background, multiplied: R"),
    "adjust": phrase("the taller a window's Z, the likelier it is drawn"),
    "move": phrase("the sites that had the highest score"),
}


@dataclass(frozen=True)
class Draw:
    """One iteration. A place is that of a strip in `strips`, and that of a window in the strip."""

    row: int  # the held-out sequence's, in the iteration's stack
    likeliest: tuple[int, int]
    drawn: tuple[int, int]
    site: int  # the drawn window's place in `windows`
    u: float
    pieces: Floats  # as in Turn


@dataclass(frozen=True, kw_only=True)
class GibbsDrawing(MotifDrawing):
    """Each strip has one frame. In a stack, the held-out sequence's old site has Z = 0."""

    draws: Sequence[Draw]
    known: Sequence[Sequence[tuple[float, float]]]  # for each of `windows`, its sequence's known sites, from 0 to 1
    erased: Sequence[Sequence[tuple[float, float]]]  # the same for erased sites
    kind: str = "gibbs"


def _in_view(turns: Turns, frame: int) -> Tallest:
    """The sites of the page of sequences that has the held-out one, or else of the first page."""
    sites, held = turns.sites[frame], turns.trace.held_out(frame) if 0 < frame <= len(turns.turns) else -1
    size = -(-len(sites) // -(-len(sites) // MOST_ROWS))
    rows = np.arange(len(sites))[max(held, 0) // size * size :][:size]
    return Tallest(sites[rows], (rows != held).astype(float), len(sites) - len(rows))


def _along_tracks(turns: Turns, spans: Sequence[Span], listed: Ints) -> list[list[tuple[float, float]]]:
    windows, shares = turns.run.model.windows, dict[int, list[tuple[float, float]]]()
    for sequence, start, stop in spans:
        length = len(windows.sequences.letters[sequence])
        shares.setdefault(sequence, []).append((round(start / length, 3), round(stop / length, 3)))
    return [shares.get(sequence, []) for sequence in windows.sequence[listed].tolist()]


def _overlap(turns: Turns, step: em.Step) -> str:
    """How far the sites agree with the known ones, if those are revealed and no sequence is held out."""
    run, windows = turns.run, turns.run.model.windows
    if not (run.scenario.reveal and run.known) or step.kind in ("M", "E"):
        return ""
    sites = turns.trace.sites_after(turns.trace.best if step.kind == "move" else step.iteration)
    found = places(windows.sequence[sites], windows.start[sites])
    score = overlap(places_of(run.known.sites), len(run.known.consensus), found, windows.width)
    return tr("overlap {score:.2f}", score=score)


def _words() -> dict[str, Sequence[str]]:
    """What the script writes, beside or in place of EM's words."""
    return {
        "map": [tr("one site in each sequence"), tr("one site each"), tr("sites")],
        "aligned": [tr("the others' sites"), tr_in("sites", "others")],
        "sites": [tr("the sites, lined up"), tr("sites")],
        "others": tr("{0} other sites"),
        "pwm": [tr("their PWM"), "PWM"],
        "heldOut": tr("held out"),
        "line": [tr("every window's Z, end to end"), tr("Z, end to end")],
        "chance": "u = {0}",
    }


def mechanism_panel(turns: Turns) -> Panel:
    run, windows = turns.run, turns.run.model.windows
    in_view = [_in_view(turns, frame) for frame in range(len(turns.sites))]
    listed = np.unique(np.concatenate([turns.trace.draws, *(one.windows for one in in_view)]))
    strips = {id(one.strip): one.strip for turn in turns.turns for one in (turn.likeliest, turn.drawn)}
    strip_places = {key: n for n, key in enumerate(strips)}
    draws = [
        Draw(
            int(rows.z.argmin()),
            (strip_places[id(turn.likeliest.strip)], turn.likeliest.at),
            (strip_places[id(turn.drawn.strip)], turn.drawn.at),
            int(np.searchsorted(listed, turn.drawn.window)),
            round(turn.u, 4),
            turn.pieces,
        )
        for turn, rows in zip(turns.turns, in_view[1:], strict=False)
    ]
    drawing = GibbsDrawing(
        rows=[],
        strips=list(strips.values()),
        stacks=[stack_of(windows, rows, counts, listed) for rows, counts in zip(in_view, turns.counts, strict=True)],
        draws=draws,
        known=_along_tracks(turns, revealed(run), listed),
        erased=_along_tracks(turns, run.scenario.erased, listed),
        **shared_fields(run, turns.table, turns.counts, listed),
    )
    words: Mapping[str, Sequence[str]] = {**drawing.words, **_words()}
    columns = [tr("background"), *range(1, windows.width + 1)]
    numbers = cell_table(tr("Count"), list(windows.alphabet), columns, turns.counts, "p", "params")
    hint = tr(
        "Each sequence has one site. One sequence is held out, and the others' sites are counted into a PWM. "
        "That PWM gives each window of the held-out sequence a Z, and its new site is drawn with those probabilities."
    )
    readout = [" · ".join(filter(None, [tr(CAPTIONS[step.kind]), _overlap(turns, step)])) for step in run.trace.steps]
    result = sites_table(windows, turns.sites[-1], np.ones(len(turns.sites[-1])))
    return Panel(
        "mechanism",
        tr("Hold out and draw"),
        hint,
        {},
        numbers,
        "step",
        (),
        readout,
        replace(drawing, words=words),
        result,
    )
