"""A trace or a search's result that was made in Python, as a run that the stage can show."""

from dataclasses import asdict

from emcore import em, motif
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import MotifScenario, PwmStart, RouteStart


def adopted(result: object) -> MotifRun | None:
    found = result if isinstance(result, motif.Found) else None
    trace = found.trace if found else result
    if not (isinstance(trace, em.Trace) and isinstance(model := trace.model, motif.MotifModel)):
        return None
    start = RouteStart(**asdict(found.route)) if found else PwmStart(pwm=(), background=())
    # Only the stage reads this scenario. It takes the data and the starting PWM from the trace.
    scenario = MotifScenario.model_construct(data=None, width=model.windows.width, start=start)
    return MotifRun(scenario, model, trace, None)
