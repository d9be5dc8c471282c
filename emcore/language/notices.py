"""Notices about a user's data, which are stored with it as facts and put into words when they are shown.

A link or an upload may be shown in another language than the one in which its file was read.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from emcore.errors import listed
from emcore.language import filled, joined, plural, tr

FIELD = re.compile(r"\{([A-Za-z_]*)(?::,?(?:\.\d)?[fg%]?)?\}")  # a name, and perhaps the format of a number
TOGETHER = "{first} {second}"
DEEPEST = 5  # facts within facts


@dataclass(frozen=True)
class Facts:
    """A message in English, and a value for each of its fields. A tuple is a list of things."""

    message: str
    values: tuple[tuple[str, "str | int | float | Facts | tuple[str | Facts, ...]"], ...] = ()
    several: str = ""  # the message for several things, where that differs. Their field is then {}

    def __post_init__(self) -> None:
        """Facts can come from a link, so they must be sure to make a sentence of about their own size."""
        plain = all(
            sorted(FIELD.findall(message)) == sorted(dict(self.values)) and "{" not in FIELD.sub("", message)
            for message in (self.message, self.several or self.message)
        )
        if not plain or _depth(self) > DEEPEST:
            raise ValueError(tr("a notice and its values do not belong together"))
        str(self)  # raises ValueError if a value does not suit its format

    def __str__(self) -> str:
        """The sentence, in the present language."""
        words: dict[str, object] = {}
        for name, value in self.values:
            if isinstance(value, tuple):
                value = listed(map(str, value), len(value))
            words[name] = str(value) if isinstance(value, Facts) else value
        things = dict(self.values).get("")
        if self.several and isinstance(things, tuple):
            message = plural(self.message, self.several, len(things))
        else:
            message = tr(self.message)
        said = filled(message, words.get(""), **words)
        return joined([said]) if self.message == TOGETHER else said


def _depth(value: object) -> int:
    if isinstance(value, Facts):
        return 1 + _depth(value.values)
    return max(map(_depth, value), default=0) if isinstance(value, tuple) else 0


class Notice(str):
    """A sentence in the language in which it was made, with the facts to say it again in another."""

    facts: Facts

    @classmethod
    def of(cls, facts: Facts) -> "Notice":
        made = cls(facts)
        made.facts = facts
        return made


def notice(message: str, /, **values: str | float | tuple[str | Facts, ...]) -> str:
    """Like `tr`, for a sentence that may be stored. A value is a name, a number, another notice or a `few` names.

    >>> notice("Left out: {names}.", names=few("ABCD", most=2))
    'Left out: A, B and 2 more.'
    """

    def fact(value: str | float | tuple[str | Facts, ...]) -> str | float | Facts | tuple[str | Facts, ...]:
        return _stored(value) if isinstance(value, str) else float(value) if isinstance(value, float) else value

    return Notice.of(Facts(message, tuple((name, fact(value)) for name, value in values.items())))


def notice_naming(names: Iterable[str], one: str, several: str) -> str:
    """Like `errors.naming`."""
    return Notice.of(Facts(one, (("", few(names)),), several))


def together(first: str, second: str) -> str:
    """Two sentences as one notice."""
    return notice(TOGETHER, first=first, second=second)


def few(names: Iterable[str], most: int = 5) -> tuple[str | Facts, ...]:
    """Like `errors.listed`, as a value for a notice."""
    every = list(names)
    return stored(every if len(every) <= most else [*every[:most], notice("{n:,} more", n=len(every) - most)])


def _stored(text: str) -> str | Facts:
    return text.facts if isinstance(text, Notice) else str(text)


def stored(notices: Iterable[str]) -> tuple[str | Facts, ...]:
    """Notices without their language. Plain text has no facts, and stays as it is."""
    return tuple(map(_stored, notices))


def worded(notices: Iterable[str | Facts]) -> tuple[str, ...]:
    """Stored notices in the present language."""
    return tuple(Notice.of(one) if isinstance(one, Facts) else one for one in notices)
