"""Scenarios as links and as files. Both hold the same document: {"emstep": version, "scenario": {…}}.

Every field is written out, so a later change of a default cannot change what was stored.
"""

import base64
import zlib

import orjson

from emcore import limits
from emcore.errors import InputError
from emcore.io.files import Source, read_text
from emcore.labs.registry import parse
from emcore.language import tr, tr_in
from emcore.scenario import Scenario

VERSION = 1
TOO_LARGE = "file"  # stands in the address for a scenario that does not fit in a link


def _document(scenario: Scenario, **more: int) -> bytes:
    return orjson.dumps({"emstep": VERSION, **more, "scenario": scenario.model_dump()})


def _scenario(document: object) -> Scenario:
    if not isinstance(document, dict) or not isinstance(version := document.get("emstep"), int):
        raise InputError(tr("This is not an EMstep scenario. Choose a file saved with “Scenario file”."))
    if version != VERSION:
        raise InputError(
            tr("This scenario has format {version}, which needs a newer EMstep. Upgrade to open it.", version=version)
        )
    return parse(document.get("scenario"))


def to_link(scenario: Scenario) -> str:
    """The `s` part of an address, or TOO_LARGE. zlib's checksum makes any damage to it detectable."""
    document = _document(scenario)
    if len(document) > limits.LINKED_BYTES:
        return TOO_LARGE
    link = base64.urlsafe_b64encode(zlib.compress(document)).decode().rstrip("=")
    # The rest of the address needs a little room too.
    return link if len(link) <= limits.LINK_CHARACTERS - 200 else TOO_LARGE


def from_link(link: str) -> Scenario:
    """The scenario in the `s` part of an address."""
    if link == TOO_LARGE:
        raise InputError(tr("That data was too large for a link. Open its scenario file, or load the data again."))
    limits.check(len(link), limits.LINK_CHARACTERS, tr_in("counted", "characters in a link"))
    damaged = InputError(tr("This link is cut off or was edited. Ask for the whole link, and copy it again."))
    try:
        inflater = zlib.decompressobj()
        document = inflater.decompress(base64.urlsafe_b64decode(link + "=="), limits.LINKED_BYTES + 1)
        content = orjson.loads(document)
    except (ValueError, zlib.error):
        raise damaged from None
    if not inflater.eof:
        raise damaged
    return _scenario(content)


def to_file(scenario: Scenario, step: int = 0) -> bytes:
    """A scenario file that opens at this step."""
    return _document(scenario, step=step)


def from_file(source: Source) -> tuple[Scenario, int]:
    """A scenario, and the step at which it was saved."""
    try:
        document = orjson.loads(read_text(source, limits.UPLOAD_BYTES))
    except orjson.JSONDecodeError:
        raise InputError(tr("This is not an EMstep scenario file, or it is cut off. Save it again.")) from None
    scenario, step = _scenario(document), document.get("step")
    return scenario, step if isinstance(step, int) and step > 0 else 0
