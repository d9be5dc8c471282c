"""The formulas of Z and the PWM."""

from collections.abc import Mapping

import numpy as np

from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.frames import Frames, Grid
from emcore.labs.motif.stage.zeros import with_exact_zeros
from emcore.player.figures import setting_steps
from emcore.player.formulas import (
    MINUS,
    OVER,
    PLUS,
    TIMES,
    Formula,
    Sheet,
    Slots,
    bracketed,
    constant,
    equal,
    fraction,
    sum_over,
    symbol,
)
from emcore.progress import Progress, out_of

MOST_FACTORS = 10  # of R that are written out
MOST_TRAVELLING = 50_000  # windows × frames whose formulas go to the browser with the run
LARGEST_LOG = 650  # keeps R and its sums within float64


def z_sheet(run: MotifRun, cells: Mapping[str, int], progress: Progress | None = None) -> Sheet:
    """The formulas of some cells of the Z heatmap, each given with the window that it shows."""
    run = with_exact_zeros(run)
    trace, model, windows = run.trace, run.model, run.model.windows
    chosen = np.array(list(cells.values()), dtype=int)
    member = np.searchsorted(windows.first, chosen, side="right") - 1  # among the sequences that take part
    steps = setting_steps(trace)
    used = [trace.params[step.source or 0] for step in (trace.steps[0], *steps)]
    z, r, sums = np.zeros((3, len(used), len(chosen)))
    report = out_of(len(steps), progress)
    for frame, hidden in enumerate(trace.each_hidden(steps), 1):
        report(frame)
        ratios = np.exp(np.minimum(model.log_ratios(used[frame]), LARGEST_LOG))
        assert hidden is not None
        z[frame], r[frame], sums[frame] = hidden[chosen], ratios[chosen], windows.sum_by_sequence(ratios)[member]
    pwm, background = np.array([p.pwm for p in used]), np.array([p.background for p in used])
    slot = Slots(
        z=z,
        r=r,
        sums=sums,
        pwm=pwm,
        background=background,
        rate=np.array([1.0 if p.rate is None else p.rate for p in used]),
    )
    first_of = {int(i): n for n, i in reversed(list(enumerate(member)))}  # so a sequence's sum takes one slot

    formulas, rest = {}, constant(1) + MINUS + slot("rate")
    for n, (cell, window) in enumerate(cells.items()):
        site, codes = windows.site(window), windows.codes[window].tolist()
        place = (site.sequence + 1, f"{site.start + 1}{site.strand.replace('-', '−') if windows.both_strands else ''}")
        factors = [fraction(slot("pwm", k, c), slot("background", c)) for k, c in enumerate(codes)]
        if len(factors) > MOST_FACTORS:
            factors[MOST_FACTORS - 2 : -1] = ["<mo>⋯</mo>"]
        ratio, total = slot("r", n), slot("sums", first_of[member[n]])
        if model.kind == "oops":
            working, against = fraction(ratio, total), "out of the sum of R over the sequence"
        elif model.kind == "zoops":
            prior = bracketed(slot("rate") + OVER + constant(windows.per_sequence[member[n]])) + TIMES
            working = fraction(prior + ratio, rest + PLUS + prior + total)
            against = "weighted by γ/m, against the sequence's other windows and no site (1 − γ)"
        else:
            working = fraction(slot("rate") + TIMES + ratio, rest + PLUS + slot("rate") + TIMES + ratio)
            against = "weighted by π, against no site here (1 − π)"
        where = f'<mspace width="1.2em"/><mtext>where</mtext><mspace width="0.6em"/>{symbol("R")}'
        aside = equal(where, '<mo lspace="0.1em" rspace="0.1em">×</mo>'.join(factors), ratio)
        words = f"E-step: Z is R {against}. R multiplies PWM over background for each letter of {windows.word(window)}."
        formulas[cell] = Formula(symbol("Z", *place), working, slot("z", n), words, aside)
    return slot.sheet(trace, "hidden", formulas)


def cell_name(grid: Grid, window: int) -> str:
    row, column = divmod(int(grid.cell[window]), grid.shape[1])
    return f"z:{row}:{column}"


def travelling_cells(frames: Frames) -> dict[str, int]:
    """Every Z cell of a toy; none of a problem whose cells are fetched when clicked."""
    grid = frames.grid
    if grid.pool > 1 or len(grid.cell) * max(len(frames.snapshots), 30) > MOST_TRAVELLING:
        return {}
    return {cell_name(grid, window): window for window in range(len(grid.cell))}


def fetched_sheet(run: MotifRun, cell: str, step: int, progress: Progress | None = None) -> Sheet | None:
    """The formula of a clicked Z cell. A column that pools positions stands for its likeliest window at that step."""
    grid = Grid(run.model.windows)
    match cell.split(":"):
        case ["z", row, column] if row.isdecimal() and column.isdecimal() and 0 <= step < len(run.trace.steps):
            inside = np.flatnonzero(grid.cell == int(row) * grid.shape[1] + int(column))
            z = run.trace.hidden(run.trace.steps[step])
            if inside.size:
                return z_sheet(run, {cell: int(inside[0 if z is None else z[inside].argmax()])}, progress)
    return None


def pwm_sheet(frames: Frames) -> Sheet:
    model = frames.run.model
    windows, beta, size = model.windows, constant(model.pseudocount), len(model.windows.alphabet)
    slot = Slots(p=frames.table, n=frames.counts, total=frames.counts.sum(axis=1))
    outside = "in the windows, each weighted by 1 − Z" if model.kind == "tcm" else "outside the sites"
    outside += ", averaged with its complement's" * windows.both_strands
    cells = {}
    for c, letter in enumerate(windows.alphabet):
        for k in range(windows.width + 1):
            rule = fraction(
                symbol("n", letter, k) + PLUS + symbol("β"),
                sum_over(symbol("n", "b", k)) + PLUS + constant(size) + symbol("β"),
            )
            working = equal(
                rule, fraction(slot("n", c, k) + PLUS + beta, slot("total", k) + PLUS + constant(size) + TIMES + beta)
            )
            words = f"M-step: n adds up Z over the windows with {letter} in column {k}. β is the pseudocount."
            if k == 0 and model.fit_background:
                words = f"M-step: n is the expected count of {letter} {outside}. β is the pseudocount."
            elif k == 0:
                working, words = fraction(constant(1), constant(size)), "The background is held uniform."
            cells[f"p:{c}:{k}"] = Formula(symbol("p", letter, k), working, slot("p", c, k), words)
    return slot.sheet(frames.run.trace, "params", cells)
