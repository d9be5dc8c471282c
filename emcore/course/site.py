"""The lessons, the Algorithm page and the exercises as a static site, which needs no server and no network."""

import base64
import html
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import orjson

from emcore import links
from emcore.course.exercise_payload import exercises_payload
from emcore.course.glossary import glossary
from emcore.course.lesson_payload import (
    FileLink,
    LabLink,
    lab_link,
    lab_scenario,
    lesson_payload,
    neighbours,
    questions_of,
)
from emcore.course.lessons import Course, Showing, course
from emcore.errors import InputError, listed
from emcore.language import tr
from emcore.maths.algorithm import algorithm
from emcore.player import offline
from emcore.player.payload import pack

RECORD = "emstep-files.json"  # the names of the files that an export wrote, and the next may replace
PAGE = "lesson-{}.html"


class Exported(NamedTuple):
    home: Path  # the page to open
    problems: list[str]  # why lesson files were left out


def _link_or_file(app_url: str | None, showing: Showing) -> LabLink | FileLink:
    scenario = lab_scenario(showing)
    if app_url and links.to_link(scenario) != links.TOO_LARGE:
        return lab_link(showing, f"{app_url.rstrip('/')}/")
    content = base64.b64encode(links.to_file(scenario, showing.step)).decode()
    return FileLink(
        text=tr("Save a scenario file for the lab"),
        href=f"data:application/json;base64,{content}",
        download="scenario.json",
        note=tr("In an EMstep lab, open the file with “Save or open”."),
    )


def _menu() -> str:
    pages = {
        "index.html": tr("All lessons"),
        "algorithm.html": tr("Algorithm"),
        "practice.html": tr("Practice"),
        "glossary.html": tr("Glossary"),
    }
    items = "".join(f'<a href="{name}">{html.escape(text)}</a>' for name, text in pages.items())
    return f'<nav class="em-menu" aria-label="{html.escape(tr("Course"))}">{items}</nav>'


def _index(lessons: Course) -> str:
    items = "".join(
        f'<li><a href="{quote(PAGE.format(slug))}">{html.escape(lesson.title)}</a> {html.escape(lesson.summary)}</li>'
        for slug, lesson in lessons.lessons.items()
    )
    about = tr(
        "Each lesson takes about five minutes. You predict what expectation-maximisation (EM) will do, then step "
        "through it and see. You need only basic probability and to know what DNA is."
    )
    return f'<div class="em-prose em-page"><p>{html.escape(about)}</p><ol class="em-contents">{items}</ol></div>'


def _files_of(lessons: Course, app_url: str | None) -> dict[str, str]:
    pages = {
        "index.html": (tr("Learn EM"), _index(lessons)),
        "algorithm.html": (tr("One algorithm, three models"), offline.holder(pack(algorithm()))),
        "practice.html": (tr("Practice"), offline.holder(pack(exercises_payload()))),
        "glossary.html": (tr("Glossary"), f'<div class="em-prose em-page">{glossary()}</div>'),
    }
    for slug, lesson in lessons.lessons.items():
        payload = lesson_payload(lesson, neighbours(lessons, slug), PAGE, partial(_link_or_file, app_url))
        pages[PAGE.format(slug)] = lessons.heading(slug), offline.holder(pack(payload))
    files = {name: offline.page(title, _menu() + body, inline=False) for name, (title, body) in pages.items()}
    return files | offline.bundle()


def _written_before(folder: Path) -> set[str]:
    try:
        return set(orjson.loads((folder / RECORD).read_bytes())["emstep"]) | {RECORD}
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def export(folder: str | Path, app_url: str | None = None) -> Exported:
    """Write the site in the present language. It replaces the files of an earlier export and touches no others.

    With `app_url`, the address of a running EMstep, lessons link to its labs. Without, they offer scenario files.
    """
    if app_url and not (urlsplit(app_url).scheme in ("http", "https") and urlsplit(app_url).netloc):
        raise InputError(tr("The app's address must begin with http:// or https://."))
    folder, lessons = Path(folder).expanduser(), course()
    for slug, lesson in list(lessons.lessons.items()):
        try:
            questions_of(lesson)
        except InputError as error:
            lessons.problems.append(str(error))
            del lessons.lessons[slug]
    files, ours = _files_of(lessons, app_url), _written_before(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {path.name for path in folder.iterdir()}
        if others := [name for name in (*files, RECORD) if name not in ours and (folder / name).exists()]:
            raise InputError(
                tr(
                    "{folder} already has {files}, which EMstep did not write. Use a new folder.",
                    folder=folder,
                    files=listed(others),
                )
            )
        for name in (ours & present) - {*files, RECORD}:
            (folder / name).unlink()
        (folder / RECORD).write_bytes(orjson.dumps({"emstep": list(files)}))
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
    except OSError as error:
        raise InputError(
            tr(
                "The site cannot be written to {folder} ({reason}). Choose another folder.",
                folder=folder,
                reason=error.strerror,
            )
        ) from None
    return Exported(folder / "index.html", lessons.problems)
