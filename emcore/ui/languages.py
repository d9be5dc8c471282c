"""The user's language on a page, and the switch that changes it."""

import streamlit as st
from babel import Locale
from streamlit.runtime.scriptrunner import get_script_run_ctx

from emcore import language
from emcore.ui import tab


def _of_this_thread() -> str:
    """Widgets' callbacks and dialogs run outside the page's own function, but in its session."""
    return tab.current().language if get_script_run_ctx(suppress_warning=True) else language.ENGLISH


language.otherwise = _of_this_thread


def switch() -> None:
    """A button for each other language, in that language. The tab saves the work, and then loads the page again."""
    mine = tab.current()
    with st.container(key="languages", horizontal=True, width="content"):
        for code in language.offered():
            name = str(Locale.parse(code).display_name)
            # It has no icon, since one would make every lesson fetch the 375 kB of Streamlit's icon font.
            if code != mine.language and st.button(name, type="tertiary"):
                mine.switching_to = code
