"""The numbers behind rounds of flips that split between two coins. assets/player/13-coins.js draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from emcore.arrays import Floats
from emcore.coins import CoinModel, Trace
from emcore.language import phrase, tr, tr_in
from emcore.player.panel import COLOURS, Panel, rounded, table

NAMES = ("A", "B")
ROUND = phrase("Round {0}: {1} heads")
CAPTIONS = {
    "start": phrase("grey: which coin made each round is hidden"),
    "E": phrase("each round splits by how well each coin explains it"),
    "M": phrase("the shares pile up, and each coin is counted afresh"),
}


@dataclass(frozen=True)
class Coin:
    name: str
    colour: str


@dataclass(frozen=True)
class CoinsDrawing:
    heads: Floats  # (rounds,)
    flips: int
    coins: Sequence[Coin]
    shares: Floats  # (frames of λ, rounds, coins) λ
    pieces: Floats  # (frames of λ, rounds, coins, 2) the heads and the tails that a round gives a coin
    piles: Floats  # (frames of λ, coins, 2) their sums
    theta: Floats  # (frames of θ, coins)
    words: Mapping[str, Sequence[str]]
    kind: Literal["coins"] = "coins"


def mechanism_panel(trace: Trace, model: CoinModel, lam: Floats, theta: Floats) -> Panel:
    """From the frames of λ (frames, rounds, 2) and of θ (frames, 2)."""
    shares = np.nan_to_num(lam)
    pieces = shares[..., None] * np.column_stack([model.heads, model.flips - model.heads])[:, None]
    coins = list(map(Coin, NAMES, COLOURS))
    # The script rounds again for its labels, and from 4 digits 0.80499 would become 0.81.
    fine = partial(rounded, digits=7)
    piles = pieces.sum(axis=1)
    words = {
        "round": tr(ROUND),
        "heads": tr("{0} heads"),
        "faces": [tr_in("a coin's face", "H"), tr_in("a coin's face", "T")],
        "sides": [tr("heads"), tr("tails")],
    }
    drawing = CoinsDrawing(model.heads, model.flips, coins, fine(shares), fine(pieces), fine(piles), fine(theta), words)
    columns = [tr("{side} for {coin}", side=side, coin=name) for name in NAMES for side in words["sides"]]
    given = rounded(pieces + 0 * lam[..., None]).reshape(len(lam), len(model.heads), 4)  # NaN before the first E-step
    numbers = table(tr("Round"), range(1, len(model.heads) + 1), columns, frames=given, role="hidden")
    hint = tr("Each round of flips is split between the two coins. The shares pile up as each coin's heads and tails.")
    readout = [tr(CAPTIONS[step.kind]) for step in trace.steps]
    return Panel("mechanism", tr("Split and count"), hint, {}, numbers, "step", readout=readout, drawing=drawing)
