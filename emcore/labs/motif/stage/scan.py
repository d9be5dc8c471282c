"""The E-step along a stretch of one sequence: each window's R and Z at every frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.motif import Windows
from emcore.motif.sequences import Span
from emcore.player.figures import setting_steps
from emcore.player.panel import rounded
from emcore.progress import Progress, out_of

LARGEST_LOG = 650  # keeps R and its sums within float64
MOST_IN_A_STRIP = 40_000  # windows × frames


@dataclass(frozen=True, eq=False)
class Scores:
    """Each array is (frames of Z, n) for n windows. Frame 0 has no Z yet, and the R of the start."""

    windows: Ints  # (n,) in rising order
    z: Floats
    ratio: Floats
    z_sums: Floats  # over the whole of each window's sequence
    ratio_sums: Floats


@dataclass(frozen=True)
class Strip:
    """A stretch of one strand, read along that strand. Its window i starts at `first + direction × i`."""

    row: int  # as `row_of` numbers it
    first: int
    direction: int
    letters: str
    z: Floats  # (frames of Z, windows), NaN where a window holds an unknown letter
    ratio: Floats
    wholes: Floats | None  # (frames of Z, 3) ΣZ here, elsewhere and for no site; None in TCM, or if all is here
    known: Sequence[tuple[int, int]]  # the letters from and to which known sites lie, if those are revealed
    erased: Sequence[tuple[int, int]]  # the same for the sites of earlier motifs
    q: Floats | None  # (letters,) each one's background probability, if that depends on the letters before it
    best: int  # the window with the highest Z at the end


def row_of(windows: Windows, window: int | Ints) -> Ints:
    """Strands are numbered in the order of their sequences, forward before reverse."""
    return windows.sequence[window] * (1 + windows.both_strands) + windows.reverse[window]


def cell_name(windows: Windows, window: int) -> str:
    """The name of a window's formula."""
    return f"z:{row_of(windows, window)}:{windows.start[window]}"


def scores_of(run: MotifRun, wanted: Ints, progress: Progress | None = None) -> Scores:
    """For some windows, in rising order. A sequence's Z depends on no other sequence, so only theirs are scored."""
    windows, trace = run.model.windows, run.trace
    kept = np.flatnonzero(np.isin(windows.sequence, windows.sequence[wanted]))
    model = replace(run.model, windows=windows.only(kept))
    at = np.searchsorted(kept, wanted)
    member = np.searchsorted(model.windows.first, at, side="right") - 1
    steps = [s if s.hidden is None else replace(s, hidden=s.hidden[kept]) for s in setting_steps(trace)]
    frames = zip(
        [trace.steps[0], *steps], [np.zeros(len(kept)), *replace(trace, model=model).each_hidden(steps)], strict=True
    )
    arrays, report = np.zeros((4, len(steps) + 1, len(wanted))), out_of(len(steps) + 1, progress)
    for frame, (step, z) in enumerate(frames):
        report(frame)
        assert z is not None
        params = trace.params[step.params if step.source is None else step.source]
        ratio, sums = np.exp(np.minimum(model.log_ratios(params), LARGEST_LOG)), model.windows.sum_by_sequence
        arrays[:, frame] = z[at], ratio[at], sums(z)[member], sums(ratio)[member]
    return Scores(wanted, *arrays)


def stretch_around(run: MotifRun, window: int, frames: int | None = None) -> Ints:
    """The windows of one strip: all on this window's strand of its sequence, or else as many as fit around it.

    The room is shared among so many `frames`, by default those of the run's Z.
    """
    windows = run.model.windows
    reach = max(MOST_IN_A_STRIP // (frames or len(setting_steps(run.trace)) + 1), 60)
    mine = np.arange(*np.searchsorted(windows.sequence, windows.sequence[window] + np.arange(2)))
    mine = mine[windows.reverse[mine] == windows.reverse[window]]
    starts = windows.start[mine]
    low = max(min(windows.start[window] - reach // 2, starts[-1] + 1 - reach), starts[0])
    return mine[(starts >= low) & (starts < low + reach)]


def strip_of(run: MotifRun, stretch: Ints, scores: Scores) -> Strip:
    """`scores` must have the windows of `stretch`."""
    windows, among = run.model.windows, np.searchsorted(scores.windows, stretch)
    sequence, low, strand = windows.site(int(stretch[0]))
    high, alphabet = int(windows.start[stretch[-1]]), windows.alphabet
    letters = run.written.letters[sequence][low : high + windows.width]
    letters = letters.replace("T", alphabet[3]) if len(alphabet) == 4 else letters
    first, direction = (low, 1) if strand == "+" else (high, -1)
    if strand == "-":
        letters = reverse_complement(letters, alphabet)
    index = (windows.start[stretch] - first) * direction
    z, ratio = np.full((2, len(scores.z), high - low + 1), np.nan)
    z[:, index], ratio[:, index] = scores.z[:, among], scores.ratio[:, among]

    here, everywhere = np.nansum(z, axis=1), scores.z_sums[:, among[0]]
    wholes = np.maximum(np.column_stack([here, everywhere - here, 1 - everywhere]), 0).round(4)

    def along(spans: Iterable[Span]) -> list[tuple[int, int]]:
        """Those of this sequence, counted along the strip."""
        ends = [(a - low, b - low) for i, a, b in spans if i == sequence]
        return ends if strand == "+" else [(len(letters) - b, len(letters) - a) for a, b in ends]

    q = None
    if not run.model.context.independent:
        begin = windows.sequences.offsets[sequence] + low
        q = rounded(run.model.context.probabilities(windows.sequences)[begin : begin + len(letters)][::direction])
    best = int(np.nanargmax(z[-1] if len(z) > 1 else ratio[0]))
    shared = None if run.model.site_model.many_per_sequence or not wholes[len(z) > 1 :, 1:].any() else wholes
    row = int(row_of(windows, int(stretch[0])))
    known, erased = along(revealed(run)), along(run.scenario.erased)
    return Strip(row, first, direction, letters, z.round(4), rounded(ratio, 3), shared, known, erased, q, best)


def revealed(run: MotifRun) -> list[Span]:
    """The known sites, if the scenario reveals them."""
    if not (run.scenario.reveal and run.known):
        return []
    return [(site.sequence, site.start, site.start + len(run.known.consensus)) for site in run.known.sites]


def reverse_complement(letters: str, alphabet: str) -> str:
    return letters.translate(str.maketrans(alphabet, alphabet[::-1]))[::-1]
