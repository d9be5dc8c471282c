"""Long jobs: each waits its turn for a worker process, shows its progress, and ends when its page does.

Streamlit stops a script at its next call to Streamlit when the user clicks anything or closes the tab. The waiting
loop below makes such calls, so leaving it by any road kills the job.
"""

import inspect
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import streamlit as st

import emcore
from emcore.errors import InputError

T = TypeVar("T")
WORKERS = min(os.cpu_count() or 1, 4)
TICK = 0.25  # seconds between updates of the progress bar

line: list[object] = []  # a ticket for each job; the first WORKERS of them run
idle: list["Worker"] = []


class Worker:
    def __init__(self) -> None:
        threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "emcore.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(emcore.__file__).parent.parent,
            env=os.environ | threads,
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
        )
        self.answers: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            while True:
                self.answers.put(pickle.load(self.process.stdout))
        self.answers.put(("error", InputError("The job stopped, most likely for lack of memory. Use less data.")))

    def ask(self, *request: object) -> None:
        assert self.process.stdin
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()


def take_worker() -> Worker:
    with suppress(IndexError):
        while (worker := idle.pop()).process.poll() is not None:
            pass
        return worker
    return Worker()


def stream(label: str, function: Callable[..., Any], *args: Any, cancel: bool = True, **kwargs: Any) -> Iterator[Any]:
    """What a generator function yields, as it comes. A function with a `progress` parameter moves the bar.

    Without `cancel` there is no button: use that for a job which the next run of the page would start again.
    """
    holder = st.empty()
    with holder.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(0.0, label)
        if cancel:
            st.button("Cancel", key="cancel job")
    ticket, worker, done = object(), None, 0.0
    line.append(ticket)
    try:
        while (ahead := line.index(ticket) - WORKERS) >= 0:
            bar.progress(0.0, f"The server is busy. You are number {ahead + 1} in the queue.")
            time.sleep(TICK)
        worker = take_worker()
        worker.ask(function, args, kwargs, "progress" in inspect.signature(function).parameters)
        kind, shown = "progress", time.monotonic()
        while kind not in ("done", "error"):
            with suppress(Empty):
                kind, value = worker.answers.get(timeout=TICK)
                if kind == "progress":
                    done = min(max(value, done), 1.0)
                elif kind == "item":
                    yield value
            if time.monotonic() >= shown + TICK:
                bar.progress(done, label)
                shown = time.monotonic()
        idle.append(worker)
        worker = None
    finally:
        if worker:
            worker.process.kill()
        line.remove(ticket)
    holder.empty()
    if kind == "error":
        raise value


def run(label: str, function: Callable[..., T], *args: Any, cancel: bool = True, **kwargs: Any) -> T:
    """A function's result, worked out in a worker."""
    [result] = stream(label, function, *args, cancel=cancel, **kwargs)
    return result
