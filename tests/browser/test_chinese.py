"""The app in Chinese: who gets it, that switching loses nothing, and that no English is left or text clipped."""

import pytest
from playwright.sync_api import expect

import emcore
from emcore.language import tr
from tests.browser.test_fit import CLIPPED, PHONE, VIEWS, loaded
from tests.language.leftovers import english_in

MORE = {
    "/learn": [],
    "/rnaseq": ["This run in Python", "Check my code", "Step through", "Exons", "Real data", "Save or open"],
    "/motif": ["This run in Python", "Step through", "Gibbs", "Paste or upload"],
    "/practice": ["Grades"],
}
# All that is written or named on the page, apart from code, papers' titles and what Streamlit's own widgets say.
WRITTEN = """(page) => {
  const skipped = `pre, code, style, script, noscript, em, textarea, .katex-mathml, annotation,
    [data-testid=stIconMaterial], [data-testid=stFileUploaderDropzone], [data-testid=stDataFrame], [href='#stMain']`;
  const texts = [], walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(skipped)) texts.push(walker.currentNode.data);
  for (const one of page.querySelectorAll(".emstep *, input:placeholder-shown"))
    for (const name of one.matches("input") ? ["placeholder"] : ["title", "aria-label"])
      texts.push(one.getAttribute(name));
  return texts.join(" ");
}"""


def chinese(message):
    with emcore.speaking("zh"):
        return tr(message)


@pytest.mark.parametrize("path", VIEWS | MORE)
def test_no_english_is_left_and_nothing_is_clipped(visit, path):
    app = visit(locale="zh-CN").open(path)
    expect(app.page.locator("html")).to_have_attribute("lang", "zh")
    for view in [None, *VIEWS.get(path, ()), *MORE.get(path, ())]:
        loaded(app.click(chinese(view)) if view else app)
        assert english_in(app.page.locator("body").evaluate(WRITTEN)) == [], view
        assert app.page.get_by_test_id("stMain").evaluate(CLIPPED) == [], view
    if path not in ("/rnaseq", "/motif"):
        app.page.set_viewport_size(PHONE)
        assert app.settle().page.get_by_test_id("stMain").evaluate(CLIPPED) == []


def test_the_switch_keeps_the_data_and_the_step_and_the_address_keeps_the_language(visit):
    text = ">a\nACGTNACGTAGGATTCA\n>b\nGGACGTACGTATTCCA\n"  # the N makes a notice, which is in one language
    app, other = visit().open("/motif").click("Paste or upload").fill("Paste sequences", text), visit().open("/motif")
    app.drawn(0).press("PageDown", "PageDown").page.get_by_role("button", name="中文").click()
    expect(app.page.get_by_label(chinese("Paste sequences"))).to_have_value(text)
    expect(app.drawn(2).page.locator(".em-label")).to_contain_text("M 步")
    assert english_in(app.page.locator(".em-notes").inner_text()) == []
    expect(other.drawn(0).press("PageDown").page.locator(".em-label")).to_have_text("Iteration 1 · E-step")

    assert "lang=zh" in app.click("学习").page.url
    expect(visit().open(app.page.url.removeprefix(app.url)).page.get_by_text("首页")).to_be_visible()
    app.page.locator(".em-choice").first.click()
    app.page.get_by_role("button", name="English").click()
    expect(app.page.get_by_text("your prediction", exact=True)).to_be_visible()
    expect(app.click("Motif lab").drawn(2).page.get_by_label("Paste sequences")).to_have_value(text)


def test_the_address_overrides_the_browser_and_an_unknown_language_is_passed_over(visit):
    for address, home in (("/?lang=en", "Home"), ("/?lang=xx", "首页")):
        expect(visit(locale="zh-TW").open(address).page.get_by_text(home, exact=True)).to_be_visible()


def test_on_a_phone_the_switch_lies_under_the_open_sidebar(visit):
    page = visit(viewport=PHONE).open("/motif").page
    (switch := page.get_by_role("button", name="中文")).click(trial=True)
    page.get_by_test_id("stExpandSidebarButton").click()
    box = switch.bounding_box()
    middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    page.wait_for_function("at => document.elementFromPoint(...at).closest('[data-testid=stSidebar]')", arg=middle)
