"""What the web server does beside Streamlit: it serves the player's files, and trades data with the tabs."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from emcore.server import held, insides, pool, static
from emcore.ui import tab

insides.ask_no_other_host()
insides.share_equal_uploads()


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}/emstep".replace("//", "/")
    return [
        Route(f"{base}/{{name}}", static.serve),
        Route(f"{base}/held/{{name}}", held.serve, methods=["GET", "PUT"]),
        Route(f"{base}/place/{{session}}", tab.take_place, methods=["PUT"]),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(insides.NoErrorDialogs), Middleware(static.CompressedStreamlit)]


def warm() -> None:
    """Do once, while the browser is still opening, what the first visitor would wait for."""
    pool.warm()
    static.warm()
    import pandas  # noqa: F401

    gc.freeze()  # the modules live for good, so collections need not walk them


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threadpool_limits(1)  # the arrays are small, and a class shares the cores
    Thread(target=warm, daemon=True).start()
    yield
