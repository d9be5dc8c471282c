"""Where a lab's results are worked out, in the server or in a worker, and how long they are kept.

No formula predicts a run's cost, which depends on how it turns out. The server tries a run on small data itself, under
a stopwatch, and hands it to a worker if time runs out. Everything else goes to a worker at once.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Prepared:
    """A scenario's packed stage, which is all that the player needs, and its run for the views that read that."""

    name: str
    packed: str
    run_parcel: bytes

    def run(self) -> Run:
        with _turn(self.name):
            return _in_use.get(self.name) or _in_use.setdefault(self.name, parcels.unwrap(self.run_parcel))


def prepared(state: "LabState[Scenario]", scenario: Scenario) -> Prepared:
    name = _name(state, scenario)
    jobs.stop_if_cancelled(name)
    with _turn(name):
        if found := _kept.get(name):
            return found
        if made := _in_the_server(scenario):
            return _keep(name, made[1], parcels.wrap(made[0]))
    run_parcel, packed = jobs.wrapped(tr("Running EM…"), name, parcels.one_by_one, packed_stage, scenario, slow=True)
    return _keep(name, parcels.unwrap(packed), run_parcel)


def _keep(name: str, packed: str, run_parcel: bytes) -> Prepared:
    _kept.put(name, made := Prepared(name, packed, run_parcel), len(packed) + len(run_parcel))
    return made


def worked_out(
    state: "LabState[Scenario]", scenario: Scenario, function: Callable[..., T], *args: Any, label: str = ""
) -> T:
    """A view's result for a scenario, from a worker or as it was kept. A run among `args` must be the scenario's."""
    name = parcels.digest(_name(state, scenario), function, [arg for arg in args if not isinstance(arg, Run)])
    if (parcel := _kept.get(name)) is None:
        jobs.stop_if_cancelled(name)
        [parcel] = jobs.wrapped(label or tr("Working…"), name, function, *args)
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


def _in_the_server(scenario: Scenario) -> tuple[Run, str] | None:
    """A run and its packed stage, if that is quick to make. The small examples are known to be."""
    if is_heavy(scenario):
        return None
    if any(scenario == preset.scenario for preset in presets(scenario.lab).values()):
        return packed_stage(scenario)
    deadline = time.thread_time() + SERVER_SECONDS

    def stopwatch(_: float) -> None:
        if time.thread_time() >= deadline:
            raise _OutOfTime

    with suppress(_OutOfTime):
        return packed_stage(scenario, stopwatch)
    return None
