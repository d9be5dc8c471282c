"""Where a lab's results are worked out, in the server or in a worker, and how long they are kept."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

from emcore import scenario as sc
from emcore.runs import Run
from emcore.teach.stage import packed_stage
from emcore.ui import jobs
from emcore.ui.session import Lab

T = TypeVar("T")

# Shared between users, which is safe: only someone who already has the whole scenario can ask for its run.
_shared = lru_cache(maxsize=16)(packed_stage)


def prepared(lab: Lab, scenario: sc.Scenario) -> tuple[Run, str]:
    """A scenario's run, and its packed stage."""
    if not is_heavy(scenario):
        return _shared(scenario)
    return lab.kept("heavy", scenario, lambda: jobs.run("Running EM…", packed_stage, scenario, cancel=False))


def worked_out(lab: Lab, scenario: sc.Scenario, function: Callable[..., T], *args: Any) -> T:
    """A view's result for a scenario: kept, and on heavy data worked out in a worker."""
    call = partial(jobs.run, "Working…", function, cancel=False) if is_heavy(scenario) else function
    plain = [arg for arg in args if not isinstance(arg, Run)]  # the run follows from the scenario
    return lab.kept(function.__name__, (scenario, *plain), lambda: call(*args))


def is_heavy(scenario: sc.Scenario) -> bool:
    """Whether a run could take the server more than a moment."""
    match data := scenario.data:
        case sc.Gene():
            return len(data.names) > 20 or data.reads > 100_000
        case sc.Matrix() | sc.Classes():
            return len(data.names) > 20 or len(data.counts) > 500
        case sc.Planting():
            letters = data.t * data.n
        case sc.Letters():
            letters = sum(map(len, data.letters))
        case _:
            letters = 4000  # the largest of the real examples
    if isinstance(scenario, sc.RnaSeq):
        return False
    return letters * (1 + scenario.both_strands) * scenario.width * max(scenario.max_iter, 100) > 100_000_000
