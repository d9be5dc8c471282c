"""The language that EMstep speaks, and its gettext catalogues in assets/locale/.

The source is in English. Whole sentences go through `tr`, with their values in named fields. A text that is written
before the language is known, such as a label in a table, is marked with `phrase`, and goes through `tr` when shown.
"""

import gettext
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from emcore.paths import ASSETS

if TYPE_CHECKING:
    from babel.messages import Catalog

P = ParamSpec("P")
T = TypeVar("T")
ENGLISH = "en"
FOLDER = ASSETS / "locale"  # it has a folder for each other language, named by its code
# Chinese and Japanese put no spaces between words, or beside their full-width stops. These are parts of patterns.
WIDE_LETTER, WIDE_STOP = r"\u3040-\u30ff\u3400-\u9fff", r"\u3001-\u303f\uff01-\uff60"
WIDE = f"[{WIDE_LETTER}{WIDE_STOP}]"
OPTIONAL_SPACE = "\ufdd0"  # marks a space that may go. Unicode keeps this code point out of real text

_spoken: ContextVar[str | None] = ContextVar("language", default=None)
otherwise: Callable[[], str] = lambda: ENGLISH  # noqa: E731  (the app puts its user's language here)


def current() -> str:
    return _spoken.get() or otherwise()


@cache
def offered() -> tuple[str, ...]:
    """The code of each language."""
    return (ENGLISH, *sorted({path.parent.name for path in FOLDER.glob("*/*.po")}))


def closest(wanted: Iterable[str]) -> str:
    """The first of some codes that EMstep has, with its region or else without.

    >>> closest(["xx", "zh-TW", "en"]), closest(["en-GB", "zh"]), closest([""])
    ('zh', 'en', 'en')
    """
    known = {code.lower(): code for code in offered()}
    codes = (one.strip().lower().replace("-", "_") for one in wanted)
    return next((known[form] for code in codes for form in (code, code.partition("_")[0]) if form in known), ENGLISH)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Make all text inside this block in one language, such as "zh"."""
    if code not in offered():
        from emcore.errors import InputError, listed

        raise InputError(tr("EMstep has no language “{code}”. It has {codes}.", code=code, codes=listed(offered())))
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def bound(function: Callable[[], T]) -> Callable[[], T]:
    """A function that speaks the present language, whenever and in whichever thread it is called."""
    return speaking(current())(function)


def per_language(most: int | None = None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache` for a function whose result holds text."""

    def decorator(function: Callable[P, T]) -> Callable[P, T]:
        kept = lru_cache(most)(lambda _, /, *args, **kwargs: function(*args, **kwargs))
        return wraps(function)(lambda *args, **kwargs: kept(current(), *args, **kwargs))

    return decorator


def catalogue(code: str, files: str = "*.po") -> "Catalog":
    """A language's messages, from those of its files that match."""
    from babel.messages import Catalog, pofile  # English needs no Babel, which takes a while to load

    whole = Catalog(code)
    for path in sorted((FOLDER / code).glob(files)):
        with path.open("rb") as file:
            for message in filter(lambda message: message.id, pofile.read_po(file)):
                whole[message.id] = message
    return whole


@cache
def _translations(code: str) -> gettext.NullTranslations:
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile

    mofile.write_mo(compiled := io.BytesIO(), catalogue(code))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def phrase(message: str) -> str:
    """Mark a text for the catalogues, and leave it in English."""
    return message


def filled(message: str, /, *args: object, **values: object) -> str:
    """`str.format`. A Chinese message has spaces round a field, and they are dropped if its value is Chinese too."""
    if current() == ENGLISH:
        return message.format(*args, **values)
    spaced = re.sub(rf"(?<={WIDE}) (?=\{{)|(?<=\}}) (?={WIDE})", OPTIONAL_SPACE, message).format(*args, **values)
    return re.sub(f"(?<={WIDE}){OPTIONAL_SPACE}(?={WIDE})", "", spaced).replace(OPTIONAL_SPACE, " ")


def tr(message: str, /, **values: object) -> str:
    """A message in the present language, with any values in its fields.

    >>> tr("Read {name} fits nothing.", name="a")
    'Read a fits nothing.'
    """
    said = message and _translations(current()).gettext(message)
    return filled(said, **values) if values else said


def plural(one: str, several: str, n: int) -> str:
    """The message that suits the number n, with its fields still empty."""
    return _translations(current()).ngettext(one, several, n)


def trn(one: str, several: str, n: int, /, **values: object) -> str:
    """The message that suits the number n, which is also the value of its field {n}."""
    return filled(plural(one, several, n), **{"n": n} | values)


def tr_in(context: str, message: str) -> str:
    """A message that is translated on its own in each place, such as a lesson, or each meaning that it has."""
    return message and _translations(current()).pgettext(context, message)


def joined(sentences: Iterable[str]) -> str:
    """Sentences one after another, leaving out empty ones. Full-width stops bring their own space."""
    return re.sub("(?<=[。！？；：]) ", "", " ".join(filter(None, sentences)))


def unwrapped(block: str) -> str:
    """A block of Markdown as a message. Only the line breaks that begin an item or a row count."""
    return re.sub(r"[ \t]*\n\s*(?![-|] |\d+\. |\|)(?=\S)", " ", block.strip())


def blocks(markdown: str) -> list[str]:
    """The parts of a text that are translated one by one: each paragraph, list and table."""
    return re.split(r"\n\s*\n", markdown.strip())


def tr_markdown(context: str, markdown: str) -> str:
    """A text in the present language. A block with no translation, such as an equation, stays as it is."""
    pairs = ((block, unwrapped(block)) for block in blocks(markdown))
    said = [block if (translated := tr_in(context, message)) == message else translated for block, message in pairs]
    return markdown if said == blocks(markdown) else "\n\n".join(said)


@per_language()
def script_words() -> dict[str, str]:
    """The translations that the player's scripts need."""
    messages = () if current() == ENGLISH else catalogue(current(), "player.po")
    return {str(message.id): str(message.string) for message in messages if message.id and message.string}
