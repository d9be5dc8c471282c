"""The derivations and the listings' comments in the present language, and the messages that they are made of."""

import re
from collections.abc import Iterator
from functools import partial

from emcore.language import blocks, tr_in, tr_markdown, unwrapped
from emcore.paths import ASSETS

DERIVATIONS, LISTINGS = ASSETS / "derivations", ASSETS / "listings"
# What lies between a derivation's passages: a comment's opening or end, or an equation, with the space round it.
BETWEEN = re.compile(r"((?:\s*(?:<!--[^\n]*|-->|\$\$.*?\$\$))+\s*)", re.DOTALL)
IN_EQUATION = re.compile(r"(?<=\\text\{)[^{}«]*[a-z]{2}[^{}« ]*")
COMMENT = re.compile("(?<=# ).+")


def english(name: str) -> str:
    """The derivation in the file of this name."""
    return (DERIVATIONS / f"{name}.md").read_text("utf-8")


def text_of(name: str) -> str:
    """A derivation in the present language. Of an equation, only the words are translated."""
    pieces = BETWEEN.split(english(name))
    pieces[::2] = map(partial(tr_markdown, name), pieces[::2])
    pieces[1::2] = (IN_EQUATION.sub(lambda words: tr_in(name, words[0]), piece) for piece in pieces[1::2])
    return "".join(pieces)


def source(name: str) -> str:
    """The listing in the file of this name."""
    return (LISTINGS / f"{name}.py").read_text("utf-8")


def commented(code: str) -> str:
    """Code with its comments in the present language."""
    return COMMENT.sub(lambda comment: tr_in(LISTINGS.name, comment[0]), code)


def messages() -> Iterator[tuple[str, str, str]]:
    """Each text that needs a translation, between its context and its file."""
    for path in sorted(DERIVATIONS.glob("*.md")):
        for n, piece in enumerate(BETWEEN.split(english(path.stem))):
            for message in IN_EQUATION.findall(piece) if n % 2 else map(unwrapped, blocks(piece)):
                if re.search("[A-Za-z]{2}", re.sub(r"\$.*?\$|«.*?»", "", message)):
                    yield path.stem, message, f"assets/derivations/{path.name}"
    for path in sorted(LISTINGS.glob("*.py")):
        for comment in COMMENT.findall(source(path.stem)):
            yield LISTINGS.name, comment, f"assets/listings/{path.name}"
