"""The formulas of Gibbs sampling. Each iteration is about other windows, so their letters and places are slots too."""

from functools import partial

import numpy as np

from emcore.labs.motif.stage.formulas import factor, linking, position_of, pwm_formulas, where_ratio
from emcore.labs.motif.stage.gibbs.turns import Turn, Turns
from emcore.labs.motif.stage.logo import letter_colours
from emcore.language import joined, phrase, tr, tr_in
from emcore.player.formulas import MINUS, Formula, Sheet, Slots, fraction, symbol, term
from emcore.player.panel import NOTHING, rounded

SCORED, DRAWN = "likeliest", "drawn"  # the names of the two cells
SCORING = phrase(
    "Slide: R multiplies PWM over background for each letter. Z is R out of the sum of R over the held-out sequence."
)
SCORING_IN_CONTEXT = phrase(
    "Slide: R multiplies PWM over q, each letter's background probability in its context. Z is R out of ΣR."
)
DRAWING = phrase(
    "Draw: the Z lie end to end from 0 to 1, and the window whose piece holds the random number u is the new site."
)


def _count_meaning(both_strands: bool, letter: str, k: int) -> str:
    if k:
        return tr(
            "n counts the sites with {letter} in column {k}. A held-out sequence has no site. β is the pseudocount.",
            letter=letter,
            k=k,
        )
    said = tr("n counts {letter} outside the sites, in the sequences that are not held out.", letter=letter)
    return joined([said, tr("It is averaged with its complement's.")]) if both_strands else said


def pwm_sheet(turns: Turns) -> Sheet:
    model = turns.run.model
    slot = Slots(p=turns.table, n=turns.counts, total=turns.counts.sum(axis=1))
    cells = pwm_formulas(model, slot, partial(_count_meaning, model.windows.both_strands))
    return slot.remarked("params", cells, [""] * len(turns.table))


def _facts(turns: Turns, turn: Turn, iteration: int) -> dict[str, float | str]:
    """What goes in the slots of one iteration's two formulas, by name."""
    model, params, best, drawn = turns.run.model, turns.trace.params[iteration], turn.likeliest, turn.drawn
    windows, colours = model.windows, letter_colours(model.windows.alphabet)
    codes = windows.codes[best.window]
    numbers = {"z": best.z, "r": best.ratio, "sum": turn.ratio_sum, "drawn z": drawn.z}
    numbers |= {f"p{k}": p for k, p in enumerate(params.pwm[np.arange(windows.width), codes])}
    under_background = model.background.letter_probabilities(params.background, np.array([best.window]))[0]
    numbers |= {f"q{k}": q for k, q in enumerate(under_background)}
    values = rounded(list(numbers.values())).tolist()
    facts = {name: "∞" if value > 1 / NOTHING else value for name, value in zip(numbers, values, strict=True)}
    # The ends of a thin piece need more decimals to be told apart.
    decimals = min(3 - int(np.floor(np.log10(max(drawn.z, 1e-9)))), 12)
    ends = {"from": turn.before, "u": turn.u, "to": turn.before + drawn.z}
    facts |= {name: round(value, decimals) for name, value in ends.items()}
    facts |= {f"letter{k}": windows.alphabet[c] for k, c in enumerate(codes)}
    facts |= {f"colour{k}": colours[c] for k, c in enumerate(codes)}
    for name, window in (("place", best.window), ("drawn place", drawn.window)):
        facts[name] = f"{windows.sequence[window] + 1}, {position_of(windows, window)}"
    return facts


def z_sheet(turns: Turns) -> Sheet:
    """Frame n is iteration n, and frame 0 has no Z."""
    model, used = turns.run.model, dict[str, int]()

    def text(name: str) -> str:
        return f"{{{used.setdefault(name, len(used))}}}"

    def number(name: str) -> str:
        return f"<mn>{text(name)}</mn>"

    def z_at(place: str) -> str:
        return term("z", f"<msub><mi>Z</mi><mtext>{text(place)}</mtext></msub>")

    factors = [
        factor(k, text(f"letter{k}"), text(f"colour{k}"), number(f"p{k}"), number(f"q{k}"))
        for k in range(model.windows.width)
    ]
    ratio = term("ratio", number("r"))
    scored = Formula(
        z_at("place"),
        fraction(ratio, term("sum", number("sum"))),
        term("z", number("z")),
        tr(SCORING if model.context.independent else SCORING_IN_CONTEXT),
        where_ratio(factors, ratio),
    )
    begin, end, u = (
        term("z", number("from")),
        term("z", number("to")),
        term("u", f"{symbol('u')}<mo>=</mo>{number('u')}"),
    )
    holds = linking(tr_in("in a formula", "and")) + f"{begin}<mo>≤</mo>{u}<mo>&lt;</mo>{end}"
    drawn = Formula(z_at("drawn place"), end + MINUS + begin, term("z", number("drawn z")), tr(DRAWING), holds)
    facts = [_facts(turns, turn, n) for n, turn in enumerate(turns.turns, 1)]
    numbers = np.array([["?"] * len(used), *([one[name] for name in used] for one in facts)], dtype=object)
    remarks = [tr("Not known yet: no sequence has been scored."), *[""] * len(facts)]
    return Sheet("hidden", {SCORED: scored, DRAWN: drawn}, numbers, remarks, [True, *[False] * len(facts)])
