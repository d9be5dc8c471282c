"""The first page."""

import os
from functools import cache

import segno
import streamlit as st

from emcore.paths import ROOT
from emcore.player.payload import gallery, pack
from emcore.presets import first_scenario
from emcore.runs import run_of, stage
from emcore.server.launcher import CLASSROOM
from emcore.ui import component
from emcore.ui.session import open_and_go

CARDS = {
    "rnaseq": (
        "Which transcript did each read come from?",
        "The EM inside kallisto and salmon, on five reads or on your own run.",
        "Watch EM share out reads",
    ),
    "motif": (
        "Where is the word that every sequence hides?",
        "The EM inside MEME, on a planted motif or on real binding sites.",
        "Watch EM find a motif",
    ),
}


@cache
def picture(lab: str) -> str:
    """One panel of the lab's first example, at the end of its run."""
    run = run_of(first_scenario(lab))
    panel = next(panel for panel in stage(run)["panels"] if panel.id in ("data", "logo"))
    return pack(gallery([panel], 1, 14, run.trace.iterations))


def invitation(address: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.image(segno.make(address).png_data_uri(scale=7), alt=f"QR code of {address}")
        with st.container():
            st.header("Join on your own device", anchor=False)
            st.header(address, anchor=False)
            st.caption("Classroom mode is on: anyone on this network can open the app.")


def page() -> None:
    with st.container(key="hero"):
        st.title("EMstep", anchor=False)
        with st.container(key="pitch"):
            st.markdown(
                "Expectation-maximisation (EM) works out what cannot be observed by guessing, counting and guessing "
                "again. EMstep lets you take it one half-step at a time, and click any number to see how it was made."
            )
        if address := os.environ.get(CLASSROOM):
            invitation(address)
        for column, (lab, (question, about, button)) in zip(st.columns(2, border=True), CARDS.items(), strict=True):
            with column:
                st.header(question, anchor=False)
                component.draw(f"{lab} picture", picture(lab))
                st.markdown(about)
                if st.button(button, type="primary", icon=":material/play_arrow:"):
                    open_and_go(first_scenario(lab), autoplay=True)
        st.page_link(ROOT / "pages" / "learn.py", label="New to EM? Take the course, five minutes a lesson →")
