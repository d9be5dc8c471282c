"""The plain way to step in Streamlit: a button, a rerun and st.plotly_chart. Its figures come ready-made in a file."""

import json
import sys
from pathlib import Path

import streamlit as st


@st.cache_resource
def figures() -> list[list[dict]]:
    return json.loads(Path(sys.argv[1]).read_text())


st.set_page_config(layout="wide")
st.session_state["step"] = st.session_state.get("step", 0) + st.button("Next", shortcut="Right")
for n, (place, figure) in enumerate(
    zip([st.container(), *st.columns(3)], figures()[st.session_state["step"]], strict=True)
):
    place.plotly_chart(figure, theme=None, key=f"figure {n}", height=figure["layout"]["height"])
