"""Scripts and style sheets, ours and Streamlit's. Each is compressed once, and browsers keep it for good."""

import gzip
import hashlib
import re
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from emcore.player.offline import bundle
from emcore.server.insides import streamlit_files


@cache
def version() -> str:
    """Changes whenever one of the player's files does. Streamlit's have a digest in their names."""
    return hashlib.sha256("".join(bundle().values()).encode()).hexdigest()[:12]


def _content(name: str) -> bytes:
    return bundle()[name].encode() if name in bundle() else streamlit_files()[name].read_bytes()


@cache
def _gzipped(name: str) -> bytes:
    return gzip.compress(_content(name), 6)


def warm() -> None:
    """Compress the large files that a first visit needs."""
    for name in [*(name for name in streamlit_files() if "/index." in name), *bundle()]:
        _gzipped(name)


def _response(name: str, request: Request) -> Response:
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(_content(name), headers=headers, media_type=kind)
    return Response(_gzipped(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)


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
