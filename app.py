"""EMstep's pages and static routes. Start it with `streamlit run app.py`."""

import streamlit as st

from emcore.paths import ROOT
from emcore.server import routes
from emcore.ui import shell, tab

PAGES = {
    "home": "Home",
    "learn": "Learn",
    "rnaseq": "RNA-seq lab",
    "motif": "Motif lab",
    "paper": "Paper",
    "practice": "Practice",
}


def main() -> None:
    shell.begin()
    pages = [
        st.Page(ROOT / "pages" / f"{name}.py", title=title, default=name == "home") for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    with tab.keeping(page.url_path):
        page.run()


app = st.App(main, routes=routes.routes(), middleware=routes.middleware(), lifespan=routes.lifespan)
