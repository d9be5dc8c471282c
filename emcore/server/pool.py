"""The worker processes, and which job gets one.

Nothing guesses how long a job will take. Each starts as short, in a place that long jobs cannot hold. After a second
it counts as long: it gives that place up and drops to the lowest priority, where all long jobs share what time is left.
If they are too many, or take too much memory, the newest goes back to the queue and later starts again.

No thread runs the pool. Whoever waits for a job calls `Job.wait`, which also moves every job along.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Condition, Lock, Thread
from typing import Any, Literal

import psutil

import emcore
from emcore import language
from emcore.errors import InputError
from emcore.language import phrase, tr
from emcore.server import parcels

CORES = min(os.cpu_count() or 1, 4)
MOST_SHORT, MOST_LONG = CORES + 1, 3 * CORES  # jobs that run at once
MOST_SLOW = max(CORES // 2, 1)  # of the short ones
SHORT_SECONDS = 1.0
LONG_BYTES = min(psutil.virtual_memory().total // 2, 4 * 10**9)  # for all long jobs together; one may always run
LOW, LOWEST = (psutil.BELOW_NORMAL_PRIORITY_CLASS, psutil.IDLE_PRIORITY_CLASS) if sys.platform == "win32" else (10, 19)
STOPPED = phrase("The job stopped, most likely for lack of memory. Use less data.")

_changed = Condition()  # guards everything below
_jobs: dict[str, "Job"] = {}  # by name, oldest first
_idle: list["_Worker"] = []


class _Worker:
    def __init__(self) -> None:
        threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "emcore.server.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(emcore.__file__).parent.parent,
            env=os.environ | threads,
        )
        self.job: Job | None = None
        self.ready = False
        self.since = 0.0  # when it could begin its job
        self._weighed, self._bytes = 0.0, 0
        self.lower(LOW)
        Thread(target=self._listen, daemon=True).start()

    def lower(self, priority: int) -> None:
        with suppress(psutil.Error):  # it has ended, or the server's own priority is lower still
            psutil.Process(self.process.pid).nice(priority)

    def memory(self) -> int:
        """Bytes in use. Every waiting page asks, so a reading serves for a while."""
        if time.monotonic() > self._weighed + 0.25:
            with suppress(psutil.Error):
                self._weighed, self._bytes = time.monotonic(), psutil.Process(self.process.pid).memory_info().rss
        return self._bytes

    def begin(self, job: "Job") -> None:
        self.job, self.since, job.worker, job.received = job, time.monotonic(), self, 0
        Thread(target=self._ask, args=(job.request,), daemon=True).start()

    def kill(self) -> None:
        if self.job:
            self.job.worker = None
        self.job = None
        self.process.kill()

    def _ask(self, request: object) -> None:
        assert self.process.stdin
        try:
            pickle.dump(request, self.process.stdin, protocol=5)
            self.process.stdin.flush()
        except (OSError, ValueError):
            pass  # the worker has ended, which `_listen` reports
        except Exception as error:
            self._take("lost", error)

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            while True:
                self._take(*pickle.load(self.process.stdout))
        with language.speaking(job.request[0] if (job := self.job) else language.ENGLISH):
            self._take("lost", InputError(tr(STOPPED)))

    def _take(self, kind: Literal["ready", "progress", "item", "done", "error", "lost"], value: Any) -> None:
        with _changed:
            job = self.job
            if kind == "ready":
                self.ready, self.since = True, time.monotonic()
            elif job is None:
                if self in _idle:
                    _idle.remove(self)
            elif kind == "progress":
                job.done = min(max(value, job.done), 1.0)
            elif kind == "item":
                job.received += 1
                if job.received > len(job.parcels):  # a job that starts again repeats its first items
                    job.parcels.append(value)
            else:
                job.finished, job.error = True, value
                if kind == "lost" or job.long:  # a process cannot raise its own priority again
                    self.kill()
                else:
                    job.worker, self.job = None, None
                    _idle.append(self)
                _schedule()
            if kind != "progress":
                _changed.notify_all()


@dataclass(eq=False)
class Job:
    """One call of a function, for everyone who asks for it while it runs."""

    request: tuple[str, Callable[..., Any], tuple[Any, ...], Mapping[str, Any]]  # the first is its language
    slow: bool = False  # whether it is known to take more than a moment. It then leaves a short place for others
    done: float = 0.0  # the share that it has reported
    parcels: list[bytes] = field(default_factory=list)  # its result, or each item that it has yielded
    finished: bool = False
    error: Exception | None = None
    long: bool = False
    memory: int = 0  # the most that it has been seen to take
    worker: _Worker | None = None
    received: int = 0  # items from this worker
    watchers: int = 0
    _values: dict[int, Any] = field(default_factory=dict)
    _unwrapping: Lock = field(default_factory=Lock)

    def wait(self, seconds: float, seen: int = sys.maxsize) -> None:
        """Return after this long, or once the job has finished or has more than `seen` parcels."""
        with _changed:
            _schedule()
            _changed.wait_for(lambda: self.finished or len(self.parcels) > seen, seconds)

    def value(self, number: int) -> Any:
        """What a parcel holds. All who wait for the job get the same object."""
        with self._unwrapping:
            if number not in self._values:
                self._values[number] = parcels.unwrap(self.parcels[number])
            return self._values[number]

    def place_in_queue(self) -> int:
        """From 1, or 0 if the job is not waiting."""
        with _changed:
            queue = _waiting(self.long)
            return queue.index(self) + 1 if self in queue else 0


def _running(long: bool) -> dict[Job, _Worker]:
    return {job: job.worker for job in _jobs.values() if job.long == long and job.worker}


def _waiting(long: bool) -> list[Job]:
    waiting = (job for job in _jobs.values() if job.long == long and not job.worker and not job.finished)
    return sorted(waiting, key=lambda job: job.slow and not long)


def _fit(jobs: list[Job]) -> bool:
    return len(jobs) <= 1 or (len(jobs) <= MOST_LONG and sum(job.memory for job in jobs) <= LONG_BYTES)


def _start(job: Job) -> _Worker:
    _idle.sort(key=lambda worker: worker.ready)
    worker = _idle.pop() if _idle else _Worker()
    worker.begin(job)
    return worker


def _schedule() -> None:
    for job, worker in _running(long=False).items():
        if worker.ready and time.monotonic() >= worker.since + SHORT_SECONDS:
            job.long = True
            worker.lower(LOWEST)

    running = _running(long=True)
    for job, worker in running.items():
        job.memory = max(job.memory, worker.memory())
    while not _fit(list(running)):
        job, worker = running.popitem()
        worker.kill()
        job.done = 0.0
    for job in _waiting(long=True):
        if not _fit([*running, job]):
            break
        running[job] = _start(job)
        running[job].lower(LOWEST)

    for job in _waiting(long=False):
        short = _running(long=False)
        if len(short) < MOST_SHORT and not (job.slow and sum(other.slow for other in short) >= MOST_SLOW):
            _start(job)
    while len(_idle) > MOST_SHORT:
        _idle.pop(0).kill()
    warm()


def warm() -> None:
    """Have a worker standing by, since starting one takes longer than a small search."""
    with _changed:
        if not _idle and len(_running(long=False)) < MOST_SHORT:
            _idle.append(_Worker())


@contextmanager
def watching(name: str, function: Callable[..., Any], *args: Any, slow: bool = False, **kwargs: Any) -> Iterator[Job]:
    """The job of this name, which is started unless it is under way. It ends when its last watcher leaves.

    The function must give the same result each time. If it has a `progress` parameter, the worker fills that in.
    """
    with _changed:
        job = _jobs.setdefault(name, Job((language.current(), function, args, kwargs), slow))
        job.watchers += 1
    try:
        yield job
    finally:
        with _changed:
            job.watchers -= 1
            if not job.watchers:
                del _jobs[name]
                if job.worker:
                    job.worker.kill()
                _schedule()
