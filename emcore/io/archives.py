"""Uploads that may be ZIP archives of files, as a course's website gives a class's work."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator

from emcore import limits
from emcore.errors import InputError
from emcore.language import tr, tr_in


def _is_clutter(path: str) -> bool:
    """What a file manager adds to an archive."""
    return path.startswith("__MACOSX/") or path.rpartition("/")[2].startswith((".", "Thumbs.db", "desktop.ini"))


def unzipped(files: Iterable[tuple[str, bytes]], most: int) -> Iterator[tuple[str, bytes]]:
    """Each file's name and contents, with a .zip replaced by the files in it, of which there may be `most`."""
    for name, data in files:
        if not name.lower().endswith(".zip"):  # an .xlsx workbook is an archive too
            yield name, data
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = [one for one in archive.infolist() if not (one.is_dir() or _is_clutter(one.filename))]
                limits.check(len(members), most, tr_in("counted", "files"))
                limits.check_bytes(sum(one.file_size for one in members), limits.UPLOAD_BYTES)
                yield from ((one.filename, archive.read(one)) for one in members)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):  # RuntimeError: it needs a password
            raise InputError(
                tr("{name} is damaged or has a password. Unzip it, and upload the files in it.", name=name)
            ) from None
