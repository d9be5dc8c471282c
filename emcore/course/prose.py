"""Markdown with $LaTeX$ as HTML with MathML. HTML in the source stays text."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from emcore.errors import InputError
from emcore.language import WIDE, WIDE_LETTER, WIDE_STOP, tr

Mark = Callable[[list[Token]], Iterable[Token]]  # changes the pieces of a paragraph before they become HTML
# A line break that stands where Chinese has no space.
NO_SPACE = re.compile(rf"[{WIDE_STOP}]\n|\n[{WIDE_STOP}]|[{WIDE_LETTER}][“”]?\n[“”]?[{WIDE_LETTER}]")


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        element = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml has no common class for its errors
        raise InputError(tr("The formula ${latex}$ is not valid LaTeX. Check its braces.", latex=latex[:60])) from None
    # latex2mathml's own `convert` would unescape everything, markup inside \text included.
    for part in element.iter():
        part.text = part.text and html.unescape(part.text)
    return tostring(element, encoding="unicode", short_empty_elements=False)


def is_command(name: str) -> bool:
    """Whether a backslash and this name mean something in a formula.

    >>> is_command("nu"), is_command("right"), is_command("nThe")
    (True, True, False)
    """
    try:
        return "\\" not in _mathml(f"\\{name}{{a}}{{b}}", {"display_mode": False})
    except InputError:  # only a command can be misused
        return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space outside stars that have punctuation inside them. Beside Chinese, do without.

    >>> line("**注意：**它是**“软”**的")
    '<strong>注意：</strong>它是<strong>“软”</strong>的'
    """
    start, earlier = state.pos, len(state.delimiters)
    found = emphasis.tokenize(state, silent)
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if found and state.src[start] == "*" and re.search(WIDE, before + after):
        for star in state.delimiters[earlier:]:
            star.open, star.close = bool(after.strip()), bool(before.strip())
    return found


def _join_lines(state: StateCore) -> None:
    """A browser shows a line break as a space, so take out those that stand where Chinese has none."""
    for block in state.tokens:
        pieces = [piece for piece in block.children or () if piece.content or piece.type == "softbreak"]
        for before, piece, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
            if piece.type == "softbreak" and NO_SPACE.search(f"{before.content[-2:]}\n{after.content[:2]}"):
                piece.type = "text"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.core.ruler.before("text_join", "join_lines", _join_lines)
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, renderer=_mathml)


def _html(tokens: list[Token], mark: Mark) -> str:
    for token in tokens:
        if token.children:
            token.children = list(mark(token.children))
    return _parser().renderer.render(tokens, _parser().options, {})


def blocks(markdown: str, mark: Mark = list) -> str:
    """Paragraphs, lists and tables.

    >>> blocks("**α** <b>")
    '<p><strong>α</strong> &lt;b&gt;</p>\\n'
    """
    return _html(_parser().parse(markdown), mark)


def line(markdown: str, mark: Mark = list) -> str:
    return _html(_parser().parseInline(markdown), mark)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table of plain text, in which each row's first cell names it."""

    def cells(row: Sequence[object], tag: str, scope: str = "") -> str:
        return "".join(f"<{tag}{scope and f' scope={scope}'}>{html.escape(str(cell))}</{tag}>" for cell in row)

    body = "".join(f"<tr>{cells(row[:1], 'th', 'row')}{cells(row[1:], 'td')}</tr>" for row in rows)
    return f'<table class="em-numbers"><tr>{cells(header, "th", "col")}</tr>{body}</table>'
