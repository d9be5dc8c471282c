"""What a newcomer's browser has to fetch, and what it shows meanwhile."""

import pytest
from playwright.sync_api import expect

from emcore.course.lessons import course

FETCHED = "performance.getEntriesByType('resource').map((file) => [file.name, file.transferSize])"


@pytest.mark.parametrize("slug", ["coins", list(course().lessons)[-1]])
def test_a_lesson_takes_under_3_mb_and_plotly_only_for_its_panels(app, slug):
    page = app.open(f"/learn?lesson={slug}").drawn().page
    fetched = dict(page.evaluate(FETCHED))
    assert 5e5 < sum(fetched.values()) < 3e6
    assert any("plotly" in name for name in fetched) == bool(page.locator(".js-plotly-plot").count())


def test_the_mechanism_steps_without_plotly_and_the_figures_follow_when_it_arrives(app):
    page = app.page
    page.route("**/plotly.js*", lambda route: route.abort())
    page.goto(f"{app.url}/rnaseq")
    expect(page.locator(".em-drawing rect").first).to_be_attached()
    page.keyboard.press("ArrowRight")
    expect(app.scrubber).to_have_value("1")
    expect(page.locator("[data-panel=hidden]")).to_have_attribute("aria-busy", "true")
    expect(page.locator("[data-drawn]")).to_have_count(0)
    page.unroute("**/plotly.js*")
    expect(app.drawn(1).page.locator("[data-panel=hidden] .js-plotly-plot")).to_contain_text("0.50")
