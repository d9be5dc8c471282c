"""The plain way to step in Streamlit: a button, a rerun and st.plotly_chart.

Its figures come ready-made, from the file whose number is in the address.
"""

import json
import sys
from pathlib import Path

import streamlit as st


@st.cache_resource
def figures(case: int) -> list[list[dict]]:
    return json.loads((Path(sys.argv[1]) / f"{case}.json").read_text())


st.set_page_config(layout="wide")
st.session_state["step"] = st.session_state.get("step", 0) + st.button("Next", shortcut="Right")
shown = figures(int(st.query_params["case"]))[st.session_state["step"]]
for n, (place, figure) in enumerate(zip(st.columns(len(shown)), shown, strict=True)):
    place.plotly_chart(figure, theme=None, key=f"figure {n}", height=figure["layout"]["height"])
