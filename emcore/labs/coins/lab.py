"""The two coins as a lab. Only lessons show them, so they have no page."""

from dataclasses import dataclass

from emcore import coins, em
from emcore.labs.coins.figures import biases_panel
from emcore.labs.coins.scenario import CoinScenario
from emcore.labs.coins.stage import coin_stage
from emcore.labs.protocol import Lab, Onward
from emcore.language import phrase


@dataclass(frozen=True, eq=False)
class CoinRun:
    scenario: CoinScenario
    trace: coins.Trace


def _adopted(trace: object) -> CoinRun | None:
    if not (isinstance(trace, em.Trace) and isinstance(model := trace.model, coins.CoinModel)):
        return None
    scenario = CoinScenario.model_construct(heads=tuple(model.heads), flips=model.flips, start=tuple(trace.params[0]))
    return CoinRun(scenario, trace)


COINS: Lab[CoinScenario, CoinRun] = Lab(
    CoinScenario,
    run=lambda scenario, _: CoinRun(scenario, coins.trace(**scenario.model_dump(exclude={"lab"}))),
    stage=lambda run, _: coin_stage(run.trace),
    adopt=_adopted,
    lesson_panels=lambda run: [biases_panel(run.trace)],
    onward=Onward("rnaseq", phrase("See the same loop in the RNA-seq lab")),
)
