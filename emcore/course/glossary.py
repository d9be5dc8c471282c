"""The glossary in assets/glossary.md, and its terms where they stand in a lesson's text.

A term is a name in bold or a symbol between dollar signs. It is not marked in links or on the choices' buttons.
"""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from markdown_it.token import Token

from emcore.course import prose
from emcore.paths import ASSETS

FILE = ASSETS / "glossary.md"
ROW = re.compile(r"^\| ([*$].*?) \| (.*) \|$", re.MULTILINE)
WORD, SYMBOL = re.compile(r"\*\*(.+?)\*\*"), re.compile(r"\$(.+?)\$")
# A formula's pieces: text, a letter under a tilde, a command, or a single letter.
PIECE = re.compile(r"\\text\{.*?\}|\\tilde\{.\}|\\[A-Za-z]+|[A-Za-z]")


class Term(NamedTuple):
    words: list[str]  # its names, from the bold text of its row
    symbols: list[str]  # in LaTeX
    line: str  # its name and meaning, as HTML

    @property
    def pattern(self) -> str:
        """A regular expression for its names and their plurals. An abbreviation must keep its capitals."""
        names = (re.escape(word).replace(r"\ ", r"\s") for word in self.words)
        either = "|".join(name if name[1:] != name[1:].lower() else f"(?i:{name})" for name in names)
        return rf"(?<![\w-])(?:{either or '(?!)'})s?(?![\w-])"


def glossary() -> str:
    """All of it, as HTML."""
    return prose.blocks(FILE.read_text("utf-8"))


@cache
def terms() -> list[Term]:
    rows = ROW.findall(FILE.read_text("utf-8"))
    return [Term(WORD.findall(name), SYMBOL.findall(name), prose.line(f"{name}: {meaning}")) for name, meaning in rows]


@cache
def _any_term() -> re.Pattern[str]:
    """Group n + 1 matches term n."""
    return re.compile("|".join(f"({term.pattern})" for term in terms()))


class Marker:
    """Wraps each term of one text in a span whose `data-terms` holds places in `terms()`.

    Only a term's first use is a stop for the Tab key, and is underlined.
    """

    def __init__(self) -> None:
        self.seen: set[int] = set()

    def __call__(self, tokens: list[Token]) -> Iterator[Token]:
        in_link = False
        for token in tokens:
            in_link = token.type == "link_open" or (in_link and token.type != "link_close")
            if in_link:
                yield token
            elif token.type == "text":
                yield _markup(self._words(token.content))
            elif token.type == "math_inline" and (found := _symbols_in(token.content)):
                yield from (_markup(self._opening(found)), token, _markup("</span>"))
            else:
                yield token

    def _words(self, text: str) -> str:
        def wrapped(match: re.Match[str]) -> str:
            return f"{self._opening([(match.lastindex or 0) - 1])}{match[0]}</span>"

        return _any_term().sub(wrapped, html.escape(text))

    def _opening(self, found: list[int]) -> str:
        stop = "" if self.seen.issuperset(found) else ' tabindex="0"'
        self.seen.update(found)
        return f'<span class="em-term" data-terms="{" ".join(map(str, found))}"{stop}>'


def _markup(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


def _symbols_in(latex: str) -> list[int]:
    pieces = set(PIECE.findall(latex))
    return [n for n, term in enumerate(terms()) if pieces.intersection(term.symbols)]
