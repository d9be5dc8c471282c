"""What every page has: its frame, and a way to show text that came from a user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st

from emcore.errors import InputError, NothingToShow
from emcore.paths import ASSETS

# A word that Markdown leaves alone: letters and digits, with punctuation only where it means nothing.
PLAIN = re.compile(r"[(“]?(?:[^\W_]|[̃'’,%]|(?<=\w)-(?=\w)|(?<=\d)[.](?=\d))*[)”]*[.,:;?]?|[=×+/−…]")


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def begin() -> None:
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide", initial_sidebar_state=352)
    st.html(f"<style>{asset('app.css')}</style>")


def literal(text: str) -> str:
    """Markdown that shows text as it is. Backslashes would not stop links or emoji, so odd words go in code spans.

    >>> literal("Read ![a](b) fits www.x.org, at 0.5.")
    'Read ` ![a](b) ` fits ` www.x.org, ` at 0.5.'
    """

    def fenced(word: str) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return word if PLAIN.fullmatch(word) else f"{fence} {word} {fence}"

    return " ".join(map(fenced, text.split()))


@contextmanager
def refusing() -> Iterator[None]:
    """Show bad input as its sentence, and skip the rest of the block."""
    try:
        yield
    except InputError as error:
        (st.info if isinstance(error, NothingToShow) else st.error)(literal(str(error)))
