"""The first page."""

import streamlit as st

from emcore.presets import presets
from emcore.ui import component
from emcore.ui.session import open_and_go

CARDS = {
    "rnaseq": (
        "Which transcript did each read come from?",
        "The EM inside kallisto and salmon, on five reads or on your own run.",
        "Watch EM share out reads",
    ),
    "motif": (
        "Where is the word that all the sequences hide?",
        "The EM inside MEME, on a planted motif or on real binding sites.",
        "Watch EM find a motif",
    ),
}


def page() -> None:
    with st.container(key="hero"):
        st.title("EMstep", anchor=False)
        with st.container(key="pitch"):
            st.markdown(
                "Expectation-maximisation (EM) works out what cannot be observed by guessing, counting and guessing "
                "again. EMstep lets you take it one half-step at a time, and click any number to see where it came from."
            )
        for column, (lab, (question, about, button)) in zip(st.columns(2, border=True), CARDS.items(), strict=True):
            with column:
                st.header(question, anchor=False)
                st.markdown(about)
                if st.button(button, type="primary", icon=":material/play_arrow:"):
                    open_and_go(next(iter(presets(lab).values())).scenario, autoplay=True)
    component.address()
