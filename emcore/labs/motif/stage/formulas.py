"""The formulas of Z and the PWM."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.stage.logo import letter_colours
from emcore.labs.motif.stage.scan import Scores, cell_name
from emcore.language import joined, phrase, tr, tr_in
from emcore.motif import MotifModel, Trace, Windows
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
    shown,
    sum_over,
    symbol,
    term,
)
from emcore.player.panel import rounded

MOST_FACTORS = 8  # of R that are written out
MEANINGS = {
    "oops": phrase(
        "E-step: R multiplies PWM over background for each letter. Z is R out of the sum of R over the sequence."
    ),
    "zoops": phrase("E-step: Z is R weighted by γ/m, against the sequence's other windows and no site (1 − γ)."),
    "tcm": phrase("E-step: Z is R weighted by π, against no site here (1 − π)."),
}
# With a context, the background's probability q of a letter depends on the letters before it.
MEANINGS_IN_CONTEXT = {
    "oops": phrase(
        "E-step: R multiplies PWM over q, each letter's background probability in its context. Z is R out of ΣR."
    ),
    "zoops": phrase("E-step: R divides by q, each letter's background probability in its context. Z weights R by γ/m."),
    "tcm": phrase("E-step: R divides by q, each letter's background probability in its context. Z weights R by π."),
}


def factor(k: int, letter: str, colour: str, top: str, bottom: str) -> str:
    """The kth factor of R, from 0: a letter, and its probability under the PWM over that under the background."""
    return term(
        f"factor:{k + 1}",
        f'<mtext class="em-letter" style="--letter: {colour}">{letter}</mtext>{fraction(top, bottom)}',
    )


def linking(word: str) -> str:
    """The word between a formula and its aside."""
    return f'<mspace width="1.2em"/><mtext>{word}</mtext><mspace width="0.6em"/>'


def where_ratio(factors: list[str], ratio: str, most: int = MOST_FACTORS) -> str:
    """The aside “where R = … × … = ratio”, with at most so many factors written out."""
    if len(factors) > most:
        factors = [*factors[: most - 3], "<mo>⋯</mo>", factors[-1]]
    where = linking(tr_in("in a formula", "where")) + term("ratio", symbol("R"))
    return equal(where, '<mo lspace="0.1em" rspace="0.1em">×</mo>'.join(factors), ratio)


def position_of(windows: Windows, window: int) -> str:
    """A window's place in its sequence, as the stage writes it."""
    _, start, strand = windows.site(window)
    return f"{start + 1}{strand.replace('-', '−') if windows.both_strands else ''}"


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

    meaning = tr((MEANINGS if model.context.independent else MEANINGS_IN_CONTEXT)[model.kind])

    @cache
    def written(k: int, c: int, q: float | None) -> str:
        bottom = slot("background", c) if q is None else f"<mn>{shown(q)}</mn>"
        return factor(k, windows.alphabet[c], colours[c], slot("pwm", k, c), bottom)

    qs = np.full((len(explained), windows.width), None)
    if not model.context.independent:
        qs = rounded(model.background.letter_probabilities(trace.params[0].background, explained))

    formulas, first_in, none = {}, dict[int, int](), term("none", constant(1) + MINUS + slot("rate"))
    among = np.searchsorted(scores.windows, explained).tolist()
    for window, n, q in zip(explained.tolist(), among, qs.tolist(), strict=True):
        site, factors = (
            windows.site(window),
            list(map(written, range(windows.width), windows.codes[window].tolist(), q)),
        )
        place = site.sequence + 1, position_of(windows, window)
        ratio, total = term("ratio", slot("r", n)), term("sum", slot("sums", first_in.setdefault(site.sequence, n)))
        if model.kind == "oops":
            working = fraction(ratio, total)
        elif model.kind == "zoops":
            rivals = windows.per_sequence[np.searchsorted(windows.first, window, side="right") - 1]
            prior = bracketed(slot("rate") + OVER + constant(rivals)) + TIMES
            working = fraction(prior + ratio, none + PLUS + prior + total)
        else:
            working = fraction(slot("rate") + TIMES + ratio, none + PLUS + slot("rate") + TIMES + ratio)
        aside = where_ratio(factors, ratio, MOST_FACTORS if model.kind == "oops" else MOST_FACTORS - 2)
        z, value = term("z", symbol("Z", *place)), term("z", slot("z", n))
        formulas[cell_name(windows, window)] = Formula(z, working, value, meaning, aside)
    return slot.sheet(trace, "hidden", formulas)


def _count_meaning(model: MotifModel, letter: str, k: int) -> str:
    if k:
        return tr(
            "M-step: n adds up Z over the windows with {letter} in column {k}. β is the pseudocount.",
            letter=letter,
            k=k,
        )
    if model.site_model.many_per_sequence:
        said = tr("M-step: n is the count of {letter} in the windows, each weighted by 1 − Z.", letter=letter)
    else:
        said = tr("M-step: n is the expected count of {letter} outside the sites.", letter=letter)
    return joined([said, tr("It is averaged with its complement's.")]) if model.windows.both_strands else said


def _unfitted(model: MotifModel) -> tuple[str, str] | None:
    """The working and the meaning of p_{c,0}, unless it is recounted at each step."""
    if not model.context.independent:
        working = tr("its frequency")
        return f"<mtext>{working}</mtext>", tr(
            "R does not use this. It divides by q, a letter's probability in its context."
        )
    if model.held_background:
        working = tr("its starting value")
        return f"<mtext>{working}</mtext>", tr("The background is held as it started.")
    uniform = fraction(constant(1), constant(len(model.windows.alphabet)))
    return None if model.fit_background else (uniform, tr("The background is held uniform."))


def pwm_sheet(model: MotifModel, table: Floats, counts: Floats, trace: Trace | None = None) -> Sheet:
    """From the frames (frames, A, 1 + W) of the background and the PWM, and of their counts."""
    slot = Slots(p=table, n=counts, total=counts.sum(axis=1))
    return slot.sheet(trace, "params", pwm_formulas(model, slot, partial(_count_meaning, model)))


def pwm_formulas(model: MotifModel, slot: Slots, meaning: Callable[[str, int], str]) -> dict[str, Formula]:
    """Each p_{c,k}. `slot` has the arrays p, n and total, and `meaning` words the count of a letter in a column."""
    windows, beta, size = model.windows, constant(model.pseudocount), constant(len(model.windows.alphabet))
    unfitted, cells = _unfitted(model), {}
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
            working, words = unfitted if unfitted and not k else (equal(rule, filled), meaning(letter, k))
            cells[f"p:{c}:{k}"] = Formula(p(symbol("p", letter, k)), working, p(slot("p", c, k)), words)
    return cells
