"""Uploads that may be ZIP archives of files, as a course's website gives a class's work."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence

import chardet

from emcore import limits
from emcore.errors import InputError
from emcore.language import tr, tr_in

UTF8_FLAG = 0x800
NAME_ENCODINGS = ["utf-8", "gb18030", "cp437"]  # of a Mac, of Chinese Windows and of Western Windows


def _is_clutter(path: str) -> bool:
    """What a file manager adds to an archive."""
    return path.startswith("__MACOSX/") or path.rpartition("/")[2].startswith((".", "Thumbs.db", "desktop.ini"))


def _names(members: Sequence[zipfile.ZipInfo]) -> list[str]:
    """A name that is not marked as UTF-8 is in its computer's encoding, which zipfile takes to be cp437."""
    unmarked = {one: one.orig_filename.encode("cp437") for one in members if not one.flag_bits & UTF8_FLAG}
    found = chardet.detect(b"\n".join(unmarked.values()), include_encodings=NAME_ENCODINGS, compat_names=False)
    encoding = found["encoding"] or "cp437"
    return [unmarked[one].decode(encoding, "replace") if one in unmarked else one.filename for one in members]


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
                yield from zip(_names(members), map(archive.read, members), strict=True)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):  # RuntimeError: it needs a password
            raise InputError(
                tr("{name} is damaged or has a password. Unzip it, and upload the files in it.", name=name)
            ) from None
