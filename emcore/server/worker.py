"""A process that runs jobs, so that they slow nobody else and can be cancelled. `pool` starts it.

It writes pickled (kind, value) messages, of which the first is "ready". It then reads pickled (language, function,
args, kwargs), and answers each with any number of "progress" and "item", then "done" or "error".
An item is a parcel.
"""

import inspect
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable, Generator
from contextlib import suppress

from emcore.errors import InputError
from emcore.labs import registry  # noqa: F401  (what most jobs need is loaded before one waits for it)
from emcore.language import speaking, tr
from emcore.server import parcels


def _reports(function: Callable[..., object]) -> bool:
    return "progress" in inspect.signature(function).parameters


def serve() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout, last = sys.stderr, 0.0

    def send(kind: str, value: object = None) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    def progress(done: float) -> None:
        nonlocal last
        if time.monotonic() > last + 0.1:
            last = time.monotonic()
            send("progress", float(done))

    send("ready")
    while True:
        code, function, args, kwargs = pickle.load(requests)
        with speaking(code):
            try:
                result = function(*args, **kwargs, **({"progress": progress} if _reports(function) else {}))
                for item in result if isinstance(result, Generator) else [result]:
                    send("item", parcels.wrap(item))
                send("done")
            except InputError as error:
                send("error", error)
            except MemoryError:
                send("error", InputError(tr("This needs more memory than the server has. Use less data.")))
            except Exception:
                send("error", RuntimeError(traceback.format_exc()))
        args = kwargs = result = item = None  # nothing of a user's data stays while the worker is idle


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and the closed pipe then stops this
    with suppress(EOFError, BrokenPipeError):  # the server has gone
        serve()
