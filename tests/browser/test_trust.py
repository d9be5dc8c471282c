from pathlib import Path

from playwright.sync_api import expect

from emcore import links
from emcore import scenario as sc
from emcore.presets import presets

HOXC = Path(__file__).parents[1] / "rnaseq" / "hoxc"


def load(app, files):
    if not app.page.locator("details[open]", has_text="Load your own data").count():
        app.click("Load your own data")
    app.page.locator("input[type=file]").first.set_input_files(files)
    return app.settle().click("Load")


def offers_the_whole_upload(app):
    expect(app.click("Save or open").page.get_by_role("button", name="Every iteration")).to_be_visible()
    offered = app.page.get_by_role("button", name="Estimates for the whole upload").is_visible()
    app.click("Save or open")
    return offered


def test_the_profile_is_chosen_and_the_truth_follows_its_switch(app):
    scenario = sc.changed(presets("rnaseq")["A gene with three isoforms"].scenario, reveal=False)
    app.open(f"/rnaseq?s={links.to_link(scenario)}&view=sure")
    profile = app.page.locator("[data-panel=profile]")
    expect(profile.get_by_text("cut-off −1.92").first).to_be_visible()
    expect(app.page.get_by_text("▼ truth")).to_have_count(0)
    for name in scenario.data.names[:2]:
        expect(app.choose("Draw the curve for", name).page.get_by_text(f"Profile of {name}").first).to_be_visible()
    expect(app.click("Show the truth").page.get_by_text("▼ truth")).to_have_count(2)
    expect(profile.locator(".point").first).to_be_in_viewport()


def test_the_whole_upload_is_offered_only_beside_its_own_groups(app, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("read,A,B\neffective length,100,200\na,1,0\nb,1,1\n")
    load(app.open("/rnaseq").click("Real data"), list((HOXC / "kallisto_bus").iterdir()))
    app.fill("Search for a transcript", "243056").click("How sure?")
    expect(app.page.locator("td", has_text="30.4 to 56.2")).to_be_attached()
    assert offers_the_whole_upload(app)
    assert not offers_the_whole_upload(app.choose("Example", "UGT3A2"))
    assert offers_the_whole_upload(app.click("Back to your upload"))
    app.click("Load your own data").choose("What you have", "A compatibility table")
    assert not offers_the_whole_upload(load(app, table))
