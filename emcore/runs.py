"""From a scenario to its run: the data, the trace, and the truth where it is known."""

from emcore.labs.motif.run import MotifRun, motif_run, sequences_of
from emcore.labs.motif.stage.assembly import motif_stage
from emcore.labs.registry import Scenario
from emcore.labs.rnaseq.run import RnaSeqRun, reads_of, rnaseq_run
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.labs.rnaseq.stage.assembly import rnaseq_stage
from emcore.player.panel import Json
from emcore.player.payload import pack
from emcore.progress import Progress, part

__all__ = ["Run", "packed_stage", "reads_of", "run_of", "sequences_of", "stage"]

Run = RnaSeqRun | MotifRun


def run_of(scenario: Scenario, progress: Progress | None = None) -> Run:
    return rnaseq_run(scenario, progress) if isinstance(scenario, RnaSeqScenario) else motif_run(scenario, progress)


def stage(run: Run, progress: Progress | None = None) -> Json:
    return rnaseq_stage(run, progress) if isinstance(run, RnaSeqRun) else motif_stage(run, progress)


def packed_stage(scenario: Scenario, progress: Progress | None = None) -> tuple[Run, str]:
    run = run_of(scenario, part(progress, 0, 0.5))
    return run, pack(stage(run, part(progress, 0.5, 1)))
