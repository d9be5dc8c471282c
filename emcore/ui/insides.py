"""Where EMstep reaches past Streamlit's public interface. tests/ui/test_insides.py fails if an upgrade breaks one."""

from functools import cache

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def ask_no_other_host() -> None:
    """Streamlit asks a web service for this machine's public address, and has no setting against that."""
    net_util.get_external_ip = cache(lambda: None)


def release(upload: UploadedFile) -> None:
    """Free an upload's memory now. Streamlit would keep it until the session ends."""
    if (context := get_script_run_ctx()) and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        files.remove_file(context.session_id, upload.file_id)


class NoErrorDialogs:
    """Middleware that turns off the dialog which takes the keyboard when the network drops.

    The page's header still says that it is connecting. Streamlit has this switch, but only for its hosts.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope.get("path", "").endswith("/_stcore/host-config"):
            return await self.app(scope, receive, send)

        async def switched(message: Message) -> None:
            if body := message.get("body"):  # the space keeps the length
                message["body"] = body.replace(b'"blockErrorDialogs":false', b'"blockErrorDialogs":true ')
            await send(message)

        uncompressed = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await self.app({**scope, "headers": uncompressed}, receive, switched)
