import csv

from playwright.sync_api import expect

from emcore.motif.experiment import LABELS, Row
from emcore.paper.conclusions import conclusions
from emcore.paper.results import Results


def downloaded(app):
    """The lines of the download, once the page's conclusions are seen to be drawn from them."""
    _, *lines = csv.reader(app.download("Results (CSV)").read_text().splitlines())
    method_ids = {label: method for method, label in LABELS.items()}
    rows = tuple(Row(int(line[0]), int(line[1]), method_ids[line[2]], *map(float, line[3:7])) for line in lines)
    for verdict, claim, evidence in conclusions(Results(0, 10, rows)):
        expect(app.page.get_by_text(f"{verdict}: {claim}. {evidence}")).to_be_visible()
    return lines


def test_an_added_case_is_told_from_the_saved_ones(app):
    app.open("/paper").fill("Another (l,d)", "10,1").click("Add it")
    expect(app.page.get_by_text("Run here: (10,1). The rest were saved with the app.")).to_be_visible()
    assert [line[-1] for line in downloaded(app)] == ["run here"] * 5 + ["saved with the app"] * 25


def test_a_rerun_on_a_typed_seed_draws_its_own_conclusions(app):
    page = app.open("/paper").page
    app.fill("Seed", -1).click("Rerun")
    expect(page.get_by_test_id("stAlert")).to_contain_text("The seed must be")
    saved = downloaded(app)

    page.get_by_label("Seed", exact=True).fill("7")
    page.get_by_role("button", name="Rerun").click()
    expect(page.get_by_text("The conclusions follow when the run has finished.")).to_be_visible()
    expect(page.get_by_text("longer motifs are easier")).to_have_count(0)
    expect(page.get_by_role("button", name="Results (CSV)")).to_be_disabled()
    app.click("Cancel")
    assert downloaded(app) == saved

    page.get_by_role("button", name="Rerun").click()
    finished = page.get_by_text("Seed 7, 10 samples of each (l,d). All were run here. Bars")
    expect(finished).to_be_visible(timeout=300_000)
    assert {tuple(line[-3:]) for line in downloaded(app.settle())} == {("7", "10", "run here")}
