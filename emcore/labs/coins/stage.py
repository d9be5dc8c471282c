"""The two coins on the player: what each half-step did, in a sentence and in formulas."""

from functools import partial
from typing import cast

import numpy as np

from emcore.arrays import Floats
from emcore.coins import CoinModel, Trace
from emcore.labs.coins.figures import GRID, stage_panels
from emcore.labs.coins.mechanism import NAMES
from emcore.language import joined, tr
from emcore.player.figures import setting_steps
from emcore.player.formulas import (
    PLUS,
    TIMES,
    Formula,
    Sheet,
    Slots,
    added,
    constant,
    ending,
    fraction,
    percent,
    symbol,
    term,
)
from emcore.player.payload import Player, steps_of


def lambda_sheet(trace: Trace, model: CoinModel, lam: Floats, theta: Floats) -> Sheet:
    before = np.roll(theta, 1, axis=0)  # iteration i's E-step works from the θ of iteration i − 1
    slot, cells = Slots(lam=lam, heads=before, tails=1 - before), {}
    for r, h in enumerate(model.heads):
        powers = {"heads": term(f"flips:{r}:0", constant(h)), "tails": term(f"flips:{r}:1", constant(model.flips - h))}
        chances = [
            TIMES.join(f"<msup>{term(f'theta:{k}', slot(side, k))}{n}</msup>" for side, n in powers.items())
            for k in range(2)
        ]
        for k, name in enumerate(NAMES):
            words = tr(
                "E-step: the chance of this round's flips with coin {name}, out of the sum for both coins.", name=name
            )
            working = fraction(chances[k], PLUS.join(chances))
            cells[f"lam:{r}:{k}"] = Formula(
                symbol("λ", r + 1, name), working, term(f"piece:{r}:{k}", slot("lam", r, k)), words
            )
    return slot.sheet(trace, "hidden", cells)


def theta_sheet(trace: Trace, model: CoinModel, lam: Floats, theta: Floats) -> Sheet:
    counts = np.array(list(map(model.counts, lam)))
    slot, cells = Slots(given=lam * model.heads[:, None], theta=theta, piles=counts), {}

    def layer(k: int, r: int) -> str:
        return term(f"piece:{r}:{k}", slot("given", r, k))

    for k, name in enumerate(NAMES):
        heads, tails = (term(f"pile:{k}:{side}", slot("piles", k, side)) for side in range(2))
        flips = heads + PLUS + tails
        working = fraction(added(range(len(model.heads)), partial(layer, k)), flips)
        words = tr(
            "M-step: the heads that coin {name} was given, round by round, out of its heads and tails.", name=name
        )
        cells[f"theta:0:{k}"] = Formula(symbol("θ", name), working, term(f"theta:{k}", slot("theta", k)), words)
    return slot.sheet(trace, "params", cells)


def sentences(trace: Trace, model: CoinModel, lam: Floats, theta: Floats, r: int) -> list[str]:
    """One for each step. The E-step's follow round r."""
    a, b = map(percent, theta[0])
    said = [tr("EM starts from a guess: coin A lands heads {a} of the time, and coin B {b}.", a=a, b=b)]
    for i in range(1, len(theta)):
        k = lam[i, r].argmax()
        a, b = map(percent, theta[i])
        said += [
            tr(
                "Round {round} has {heads:.0f} heads, so coin {coin} takes {share} of it and coin {other} the rest.",
                round=r + 1,
                heads=model.heads[r],
                coin=NAMES[k],
                share=percent(lam[i, r, k]),
                other=NAMES[1 - k],
            ),
            tr("Each coin's heads are counted with those shares: A's flips are {a} heads, and B's {b}.", a=a, b=b),
        ]
    if trace.converged:
        said[-1] = tr("EM ends with coin A landing heads {a} of the time, and coin B {b}.", a=a, b=b)
    said[-1] = joined([said[-1], ending(trace, "θ")])
    return said


def coin_stage(trace: Trace) -> Player:
    model, theta = cast(CoinModel, trace.model), np.array(trace.params)
    unknown = np.full((len(model.heads), 2), np.nan)
    lam = np.array([unknown, *map(trace.hidden, setting_steps(trace))])
    parts, featured = (trace, model, lam, theta), int(model.heads.argmax())
    sheets = [lambda_sheet(*parts), theta_sheet(*parts)]
    return Player(
        steps_of(trace, sentences(*parts, featured), lambda step: "theta:0:0" if step.kind == "M" else None),
        stage_panels(*parts),
        GRID,
        sheets,
        f"lam:{featured}:0",
    )
