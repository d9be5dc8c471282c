from playwright.sync_api import expect

from emcore import links
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario


def upload(app, content):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    app.page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(file)
    return app.page.get_by_test_id("stAlert")


def test_a_lab_shows_its_code_and_checks_a_students(app):
    names = ("![a](b)", "<b>x</b>")
    data = Matrix(names=names, lengths=(100, 400), read_length=1, reads=("a", "b"), fits=("11", "01"), counts=(2, 3))
    page = app.open(f"/rnaseq?view=maths&s={links.to_link(RnaSeqScenario(data=data))}").page
    app.click("This run in Python")
    expect(page.get_by_test_id("stCode").first).to_contain_text(f"names={list(names)}")
    alert = upload(app.click("Check my code"), b"iteration,alpha_![a](b)\n0,0.5\n1,0.2\n")
    for words in ("iteration 1", "alpha_![a](b)", "Length left out"):
        expect(alert).to_contain_text(words)


def test_the_practice_page_checks_against_an_example(app):
    app.open("/practice").click("Check my code")
    expect(upload(app, b"%PDF-1.4")).to_contain_text("a PDF")
    start = app.download("The header and row 0").read_bytes()
    expect(upload(app, start)).to_contain_text("Only the start was compared")
    expect(upload(app, start + b"1,NA,NA,NA\n2,,,\n")).to_contain_text("The empty iterations are: 1–2.")
    alert = upload(app, start + b"1,0.467,0.267,0.267\n")
    for words in ("No difference", "cannot reveal these slips: Length left out", "“A gene with three isoforms” can."):
        expect(alert).to_contain_text(words)
    expect(app.page.get_by_text("Numbers that agree: 10. Iterations: 0–1. Columns: alpha_A,")).to_be_visible()
    expect(app.page.get_by_text("Files that agree: 1 of 4.")).to_be_visible()
    results = app.download("The results (CSV)").read_text("utf-8-sig").splitlines()[1:]
    assert [line.split(",")[1] for line in results] == ["unreadable", "cannot tell", "cannot tell", "agrees"]
