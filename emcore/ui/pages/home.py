"""The first page."""

import os

import segno
import streamlit as st

from emcore.labs.registry import pages
from emcore.language import per_language, tr
from emcore.paths import ROOT
from emcore.player.payload import Loop, pack
from emcore.presets import first_scenario
from emcore.runs import run_of, stage
from emcore.server.launcher import CLASSROOM
from emcore.ui import component, tab
from emcore.ui.session import open_and_go

LOOPED_STEPS = 7  # the start and three iterations


@per_language()
def _picture(lab: str) -> str:
    """The first panel of the lab's first example, playing by itself."""
    player = stage(run_of(first_scenario(lab)))
    return pack(Loop(player.steps[:LOOPED_STEPS], player.panels[0]))


def _invitation(address: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.image(segno.make(address).png_data_uri(scale=7), alt=tr("QR code of {address}", address=address))
        with st.container():
            st.header(tr("Join on your own device"), anchor=False)
            st.header(address, anchor=False)
            st.caption(tr("Classroom mode is on: anyone on this network can open the app."))


def page() -> None:
    with st.container(key="hero"):
        st.title("EMstep", anchor=False)
        with st.container(key="pitch"):
            st.markdown(
                tr(
                    "Expectation-maximisation (EM) works out what cannot be observed by guessing, counting and "
                    "guessing again."
                )
            )
        if st.button(tr("New to EM? Start with lesson 1"), type="primary", icon=":material/school:"):
            tab.recall("learn").pop("lesson", None)  # or it would open the lesson that was last read
            st.switch_page(ROOT / "pages" / "learn.py")
        if address := os.environ.get(CLASSROOM):
            _invitation(address)
        cards = {lab: page.card for lab, page in pages().items()}
        for column, (lab, card) in zip(st.columns(len(cards), border=True), cards.items(), strict=True):
            with column:
                st.header(tr(card.question), anchor=False)
                component.draw(f"{lab} picture", _picture(lab))
                st.markdown(tr(card.about))
                if st.button(tr(card.button), icon=":material/play_arrow:"):
                    open_and_go(first_scenario(lab), autoplay=True)
