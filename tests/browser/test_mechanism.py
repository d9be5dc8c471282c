"""The mechanism panel: its shapes are as large as the trace's numbers, and it answers a mouse, a finger and keys."""

import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from emcore import links, runs
from emcore import scenario as sc
from emcore.labs.coins.scenario import CoinScenario
from emcore.labs.motif.scenario import Letters, MotifScenario, WordStart
from emcore.labs.rnaseq.scenario import RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.stage.frames import drawn_part
from emcore.player import offline
from emcore.player.payload import pack
from emcore.presets import presets

PACHTER, GENE, UGT3A2 = (
    sc.changed(presets("rnaseq")[title].scenario, max_iter=5)
    for title in ("Pachter's five reads", "A gene with three isoforms", "A real gene: UGT3A2")
)
SMALL, LARGE = (presets("motif")[title].scenario for title in ("A small planted motif", "The (15,4) challenge"))
ZOOPS = sc.changed(SMALL, data=sc.changed(SMALL.data, share=0.5), model="zoops", max_iter=3)
GAPPED = MotifScenario(
    data=Letters(names=("a", "b"), letters=("TTGCAACNNGTCATGA", "CCATTGCAGG")), width=4, start=WordStart(word="TTGC")
)
COINS = CoinScenario(heads=(5, 9, 8, 4, 7), flips=10, start=(0.6, 0.5))
CHAIN = RnaSeqScenario(  # too large to draw whole: each of 30 transcripts shares reads with the next two
    data=UploadedGroup(
        names=[f"transcript {k}" for k in range(30)],
        lengths=range(400, 1000, 20),
        effective_lengths=range(300, 900, 20),
        sizes=[3] * 28,
        members=[k + n for k in range(28) for n in range(3)],
        counts=[10 + 37 * f % 90 for f in range(28)],
        focus=12,
    ),
    max_iter=3,
)


@pytest.fixture
def saved(visit, tmp_path):
    """Opens a scenario's offline file at a step. Gives the app and the run."""

    def opened(scenario, step=0, **options):
        run = runs.run_of(scenario)
        (file := tmp_path / "emstep.html").write_text(
            offline.page("EM", offline.holder(pack(runs.stage(run)), step)), "utf-8"
        )
        app = visit(**{"offline": True, "reduced_motion": "reduce"} | options)
        app.page.goto(file.as_uri())
        return app.drawn(step), run

    return opened


def lab(app, scenario, step):
    return app.open(f"/{scenario.lab}?s={links.to_link(scenario)}&step={step}").drawn(step)


def panel(app):
    return app.page.locator("[data-panel=mechanism]")


def shape(app, key):
    return app.page.locator(f'[data-shape="{key}"]')


def sizes(app, kind):
    """The (width, height) on screen of each shape whose key is `kind` and numbers, by those numbers."""
    boxes = app.page.locator(f'[data-shape^="{kind} "]').evaluate_all(
        "shapes => shapes.map((one) => [one.dataset.shape, one.getBBox().width, one.getBBox().height])"
    )
    found = {re.fullmatch(rf"{kind}((?: \d+)+)|.*", key)[1]: np.array(size) for key, *size in boxes}
    return {tuple(map(int, numbers.split())): size for numbers, size in found.items() if numbers}


def to_scale(drawn, numbers):
    """Assert that sizes are in proportion to numbers."""
    drawn, numbers = np.array(drawn), np.array(numbers)
    assert drawn.max() > 10
    assert drawn / drawn.max() == pytest.approx(numbers / numbers.max(), abs=2e-3)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(app, begin, end, finger=False):
    if finger:
        session = app.page.context.new_cdp_session(app.page)
        for n, (x, y) in enumerate(np.linspace(begin, end, 6).tolist()):
            touch = {"type": "touchMove" if n else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        app.page.mouse.move(*begin)
        app.page.mouse.down()
        app.page.mouse.move(*end, steps=5)
        app.page.mouse.up()


def slide(app, letters, finger=False):
    """Drag the PWM by its second column."""
    held = shape(app, "cell 0 2")
    (x, y), pitch = middle(held), held.evaluate("cell => cell.getBBox().width")
    drag(app, (x, y), (x + letters * pitch, y), finger)


def shows_window(app, sequence, position):
    expect(app.formula).to_contain_text(re.compile(rf"^Z{sequence}, {position}="))


def click_letter(app, index):
    app.page.mouse.click(*middle(shape(app, f"letter {index}")))


def lit_shapes(app):
    return set(panel(app).locator("[data-lit]").evaluate_all("shapes => shapes.map((one) => one.dataset.shape)"))


def lit_terms(app):
    return set(app.formula.locator("[data-lit]").evaluate_all("terms => terms.map((one) => one.dataset.term)"))


@pytest.mark.parametrize("scenario", [GENE, UGT3A2, CHAIN], ids=["simulated", "real", "in part"])
def test_blocks_pieces_and_troughs_are_to_scale(saved, scenario):
    app, run = saved(scenario, 3)
    (drawn, classes), problem, trace = drawn_part(run), run.problem, run.trace
    reads = trace.hidden(trace.steps[3]).matrix().toarray() * problem.counts[:, None]
    given = np.zeros((len(classes) + 1, len(drawn) + 1))  # with the other classes last, and the other transcripts
    given[:-1, :-1] = reads[np.ix_(classes, drawn)]
    given[:-1, -1] = np.delete(reads, drawn, axis=1)[classes].sum(axis=1)
    given[-1, :-1] = np.delete(reads, classes, axis=0)[:, drawn].sum(axis=0)

    pieces, blocks, troughs = sizes(app, "piece"), sizes(app, "block"), sizes(app, "contents")
    assert set(pieces) == set(zip(*np.nonzero(given), strict=True))
    to_scale(
        [width for width, _ in (*pieces.values(), *blocks.values())],
        [*(given[key] for key in pieces), *(given[key].sum() for key in blocks)],
    )
    widths, levels = np.array(list(troughs.values())).T
    to_scale(widths, problem.effective_lengths[drawn])
    to_scale(levels, trace.params[1].rho[drawn])
    to_scale(widths * levels, trace.params[1].alpha[drawn])

    layers = {key: size for key, size in sizes(app.press("ArrowRight"), "layer").items() if key[1] < len(drawn)}
    to_scale([size.prod() for size in layers.values()], [given[key] for key in layers])
    filled = [sum(height for (_, k), (_, height) in layers.items() if k == trough) for trough in range(len(drawn))]
    to_scale(filled, trace.params[2].rho[drawn])


@pytest.mark.parametrize("scenario", [SMALL, ZOOPS, sc.changed(LARGE, max_iter=2)], ids=["oops", "zoops", "20 × 600"])
def test_bars_windows_counts_and_the_logo_are_to_scale(saved, scenario):
    app, run = saved(scenario, 3)
    windows, z = run.model.windows, run.trace.hidden(run.trace.steps[3])
    mine = z[windows.sequence == int(panel(app).get_by_label("Sequence to draw").input_value())]
    tall, bars = shape(app, "axis").evaluate("axis => axis.getBBox().height"), sizes(app, "bar")
    assert len(bars) > windows.width
    assert [height for _, height in bars.values()] == pytest.approx([tall * mine[i] for i in bars], abs=0.75)
    if scenario.model == "zoops":
        to_scale([height for _, height in sizes(app, "whole").values()], [mine.sum(), 0, 1 - mine.sum()])

    stacked = app.press("ArrowRight").page.locator('[data-shape^="window "]')
    cells = stacked.evaluate_all("rows => rows.map((row) => row.dataset.cell.split(':').slice(1).map(Number))")
    heights = [height for _, height in sizes(app, "window").values()]
    to_scale(heights, [z[windows.first[sequence] + start] for sequence, start in cells])
    counts, boxes = sizes(app, "count"), {key: size for key, size in sizes(app, "box").items() if key[1]}
    expected, pwm = np.tensordot(z, np.eye(4)[windows.codes], 1), run.trace.params[2].pwm
    to_scale(
        [height for _, height in (*counts.values(), *sizes(app, "beta").values())],
        [*(expected[k - 1, c] for c, k in counts), *[scenario.pseudocount] * pwm.size],
    )
    assert len(boxes) == pwm.size
    to_scale([height for _, height in boxes.values()], [pwm[k - 1, c] for c, k in boxes])


def test_the_coins_pieces_and_piles_are_to_scale(saved):
    app, run = saved(COINS, 1)
    heads, lam = np.array(COINS.heads), run.trace.hidden(run.trace.steps[1])
    given = lam[..., None] * np.column_stack([heads, 10 - heads])[:, None]
    pieces = sizes(app, "piece")
    assert len(sizes(app, "flip")) == 50 and len(pieces) == given.size
    to_scale([size.prod() for size in pieces.values()], [given[key] for key in pieces])
    layers = sizes(app.press("ArrowRight"), "layer")
    to_scale([layers[key][1] for key in pieces], [given[key] for key in pieces])


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "touch"])
@pytest.mark.parametrize(
    ("scenario", "step", "term", "key"),
    [
        (PACHTER, 3, "width:0", "places 0"),
        (PACHTER, 4, "area:0", "reads 0"),
        (SMALL, 3, "factor:2", "ratio 2"),
        (COINS, 2, "pile:0:1", "pile 0 1"),
    ],
    ids=["E", "M", "motif", "coins"],
)
def test_a_term_lights_its_shapes_and_a_shape_its_terms(saved, scenario, step, term, key, finger):
    app, _ = saved(scenario, step, has_touch=finger)
    point = app.page.touchscreen.tap if finger else app.page.mouse.move
    point(*middle(app.formula.locator(f'[data-term="{term}"]').first))
    assert key in lit_shapes(app)
    point(*middle(app.sentence))
    assert not lit_shapes(app) and not lit_terms(app)
    point(*middle(shape(app, key)))
    assert lit_terms(app) == {term}


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "touch"])
def test_a_chosen_piece_shows_its_own_formula_lit(saved, finger):
    app, _ = saved(PACHTER, 3, has_touch=finger)
    (app.page.touchscreen.tap if finger else app.page.mouse.click)(*middle(shape(app, "piece 1 2")))
    expect(app.formula).to_contain_text("λb, C")
    assert lit_terms(app) == {"piece:1:2"}


def test_the_keyboard_goes_through_shapes_and_terms(saved):
    app, _ = saved(PACHTER, 3)
    app.page.get_by_role("button", name="Split and pour: show as a table").focus()
    app.press("Tab", "ArrowRight").drawn(3)
    [piece], [term] = lit_shapes(app), lit_terms(app)
    assert term == piece.replace(" ", ":") != "piece:2:0"

    app.formula.get_by_role("group").focus()
    terms = app.formula.locator("[data-term]").evaluate_all("terms => terms.map((one) => one.dataset.term)")
    assert not lit_terms(app)
    for expected in terms[::-1]:
        assert lit_terms(app.press("ArrowUp")) == {expected} and lit_shapes(app)
    assert not lit_shapes(app.press("PageDown").drawn(4))
    assert not lit_shapes(app.press("PageUp").drawn(3))
    assert lit_terms(app.press("ArrowDown"))  # the formula keeps the focus from step to step


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "touch"])
def test_the_pwm_is_dragged_along_a_sequence(saved, finger):
    app, run = saved(SMALL, 3, has_touch=finger)
    panel(app).get_by_label("Sequence to draw").select_option(index=2)
    z = run.trace.hidden(run.trace.steps[3])[run.model.windows.sequence == 2]
    shows_window(app, 3, z.argmax() + 1)
    by = 3 if z.argmax() < 20 else -3
    slide(app, by, finger)
    shows_window(app, 3, z.argmax() + by + 1)
    expect(shape(app, "window")).to_have_attribute("x", shape(app, f"bar {z.argmax() + by}").get_attribute("x"))
    expect(app.formula).to_contain_text(f"={z[z.argmax() + by]:.4g}".split("e")[0])


def test_the_pwm_passes_over_unknown_letters(saved):
    app, _ = saved(GAPPED, 1)
    panel(app).get_by_label("Sequence to draw").select_option(label="a")
    expect(shape(app, "letter 8")).to_have_text("N")
    click_letter(app, 3)
    shows_window(app, 1, 4)
    app.page.get_by_role("button", name="Slide and stack: show as a table").focus()
    shows_window(app.press("Tab", "ArrowRight"), 1, 10)
    shows_window(app.press("ArrowLeft"), 1, 4)
    click_letter(app, 8)
    shows_window(app, 1, 10)


def test_arrows_that_come_within_one_frame_each_count(saved):
    def press_at_once(app, *keys):
        app.page.locator(".em-drawing").evaluate(
            "(drawing, keys) => keys.map((key) => drawing.dispatchEvent(new KeyboardEvent('keydown', { key })))", keys
        )

    app, _ = saved(GAPPED, 1)
    panel(app).get_by_label("Sequence to draw").select_option(label="a")
    click_letter(app.drawn(), 3)
    app.page.get_by_role("button", name="Slide and stack: show as a table").focus()
    press_at_once(app.press("Tab"), "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    shows_window(app, 1, 11)

    (slow, _), (fast, _) = saved(PACHTER, 3), saved(PACHTER, 3)
    for one in (slow, fast):
        one.page.get_by_role("button", name="Split and pour: show as a table").focus()
        one.press("Tab")
    for _ in range(3):
        slow.press("ArrowRight")
    press_at_once(fast, *["ArrowRight"] * 3)
    expect(fast.formula).to_have_text(slow.formula.text_content())


def test_large_data_fetches_each_sequence_and_window_that_is_asked_for(app):
    scenario = sc.changed(LARGE, max_iter=3)
    run, chooser = runs.run_of(scenario), panel(lab(app, scenario, 5)).get_by_label("Sequence to draw")
    best = run.trace.hidden(run.trace.steps[5]).reshape(20, -1).argmax(axis=1)
    for sequence in (17, 12, 17):
        chooser.select_option(index=sequence)
        shows_window(app, sequence + 1, best[sequence] + 1)
    slide(app.settle(), -2)
    shows_window(app, 18, best[17] - 1)
    word = run.model.windows.word(run.model.windows.first[17] + best[17] - 2)
    assert app.click("Start EM from this window").drawn(0).scenario().start == WordStart(word=word)


def test_a_peak_can_be_clicked_again(app):
    lab(app, sc.changed(LARGE, max_iter=3), 1)
    peak = middle(app.page.locator("[data-panel=hidden] .nsewdrag"))
    for _ in range(3):  # the last time, the server's answer is the same as the one before
        app.page.mouse.move(*peak)
        app.page.wait_for_timeout(400)  # so that Plotly sees no double click
        app.page.mouse.click(*peak)
        expect(app.formula).to_contain_text(re.compile(r"^Z1[01], "))
        panel(app.settle()).get_by_label("Sequence to draw").select_option(index=0)
        expect(app.formula).to_contain_text(re.compile(r"^Z1, "))


def test_em_starts_from_the_window_under_the_pwm(app):
    panel(lab(app, SMALL, 3)).get_by_label("Sequence to draw").select_option(index=1)
    expect(app.formula).to_contain_text("Z2, ")
    click_letter(app, 12)
    word = runs.sequences_of(SMALL.data)[0].letters[1][12:20]
    expect(app.click("Start EM from this window").drawn(0).sentence).to_contain_text(f"leans towards {word}")
    assert app.scenario() == sc.changed(SMALL, start=WordStart(word=word))


@pytest.mark.parametrize(("step", "finger"), [(0, False), (4, True)])
def test_em_starts_from_a_dragged_level(visit, step, finger):
    app = lab(visit(reduced_motion="reduce", has_touch=finger), PACHTER, step)
    before = runs.run_of(PACHTER).trace.params[step // 2].alpha
    (x, y), floor = middle(shape(app, "knob 1")), middle(shape(app, "width 1"))[1]
    drag(app, (x, y), (x, (y + floor) / 2), finger)
    expect(app.sentence).to_contain_text("that was set for it")
    start = app.drawn(0).scenario().start
    assert start[1] == pytest.approx(before[1] / 2, abs=0.01) and sum(start) == pytest.approx(1, abs=1e-3)
    to_scale([height for _, height in sizes(app, "contents").values()], start)


def test_a_drag_that_the_server_never_hears_of_does_not_stay_in_the_picture(visit):
    app, heard = visit(reduced_motion="reduce"), [True]

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: heard and server.send(message))

    app.page.route_web_socket(re.compile("_stcore/stream"), relay)
    (x, y), floor = middle(shape(lab(app, PACHTER, 2), "knob 1")), middle(shape(app, "width 1"))[1]
    heard.clear()
    drag(app, (x, y), (x, (y + floor) / 2))
    levels = [height for _, height in sizes(app.press("PageDown").drawn(3), "contents").values()]
    to_scale(levels, runs.run_of(PACHTER).trace.params[1].rho)


def test_a_file_offers_no_new_start(saved):
    expect(shape(saved(PACHTER)[0], "knob 0")).to_have_count(0)
    expect(saved(SMALL)[0].page.get_by_text("Start EM from this window")).to_have_count(0)


def test_the_reverse_complement_is_one_click(saved):
    app, _ = saved(SMALL)
    expect(app.press("End").sentence).to_contain_text("Found GAAGTAGC in 10 of 10 sequences.")
    expect(shape(app, "heading 2")).to_have_text("GAAGTAGC")
    first_g = shape(app, "glyph 2 1")
    left, colour_of_c = middle(first_g)[0], shape(app, "glyph 1 8").get_attribute("fill")
    app.page.get_by_role("button", name="Reverse complement").click()
    expect(shape(app, "heading 2")).to_have_text("GCTACTTC")
    expect(first_g).to_have_attribute("fill", colour_of_c)
    assert middle(shape(app, "glyph 1 8"))[0] == pytest.approx(left, abs=3)
    app.page.get_by_role("button", name="Reverse complement").click()
    expect(shape(app, "heading 2")).to_have_text("GAAGTAGC")


@pytest.mark.parametrize("scenario", [sc.changed(GENE, reveal=True), ZOOPS, COINS], ids=["reads", "motif", "coins"])
def test_a_step_moves_to_the_picture_that_reduced_motion_jumps_to(saved, scenario):
    def picture(app):
        return (
            panel(app)
            .locator("[data-shape]")
            .evaluate_all(
                "shapes => shapes.map((one) => [one.dataset.shape, one.textContent, Math.round(one.getBBox().y)])"
            )
        )

    still, moving = saved(scenario, 1)[0], saved(scenario, 1, reduced_motion="no-preference")[0]
    for step in (2, 3):
        assert panel(still.press("ArrowRight").drawn(step)).get_attribute("data-moving") == "false"
        expect(panel(moving.press("ArrowRight"))).to_have_attribute("data-moving", "true")
        assert moving.sentence.inner_text() == still.sentence.inner_text()
        expect(panel(moving)).to_have_attribute("data-moving", "false")
        assert picture(moving) == picture(still)


def test_the_home_page_plays_and_leads_to_lesson_1(app):
    loops = app.open("/").page.locator(".em-loop")
    expect(loops).to_have_count(2)
    for loop in loops.all():
        expect(loop).to_contain_text("M-step")
        expect(loop.locator("[data-moving=true]")).to_be_visible()
    loops.first.get_by_role("button", name="Pause").click()
    expect(loops.first.get_by_role("button", name="Play")).to_be_visible()
    app.click("Learn").choose("Lesson", "3. One").click("Home").click("New to EM? Start with lesson 1")
    expect(app.page.locator("h1")).to_contain_text("1. Two coins")


def test_the_home_page_stands_still_with_reduced_motion(visit):
    page = visit(reduced_motion="reduce").open("/").page
    expect(page.locator(".em-loop [data-moving=false]")).to_have_count(2)
    expect(page.locator(".em-loop").get_by_role("button", name="Play")).to_have_count(2)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("scenario", [GENE, ZOOPS, COINS], ids=["reads", "motif", "coins"])
def test_axe_finds_nothing_in_an_e_step_or_an_m_step(saved, scenario, scheme):
    app, _ = saved(scenario, color_scheme=scheme)
    for _ in "EM":
        found = Axe().run(app.press("ArrowRight").page).response["violations"]
        assert not [(v["id"], node["html"], node["any"]) for v in found for node in v["nodes"]]
