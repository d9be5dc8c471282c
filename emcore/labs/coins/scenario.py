"""The two coins' scenario. These fields are the format of lesson files."""

from typing import Literal

from pydantic import Field

from emcore import limits
from emcore.scenario import Scenario, Share


class CoinScenario(Scenario):
    lab: Literal["coins"] = "coins"
    heads: tuple[int, ...] = Field(max_length=limits.COIN_ROUNDS)
    flips: int
    start: tuple[float, float]
    max_iter: int = Field(default=100, ge=0, le=limits.COIN_ITERATIONS)
    tol: Share = 1e-4
