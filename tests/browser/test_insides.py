"""These fail if an upgrade of Streamlit changes the markup that EMstep's style sheet and scripts rely on."""

import re

from emcore.paths import ASSETS


def test_every_test_id_that_we_use_is_on_a_page(app):
    used = "".join(path.read_text("utf-8") for path in ASSETS.rglob("*") if path.suffix in (".css", ".js"))
    wanted, seen = set(re.findall(r'data-testid="?(\w+)', used)), set()
    app.page.expose_function("saw", seen.update)
    app.page.add_init_script(
        "new MutationObserver(() => saw([...document.querySelectorAll('[data-testid]')].map((e) => e.dataset.testid)))"
        ".observe(document, { subtree: true, childList: true })"
    )
    app.open("/rnaseq").click("Maths and code").click("Motif lab").choose("Example", "HNF4A").click(
        "Search"
    )  # takes a while
    assert len(wanted) > 5 and wanted - seen == set()


def test_the_arrow_keys_stay_in_a_sidebar_table(app):
    app.open("/rnaseq").drawn(0).table_cell(0, 0, 80).press("ArrowRight").drawn(0)
