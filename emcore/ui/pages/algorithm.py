"""One algorithm, and the models that use it."""

import streamlit as st

from emcore.language import per_language, tr
from emcore.maths.algorithm import algorithm
from emcore.player.payload import pack
from emcore.ui import component


@per_language()
def _packed() -> str:
    return pack(algorithm())


def page() -> None:
    st.title(tr("One algorithm, three models"), anchor=False)
    component.draw("algorithm", _packed())
