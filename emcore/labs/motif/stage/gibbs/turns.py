"""The numbers of a run of Gibbs sampling that the stage shows, read from its trace once."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.scan import LARGEST_LOG, Scores, Strip, stretch_around, strip_of
from emcore.motif import GibbsTrace
from emcore.motif.sampling import shares
from emcore.progress import Progress, out_of

THINNEST = 0.002  # a window with a lower Z gets no piece of its own on the line from 0 to 1, unless it is drawn
MOST_PIECES = 40


class Scored(NamedTuple):
    """One window of a held-out sequence."""

    window: int
    z: float
    ratio: float
    strip: Strip  # around it
    at: int  # its place in that strip


@dataclass(frozen=True, eq=False)
class Turn:
    """One iteration."""

    old: int  # the window that was the held-out sequence's site
    likeliest: Scored
    drawn: Scored
    ratio_sum: float
    u: float  # the random number
    before: float  # ΣZ of the windows before the drawn one
    pieces: Floats  # (n, 3) where a window's Z begins and ends on the line, and its place in the drawn strip or −1


@dataclass(frozen=True, eq=False)
class Turns:
    """Frames are those of the parameters: the start, each iteration, and the best state."""

    run: MotifRun
    trace: GibbsTrace
    turns: list[Turn]
    sites: list[Ints]  # (t,) as each frame begins
    table: Floats  # (frames, A, 1 + W) the background, then the PWM's columns
    counts: Floats  # (frames, A, 1 + W) the counts behind `table`


def _turn(run: MotifRun, trace: GibbsTrace, iteration: int, old: int) -> Turn:
    i, params, windows = trace.held_out(iteration), trace.params[iteration], run.model.windows
    mine, log_r = np.r_[trace.sampler.span(i)], trace.sampler.log_ratios(i, params)
    z, ratio = shares(log_r), np.exp(np.minimum(log_r, LARGEST_LOG))
    scores = Scores(mine, z[None], ratio[None], np.ones((1, len(z))), np.full((1, len(z)), ratio.sum()))
    strips: dict[bytes, Strip] = {}

    def scored(j: int) -> Scored:
        stretch = stretch_around(run, int(mine[j]), len(trace.draws))
        if (key := stretch[[0, -1]].tobytes()) not in strips:
            strips[key] = strip_of(run, stretch, scores)
        strip = strips[key]
        at = int(windows.start[mine[j]] - strip.first) * strip.direction
        return Scored(int(mine[j]), float(z[j]), float(ratio[j]), strip, at)

    j, ends = int(trace.draws[iteration - 1] - mine[0]), z.cumsum()
    drawn, wide = scored(j), np.flatnonzero(z >= THINNEST)
    kept = np.union1d(wide[np.argsort(-z[wide], kind="stable")[:MOST_PIECES]], [j])
    places = (windows.start[mine[kept]] - drawn.strip.first) * drawn.strip.direction
    places[(windows.reverse[mine[kept]] != windows.reverse[mine[j]]) | (places < 0)] = -1
    pieces = np.column_stack([(ends - z)[kept], ends[kept], places]).round(4)
    before, u = float(z[:j].sum()), float(trace.chances[iteration - 1])
    return Turn(old, scored(int(z.argmax())), drawn, float(ratio.sum()), u, before, pieces)


def turns_of(run: MotifRun, progress: Progress | None = None) -> Turns:
    trace, draws = cast(GibbsTrace, run.trace), run.trace.iterations
    sites = [trace.sites_after(n) for n in (0, *range(draws), trace.best)]
    turns, counts, report = [], [], out_of(len(sites), progress)
    for frame, now in enumerate(sites):
        report(frame)
        held = trace.held_out(frame) if 0 < frame <= draws else None
        site = trace.sampler.site_counts(now if held is None else np.delete(now, held))
        counts.append(np.vstack([trace.sampler.background_counts(site, held), site]).T)
        if held is not None:
            turns.append(_turn(run, trace, frame, int(now[held])))
    return Turns(run, trace, turns, sites, np.array([params.table().T for params in trace.params]), np.array(counts))
