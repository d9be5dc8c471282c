"""Every text that has to be translated, as a template for each of a language's catalogues."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml
from babel.messages import Catalog, extract

from emcore.course import glossary, lessons
from emcore.language import ENGLISH, blocks, speaking, unwrapped
from emcore.maths import wording
from emcore.paths import ASSETS, ROOT

PACKAGE = Path(__file__).parents[1]
# For each function that marks a message, which of its arguments are the message, and which its context.
KEYWORDS: dict = {"tr": None, "phrase": None, "trn": (1, 2), "tr_in": ((1, "c"), 2), "naming": (2, 3)}
KEYWORDS |= {"notice": None, "notice_naming": (2, 3)}
Text = tuple[str | None, str | tuple[str, ...], str]  # its context, its message or messages, and its file


def _in_code(method: str, paths: Iterable[Path]) -> Iterator[Text]:
    for path in sorted(paths):
        place = path.relative_to(PACKAGE.parent if path.is_relative_to(PACKAGE) else ROOT).as_posix()
        for _, message, _, context in extract.extract_from_file(method, path, KEYWORDS):
            yield context, message, place


def _in_markdown(context: str, markdown: str, place: str) -> Iterator[Text]:
    """The blocks that have words, outside their formulas or as text inside them."""
    for message in map(unwrapped, blocks(markdown)):
        outside = re.sub(r"\$\$.*?\$\$|\$.*?\$", "", message)
        if re.search("[A-Za-z]{2}", outside) or re.search(r"\\text\{[^}]*[a-z]{2}", message):
            yield context, message, place


def _in_lesson(lesson: lessons.Lesson) -> list[Text]:
    found: list[Text] = []

    def note(text: str) -> str:
        found.extend(_in_markdown(lesson.slug, text, f"assets/lessons/{lesson.file}"))
        return text

    lesson.reworded(note)
    return found


def _in_assets() -> Iterator[Text]:
    for entry in yaml.safe_load((ASSETS / "presets.yaml").read_text("utf-8")):
        for field in filter(entry.get, ("title", "about", "figure")):
            yield None, entry[field], "assets/presets.yaml"
    yield from wording.messages()
    for line in glossary.lines():
        yield from _in_markdown(glossary.FILE.stem, line, "assets/glossary.md")
    with speaking(ENGLISH):
        written = lessons.course().lessons.values()
    for lesson in written:
        yield from _in_lesson(lesson)


def _template(texts: Iterable[Text]) -> Catalog:
    template = Catalog(project="EMstep", charset="utf-8")
    for context, message, place in texts:
        template.add(message, locations=[(place, 0)], context=context)
    return template


def templates() -> dict[str, Catalog]:
    """By the name of the catalogue's file."""
    return {
        "messages.po": _template(_in_code("python", [ROOT / "app.py", *PACKAGE.rglob("*.py")])),
        "player.po": _template(_in_code("javascript", (ASSETS / "player").glob("*.js"))),
        "course.po": _template(_in_assets()),
    }


def forms(text: str | Sequence[str] | None) -> Sequence[str]:
    """A message or a translation, as its one form or as its plural forms."""
    return [text or ""] if text is None or isinstance(text, str) else text
