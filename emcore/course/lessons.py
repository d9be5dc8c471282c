"""The lesson files in assets/lessons/: Markdown under YAML front matter. docs/lessons.md describes the format."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import parse_qs, urlsplit

import yaml
from pydantic import Field, ValidationError, field_validator

from emcore import links
from emcore import scenario as sc
from emcore.course import lesson_yaml
from emcore.errors import InputError
from emcore.io.files import read_text
from emcore.labs.registry import LABS, scenario_reader
from emcore.language import joined, per_language, phrase, tr, tr_markdown
from emcore.paths import ASSETS

FOLDER = ASSETS / "lessons"
FRONT = re.compile(r"\s*?^---[ \t]*$(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
HEADING = re.compile(r"^#+ *(setup|explanation)[ \t]*$", re.IGNORECASE | re.MULTILINE)
FIXES = {  # by the type of pydantic's error
    "extra_forbidden": phrase(
        "There is no such field. Check its spelling, or if it belongs to a text, put that in quotes"
    ),
    "string_type": phrase("Text is needed here. Put it in quotes"),
}


class Showing(sc.Frozen):
    """One run on the player."""

    label: str = ""
    scenario: sc.Scenario
    step: sc.Whole = 0  # where the player waits for the prediction
    until: Annotated[int, Field(ge=1)] | Literal["end"] | None = "end"  # the step that shows the answer
    view: str = "steps"  # the stage, or one of its lab's `lesson_views`
    panels: tuple[str, ...] = ()  # rows of panel names; the lab's own layout if empty
    covered: tuple[str, ...] = ()  # panels that are shown only with the explanation
    cell: str | None = None  # whose formula is shown first
    e_step_cell: str | None = None  # the one that takes its place at the start and at each E-step
    without: tuple[Literal["formula", "notes", "Z", "background"], ...] = ()  # parts of the stage that are left out
    sentences: tuple[tuple[sc.Whole | Literal["end"], str], ...] = ()  # steps, each with a sentence in place of its own

    @field_validator("sentences", mode="before")
    @classmethod
    def _from_a_mapping(cls, value: Any) -> Any:
        """Pairs, since a lesson must be hashable."""
        return tuple(value.items()) if isinstance(value, dict) else value

    @field_validator("scenario", mode="before")
    @classmethod
    def _from_address_or_fields(cls, value: Any) -> sc.Scenario:
        if isinstance(value, str):
            return links.from_link(parse_qs(urlsplit(value).query).get("s", [""])[0])
        return scenario_reader(*LABS).validate_python(value)

    @field_validator("view")
    @classmethod
    def _is_a_view(cls, view: str) -> str:
        if view not in (views := ["steps", *(name for lab in LABS.values() for name in lab.lesson_views)]):
            raise InputError(tr("It must be one of these: {views}", views=", ".join(views)))
        return view


class Choice(sc.Frozen):
    text: str
    why: str
    right: bool = False


class Question(sc.Frozen):
    ask: str
    choices: tuple[Choice, ...] = Field(min_length=2)
    watch: str
    runs: tuple[Showing, ...] = Field(min_length=1)

    @field_validator("choices")
    @classmethod
    def _one_is_right(cls, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
        if sum(choice.right for choice in choices) != 1:
            raise InputError(tr("Mark exactly one choice with “right: true”"))
        return choices

    @field_validator("runs")
    @classmethod
    def _can_be_answered(cls, runs: tuple[Showing, ...]) -> tuple[Showing, ...]:
        if all(run.until is None for run in runs):
            raise InputError(tr("At least one run needs an “until”, the step that shows the answer"))
        if len(runs) > 1 and not all(run.label for run in runs):
            raise InputError(tr("Give each run a “label”"))
        return runs


class Front(sc.Frozen):
    title: str
    summary: str
    questions: tuple[Question, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Lesson:
    file: str
    title: str
    summary: str
    questions: tuple[Question, ...]
    texts: tuple[tuple[str, str], ...]  # the setup and the explanation of each question, in Markdown
    identity: str  # the same in every language. A learner's answers are kept for as long as it is

    @property
    def slug(self) -> str:
        """Its name in addresses: the file's, without the number that orders it."""
        return re.sub(r"^\d+-(?=.)", "", re.sub(r"\W+", "-", Path(self.file).stem.lower()))

    def reworded(self, say: Callable[[str], str]) -> "Lesson":
        """The same scenarios and answers, with each text that a learner reads put through `say`."""

        def run(old: Showing) -> Showing:
            sentences = tuple((step, say(sentence)) for step, sentence in old.sentences)
            return old.model_copy(update={"label": say(old.label), "sentences": sentences})

        def question(old: Question) -> Question:
            ask = say(old.ask)
            choices = tuple(Choice(text=say(one.text), why=say(one.why), right=one.right) for one in old.choices)
            return Question(ask=ask, choices=choices, watch=say(old.watch), runs=tuple(map(run, old.runs)))

        return replace(
            self,
            title=say(self.title),
            summary=say(self.summary),
            questions=tuple(map(question, self.questions)),
            texts=tuple((say(setup), say(explanation)) for setup, explanation in self.texts),
        )


class Course(NamedTuple):
    lessons: dict[str, Lesson]  # by slug, in order
    problems: list[str]  # why files were left out

    def heading(self, slug: str) -> str:
        return f"{list(self.lessons).index(slug) + 1}. {self.lessons[slug].title}"


def faulty(file: str, problem: object) -> InputError:
    return InputError(tr("The lesson file {file} cannot be used. {problem}", file=file, problem=problem))


def _front_matter(text: str) -> Front:
    """`text` has the line numbers of its file."""
    try:
        settings = lesson_yaml.load(text)
    except (yaml.YAMLError, ValueError) as error:  # a date that does not exist is a ValueError
        mark = getattr(error, "problem_mark", None)
        broken = tr("Its YAML is broken near line {line}.", line=mark.line + 1) if mark else tr("Its YAML is broken.")
        advice = tr("Check the indents and brackets, and put text in quotes if it has a colon or begins with a symbol.")
        raise InputError(joined([broken, advice])) from None
    try:
        return Front.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        problem = tr(FIXES.get(first["type"], "")) or sc.reason(first)
        line = lesson_yaml.line_of(text, first["loc"])
        raise InputError(
            tr("At {place}: {problem}. See line {line}.", place=place, problem=problem, line=line)
            if place
            else tr("At the top: {problem}. See line {line}.", problem=problem, line=line)
        ) from None


@per_language(256)
def parse(file: str, content: bytes) -> Lesson:
    """A lesson in the present language. A text with no translation stays as it is written."""
    if not (parts := FRONT.match(read_text(content))):
        raise InputError(tr("It must begin with its settings, between two lines of ---."))
    front = _front_matter("\n" * parts.string.count("\n", 0, parts.start(1)) + parts[1])
    above, *sections = HEADING.split(parts[2])
    if above.strip() or [name.lower() for name in sections[::2]] != ["setup", "explanation"] * len(front.questions):
        raise InputError(tr("Below the settings, each question needs a “# Setup” and then an “# Explanation” heading."))
    texts = tuple(zip(sections[1::4], sections[3::4], strict=True))
    identity = repr([(one.ask, [choice.text for choice in one.choices], len(one.runs)) for one in front.questions])
    lesson = Lesson(file, front.title, front.summary, front.questions, texts, identity)
    return lesson.reworded(partial(tr_markdown, lesson.slug))


def course(folder: Path | None = None) -> Course:
    """The lessons as their files stand now, in the order of the files' names."""
    found = Course({}, [])
    for path in sorted((folder or FOLDER).glob("[!.]*.md")):
        try:
            lesson = parse(path.name, path.read_bytes())
            if other := found.lessons.get(lesson.slug):
                raise InputError(tr("It has the same name as {file}. Rename one of them.", file=other.file))
            found.lessons[lesson.slug] = lesson
        except (InputError, OSError) as error:
            found.problems.append(str(faulty(path.name, error)))
    return found
