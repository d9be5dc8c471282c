"""Markdown with $LaTeX$ as HTML with MathML. HTML in the source stays text."""

import html
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from emcore.errors import InputError

Mark = Callable[[list[Token]], Iterable[Token]]  # changes the pieces of a paragraph before they become HTML


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        element = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml has no common class for its errors
        raise InputError(f"The formula ${latex[:60]}$ is not valid LaTeX. Check its braces.") from None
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


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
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
