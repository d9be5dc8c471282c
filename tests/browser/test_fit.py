"""Nothing around the player is clipped, covered or out of the keyboard's way, from a phone to a large screen."""

import pytest
from playwright.sync_api import expect

from emcore import links
from emcore.course.exercises import TOPICS
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix, RnaSeqScenario

PHONE = {"width": 390, "height": 664}
SCREENS = [{"width": 1280, "height": 800}, {"width": 1366, "height": 768}, {"width": 1920, "height": 1080}]
VIEWS = {
    "/": [],
    "/rnaseq": ["Why it works", "EM against shortcuts", "Speeding it up", "How sure?", "Maths and code", "EM in numpy"],
    "/motif": ["Local optima", "Search", "PROJECTION", "Maths and code", "EM in numpy"],
    "/algorithm": [],
    "/paper": [],
    "/practice": ["Homework", "Check my code"],
}
# Text that is wider than its box, or that leaves its figure. Data tables and code are meant to scroll.
CLIPPED = """(root) => [...root.querySelectorAll("*")].filter((one) => {
  if (one.closest(".em-player, .em-drawing, .katex-mathml, pre, [data-testid=stDataFrame]")) return false;
  if (!one.textContent.trim() || !one.checkVisibility({ visibilityProperty: true })) return false;
  if (!one.matches("svg text"))
    return one.clientWidth > 2 && one.scrollWidth > one.clientWidth + 1 && getComputedStyle(one).overflowX != "visible";
  const text = one.getBoundingClientRect(), figure = one.closest("svg").getBoundingClientRect();
  return text.width > 0 && (text.left < figure.left - 1 || text.right > figure.right + 1);
}).map((one) => one.textContent.slice(0, 60))"""


def loaded(app):
    expect(app.page.get_by_test_id("stSkeleton")).to_have_count(0)
    return app.settle()


@pytest.mark.parametrize("path", VIEWS)
@pytest.mark.parametrize("sizes", [[PHONE], SCREENS], ids=["phone", "screens"])
def test_no_text_is_clipped(visit, path, sizes):
    app = visit(viewport=sizes[0]).open(path)
    regions = ["stMain", *(["stSidebarUserContent"] if sizes == SCREENS and path in ("/rnaseq", "/motif") else [])]
    for view in [None, *VIEWS[path]]:
        loaded(app.click(view) if view else app)
        for size in sizes:
            app.page.set_viewport_size(size)
            app.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            for region in regions:
                assert app.page.get_by_test_id(region).evaluate(CLIPPED) == [], (view, size)


NINE = tuple("ABCDEFGHI")
WIDE = {
    "counts": Matrix(names=NINE, lengths=[200] * 9, read_length=50, reads=["a"], fits=["1" * 9], counts=[3]),
    "copies": GeneRecipe(names=["A"], exons=[100] * 9, has=["1" * 9], copies=[3], read_length=50, reads=20, seed=1),
}


@pytest.mark.parametrize(("amounts", "table"), [("counts", 1), ("copies", 0)])
def test_counts_and_copies_stay_in_view_beside_many_columns(app, amounts, table):
    loaded(app.open(f"/rnaseq?s={links.to_link(RnaSeqScenario(data=WIDE[amounts]))}"))
    scroller = app.page.get_by_test_id("stSidebar").locator(".dvn-scroller").nth(table)
    for scrolled, typed in ((0, 7), (1000, 8)):
        assert scroller.evaluate("(one, x) => (one.scrollLeft = x, one.scrollLeft > 0)", scrolled) == bool(scrolled)
        app.table_cell(table, 0, 120)
        if not (field := app.page.locator("#portal textarea")).count():
            app.page.keyboard.press("Enter")
        field.fill(str(typed))
        app.page.keyboard.press("Enter")
        assert getattr(app.scenario().data, amounts) == (typed,)


def test_a_tables_toolbar_covers_nothing(app):
    covered = """(bar) => {
      const box = bar.getBoundingClientRect(), range = document.createRange();
      const meets = (r) => r.left < box.right && r.right > box.left && r.top < box.bottom && r.bottom > box.top;
      return [...document.querySelectorAll("p, button, input")].filter((one) => {
        if (one.closest("[data-testid=stDataFrame]") || !one.checkVisibility()) return false;
        range.selectNodeContents(one);
        return [...(one.matches("p") ? range : one).getClientRects()].some(meets);
      }).map((one) => one.textContent || one.ariaLabel);
    }"""
    app.open("/rnaseq").click("How sure?")
    for source, tables in (("Table", 3), ("Exons", 2)):
        expect(grids := loaded(app.click(source)).page.get_by_test_id("stDataFrame")).to_have_count(tables)
        for grid in grids.all():
            grid.hover()
            expect(bar := grid.get_by_test_id("stElementToolbar")).to_have_css("opacity", "1")
            assert bar.evaluate(covered) == []


def test_a_hint_and_a_solution_open_on_a_phones_screen(visit):
    app = loaded(visit(viewport=PHONE).open("/practice")).click("Show a hint")
    expect(app.page.locator(".st-key-help-hint .em-exercise")).to_be_in_viewport(ratio=0.99)
    app.click("Show the worked solution")
    expect(app.page.get_by_role("heading", name="Worked solution")).to_be_in_viewport(ratio=0.99)


def test_every_worked_solution_fits_a_phone(visit):
    app = loaded(visit(viewport=PHONE).open("/practice"))
    for topic in TOPICS.values():
        app.choose("Topic", topic.title).click("Show a hint").click("Show the worked solution")
        assert app.page.get_by_test_id("stMain").evaluate(CLIPPED) == [], topic.title


def test_one_tab_leads_from_the_menu_to_its_first_item_and_escape_leads_back(app):
    menu = loaded(app.open("/rnaseq")).page.get_by_role("button", name="Save or open")
    for _ in range(2):
        menu.press("Enter")
        expect(first := app.page.get_by_role("button", name="Offline player")).to_be_visible()
        app.settle().page.keyboard.press("Tab")
        expect(first).to_be_focused()
        app.page.keyboard.press("Escape")
        expect(first).to_be_hidden()
        expect(menu).to_be_focused()
        app.settle()
