"""What a newcomer's browser has to fetch, and what it shows meanwhile."""

import pytest
from playwright.sync_api import expect

from emcore.course.lesson_payload import questions_of
from emcore.course.lessons import course
from emcore.player.payload import pack

FETCHED = "performance.getEntriesByType('resource').map((file) => [file.name, file.transferSize])"


@pytest.mark.parametrize("choose", [min, max], ids=["the smallest", "the largest"])
def test_a_lesson_takes_under_3_mb_and_plotly_only_for_its_panels(app, choose):
    lessons, messages = course().lessons, []
    slug = choose(lessons, key=lambda slug: len(pack(questions_of(lessons[slug]))))
    app.page.on("websocket", lambda socket: socket.on("framereceived", lambda message: messages.append(len(message))))
    page = app.open(f"/learn?lesson={slug}").drawn().page
    fetched = dict(page.evaluate(FETCHED))
    assert 5e5 < sum(fetched.values()) + sum(messages) < 3e6
    assert any("plotly" in name for name in fetched) == bool(page.locator(".js-plotly-plot").count())
    assert not any("MaterialSymbols" in name for name in fetched)


def test_the_icons_are_fetched_for_a_page_that_shows_one(app):
    app.open("/").page.wait_for_function(
        "[...document.fonts].some((font) => /Material Symbols/.test(font.family) && font.status === 'loaded')"
    )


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
