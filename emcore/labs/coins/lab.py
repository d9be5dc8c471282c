"""The two coins as a lab. Only lessons show them, so they have no page."""

from dataclasses import dataclass

from emcore import coins
from emcore.labs.coins.figures import biases_panel
from emcore.labs.coins.scenario import CoinScenario
from emcore.labs.coins.stage import coin_stage
from emcore.labs.protocol import Lab, Onward


@dataclass(frozen=True, eq=False)
class CoinRun:
    scenario: CoinScenario
    trace: coins.Trace


COINS: Lab[CoinScenario, CoinRun] = Lab(
    CoinScenario,
    run=lambda scenario, _: CoinRun(scenario, coins.trace(**scenario.model_dump(exclude={"lab"}))),
    stage=lambda run, _: coin_stage(run.trace),
    lesson_panels=lambda run: [biases_panel(run.trace)],
    onward=Onward("rnaseq", "See the same loop in the RNA-seq lab"),
)
