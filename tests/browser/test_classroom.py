"""Links, files, the projector, phones, screen readers, hosting, and names that look like markup."""

import os
import sys
from urllib.parse import parse_qs, urlsplit

import orjson
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from emcore import links, motif
from emcore import scenario as sc
from emcore.labs.motif.run import letters_of
from emcore.labs.motif.scenario import MotifScenario
from emcore.presets import presets

NAMES = ("<b>x</b>", "![a](b)", "$x$", "</script>", "=1+1")
OURS = ".emstep"
PACHTER = presets("rnaseq")["Pachter's five reads"].scenario


def address_at(app, step):
    app.page.wait_for_url(lambda url: parse_qs(urlsplit(url).query).get("step") == [str(step)])
    return app.page.url


def test_a_copied_link_and_a_reload_give_the_same_picture(app, visit):
    app.open("/motif").fill("Seed", 7).fill("Pseudocount β", 2).press(*["ArrowRight"] * 4)
    said, link = app.sentence.inner_text(), address_at(app, 4)
    other = visit()
    other.page.goto(link)
    app.page.reload()
    for user in (other, app):
        expect(user.drawn(4).sentence).to_have_text(said)
        expect(user.page.get_by_label("Seed", exact=True)).to_have_value("7")
    other.fill("Seed", 8).drawn(0)
    expect(app.drawn(4).sentence).to_have_text(said)
    assert other.page.url != app.page.url


def test_switching_pages_loses_nothing(app):
    app.open("/motif").fill("Seed", 7).press("ArrowRight", "ArrowRight")
    said, link = app.sentence.inner_text(), address_at(app, 2)
    app.click("RNA-seq lab").drawn(0).click("Home").click("Motif lab").drawn(2)
    expect(app.sentence).to_have_text(said)
    assert parse_qs(urlsplit(address_at(app, 2)).query) == parse_qs(urlsplit(link).query)


def test_a_server_that_forgot_the_session_returns_to_the_same_picture(visit, serve):
    """As after a laptop's sleep: the tab is still open, and it began from an older link."""
    with serve() as url:
        app = visit(url).open(f"/rnaseq?s={links.to_link(PACHTER)}&step=1").drawn(1)
        app.fill("Read length", 20).press("ArrowRight", "ArrowRight", "ArrowRight")
        address_at(app, 3)
        session = app.page.evaluate("emstepTab.session")
    with serve(port=urlsplit(url).port):
        app.page.wait_for_function("old => emstepTab.session !== old", arg=session, timeout=90_000)
        expect(app.settle().page.get_by_label("Read length")).to_have_value("20")
        app.drawn(3).fill("Read length", 30)
        expect(app.page.locator("[data-panel=mechanism]")).to_contain_text("120 places")


def test_a_cut_off_link_says_so(app):
    app.open(f"/rnaseq?s={links.to_link(PACHTER)[:-9]}")
    expect(app.page.get_by_role("alert")).to_contain_text("cut off")
    app.drawn(0)


def test_data_too_large_for_a_link_travels_as_a_file(app, visit):
    large = MotifScenario(data=letters_of(motif.plant(60, 600, 10, 0).sequences), width=10, max_iter=5)
    app.open("/rnaseq").click("Save or open")
    upload = {"name": "a.json", "mimeType": "application/json", "buffer": links.to_file(large, 3)}
    app.page.locator("input[type=file]").set_input_files(upload)
    app.drawn(3).settle().press("ArrowRight")
    other = visit()
    other.page.goto(address_at(app, 4))
    expect(other.page.get_by_role("alert")).to_contain_text("too large for a link")
    assert links.from_file(app.download("Scenario file")) == (large, 4)


def test_the_offline_file_needs_no_network_and_keeps_names_as_text(app, visit, tmp_path):
    data = sc.changed(PACHTER.data, names=NAMES[:3], reads=NAMES)
    app.open(f"/rnaseq?s={links.to_link(sc.changed(PACHTER, data=data))}&step=3").drawn(3)
    file = tmp_path / "emstep.html"
    file.write_bytes(app.download("Offline player").read_bytes())
    offline = visit(offline=True)
    offline.page.goto(file.as_uri())
    for user in (app, offline):
        expect(user.drawn(3).sentence).to_contain_text("Read $x$ fits <b>x</b> and $x$")
        expect(user.formula).to_contain_text("0.6364")
        for name in NAMES[:3]:
            expect(user.page.locator("[data-panel=mechanism]")).to_contain_text(name)
        expect(user.page.locator("[data-panel=hidden]")).to_contain_text("</script>")
    expect(offline.press("End").sentence).to_contain_text("Converged")


def test_names_stay_text_in_messages(app):
    data = sc.changed(PACHTER.data, names=NAMES[:3], read_length=999)
    app.open(f"/rnaseq?s={links.to_link(sc.changed(PACHTER, data=data))}")
    alert = app.page.get_by_role("alert")
    for name in NAMES[:3]:
        expect(alert).to_contain_text(name)
    assert alert.locator("img, a, b, .katex").count() == 0


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_presenter_mode_fills_the_screen_with_larger_text(visit, size):
    app = visit(viewport=dict(zip(("width", "height"), size, strict=True))).open("/motif").drawn(0)
    app.page.get_by_role("button", name="Presenter mode").click()
    stage = app.page.locator(".em-player")
    assert stage.bounding_box() == {"x": 0, "y": 0, "width": size[0], "height": size[1]}
    assert stage.evaluate("stage => stage.scrollHeight <= stage.clientHeight")
    assert app.sentence.evaluate("p => parseFloat(getComputedStyle(p).fontSize)") >= size[1] / 32
    assert app.press("Escape").page.locator(".em-presenting").count() == 0


@pytest.mark.parametrize("lab", ["rnaseq", "motif"])
def test_a_phone_needs_no_sideways_scrolling(visit, lab):
    app = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True).open(f"/{lab}").drawn(0)
    app.page.get_by_role("button", name="Next: E-step").tap()
    assert app.drawn(1).page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= 390")


def test_the_keyboard_alone_reaches_any_formula(app):
    app.open("/rnaseq").drawn(0).press("ArrowRight")
    app.page.get_by_role("button", name="λ: where each read came from: show as a table").focus()
    app.press("Enter", "Tab", "Tab", "Tab", "Enter")
    expect(app.formula).to_contain_text("λa, B")
    expect(app.sentence).to_have_attribute("aria-live", "polite")


def test_reduced_motion_does_not_play_by_itself(visit):
    app = visit(reduced_motion="reduce").open("/").click("Watch EM share out reads").drawn(0)
    app.page.wait_for_timeout(900)
    app.drawn(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_what_we_draw(visit, scheme):
    app = visit(color_scheme=scheme)
    for path in (
        "/rnaseq?step=3",
        "/rnaseq?view=why",
        "/rnaseq?view=sure",
        "/motif?step=3",
        "/motif?view=optima",
        "/paper",
    ):
        app.open(path).page.get_by_role("button", name="show as a table").first.click()
        found = Axe().run(app.page, context=OURS).response["violations"]
        assert not [v for v in found if v["impact"] in ("serious", "critical")], orjson.dumps(found)


def test_buttons_of_which_several_are_on_have_the_colour_of_one_that_is_chosen(visit):
    page = visit(color_scheme="dark").open("/motif").choose("Example", "HNF4A").page
    chosen = page.get_by_role("radio", name="Soft EM").evaluate("button => getComputedStyle(button).color")
    expect(page.get_by_role("button", name="Strands", pressed=True)).to_have_css("color", chosen)


def test_the_app_works_under_a_sub_path(visit, serve):
    with serve("--server.baseUrlPath=class/em", base="/class/em") as url:
        app = visit(url).open("").click("RNA-seq lab").drawn(0).press("ArrowRight")
        link = address_at(app, 1)
        assert link.startswith(f"{url}/rnaseq?")
        app.page.goto(link)
        app.drawn(1)


def test_classroom_mode_says_so_and_shows_a_code(visit, serve, capfd, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    command = sys.executable, "-c", "from emcore.server.launcher import main; main()"
    flags = "--classroom", "--server.address=127.0.0.1", "--browser.serverAddress=127.0.0.1"
    with serve(*flags, command=command) as url:
        app = visit(url).open("/")
        expect(app.page.get_by_role("img", name=f"QR code of {url}/")).to_be_visible()
    assert f"anyone on this network can open EMstep at {url}/" in capfd.readouterr().out
