"""These fail if an upgrade of Streamlit changes the markup that EMstep's style sheet and scripts rely on."""

import re

from playwright.sync_api import expect

from emcore import links
from emcore.paths import ASSETS
from tests.browser.test_cancel import ENDLESS


def test_every_test_id_that_we_use_is_on_a_page(app):
    used = "".join(path.read_text("utf-8") for path in ASSETS.rglob("*") if path.suffix in (".css", ".js"))
    wanted, seen = set(re.findall(r'data-testid="?(\w+)', used)), set()
    app.page.expose_function("saw", seen.update)
    app.page.add_init_script(
        "new MutationObserver(() => saw([...document.querySelectorAll('[data-testid]')].map((e) => e.dataset.testid)))"
        ".observe(document, { subtree: true, childList: true })"
    )
    app.open("/rnaseq").click("Maths and code").page.goto(f"{app.url}/motif?s={links.to_link(ENDLESS)}")
    expect(app.page.get_by_test_id("stStatusWidget")).to_be_visible()  # it shows only while a page takes long
    app.page.get_by_role("button", name="Cancel").click()
    assert len(wanted) > 5 and wanted - seen == set()


def test_the_arrow_keys_stay_in_a_sidebar_table(app):
    app.open("/rnaseq").drawn(0).table_cell(0, 0, 80).press("ArrowRight").drawn(0)
