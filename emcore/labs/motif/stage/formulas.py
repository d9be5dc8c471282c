"""The formulas of Z and the PWM."""

from functools import cache, partial

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.logo import letter_colours
from emcore.labs.motif.stage.scan import Scores, cell_name
from emcore.motif import MotifModel, Trace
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
    term,
)

MOST_FACTORS = 8  # of R that are written out
MEANINGS = {
    "oops": "E-step: R multiplies PWM over background for each letter. Z is R out of the sum of R over the sequence.",
    "zoops": "E-step: Z is R weighted by γ/m, against the sequence's other windows and no site (1 − γ).",
    "tcm": "E-step: Z is R weighted by π, against no site here (1 − π).",
}


def z_sheet(run: MotifRun, explained: Ints, scores: Scores) -> Sheet:
    """The formulas of some windows' Z. `scores` must have those windows."""
    trace, model, windows = run.trace, run.model, run.model.windows
    used = [trace.params[step.source or 0] for step in (trace.steps[0], *setting_steps(trace))]
    slot = Slots(
        z=scores.z,
        r=scores.ratio,
        sums=scores.ratio_sums,
        pwm=np.array([p.pwm for p in used]),
        background=np.array([p.background for p in used]),
        rate=np.array([1.0 if p.rate is None else p.rate for p in used]),
    )
    colours = letter_colours(windows.alphabet)

    @cache
    def factor(k: int, c: int) -> str:
        letter = f'<mtext class="em-letter" style="--letter: {colours[c]}">{windows.alphabet[c]}</mtext>'
        return term(f"factor:{k + 1}", letter + fraction(slot("pwm", k, c), slot("background", c)))

    formulas, first_in, none = {}, dict[int, int](), term("none", constant(1) + MINUS + slot("rate"))
    where = f'<mspace width="1.2em"/><mtext>where</mtext><mspace width="0.6em"/>{term("ratio", symbol("R"))}'
    for window, n in zip(explained.tolist(), np.searchsorted(scores.windows, explained).tolist(), strict=True):
        site, factors = windows.site(window), [factor(*pair) for pair in enumerate(windows.codes[window].tolist())]
        place = (site.sequence + 1, f"{site.start + 1}{site.strand.replace('-', '−') if windows.both_strands else ''}")
        if len(factors) > (most := MOST_FACTORS if model.kind == "oops" else MOST_FACTORS - 2):
            factors[most - 3 : -1] = ["<mo>⋯</mo>"]
        ratio, total = term("ratio", slot("r", n)), term("sum", slot("sums", first_in.setdefault(site.sequence, n)))
        if model.kind == "oops":
            working = fraction(ratio, total)
        elif model.kind == "zoops":
            rivals = windows.per_sequence[np.searchsorted(windows.first, window, side="right") - 1]
            prior = bracketed(slot("rate") + OVER + constant(rivals)) + TIMES
            working = fraction(prior + ratio, none + PLUS + prior + total)
        else:
            working = fraction(slot("rate") + TIMES + ratio, none + PLUS + slot("rate") + TIMES + ratio)
        aside = equal(where, '<mo lspace="0.1em" rspace="0.1em">×</mo>'.join(factors), ratio)
        z, value = term("z", symbol("Z", *place)), term("z", slot("z", n))
        formulas[cell_name(windows, window)] = Formula(z, working, value, MEANINGS[model.kind], aside)
    return slot.sheet(trace, "hidden", formulas)


def _count_meaning(model: MotifModel, letter: str, k: int) -> str:
    if k:
        return f"M-step: n adds up Z over the windows with {letter} in column {k}. β is the pseudocount."
    if not model.fit_background:
        return "The background is held uniform."
    if model.site_model.many_per_sequence:
        said = f"M-step: n is the count of {letter} in the windows, each weighted by 1 − Z."
    else:
        said = f"M-step: n is the expected count of {letter} outside the sites."
    return f"{said} It is averaged with its complement's." if model.windows.both_strands else said


def pwm_sheet(model: MotifModel, table: Floats, counts: Floats, trace: Trace | None = None) -> Sheet:
    """From the frames (frames, A, 1 + W) of the background and the PWM, and of their counts."""
    windows, beta, size = model.windows, constant(model.pseudocount), constant(len(model.windows.alphabet))
    slot, cells = Slots(p=table, n=counts, total=counts.sum(axis=1)), {}
    for c, letter in enumerate(windows.alphabet):
        for k in range(windows.width + 1):
            p, n, extra = (partial(term, f"{name}:{c}:{k}") for name in ("p", "n", "beta"))
            total = partial(term, f"total:{k}")
            rule = fraction(
                n(symbol("n", letter, k)) + PLUS + extra(symbol("β")),
                total(sum_over(symbol("n", "b", k)) + PLUS + size + symbol("β")),
            )
            filled = fraction(
                n(slot("n", c, k)) + PLUS + extra(beta), total(slot("total", k) + PLUS + size + TIMES + beta)
            )
            working = equal(rule, filled) if k or model.fit_background else fraction(constant(1), size)
            words = _count_meaning(model, letter, k)
            cells[f"p:{c}:{k}"] = Formula(p(symbol("p", letter, k)), working, p(slot("p", c, k)), words)
    return slot.sheet(trace, "params", cells)
