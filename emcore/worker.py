"""A low-priority process that runs long jobs, so that they slow nobody else and can be cancelled.

It reads pickled (function, args, kwargs, reports) from its parent, and answers each with pickled (kind, value)
messages: any number of "progress" and "item", then "done" or "error".
"""

import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Generator
from contextlib import suppress

from emcore.errors import InputError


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

    while True:
        function, args, kwargs, reports = pickle.load(requests)
        try:
            result = function(*args, **kwargs, **({"progress": progress} if reports else {}))
            for item in result if isinstance(result, Generator) else [result]:
                send("item", item)
            send("done")
        except InputError as error:
            send("error", error)
        except MemoryError:
            send("error", InputError("This needs more memory than the server has. Use less data."))
        except Exception:
            send("error", RuntimeError(traceback.format_exc()))
        args = kwargs = result = item = None  # nothing of a user's data stays while the worker is idle


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and the closed pipe then stops this
    if hasattr(os, "nice"):
        os.nice(19)
    with suppress(EOFError, BrokenPipeError):  # the server has gone
        serve()
