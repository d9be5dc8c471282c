"""Where EMstep reaches past Streamlit's public interface. Each has a test that fails if an upgrade breaks it."""

from functools import cache
from pathlib import Path

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import file_util, net_util
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec


def ask_no_other_host() -> None:
    """Streamlit asks a web service for this machine's public address, and has no setting against that."""
    net_util.get_external_ip = cache(lambda: None)


def share_equal_uploads() -> None:
    """Keep one copy of a file that a whole class uploads. Streamlit keeps one a user, and copies that for every run."""
    add_file = MemoryUploadedFileManager.add_file

    def add_once(self: MemoryUploadedFileManager, session_id: str, file: UploadedFileRec) -> None:
        kept = (other.data for files in list(self.file_storage.values()) for other in list(files.values()))
        add_file(self, session_id, file._replace(data=next((data for data in kept if data == file.data), file.data)))

    MemoryUploadedFileManager.add_file = add_once  # type: ignore[method-assign]
    UploadedFile.__deepcopy__ = lambda upload, _: upload  # type: ignore[attr-defined]  # pages only read it


def release(upload: UploadedFile) -> None:
    """Free an upload's memory now. Streamlit would keep it until the session ends."""
    if (context := get_script_run_ctx()) and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        files.remove_file(context.session_id, upload.file_id)


@cache
def streamlit_files() -> dict[str, Path]:
    """Streamlit's scripts and style sheets, by the end of their addresses, such as "static/js/index.Cf43AZAx.js"."""
    folder = Path(file_util.get_static_dir())
    paths = [*folder.glob("static/js/*.js"), *folder.glob("static/css/*.css")]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def streamlit_file(name: str) -> bytes:
    """One of `streamlit_files`. The main script loses its preload of 375 kB of icons, which lessons do not show."""
    content = streamlit_files()[name].read_bytes()
    return content.replace(b"document.fonts.load(", b"Promise.resolve(") if "/index." in name else content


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
