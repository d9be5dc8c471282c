"""Each of these fails if an upgrade of Streamlit moves something that EMstep reaches into."""

import asyncio
import copy
import inspect
import json
from concurrent.futures import ThreadPoolExecutor

from starlette.applications import Starlette
from streamlit import net_util
from streamlit.proto.Common_pb2 import FileURLs
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec
from streamlit.web import bootstrap
from streamlit.web.server import server_util
from streamlit.web.server.starlette.starlette_routes import create_host_config_routes

from emcore.server import routes


def test_the_public_address_is_never_looked_up():
    assert net_util.get_external_ip() is None
    for module in (bootstrap, server_util):  # they must call it through the module that is patched
        assert "net_util.get_external_ip" in inspect.getsource(module) and not hasattr(module, "get_external_ip")


def test_equal_uploads_share_their_bytes():
    files = MemoryUploadedFileManager("")
    for session in "ab":
        files.add_file(session, UploadedFileRec("id", "name", "", bytes(bytearray(b"ACGT" * 100))))
    [first], [second] = (files.get_files(session, ["id"]) for session in "ab")
    assert first.data is second.data is copy.deepcopy(UploadedFile(second, FileURLs())).getvalue()


def test_error_dialogs_are_off():
    app, body = Starlette(routes=create_host_config_routes(None), middleware=routes.middleware()), []

    async def send(message):
        body.append(message.get("body", b""))

    request = {"type": "http", "method": "GET", "path": "/_stcore/host-config", "headers": [], "query_string": b""}
    with ThreadPoolExecutor() as thread:  # the browser tests leave an event loop running in this one
        thread.submit(asyncio.run, app(request, None, send)).result()
    assert json.loads(b"".join(body))["blockErrorDialogs"] is True
