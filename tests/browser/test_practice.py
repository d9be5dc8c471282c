import re
import zipfile

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from emcore.course import site
from emcore.course.answers import mark, written
from emcore.course.exercises import TOPICS, USUAL_TOPICS, exercise
from emcore.course.homework.files import homework


def submit(app, task, texts):
    for blank, text in zip(task.blanks, texts, strict=True):
        app.page.get_by_label(blank, exact=True).fill(text)
    app.page.keyboard.press("Enter")
    return app.page.get_by_test_id("stAlert")


def test_an_unparseable_a_diagnosed_and_a_right_answer(app):
    page, task = app.open("/practice").page, exercise("e-step", 1)
    expect(submit(app, task, ["![a](b)", "1", "1"])).to_contain_text("λ for A cannot be read")
    expect(submit(app, task, ["30%", "1/2", "0,2"])).to_contain_text("Length left out")
    app.click("Show a hint").click("Show the worked solution")
    expect(page.locator(".em-working").nth(1)).to_contain_text("0.678")
    expect(submit(app, task, ["15/59", "68%", "0,07"])).to_contain_text("Right")

    app.click("Next exercise")
    expect(page.get_by_label(task.blanks[0], exact=True)).to_have_value("")
    expect(page.locator(".em-working")).to_have_count(0)
    app.choose("Topic", TOPICS["z"].title).click("Next exercise")
    expect(page).to_have_url(re.compile("topic=z&exercise=2"))
    page.reload()
    task = exercise("z", 2)
    expect(submit(app.settle(), task, [f"{z:.2f}" for z in task.answer])).to_contain_text("Right")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_everyone_can_practise_on_a_phone(visit, scheme):
    app = visit(color_scheme=scheme, viewport={"width": 390, "height": 844}).open("/practice?topic=z&exercise=x")
    expect(submit(app, exercise("z", 1), ["1", "1", "1", "1"])).to_contain_text("Not yet")
    app.click("Show a hint").click("Show the worked solution")
    expect(app.page.locator(".em-working")).to_have_count(4)
    for view in ("Exercises", "Homework", "Grades", "Check my code"):
        app.click(view).page.locator("h1").click()  # takes the pointer and the focus off Streamlit's button
        found = Axe().run(app.settle().page, context="[data-testid=stMain]").response["violations"]
        assert not [
            (v["id"], n["html"], n["any"]) for v in found for n in v["nodes"] if v["impact"] in ("serious", "critical")
        ]
        assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_verdict_shows_only_beside_the_answers_that_it_judged(app):
    page, task = app.open("/practice").page, exercise("e-step", 1)
    box, verdict = page.get_by_label(task.blanks[0], exact=True), submit(app, task, ["0。25", "６８％", " 4 / 59"])
    expect(verdict).to_be_visible()
    expect(verdict).to_contain_text("Right")
    for away, back in (("Homework", "Exercises"), ("Home", "Practice")):
        box.fill("")
        expect(verdict).to_be_hidden()
        box.fill("0。25")
        app.click(away).click(back)
        expect(box).to_have_value("0。25")
        expect(verdict).to_be_visible()

    submit(app, task, ['"]</style>\\', "", "1"])
    app.click("Check")
    expect(verdict).to_contain_text("cannot be read")
    expect(verdict).to_be_visible()
    box.press("1")
    expect(verdict).to_be_hidden()
    box.fill("")
    app.click("Show a hint")
    expect(verdict).to_be_hidden()


def test_a_reload_keeps_answers_that_were_not_checked(app):
    app.open("/practice").fill("λ for A", "15/59").fill("λ for B", "0,68").reload()
    expect(app.page.get_by_label("λ for B", exact=True)).to_have_value("0,68")
    expect(app.fill("λ for C", "7%").page.get_by_test_id("stAlert")).to_contain_text("Right")

    task = exercise("result", 1)
    app.choose("Topic", TOPICS["result"].title)
    for blank, word in zip(task.blanks, written(task, task.answer), strict=True):
        app.page.get_by_role("radiogroup", name=blank).get_by_text(word).click()
    expect(app.reload().click("Check").page.get_by_test_id("stAlert")).to_contain_text("Right")


def test_a_class_is_graded_and_a_wrong_seed_is_named(app):
    key = homework(["e-step", "likelihood"], 6, 77).files["key.csv"]
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": key.encode()}
    page = app.open("/practice").click("Grades").page
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_test_id("stAlert")).to_contain_text("Type the homework's seed")
    expect(app.fill("Seed", 78).page.get_by_test_id("stAlert")).to_contain_text("do not belong to seed 78")
    expect(
        app.fill("Seed", 77).reload().page.get_by_text("Students graded: 6. The mean is 4.0 out of 4")
    ).to_be_visible()
    assert app.download("Grades (CSV)").read_text().splitlines()[1].startswith("key 1,1,4,4,")


def test_the_static_site_gives_the_apps_verdicts(app, tmp_path):
    page, address = app.page, site.export(tmp_path).home.with_name("practice.html").as_uri()
    odd = [["", "1", "1"], ["1½", "0", "0"], ["−0,25", "1", "1"], ["25", "68", "7"], [".3", ".7", ".1"], ["1/3"] * 3]
    odd += [["１５／５９", "68 %", "0。07"], ["0.259", "0.678", "0.068"], ["1", "1", "1/0"], ["2", "2", "2"]]
    for topic in TOPICS:
        task = exercise(topic, 1)
        page.goto(f"{address}#topic={topic}")
        expect(page.get_by_label("Topic")).to_have_value(topic)
        results = [task.answer, *(np.where(np.isnan(values), task.answer, values) for _, values in task.slips)]
        for texts in [written(task, values, ".4g") for values in results] + (odd if topic == "e-step" else []):
            for blank, text in zip(task.blanks, texts, strict=True):
                box = page.get_by_label(blank, exact=True)
                box.select_option(label=text) if task.kind == "yes or no" else box.fill(text)
            page.get_by_role("button", name="Check").click()
            verdict = mark(task, texts)
            expect(page.get_by_role("status")).to_have_text(f"{verdict.title}. {verdict.advice}")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text(verdict.title)


def make_set(app, **typed):
    """Click straight from the last box, with no Enter."""
    for label, text in typed.items():
        app.page.get_by_label(label, exact=True).fill(text)
    app.click("Make the set")


def test_sheets_and_key_come_together_from_what_was_typed(app):
    page = app.open("/practice").click("Homework").page
    expect(page.get_by_test_id("stAlert")).to_contain_text("Whoever has the seed can remake the key")
    app.click("Choose the topics").click(TOPICS["z"].title)
    for typed, count, seed in [({"Variants": "2", "Seed": "77"}, 2, 77), ({"Variants": "3"}, 3, 77)]:
        make_set(app, **typed)
        made = homework([topic for topic in USUAL_TOPICS if topic != "z"], count, seed)
        expect(page.get_by_role("heading", name=f"Set {made.code}")).to_be_visible()
        expect(page.get_by_label("Seed", exact=True)).to_have_count(0)
        with zipfile.ZipFile(app.click("Exercises").click("Homework").download("Sheets and key")) as archive:
            assert {name: archive.read(name).decode() for name in archive.namelist()} == made.files
        app.click("Change the settings")
        expect(page.get_by_role("button", name="Sheets and key")).to_have_count(0)


def test_impossible_settings_make_no_set(app):
    page = app.open("/practice").click("Homework").page
    for count, seed, words in [("501", "1", "500"), ("2", "4294967296", "The seed must be"), ("2", "", "Fill in both")]:
        make_set(app, Variants=count, Seed=seed)
        expect(page.get_by_test_id("stAlert").first).to_contain_text(words)
        expect(page.get_by_role("button", name="Sheets and key")).to_have_count(0)
