"""From a scenario to its run: the data, the trace, and the truth where it is known."""

from emcore.labs.protocol import Run
from emcore.labs.registry import LABS, reads_of, sequences_of
from emcore.player.payload import Player, pack
from emcore.progress import Progress, part
from emcore.scenario import Scenario

__all__ = ["packed_stage", "reads_of", "run_of", "sequences_of", "stage"]


def run_of(scenario: Scenario, progress: Progress | None = None) -> Run:
    """The run of any lab's scenario. `progress` is called with the share of the work that is done."""
    return LABS[scenario.lab].run(scenario, progress)


def stage(run: Run, progress: Progress | None = None) -> Player:
    """What the player shows of a run."""
    return LABS[run.scenario.lab].stage(run, progress)


def packed_stage(scenario: Scenario, progress: Progress | None = None) -> tuple[Run, str]:
    """A scenario's run, and its stage as it travels to the browser."""
    run = run_of(scenario, part(progress, 0, 0.5))
    return run, pack(stage(run, part(progress, 0.5, 1)))
