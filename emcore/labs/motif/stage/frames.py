"""The numbers of a motif run that the stage shows, read from its trace once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.zeros import with_exact_zeros
from emcore.motif import Windows
from emcore.motif.planting import overlap, places, places_of
from emcore.player.figures import setting_steps
from emcore.progress import Progress, out_of

MOST_ROWS = 60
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
    mover: int  # the window whose Z grew most
    mover_z: float
    sure: int  # windows with Z over a half
    total: float  # ΣZ
    performance: float | None


@dataclass(frozen=True, eq=False)
class Frames:
    run: MotifRun
    grid: Grid
    snapshots: list[Snapshot]  # of each step that sets Z; frame 0, when there is no Z, has none
    table: Floats  # (frames, A, 1 + W) the background, then the PWM's columns
    counts: Floats  # (frames, A, 1 + W) the expected counts behind `table`


def frames_of(run: MotifRun, progress: Progress | None = None) -> Frames:
    run = with_exact_zeros(run)
    trace, model = run.trace, run.model
    windows, grid = model.windows, Grid(model.windows)
    table = np.array([params.table().T for params in trace.params])
    counts, snapshots = np.zeros_like(table), []
    before: Floats = np.zeros(len(windows))
    known, score = places_of(run.known.sites if run.known else ()), None
    steps = setting_steps(trace)
    report = out_of(len(steps), progress)
    for done, (step, z) in enumerate(zip(steps, trace.each_hidden(steps), strict=True)):
        report(done)
        assert z is not None
        if step.source is not None and step.adjusted == len(model.adjustments):
            site, elsewhere = model.counts(z)
            counts[step.source + 1] = np.vstack([elsewhere, site]).T
        chosen, mover, before = model.site_model.chosen(z), int((z - before).argmax()), z
        if run.known:
            found = places(windows.sequence[chosen], windows.start[chosen])
            score = overlap(known, len(run.known.consensus), found, windows.width)
        drawn = chosen[chosen < len(grid.row)]
        snapshots.append(
            Snapshot(grid.pooled(z), drawn, z[drawn], mover, z[mover], int((z > 0.5).sum()), z.sum(), score)
        )
    return Frames(run, grid, snapshots, table, counts)
