import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from emcore import links
from emcore.course import site
from emcore.course.lessons import course

COURSE = course()
PHONE = {"width": 390, "height": 844}


def serious(page, within):
    found = Axe().run(page, context=within).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


def answer(app, question, right):
    """Predict, and take each run to the step that shows the answer."""
    page, verdict = app.drawn().page, app.page.locator(".em-verdict")
    expect(page.locator(".em-scrubber")).to_be_disabled()
    page.locator(".em-choice").nth([choice.right for choice in question.choices].index(right)).click()
    for run in (run for run in question.runs if run.until not in (None, run.step)):
        expect(verdict).to_be_hidden()
        if run.label:
            page.get_by_role("button", name=run.label, exact=True).click()
        app.press(*(["End"] if run.until == "end" else ["ArrowRight"] * (run.until - run.step)))
    expect(verdict).to_contain_text("You were right" if right else "Not this time")


@pytest.mark.parametrize("size", [(1366, 768), (1280, 800), (1920, 1080)])
def test_the_whole_course(visit, size):
    app = visit(viewport=dict(zip(("width", "height"), size, strict=True)))
    page = app.open("/learn").page
    for number, (slug, lesson) in enumerate(COURSE.lessons.items()):
        expect(page.locator("h1")).to_have_text(COURSE.heading(slug))
        expect(page).to_have_url(re.compile(f"lesson={slug}$"))
        for i, question in enumerate(lesson.questions):
            expect(page.locator(".em-lesson")).to_have_attribute("data-phase", "predict")
            for part in (page.locator(".em-choice").last, page.locator(".em-player")):
                expect(part).to_be_in_viewport(ratio=0.99)
            answer(app, question, right=number % 2 == 0)
            expect(page.locator(".em-lab")).to_be_in_viewport()
            if i + 1 < len(lesson.questions):
                page.get_by_role("button", name="Next question").click()
        if number + 1 < len(COURSE.lessons):
            page.get_by_role("link", name="Next lesson").click()
    expect(page.get_by_role("link", name="Next lesson")).to_have_count(0)


def test_by_keyboard_to_the_lab_and_back(app):
    page = app.open("/learn?lesson=small-steps").drawn(0).page
    app.press("ArrowRight").drawn(0)
    page.locator(".em-choice").first.focus()
    app.press("Enter", "ArrowRight").drawn(1)
    page.get_by_role("button", name="Skip to the answer").press("Enter")
    expect(page.locator(".em-verdict")).to_be_focused()
    for _ in range(page.locator(".em-after .em-term[tabindex]").count() + 1):
        page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Open this in the RNA-seq lab")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/rnaseq\?.*s="))
    opened = links.from_link(re.search(r"[?&]s=([\w-]+)", page.url)[1])
    assert opened == COURSE.lessons["small-steps"].questions[0].runs[0].scenario
    app.click("Learn")
    expect(page.locator(".em-verdict")).to_contain_text("You were right")


def test_the_list_the_back_button_the_glossary_and_an_unknown_address(app):
    page = app.open("/learn?lesson=![a](b)").page
    expect(page.get_by_role("alert")).to_contain_text("![a](b)")
    app.choose("Lesson", "3. One iteration by hand")
    page.get_by_role("link", name="Next lesson").click()
    expect(page.locator("h1")).to_have_text(COURSE.heading("unique-reads"))
    page.wait_for_url("**/learn?lesson=unique-reads")
    page.go_back()
    expect(page.locator("h1")).to_have_text(COURSE.heading("one-iteration"))
    app.click("Glossary")
    expect(page.get_by_role("dialog")).to_contain_text("Position weight matrix")


def test_a_click_explains_a_coin(app):
    page = app.open("/learn?lesson=coins").page
    answer(app, COURSE.lessons["coins"].questions[0], right=True)
    expect(app.formula).to_be_hidden()
    page.get_by_role("button", name="Next question").click()
    app.drawn().page.locator('[data-shape="piece 0 1 0"]').click()
    expect(app.formula).to_contain_text("λ1, B=0.55×0.55")
    curves = page.locator("[data-panel=theta] .em-body")
    expect(curves).to_be_hidden()
    answer(app, COURSE.lessons["coins"].questions[1], right=True)
    expect(curves).to_be_visible()


@pytest.mark.parametrize("how", ["hover", "tap", "focus"])
def test_a_term_shows_its_line_of_the_glossary(visit, how):
    app = visit(viewport=PHONE, has_touch=how == "tap").open("/learn?lesson=reads-and-molecules").drawn()
    page, tip = app.page, app.page.get_by_role("tooltip")
    for term in page.locator(".em-before .em-term[tabindex]:visible").all():
        getattr(term, how)()
        expect(term).to_have_accessible_description(re.compile(": "))
        expect(tip).to_be_in_viewport(ratio=0.99)
        assert not serious(page, ".em-tip")
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()
    getattr(page.locator(".em-term", has_text="trough").first, how)()
    expect(tip).to_contain_text("Its width is its places")


def test_a_presenter_s_questions_can_be_answered(app):
    page = app.open("/learn?lesson=one-iteration").drawn().press("p").page
    for question in COURSE.lessons["one-iteration"].questions:
        expect(page.locator(".em-setup")).to_be_hidden()
        for part in (page.locator(".em-ask"), page.locator(".em-player")):
            expect(part).to_be_in_viewport(ratio=0.99)
        answer(app, question, right=False)
        expect(page.locator(".em-verdict")).to_be_in_viewport(ratio=0.99)
        assert not serious(page, ".em-lesson")
        page.locator(".em-primary, .em-finished [rel=next]").click()
    expect(page.locator(".em-lecture .em-ask")).to_contain_text("Where does")
    app.drawn().press("Escape")
    expect(page.locator(".em-setup")).to_be_visible()


def test_on_a_phone_the_picture_comes_first_and_a_prediction_returns_to_it(visit):
    app = visit(viewport=PHONE).open("/learn?lesson=unique-reads").drawn()
    setup, picture, ask = map(app.page.locator, (".em-setup", "[data-panel=mechanism]", ".em-ask"))
    assert setup.bounding_box()["y"] < picture.bounding_box()["y"] < ask.bounding_box()["y"]
    app.page.locator(".em-choice").first.click()
    for part in (app.page.locator(".em-watch"), app.page.locator(".em-next"), picture):
        expect(part).to_be_in_viewport(ratio=0.99)
    app.click("Skip to the answer").click("Read why")
    expect(app.page.locator(".em-verdict")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", {"width": 1366, "height": 768})])
def test_everyone_can_use_a_lesson(visit, scheme, viewport):
    app = visit(color_scheme=scheme, viewport=viewport).open("/learn?lesson=no-read-of-its-own").drawn()
    assert not serious(app.page, ".em-lesson")
    answer(app, COURSE.lessons["no-read-of-its-own"].questions[0], right=False)
    assert not serious(app.page, ".em-lesson")
    assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_static_site_works_from_a_folder_with_no_network(visit, tmp_path):
    assert not site.export(tmp_path).problems
    app = visit(tmp_path.as_uri(), offline=True, viewport=PHONE, color_scheme="dark")
    page = app.page
    for name in ("glossary", "index"):
        page.goto(f"{app.url}/{name}.html")
        assert not serious(page, "html") and page.evaluate("document.documentElement.scrollWidth") <= 390
    expect(page.get_by_role("listitem")).to_have_count(len(COURSE.lessons))
    page.get_by_role("link", name="Two coins").click()
    page.get_by_role("link", name="Next lesson").click()
    expect(page.locator("h1")).to_have_text(COURSE.heading("reads-and-molecules"))
    [question] = COURSE.lessons["reads-and-molecules"].questions
    answer(app, question, right=True)
    assert not serious(page, "html") and page.evaluate("document.documentElement.scrollWidth") <= 390
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save a scenario file").click()
    assert links.from_file(saved.value.path())[0] == question.runs[0].scenario
