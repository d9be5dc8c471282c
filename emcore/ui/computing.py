"""Where a lab's results are worked out, in the server or in a worker, and how long they are kept.

No formula predicts a run's cost, which depends on how it turns out. The server tries a run on small data itself, under
a stopwatch, and hands it to a worker if time runs out. Everything else goes to a worker at once.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from emcore.labs.protocol import Run
from emcore.labs.registry import LABS
from emcore.language import tr
from emcore.presets import presets
from emcore.runs import packed_stage
from emcore.scenario import Scenario
from emcore.server import parcels
from emcore.server.cache import ByteCache
from emcore.ui import jobs

if TYPE_CHECKING:
    from emcore.ui.session import LabState

T = TypeVar("T")
SERVER_SECONDS = 0.12  # of the processor's time, that one run may take in the server
KEPT_BYTES = 150 * 10**6

# Shared between users, which is safe: only someone who already has the whole scenario can ask for its results.
_kept = ByteCache(KEPT_BYTES)
_in_use: WeakValueDictionary[str, Run] = WeakValueDictionary()  # so that the pages that show one run hold one copy
_turns: WeakValueDictionary[str, Lock] = WeakValueDictionary()
_choosing = Lock()


class _OutOfTime(Exception):
    pass


def prepared(state: "LabState[Scenario]", scenario: Scenario) -> tuple[Run, str]:
    """A scenario's run, and its packed stage."""
    name = _name(state, scenario)
    jobs.stop_if_cancelled(name)
    turn = _turn(name)
    with turn:
        if (parcel := _kept.get(name)) is None and (parcel := _in_the_server(scenario)):
            _kept.put(name, parcel, len(parcel))
    if parcel is None:
        parcel = jobs.parcel(tr("Running EM…"), name, packed_stage, scenario, slow=True)
        _kept.put(name, parcel, len(parcel))
    with turn:
        run, packed = parcels.unwrap(parcel)
        run = _in_use.setdefault(name, run)
    return run, packed


def worked_out(
    state: "LabState[Scenario]", scenario: Scenario, function: Callable[..., T], *args: Any, label: str = ""
) -> T:
    """A view's result for a scenario, from a worker or as it was kept. A run among `args` must be the scenario's."""
    name = parcels.digest(_name(state, scenario), function, [arg for arg in args if not isinstance(arg, Run)])
    if (parcel := _kept.get(name)) is None:
        jobs.stop_if_cancelled(name)
        parcel = jobs.parcel(label or tr("Working…"), name, function, *args)
        _kept.put(name, parcel, len(parcel))
    return parcels.unwrap(parcel)


def is_heavy(scenario: Scenario) -> bool:
    """Whether the data is so large that one step, which no stopwatch can interrupt, could hold the server up."""
    return LABS[scenario.lab].is_heavy(scenario)


def _turn(name: str) -> Lock:
    """A class that opens one run at once takes turns, so that the server makes it once and not thirty times over."""
    with _choosing:
        return _turns.setdefault(name, Lock())


def _name(state: "LabState[Scenario]", scenario: Scenario) -> str:
    return state.kept("digest", scenario, lambda: parcels.digest(scenario))


def _in_the_server(scenario: Scenario) -> bytes | None:
    """The parcel of a run and its stage, if that is quick to make. The small examples are known to be."""
    if is_heavy(scenario):
        return None
    if any(scenario == preset.scenario for preset in presets(scenario.lab).values()):
        return parcels.wrap(packed_stage(scenario))
    deadline = time.thread_time() + SERVER_SECONDS

    def stopwatch(_: float) -> None:
        if time.thread_time() >= deadline:
            raise _OutOfTime

    with suppress(_OutOfTime):
        return parcels.wrap(packed_stage(scenario, stopwatch))
    return None
