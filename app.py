"""EMstep's pages and static routes. Start it with `streamlit run app.py`."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from emcore.labs import registry
from emcore.language import speaking, tr
from emcore.paths import ROOT
from emcore.server import routes
from emcore.ui import languages, session, shell, tab


def _page(name: str, title: str) -> StreamlitPage:
    return st.Page(ROOT / "pages" / f"{name}.py", title=title, default=name == "home")


def main() -> None:
    with speaking(tab.current().language):
        shell.begin()
        first = _page("home", tr("Home")), _page("learn", tr("Learn")), _page("algorithm", tr("Algorithm"))
        last = _page("paper", tr("Paper")), _page("practice", tr("Practice"))
        page = st.navigation([*first, *map(session.lab_page, registry.pages()), *last], position="top")
        with tab.keeping(page.url_path):
            languages.switch()
            page.run()


app = st.App(main, routes=routes.routes(), middleware=routes.middleware(), lifespan=routes.lifespan)
