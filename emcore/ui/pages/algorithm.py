"""One algorithm, and the models that use it."""

from functools import cache

import streamlit as st

from emcore.maths.algorithm import algorithm
from emcore.player.payload import pack
from emcore.ui import component


@cache
def _packed() -> str:
    return pack(algorithm())


def page() -> None:
    st.title("One algorithm, three models", anchor=False)
    component.draw("algorithm", _packed())
