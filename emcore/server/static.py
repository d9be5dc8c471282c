"""Scripts and style sheets, ours and Streamlit's. Each is compressed once, and browsers keep it for good."""

import gzip
import hashlib
import re
from collections.abc import Callable
from functools import cache, partial

import brotli
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from emcore.player.offline import bundle
from emcore.server.insides import streamlit_file, streamlit_files

# Brotli is a seventh smaller, but browsers accept it only over HTTPS or from their own machine.
COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "br": partial(brotli.compress, quality=7, lgwin=24),
    "gzip": partial(gzip.compress, compresslevel=6),
}


@cache
def version() -> str:
    """Changes whenever one of the player's files does. Streamlit's have a digest in their names."""
    return hashlib.sha256("".join(bundle().values()).encode()).hexdigest()[:12]


def _content(name: str) -> bytes:
    return bundle()[name].encode() if name in bundle() else streamlit_file(name)


@cache
def _compressed(name: str, encoding: str) -> bytes:
    return COMPRESSORS[encoding](_content(name))


def warm() -> None:
    """Compress the large files that a first visit needs."""
    for encoding in COMPRESSORS:
        for name in [*(name for name in streamlit_files() if "/index." in name), *bundle()]:
            _compressed(name, encoding)


def _response(name: str, request: Request) -> Response:
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    for encoding in COMPRESSORS:
        if encoding in request.headers.get("Accept-Encoding", ""):
            content = _compressed(name, encoding)
            return Response(content, headers=headers | {"Content-Encoding": encoding}, media_type=kind)
    return Response(_content(name), headers=headers, media_type=kind)


def serve(request: Request) -> Response:
    """One of the player's files."""
    name = request.path_params["name"]
    return _response(name, request) if name in bundle() else Response(status_code=404)


class CompressedStreamlit:
    """Middleware that answers for Streamlit's scripts and style sheets, which Streamlit sends uncompressed."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = re.sub(r"^.*/static/", "static/", scope.get("path", ""))
        if scope.get("method") != "GET" or name not in streamlit_files():
            return await self.app(scope, receive, send)
        response = await run_in_threadpool(_response, name, Request(scope))
        await response(scope, receive, send)
