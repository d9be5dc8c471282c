"""The glossary in assets/glossary.md, and its terms where they stand in a lesson's text.

A term is a name in bold or a symbol between dollar signs. It is not marked in links or on the choices' buttons.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from emcore.course import prose
from emcore.language import WIDE, WIDE_LETTER, per_language, tr, tr_in
from emcore.paths import ASSETS

FILE = ASSETS / "glossary.md"
ROW = re.compile(r"\| ([*$].*?) \| (.*) \|")
WORD, SYMBOL = re.compile(r"\*\*(.+?)\*\*"), re.compile(r"\$(.+?)\$")
# A formula's pieces: text, a letter under a tilde, a command, or a single letter.
PIECE = re.compile(r"\\text\{.*?\}|\\tilde\{.\}|\\[A-Za-z]+|[A-Za-z]")
IN_A_WORD = rf"(?:[^\W{WIDE_LETTER}]|-)"  # a character that would make a name part of a longer word


class Term(NamedTuple):
    words: list[str]  # its names, from the bold text of its row: in the present language, and in English
    symbols: list[str]  # in LaTeX
    line: str  # its name and meaning, as HTML


def lines() -> list[str]:
    """The lines of the file. Each heading and each row is translated on its own."""
    return FILE.read_text("utf-8").splitlines()


def glossary() -> str:
    """All of it, as HTML."""
    return prose.blocks("\n".join(tr_in(FILE.stem, line) for line in lines()))


def _term(row: re.Match[str]) -> Term:
    name, meaning = (ROW.fullmatch(tr_in(FILE.stem, row[0])) or row).groups()
    words = dict.fromkeys(WORD.findall(name + row[1]))  # a teacher's lesson may be in English on any page
    return Term(list(words), SYMBOL.findall(name), prose.line(tr("{term}: {meaning}", term=name, meaning=meaning)))


@per_language()
def terms() -> list[Term]:
    return [_term(row) for row in map(ROW.fullmatch, lines()) if row]


def pattern_of(word: str) -> str:
    """A regular expression for a name and its plural. An abbreviation must keep its capitals.

    A Chinese name needs no space in it or around it, and nor does any other name next to Chinese.
    """
    name = re.escape(word).replace(r"\ ", r"\s?" if re.search(WIDE, word) else r"\s")
    start = "" if re.match(WIDE, word[0]) else f"(?<!{IN_A_WORD})"
    end = "" if re.match(WIDE, word[-1]) else f"s?(?!{IN_A_WORD})"
    return start + (name if word[1:] != word[1:].lower() else f"(?i:{name})") + end


@per_language()
def _any_name() -> tuple[re.Pattern[str], list[int]]:
    """A group for each name, and each group's place in `terms()`. Longer names come first, as one may begin another."""
    names = sorted(((word, n) for n, term in enumerate(terms()) for word in term.words), key=lambda name: -len(name[0]))
    return re.compile("|".join(f"({pattern_of(word)})" for word, _ in names)), [n for _, n in names]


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
        any_name, places = _any_name()

        def wrapped(match: re.Match[str]) -> str:
            return f"{self._opening([places[(match.lastindex or 0) - 1]])}{match[0]}</span>"

        return any_name.sub(wrapped, html.escape(text))

    def _opening(self, found: list[int]) -> str:
        stop = "" if self.seen.issuperset(found) else ' tabindex="0"'
        self.seen.update(found)
        return f'<span class="em-term" data-terms="{" ".join(map(str, found))}"{stop}>'


def _markup(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


def _symbols_in(latex: str) -> list[int]:
    pieces = set(PIECE.findall(latex))
    return [n for n, term in enumerate(terms()) if pieces.intersection(term.symbols)]
