"""What the labs say and draw is true of the data on screen."""

import re

from playwright.sync_api import expect

from emcore import links
from emcore import scenario as sc
from emcore.labs.motif.scenario import WordStart
from emcore.presets import presets


def test_the_truth_can_be_seen(app):
    app.open("/rnaseq").choose("Example", "Unique reads steer").click("Show the truth")
    for name in ("alpha", "rho"):
        panel = app.page.locator(f"[data-panel={name}]")
        marks = panel.locator(".scatterlayer .trace").nth(2).locator(".point")
        expect(marks).to_have_count(2)
        for mark in marks.all():
            expect(mark).to_be_in_viewport(ratio=0.99)
        panel.get_by_role("button", name="show as a table").click()
        expect(panel.get_by_role("row", name="Truth 0.75 0.25")).to_be_visible()
    expect(app.click("Show the truth").page.locator(".em-player")).not_to_contain_text("ruth")


def test_a_caption_goes_when_its_data_is_changed(app):
    caption = app.open("/motif").page.get_by_text("8-letter word")
    expect(caption).to_be_visible()
    app.fill("Motif length l", 10)
    expect(caption).to_have_count(0)


def test_a_new_zoops_run_selects_its_sites_and_a_stored_one_does_not(app):
    app.open("/motif").click("Model and stopping").click("ZOOPS").press("End")
    expect(app.page.locator(".em-label")).to_have_text("Site selection")
    stored = sc.changed(presets("motif")["A small planted motif"].scenario, model="zoops")
    assert app.open(f"/motif?s={links.to_link(stored)}").scenario() == stored


def test_each_motif_found_has_a_verdict_and_opens_on_its_own_run(app):
    app.open("/motif").choose("Example", "(15,4)").click("Search").click("Check against chance")
    expect(app.page.locator("[data-panel=chance] .point")).to_have_count(3 + 5)
    verdicts = app.page.get_by_text(re.compile(r"^\d\. [ACGT]{15} ")).all_inner_texts()
    assert ["beats chance" in verdict for verdict in verdicts] == [True, False, False]
    for rank, sentence in ((2, "may be chance"), (1, "Found")):
        app.click(f"Step through motif {rank}")
        expect(app.page.locator("[data-panel=logo] .em-readout")).to_have_text(verdicts[rank - 1].split()[1])
        expect(app.sentence).to_contain_text(sentence)
        app.click("Search")


def test_a_clicked_mark_opens_its_own_start(app):
    plot = app.open("/motif").click("Local optima").page.locator("[data-panel=endings] .js-plotly-plot")
    start = plot.evaluate("plot => plot.data[0].text[1]").split()[0]
    plot.evaluate(
        "plot => plot.emit('plotly_click', {points: [{data: plot.data[0], customdata: plot.data[0].customdata[1]}]})"
    )
    assert app.drawn(0).scenario().start == WordStart(word=start)


def test_cancel_is_the_one_way_to_stop_a_search(app):
    app.open("/motif").fill("Sequences t", 400).fill("Their length n", 600).fill("Motif length l", 18).fill(
        "Changed letters d", 9
    )
    app.page.get_by_role("button", name="Find the motif").click()
    expect(app.page.get_by_test_id("stStatusWidget")).to_be_attached()
    expect(app.page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(app.page.get_by_role("button", name="Stop", exact=True)).to_have_count(0)
