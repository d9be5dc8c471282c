"""A course's motif problem, set from the page, and Gibbs sampling on the stage."""

from playwright.sync_api import expect


def test_the_worked_example_is_set_in_full(app):
    app.open("/motif").click("Paste or upload").fill("Paste sequences", "ACAGCA\nAGGCAG\nTCAGTC")
    app.choose("Start from", "A PWM I give").fill("Starting PWM", "A .1 .5 .2\nC .4 .2 .1\nG .3 .1 .6\nT .2 .2 .2")
    expect(app.page.get_by_text("Column 3 of the PWM adds up to 1.1")).to_be_visible()
    matrix = {
        "name": "start.jaspar",
        "mimeType": "text/plain",
        "buffer": b">m\nA [1 5 2]\nC [4 2 1]\nG [3 1 6]\nT [2 2 1]",
    }
    app.click("Import a MEME or JASPAR file").page.locator("input[type=file]").nth(1).set_input_files(matrix)
    app.settle().fill("Pseudocount β", 1).click("Model and stopping").fill("Starting background", "1/4 1/4 1/4 1/4")
    app.choose("Stop", "After n iterations").fill("Iterations n", 1).reload().drawn().press("End")
    expect(app.page.locator("[data-panel=objective] .em-readout")).to_have_text("−46.104")
    expect(app.sentence).to_contain_text("from 0.400 to 0.517. Stopped at iteration 1, as asked.")


def test_new_sequences_leave_the_search_its_choices_until_one_is_set(app):
    app.open("/motif").choose("Example", "Real: LexA sites")
    assert app.scenario().left_open == ()
    assert app.fill("Paste sequences", "ACGTTGCATGCA\nTTGCATGGACCA").fill("PWM width W", 5).scenario().left_open == (
        "model",
        "strands",
    )
    assert app.click("Strands").click("W").reload().scenario().left_open == ("width", "model")


def test_the_search_chooses_the_background_until_one_is_set(app):
    app.open("/motif").click("Model and stopping")
    choosing = app.page.get_by_label("Let “Find the motif” choose the background", exact=True)
    expect(choosing).to_be_checked()
    app.choose("Background", "Markov chain")
    expect(choosing).not_to_be_checked()
    app.click("Find the motif")
    expect(app.sentence).to_contain_text("not EM")
    assert app.scenario().order == 1


def test_gibbs_holds_a_sequence_out_and_draws_its_site(visit):
    app = visit(reduced_motion="reduce").open("/motif").choose("Start from", "A random PWM").click("Gibbs")

    def box(shape):
        return app.page.locator(f'[data-shape="{shape}"]').bounding_box()

    app.drawn(0).scrubber.fill("4")
    expect(app.drawn(4).sentence).to_contain_text("seq2 is held out")
    assert (
        abs(box("gap")["y"] - box("held row")["y"]) < 2
        and box("site 0 1")["y"] < box("gap")["y"] < box("site 2 1")["y"]
    )
    expect(app.page.locator('[data-shape="map site 1"]')).to_have_count(0)
    app.press("ArrowRight", "ArrowRight")
    u = float(app.page.locator('[data-shape="chance"]').text_content().removeprefix("u = "))
    lane, pointer, site = box("lane"), box("pointer"), box("new site")
    assert abs((pointer["x"] + pointer["width"] / 2 - lane["x"]) / lane["width"] - u) < 0.01
    app.press("ArrowRight")
    assert abs(box("map site 1")["x"] - site["x"]) < 1
    expect(app.press("End").sentence).to_contain_text("best state seen")
    assert app.click("Soft EM").scenario().start.kind == "random"
