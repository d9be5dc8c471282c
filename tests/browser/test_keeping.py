"""The tab holds the user's work: through a reload, Back and Forward, an expired session and a restart."""

import io
import re
import zipfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from emcore import links, motif
from emcore.course.exercises import exercise
from emcore.presets import presets

EXAMPLES = Path(__file__).parents[2] / "assets" / "examples"
LARGE = motif.plant(100, 300, 8, 0).sequences
FASTA = "".join(f">peak{i}\n{letters}\n" for i, letters in enumerate(LARGE.letters)).encode()


def upload_sequences(app):
    app.click("Paste or upload").page.locator("input[type=file]").set_input_files(
        {"name": "peaks.fa", "mimeType": "text/plain", "buffer": FASTA}
    )
    expect(app.page.locator("[data-panel=hidden]")).to_contain_text("peak0")
    return app.settle()


def upload_reads(app):
    app.click("Real data").choose("What you have", "Transcripts and reads")
    for n, name in enumerate(["ugt3a2.fa", "ugt3a2-reads.fa.gz"]):
        app.page.locator("input[type=file]").nth(n).set_input_files(EXAMPLES / name)
        app.settle()
    return app.click("Load").fill("Search for a transcript", "504685")


def back(app, forward=False):
    (app.page.go_forward if forward else app.page.go_back)()
    app.page.wait_for_timeout(500)
    return app.settle()


@pytest.fixture(params=["an expired session", "a restart"])
def interrupted(request, visit, serve):
    """An app on a server of its own, and a function that makes that server forget its session."""
    with ExitStack() as servers:
        url = servers.enter_context(serve("--server.disconnectedSessionTTL=1"))
        app, sockets, link = visit(url), [], {"up": True}

        def relay(socket):
            if link["up"]:
                sockets.extend([socket, socket.connect_to_server()])
            else:
                socket.close()

        app.page.route_web_socket(re.compile("_stcore/stream"), relay)

        def interrupt():
            session = app.settle().page.evaluate("emstepTab.session")
            if request.param == "a restart":
                servers.close()
                servers.enter_context(serve(port=urlsplit(url).port))
            else:
                link["up"] = False
                while sockets:
                    sockets.pop().close()
                app.page.wait_for_timeout(2500)
                link["up"] = True
            app.page.wait_for_function(
                "old => emstepTab.session !== old && emstepTab.restored", arg=session, timeout=90_000
            )
            app.settle()

        yield app, interrupt


def test_every_page_is_as_it_was_left(interrupted):
    (app, interrupt), task = interrupted, exercise("e-step", 1)
    page = app.open("/rnaseq").page
    upload_reads(app).press("ArrowRight").click("Paper").fill("Another (l,d)", "8,0").click("Add it")
    app.click("Learn").choose("Lesson", "3. One").page.locator(".em-choice").first.click()
    upload_sequences(app.click("Motif lab")).press("ArrowRight", "ArrowRight")
    interrupt()
    expect(page.get_by_text("In use: peaks.fa")).to_be_visible()
    expect(app.drawn(2).fill("PWM width W", 7).page.locator("[data-panel=hidden]")).to_contain_text("peak0")

    expect(app.click("RNA-seq lab").drawn(1).page.get_by_label("Search for a transcript")).to_have_value("504685")
    assert app.download("Estimates for the whole").read_text().count("ENST") == 3
    page.keyboard.press("Escape")
    expect(app.click("Paper").page.get_by_role("columnheader", name="(8,0)")).to_be_visible()
    expect(app.click("Learn").page.locator("h1")).to_contain_text("One iteration")
    expect(page.locator(".em-lesson")).to_have_attribute("data-phase", "watch")

    app.click("Practice")
    for blank, value in zip(task.blanks, task.answer, strict=True):
        page.get_by_label(blank, exact=True).fill(f"{value:.3f}")
    interrupt()
    expect(app.click("Check").page.get_by_test_id("stAlert")).to_contain_text("Right")


def test_a_reload_keeps_uploads(app):
    upload_sequences(app.open("/motif")).press("ArrowRight").reload().drawn(1)
    expect(app.page.locator("[data-panel=hidden]")).to_contain_text("peak0")
    upload_reads(app.click("RNA-seq lab")).reload()
    expect(app.page.get_by_role("combobox", name="Transcript to follow")).to_have_value(re.compile("504685"))
    assert app.download("Estimates for the whole").read_text().count("ENST") == 3


def test_a_reload_keeps_homework_and_a_lessons_question(app):
    def files():
        return zipfile.ZipFile(io.BytesIO(app.download("Sheets and key").read_bytes())).namelist()

    app.open("/practice").click("Homework").click("Make the set")
    before = files()
    app.reload()
    assert files() == before
    app.click("Learn").page.locator(".em-choice").nth(1).click()
    app.press("ArrowRight").page.get_by_role("button", name="Next question").click()
    app.page.locator(".em-choice").first.click()
    app.reload()
    expect(app.page.locator(".em-ask")).to_contain_text("2 of 2")
    expect(app.page.locator(".em-choice").first).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("reloading", [False, True])
def test_back_and_forward_take_one_press_a_scenario(app, reloading):
    player = app.open("/rnaseq").drawn(0).page.locator(".emstep-root")
    unedited = player.get_attribute("data-payload")
    app.table_cell(1, 3, 235)
    expect(player).not_to_have_attribute("data-payload", unedited)  # the edited run begins at step 0 again
    built = app.press("ArrowRight").drawn(1).scenario()
    assert built.data.fits[3] == "110"
    slow = app.choose("Example", "Slow is not").scenario()
    app.click("Learn").choose("Lesson", "2. Reads").page.locator(".em-choice").first.click()
    app.press("ArrowRight", "ArrowRight").page.get_by_role("link", name="Open this in the").click()
    app.page.wait_for_url(re.compile(r"/rnaseq\?.*step=2"))
    lesson = app.scenario()
    if reloading:
        app.reload()
    expect(back(app).page.locator("h1")).to_contain_text("2. Reads")
    expect(back(app).page.locator("h1")).to_contain_text("1. Two coins")
    assert back(app).scenario() == slow
    assert back(app).drawn(1).scenario() == built
    assert back(app, forward=True).scenario() == slow != lesson


def test_back_returns_to_a_table_that_is_not_finished(app):
    app.open("/rnaseq").table_cell(1, 3, 185).choose("Example", "Slow is not")
    expect(back(app.reload()).page.get_by_role("alert")).to_contain_text("Read d fits no transcript")


def test_a_search_leaves_the_pasted_text_alone(app):
    text = ">a first one\nACGUACGUAGGAUUCA\n>b second one\nGGACGUACGUAUUCCA\n"
    app.open("/motif").click("Paste or upload").fill("Paste sequences", text).click("Find the motif")
    expect(app.page.get_by_label("Paste sequences")).to_have_value(text)
    assert app.scenario().data.alphabet == "ACGU" and app.scenario().start.kind == "route"
    app.click("Planted").click("Find the motif").click("Paste or upload")
    expect(app.page.get_by_label("Paste sequences")).to_have_value(text)
    assert len(app.choose("Alphabet", "Protein").scenario().data.alphabet) == 20


def test_exons_keep_their_ticks_and_thousands_are_read(app):
    app.open("/rnaseq").click("Exons")
    assert app.fill("Exon lengths", "240, 220").scenario().data.has == ("11", "11", "10")
    assert app.fill("Exon lengths", "240, 140, 220").scenario().data.has == ("111", "101", "110")
    assert app.fill("Exon lengths", "240, 1,200, 220").scenario().data.exons == (240, 1200, 220)
    app.click("Table").table_cell(0, 0, 220).page.keyboard.press("Enter")
    app.page.locator("#portal textarea").fill("1,200")
    app.page.keyboard.press("Enter")
    assert app.scenario().data.lengths == (1200, 149, 149)


def test_the_address_holds_a_views_numbers_and_the_formula(app, visit):
    app.open("/motif").click("Local optima").fill("Starts", 7)
    expect(visit("").open(app.page.url).page.get_by_label("Starts", exact=True)).to_have_value("7")
    app.click("Search").click("PROJECTION").fill("Columns k", 4).fill("Trials m", 9)
    other = visit("").open(app.page.url).page
    expect(other.get_by_label("Columns k")).to_have_value("4")
    expect(other.get_by_label("Trials m")).to_have_value("9")
    app.click("Step through").press("PageDown", "PageDown")
    app.page.get_by_role("button", name="Slide and stack: show as a table").click()
    app.page.locator("[data-panel=mechanism] td button").nth(3).click()
    app.page.wait_for_url(re.compile("cell=p"))
    expect(visit("").open(app.page.url).formula).to_have_text(app.formula.text_content())


def test_downloads_hold_what_is_on_screen(app, visit, tmp_path):
    app.open("/rnaseq").click("Why it works").click("Save or open").press("PageDown", "PageDown").settle()
    assert links.from_file(app.download("Scenario file")) == (presets("rnaseq")["Pachter's five reads"].scenario, 2)
    (file := tmp_path / "emstep.html").write_bytes(app.download("Offline player").read_bytes())
    offline = visit(offline=True)
    offline.page.goto(file.as_uri())
    expect(offline.drawn(2).page.locator("[data-panel=land]")).to_be_visible()


def test_a_presentation_goes_on_when_the_server_does_not(visit, serve):
    with serve() as url:
        app = visit(url).open("/rnaseq").drawn(0).press("p")
    app.page.wait_for_timeout(9000)
    expect(app.page.get_by_role("dialog")).to_have_count(0)
    app.page.get_by_role("button", name="show as a table").first.click()
    app.press("Tab", "PageDown").drawn(1).press("Escape")
    expect(app.page.locator(".em-presenting")).to_have_count(0)
