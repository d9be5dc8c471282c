"""Backgrounds that are given or know the context, and erased sites, from the scenario to the stage."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest

from emcore import links, motif, runs
from emcore import scenario as sc
from emcore.labs.motif.run import motif_model, replaying
from emcore.labs.motif.scenario import MotifScenario, Planting, PwmStart, RandomStart
from emcore.labs.motif.stage.scan import cell_name

PLAIN = MotifScenario(data=Planting(t=5, n=24, length=5, mutations=0, seed=2), width=5, max_iter=4)
GIVEN = (0.4, 0.1, 0.2, 0.3)


@pytest.mark.parametrize(
    "settings",
    [
        {"start_background": GIVEN},
        {"start_background": GIVEN, "start": RandomStart()},
        {"start": PwmStart(pwm=[(1, 2, 3, 4)] * 5, background=GIVEN)},
    ],
)
def test_a_given_background_is_learnt_or_held(settings):
    learnt, held = (runs.run_of(sc.changed(PLAIN, hold_background=on, **settings)).trace for on in (False, True))
    assert learnt.params[0].background == pytest.approx(GIVEN) != learnt.params[1].background
    assert all(params.background == pytest.approx(GIVEN) for params in held.params)


def test_with_nothing_given_the_datas_own_background_is_held():
    run = runs.run_of(sc.changed(PLAIN, hold_background=True))
    assert run.trace.params[-1].background == pytest.approx(runs.run_of(PLAIN).trace.params[0].background)
    assert runs.stage(run).sheets[0].cells["p:0:0"].words == "The background is held as it started."


def test_in_a_context_each_letter_is_divided_by_its_own_q():
    run = runs.run_of(sc.changed(PLAIN, order=2, repeats=True, both_strands=True))
    player, windows = runs.stage(run), run.model.windows
    drawing, ratios = player.panels[0].drawing, np.exp(run.model.log_ratios(run.trace.params[0]))
    for window in range(0, len(windows), 7):
        formula = ET.fromstring(player.sheets[1].filled(cell_name(windows, window), 1))
        factors = [float(top[0].text) / float(bottom[0].text) for top, bottom in list(formula.iter("mfrac"))[1:]]
        assert np.prod(factors) == pytest.approx(ratios[window], rel=5e-3)
    assert drawing.ratios is None and {strip.direction for strip in drawing.strips} == {1, -1}
    for strip in drawing.strips:
        p = [drawing.tables[0, "ACGT".index(letter), k + 1] for k, letter in enumerate(strip.letters[3:8])]
        assert np.prod(p / strip.q[3:8]) == pytest.approx(strip.ratio[0, 3], rel=0.01)


def test_erased_letters_are_drawn_but_hold_no_window():
    run = runs.run_of(sc.changed(PLAIN, erased=[(1, 8, 13)], both_strands=True))
    player, letters = runs.stage(run), runs.sequences_of(PLAIN.data)[0].letters[1]
    forward, reverse = sorted((s for s in player.panels[0].drawing.strips if s.row // 2 == 1), key=lambda s: s.row)
    assert (forward.letters, forward.erased, reverse.erased) == (letters, [(8, 13)], [(11, 16)])
    assert np.isnan(forward.z[1]).nonzero()[0].tolist() == list(range(4, 13))
    assert "erased" in player.panels[1].figure["layout"]["xaxis"]["title"]["text"]


def test_a_second_motif_opens_on_its_own_winning_run():
    found = motif.discover_all(runs.sequences_of(PLAIN.data)[0], 2, both_strands=None)[1]
    run = runs.run_of(replaying(PLAIN, found))
    assert found.erased and run.trace.objective.tolist() == found.trace.objective.tolist()
    assert any(strip.erased for strip in runs.stage(run).panels[0].drawing.strips)


@pytest.mark.parametrize("limit", [0, 2, 500])
def test_any_result_of_a_search_is_replayed_whatever_the_settings_were(limit):
    searched = sc.changed(PLAIN, width=6, model="zoops", both_strands=True, order=1, erased=[(0, 0, 4)], max_iter=50)
    route = motif.Route("ACGTAC", (1,), ".")
    found = motif.Found(motif.replay(motif_model(searched)[0], route, limit, 1e-3), route, 0, erased=searched.erased)
    before = sc.changed(PLAIN, gibbs=True, hold_background=True, until="iterations", max_iter=50, left_open=["width"])
    scenario = links.from_link(links.to_link(replaying(before, found)))
    assert runs.run_of(scenario).trace.objective.tolist() == found.trace.objective.tolist()
    assert scenario.left_open == ("width",)
