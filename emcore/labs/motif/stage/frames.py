"""The numbers of a motif run that the stage shows, read from its trace once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.zeros import with_exact_zeros
from emcore.motif import Windows
from emcore.motif.model import last_z
from emcore.motif.planting import overlap, places, places_of
from emcore.player.figures import setting_steps
from emcore.progress import Progress, out_of

MOST_ROWS = 60
MOST_STACKED = 120  # windows that an M-step draws one by one
FAINT = 0.02  # a window with a lower Z is not worth a row, unless all are so faint
MOST_COLUMNS = 150  # more than a phone has pixels for would silently lose peaks


@dataclass(frozen=True, eq=False)
class Grid:
    """Where the windows go in the Z heatmap: a row for each strand of the first sequences, and columns that pool."""

    windows: Windows

    @property
    def strands(self) -> int:
        return 1 + self.windows.both_strands

    @property
    def sequences(self) -> int:
        return min(len(self.windows.sequences), MOST_ROWS // self.strands)

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.windows.sequences.letters[: self.sequences])) or 1

    @property
    def pool(self) -> int:
        """Positions in a column."""
        return -(-self.longest // MOST_COLUMNS)

    @property
    def shape(self) -> tuple[int, int]:
        return self.sequences * self.strands, -(-self.longest // self.pool)

    @cached_property
    def row(self) -> Ints:
        """The row of each drawn window. Those are the first windows."""
        drawn = np.searchsorted(self.windows.sequence, self.sequences)
        return self.windows.sequence[:drawn] * self.strands + self.windows.reverse[:drawn]

    @cached_property
    def cell(self) -> Ints:
        return self.row * self.shape[1] + self.windows.start[: len(self.row)] // self.pool

    def pooled(self, z: Floats) -> Floats:
        """The largest Z in each cell, or −1 where there is no window."""
        cells = np.full(self.shape[0] * self.shape[1], -1.0)
        np.maximum.at(cells, self.cell, z[: len(self.cell)])
        return cells.reshape(self.shape).astype(np.float32)  # a long run holds thousands of these


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One frame of Z."""

    pooled: Floats
    sites: Ints  # the drawn windows that Z calls sites
    site_z: Floats
    sure: int  # windows with Z over a half
    performance: float | None


class Tallest(NamedTuple):
    """The windows with the highest Z, in their own order."""

    windows: Ints
    z: Floats
    others: int  # how many other windows have any Z


def _tallest(z: Floats, most: int) -> Tallest:
    kept = np.flatnonzero((z >= min(FAINT, z.max() / 2)) & (z > 0))
    kept = np.sort(kept[np.argsort(-z[kept], kind="stable")[:most]])
    return Tallest(kept, z[kept], int(np.count_nonzero(z)) - len(kept))


@dataclass(frozen=True, eq=False)
class Frames:
    run: MotifRun
    grid: Grid
    snapshots: list[Snapshot]  # of each step that sets Z; frame 0, when there is no Z, has none
    table: Floats  # (frames, A, 1 + W) the background, then the PWM's columns
    counts: Floats  # (frames, A, 1 + W) the expected counts behind `table`
    tallest: list[Tallest | None]  # of the Z that was counted into each frame of `table`, if one was
    sites: Ints  # at the end of the run
    site_z: Floats  # with both strands of each place together


def frames_of(run: MotifRun, progress: Progress | None = None) -> Frames:
    run = with_exact_zeros(run)
    trace, model = run.trace, run.model
    windows, grid = model.windows, Grid(model.windows)
    table = np.array([params.table().T for params in trace.params])
    counts, snapshots = np.zeros_like(table), []
    tallest: list[Tallest | None] = [None] * len(table)
    most = max(min(MOST_STACKED, 1500 // windows.width, 30_000 // len(table)), 10)
    z: Floats | None = None
    known, score = places_of(run.known.sites if run.known else ()), None
    steps = setting_steps(trace)
    report = out_of(len(steps), progress)
    for done, (step, z) in enumerate(zip(steps, trace.each_hidden(steps), strict=True)):
        report(done)
        assert z is not None
        if step.source is None or step.adjusted == len(model.adjustments):
            frame, (site, elsewhere) = step.params + (step.source is not None), model.counts(z)
            counts[frame], tallest[frame] = np.vstack([elsewhere, site]).T, _tallest(z, most)
        chosen = model.site_model.chosen(z)
        if run.known:
            found = places(windows.sequence[chosen], windows.start[chosen])
            score = overlap(known, len(run.known.consensus), found, windows.width)
        drawn = chosen[chosen < len(grid.row)]
        snapshots.append(Snapshot(grid.pooled(z), drawn, z[drawn], int((z > 0.5).sum()), score))
    z = last_z(trace) if z is None else z
    sites = model.site_model.chosen(z)
    site_z = windows.sum_over_strands(z)[sites]
    return Frames(run, grid, snapshots, table, counts, tallest, sites, site_z)
