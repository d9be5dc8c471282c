"""From an equation to its numbers, and from a step to its lines of code."""

from playwright.sync_api import expect

from emcore.course import site

LIT = """(all) => all.filter((one) => getComputedStyle(one).borderLeftColor != "rgba(0, 0, 0, 0)")
  .map((one) => one.dataset.step)"""


def test_show_me_opens_the_player_at_an_equations_cell(app):
    page = app.open("/rnaseq?view=maths").page
    equation = page.locator(".em-shown", has_text="Its block splits")
    equation.get_by_role("button", name="Show me").click()
    app.drawn(3)
    expect(app.formula).to_contain_text("0.6364")  # 7/11 of read c goes to A
    app.press("ArrowRight").drawn(4)
    page.get_by_role("heading", name="1. Molecules").scroll_into_view_if_needed()
    page.keyboard.press("ArrowLeft")  # out of view, the player leaves the keys to the page
    expect(app.scrubber).to_have_value("4")
    equation.get_by_role("button", name="Hide").click()
    expect(app.scrubber).to_have_count(0)


def test_the_lines_light_up_without_the_server(app):
    for path, each in (("/motif?view=maths&tab=em-in-numpy", 1), ("/algorithm", 7)):
        marked = app.open(path).drawn(0).page.locator(".em-stepped [data-step]")
        app.page.context.set_offline(True)
        for half in "EME":
            app.press("ArrowRight")
            assert marked.evaluate_all(LIT) == [half] * each
        app.page.context.set_offline(False)


def test_the_algorithm_shows_each_half_step_with_its_code_on_one_screen(app, tmp_path):
    for address in (app.url + "/algorithm", site.export(tmp_path).home.with_name("algorithm.html").as_uri()):
        app.page.goto(address)
        app.drawn(0).press("ArrowRight", "ArrowRight").drawn(2)
        lines = app.page.locator(".em-models dl[data-step=M] pre")
        expect(lines.last).to_contain_text("np.einsum")
        for shown in (app.page.locator(".em-general [data-step=M]"), *lines.all()):
            expect(shown).to_be_in_viewport(ratio=0.99)
