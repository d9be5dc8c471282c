"""A trace that was made in Python, as a run that the stage can show."""

from emcore import em
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.rnaseq.model import IsoformModel


def adopted(trace: object) -> RnaSeqRun | None:
    if not (isinstance(trace, em.Trace) and isinstance(trace.model, IsoformModel)):
        return None
    alpha = trace.params[0].alpha
    start = "alpha" if alpha.min() == alpha.max() else tuple(alpha.tolist())
    # Only the stage reads this scenario. It takes the data from the trace, which may be past a scenario's limits.
    scenario = RnaSeqScenario.model_construct(data=None, start=start)
    return RnaSeqRun(trace.model.problem, scenario=scenario, trace=trace)
