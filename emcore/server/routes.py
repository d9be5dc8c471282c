"""What the web server does beside Streamlit: it serves the player's files, and trades data with the tabs."""

import gc
import gzip
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from emcore.player.offline import bundle
from emcore.server import held, insides, pool
from emcore.ui import tab

insides.ask_no_other_host()
insides.share_equal_uploads()


@cache
def version() -> str:
    """Changes whenever a file does, so that browsers may keep the files for good."""
    return hashlib.sha256("".join(bundle().values()).encode()).hexdigest()[:12]


@cache
def gzipped(name: str) -> bytes:
    return gzip.compress(bundle()[name].encode(), 5)


def serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in bundle():
        return Response(status_code=404)
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(bundle()[name], headers=headers, media_type=kind)
    return Response(gzipped(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}/emstep".replace("//", "/")
    return [
        Route(f"{base}/{{name}}", serve),
        Route(f"{base}/held/{{name}}", held.serve, methods=["GET", "PUT"]),
        Route(f"{base}/place/{{session}}", tab.take_place, methods=["PUT"]),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(insides.NoErrorDialogs)]


def warm() -> None:
    """Do once, while the browser is still opening, what the first visitor would wait for."""
    pool.warm()
    gzipped("plotly.js")
    import pandas  # noqa: F401

    gc.freeze()  # the modules live for good, so collections need not walk them


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threadpool_limits(1)  # the arrays are small, and a class shares the cores
    Thread(target=warm, daemon=True).start()
    yield
