"""Both labs, as a user drives them."""

import re
from pathlib import Path

import pytest
from Bio import motifs
from playwright.sync_api import expect

from emcore import links
from emcore.presets import presets

EXAMPLES = Path(__file__).parents[2] / "assets" / "examples"


def click_cell(app, panel, row, column, rows, columns):
    box = app.page.locator(f"[data-panel={panel}] .nsewdrag").bounding_box()
    x, y = box["x"] + box["width"] * (column + 0.5) / columns, box["y"] + box["height"] * (row + 0.5) / rows
    app.page.mouse.move(x, y)
    app.page.wait_for_timeout(100)
    app.page.mouse.click(x, y)


def readout(app, panel):
    return app.page.locator(f"[data-panel={panel}] .em-readout")


@pytest.mark.parametrize("lab", ["rnaseq", "motif"])
def test_a_lab_opens_by_its_deep_link_and_steps_to_convergence(app, lab):
    app.open(f"/{lab}").drawn(0)
    for key, step in [
        ("ArrowRight", 1),
        ("PageDown", 2),
        ("ArrowRight", 3),
        ("ArrowLeft", 2),
        ("PageUp", 1),
        ("Home", 0),
    ]:
        app.page.keyboard.press(key)
        app.drawn(step)
    app.page.get_by_role("button", name="Next: E-step").click()
    expect(app.page.locator(".em-changed[data-panel=hidden]")).to_be_visible()
    app.press("End")
    expect(app.sentence).to_contain_text("Converged")
    box = app.formula.bounding_box()
    assert box["y"] + box["height"] <= 768


def test_stepping_does_not_ask_the_server(app):
    sent = []
    app.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    app.open("/motif").drawn(0)
    before = len(sent)
    app.press(*["ArrowRight"] * 6).drawn(6)
    assert before and len(sent) == before


def test_space_plays_and_pauses(app):
    app.open("/rnaseq").drawn(0).page.keyboard.press("Space")
    app.reaches(2).page.keyboard.press("Space")
    paused = app.scrubber.input_value()
    app.page.wait_for_timeout(700)
    assert app.scrubber.input_value() == paused


def test_home_reaches_a_running_em_in_one_click(app):
    app.open("/").click("Watch EM find a motif").reaches(3)
    assert "/motif" in app.page.url


def test_a_clicked_value_shows_its_formula_as_the_user_steps(app):
    app.open("/rnaseq").drawn(0).press(*["ArrowRight"] * 3)
    expect(app.formula).to_contain_text("0.6364")
    app.page.locator('[data-shape="contents 0"]').click()
    expect(app.formula).to_contain_text("0.3333+0.5+1+0.5")
    app.press("ArrowRight")
    expect(app.formula).to_contain_text("=0.5479")
    app.click("Molecules (ρ)").drawn(4)
    expect(app.formula).to_contain_text("From molecules to reads")


def test_a_large_problem_fetches_a_clicked_formula_once(app):
    app.open("/motif").choose("Example", "(15,4)").press("ArrowRight")
    click_cell(app, "hidden", 2, 40, 20, 150)
    expect(app.formula).to_contain_text(re.compile(r"^Z3, 16\d="))
    first = app.formula.inner_text()
    app.page.context.set_offline(True)
    app.press("ArrowRight", "ArrowRight")
    assert "where" in app.formula.inner_text() != first


def test_a_run_of_780_iterations_stays_usable(app):
    app.open("/rnaseq").choose("Example", "Slow is not finished").press("End")
    expect(app.page.locator(".em-label")).to_have_text("Iteration 780 · M-step")


def test_bad_input_gets_a_sentence_and_keeps_the_entries(app):
    alert = app.page.get_by_role("alert")
    app.open("/rnaseq").fill("Read length", 500)
    expect(alert).to_contain_text("longer than transcripts A, B and C")
    app.fill("Read length", 50).table_cell(1, 3, 185)  # read d's only tick
    expect(alert).to_contain_text("Read d fits no transcript")
    app.click("Motif lab").fill("Changed letters d", 9)
    expect(alert).to_contain_text("Choose d below l")
    app.fill("Changed letters d", 1).fill("PWM width W", 41)
    expect(alert).to_contain_text("longer than the sequences")
    app.click("RNA-seq lab")
    expect(alert).to_contain_text("Read d fits no transcript")
    app.table_cell(1, 3, 235).drawn(0)
    expect(app.click("Motif lab").page.get_by_label("PWM width W")).to_have_value("41")


def test_transcripts_keep_their_ticks_when_one_is_added_and_another_deleted(app):
    app.open("/rnaseq").table_cell(0, 3, 80).press("Escape")  # a new transcript, left without a name
    app.table_cell(1, 1, 293)  # read b fits it
    assert app.scenario().data.fits == ("1110", "0111", "1010", "1000", "1100")
    app.table_cell(0, 0, 15).page.keyboard.press("Delete")
    data = app.scenario().data
    assert (data.names, data.fits) == (("B", "C", "D"), ("110", "111", "010", "000", "100"))


def test_keys_reach_the_player_after_a_click_on_a_setting(app):
    app.open("/motif").click("Reveal the planted sites").page.keyboard.press("Space")
    assert app.reaches(2).scenario().reveal
    app.open("/rnaseq").click("Why it works").click("The climb").press("ArrowRight").drawn(1)
    app.click("Speeding it up").page.reload()
    expect(app.page.locator("[data-panel=gap]")).to_be_visible()


def test_the_gene_builder_simulates_reads_and_shows_the_truth(app):
    app.open("/rnaseq").click("Exons").fill("Exon lengths", "240, 140, 220, 90").fill("Number of reads", 500)
    expect(app.drawn(0).press("PageDown", "PageDown").sentence).to_contain_text("of the 500 reads")
    expect(app.page.locator("[data-panel=mechanism]")).to_contain_text("631 places")
    assert app.fill("Exon lengths", "240").fill("Exon lengths", "240, 140, 220").scenario().data.has == (
        "111",
        "101",
        "110",
    )
    expect(readout(app.click("Show the truth"), "alpha")).to_contain_text("truth")


def test_the_width_follows_l(app):
    app.open("/motif").fill("Motif length l", 10)
    expect(readout(app, "logo")).to_have_text(re.compile("^[ACGT]{10}$"))
    assert app.page.get_by_role("alert").count() == 0


def test_uploaded_lexa_ends_on_its_logo_from_a_lexa_site(app):
    app.open("/motif").click("Paste or upload")
    app.page.locator("input[type=file]").set_input_files(EXAMPLES / "lexa.fa")
    app.settle().fill("PWM width W", 16).choose("Start from", "A window I choose").fill("Sequence", 2).fill(
        "Position", 74
    )
    app.press("End")
    expect(readout(app, "logo")).to_have_text(re.compile("^CTG.{10}CAG$"))


def test_the_search_ends_on_a_labelled_step_and_exports(app):
    app.open("/motif").choose("Example", "(15,4)").click("Find the motif")
    expect(app.sentence).to_contain_text("not EM")
    found = readout(app.click("Reveal the planted sites"), "logo").inner_text()
    expect(app.page.locator("[data-panel=hidden] .xtitle")).to_contain_text(f"planted {found}")
    with app.download("Motif (MEME)").open() as file:
        assert motifs.read(file, "minimal").consensus == found
    assert app.download("Logo (SVG)").read_text().startswith("<svg")
    assert "Consensus polish" in app.download("Every iteration").read_text()


def test_a_search_can_be_cancelled(app):
    app.open("/motif").fill("Sequences t", 400).fill("Their length n", 600).fill("Motif length l", 18).fill(
        "Changed letters d", 9
    )
    app.page.get_by_role("button", name="Find the motif").click()
    app.page.get_by_role("button", name="Cancel").click()
    app.settle().drawn(0)
    expect(app.page.get_by_role("progressbar")).to_have_count(0)


def test_an_optimum_opens_in_the_player(app):
    app.open("/motif").click("Local optima")
    expect(app.page.locator("[data-panel=optimum1]")).to_contain_text("right")
    app.page.get_by_role("combobox", name="Step through an optimum").click()
    option = app.page.get_by_role("option").nth(1)
    consensus = option.inner_text().split()[1]
    option.click()
    app.settle().drawn(0).press("End")
    expect(readout(app, "logo")).to_have_text(consensus)


def test_chance_and_projection(app):
    app.open("/motif").click("Search").click("Check against chance")
    expect(app.page.get_by_text("1. GAAGTAGC beats chance")).to_be_visible()
    expect(app.click("PROJECTION").page.locator("[data-panel=buckets] .bars").first).to_be_visible()
    app.click("Run PROJECTION")
    expect(readout(app.click("Reveal the planted sites"), "hidden")).to_contain_text("overlap 1.00")


def test_a_click_on_the_triangle_starts_there(app):
    app.open("/rnaseq").click("Why it works").drawn(0)
    click_cell(app, "land", 6, 6, 8, 10)
    app.page.wait_for_timeout(500)
    start = app.scenario().start
    assert start[1] == max(start) and sum(start) == pytest.approx(1)


def test_a_ridge_is_never_shown_as_one_answer(app):
    app.open("/rnaseq").choose("Example", "cannot decide").press("End")
    expect(app.sentence).to_contain_text("just as good")
    expect(app.click("How sure?").page.get_by_text("cannot decide between A, B, C and D")).to_be_visible()


def test_uploaded_reads_are_searched_by_transcript(app):
    app.open("/rnaseq").click("Real data").choose("What you have", "Transcripts and reads")
    for n, name in enumerate(["ugt3a2.fa", "ugt3a2-reads.fa.gz", "ugt3a2.gtf"]):
        app.page.locator("input[type=file]").nth(n).set_input_files(EXAMPLES / name)
        app.settle()
    app.click("Load").fill("Search for a transcript", "504685")
    expect(app.page.get_by_role("combobox", name="Transcript to follow")).to_have_value(re.compile("504685"))
    app.drawn().press("End")
    expect(app.sentence).to_contain_text("the maximum. ENST00000504685.5 had 81.53 reads, and has 81.54.")
    expect(app.press("ArrowLeft").sentence).to_contain_text("Converged")
    estimates = app.download("Estimates for the whole").read_text()
    assert estimates.startswith("Name\tLength\tEffectiveLength\tTPM")
    [jumped] = [row for row in estimates.splitlines() if row.startswith("ENST00000504685.5")]
    assert float(jumped.split()[-1]) == pytest.approx(81.5355, abs=0.001)


def test_the_paper_page_adds_a_case_live(app):
    app.open("/paper")
    expect(app.page.get_by_role("cell", name="Huang's EM (reported)")).to_be_visible()
    app.fill("Another (l,d)", "(10, 1)").click("Add it")
    expect(app.page.get_by_role("columnheader", name="(10,1)")).to_be_visible()
    expect(app.page.get_by_text("run here")).to_be_visible()


@pytest.mark.parametrize("lab", ["rnaseq", "motif"])
def test_the_derivation_is_one_click_away(app, lab):
    app.open(f"/{lab}?s={links.to_link(list(presets(lab).values())[1].scenario)}").click("Maths and code")
    expect(app.page.get_by_role("heading", name="The M-step")).to_be_visible()
    expect(app.page.get_by_role("button", name="Show me").first).to_be_in_viewport()


@pytest.mark.parametrize("lab", ["rnaseq", "motif"])
def test_the_chosen_cell_is_framed_where_it_was_clicked(app, lab):
    box = app.open(f"/{lab}").drawn().press("ArrowRight").page.locator("[data-panel=hidden] .nsewdrag").bounding_box()
    x, y = box["x"] + 0.21 * box["width"], box["y"] + 0.07 * box["height"]
    app.page.mouse.click(x, y)
    marker = app.settle().page.locator("[data-panel=hidden] .em-marker").bounding_box()
    assert 0 < x - marker["x"] < marker["width"] < box["width"] / 2
    assert 0 < y - marker["y"] < marker["height"] < box["height"] / 4
