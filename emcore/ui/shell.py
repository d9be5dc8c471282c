"""What every page has: its frame, and a way to show text that came from a user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st

from emcore.errors import InputError, NothingToShow
from emcore.language import WIDE
from emcore.paths import ASSETS

# A word that Markdown leaves alone: letters and digits, with punctuation only where it means nothing.
PLAIN = re.compile(r"[(“]?(?:[^\W_]|[̃'’,%]|(?<=\w)-(?=\w)|(?<=\d)[.](?=\d))*[)”]*[.,:;?]?|[=×+/−…]")
# Chinese has no spaces, so there a word is what lies between its characters and stops, which Markdown leaves alone.
BETWEEN_CHINESE = re.compile(f"(?:(?!{WIDE}).)+")


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def begin() -> None:
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide", initial_sidebar_state=352)
    st.html(f"<style>{asset('app.css')}</style>")


def _script(code: str) -> None:
    """Run our own JavaScript once, when this place on the page is drawn."""
    st.html(f"<script data-unseen>{{ {code} }}</script>", unsafe_allow_javascript=True)


def take_focus(key: str) -> None:
    """Move the keyboard to the container of this key, so that Tab goes on to its first item."""
    _script(f'Object.assign(document.querySelector(".st-key-{key}"), {{ tabIndex: -1 }}).focus();')


def bring_into_view(key: str) -> None:
    """Scroll as little as shows the container of this key, and follow it while it fills."""
    _script(
        f'const box = document.querySelector(".st-key-{key}");'
        'const watcher = new ResizeObserver(() => box.scrollIntoView({ block: "nearest" }));'
        "watcher.observe(box);"
        'for (const act of ["pointerdown", "keydown", "wheel"])'
        "  addEventListener(act, () => watcher.disconnect(), { once: true });"
    )


def commit_boxes_before(button: str, boxes: str) -> None:
    """Have the button of this key send what is typed in the text boxes whose keys begin with `boxes`.

    A box sends its text when it is left, but not if it lost the keyboard to a dropped connection.
    """
    _script(
        f'window["commit {button}"] ??= (event) => event.target.closest?.(".st-key-{button}") && document'
        f'  .querySelectorAll("[class*=st-key-{boxes}] input")'
        '  .forEach((box) => box.dispatchEvent(new FocusEvent("focusout", { bubbles: true })));'
        f'for (const act of ["pointerdown", "keydown"]) addEventListener(act, window["commit {button}"], true);'
    )


def literal(text: str) -> str:
    """Markdown that shows text as it is. Backslashes would not stop links or emoji, so odd words go in code spans.

    >>> literal("Read ![a](b) fits www.x.org, at 0.5.")
    'Read ` ![a](b) ` fits ` www.x.org, ` at 0.5.'
    >>> literal("转录本“*a*”的长度为 0.5，太短。")
    '转录本` “*a*” `的长度为 0.5，太短。'
    """

    def fenced(word: str) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return word if PLAIN.fullmatch(word) else f"{fence} {word} {fence}"

    return " ".join(BETWEEN_CHINESE.sub(lambda piece: fenced(piece[0]), word) for word in text.split())


@contextmanager
def refusing() -> Iterator[None]:
    """Show bad input as its sentence, and skip the rest of the block."""
    try:
        yield
    except InputError as error:
        (st.info if isinstance(error, NothingToShow) else st.error)(literal(str(error)))
