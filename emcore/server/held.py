"""Large data that a tab holds, such as an upload. It goes by its digest, and the server only caches it.

A digest cannot be guessed, so only someone who already has the data can ask for it.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from emcore import limits
from emcore.server.cache import ByteCache

PREFIX = "held-"  # assets/tab.js fetches whatever the work mentions under a name that begins so

_cache = ByteCache(limits.UPLOAD_BYTES)
_awaited: list[tuple[str, SimpleQueue[bytes | None]]] = []


def name_of(data: bytes) -> str:
    return PREFIX + hashlib.sha256(data).hexdigest()[:32]


def offer(data: bytes) -> str:
    """The name of some data, which a tab will fetch and hold once its work mentions that name."""
    name = name_of(data)
    _cache.put(name, data, len(data))
    return name


def cached(name: str) -> bytes | None:
    return _cache.get(name)


@contextmanager
def awaiting(name: str) -> Iterator[SimpleQueue[bytes | None]]:
    """A queue that gets the data when a tab sends it, or None if the tab no longer has it."""
    entry: tuple[str, SimpleQueue[bytes | None]] = name, SimpleQueue()
    _awaited.append(entry)
    try:
        yield entry[1]
    finally:
        _awaited.remove(entry)


async def serve(request: Request) -> Response:
    """GET gives a tab some data to hold. PUT takes it back, but only while a page is waiting for it."""
    name = request.path_params["name"]
    if request.method != "PUT":
        data = cached(name)
        return Response(data, 404 if data is None else 200, {"Cache-Control": "no-store"}, "application/octet-stream")
    size = request.headers.get("Content-Length", "")
    if not (size.isdecimal() and int(size) <= limits.UPLOAD_BYTES and any(name == wanted for wanted, _ in _awaited)):
        return Response(status_code=409)
    data = await request.body()
    right = await run_in_threadpool(name_of, data) == name
    if right:
        _cache.put(name, data, len(data))
    for wanted, queue in list(_awaited):
        if wanted == name:
            queue.put(data if right else None)
    return Response(status_code=204)
