"""What is exactly 0 or infinite in the mathematics is shown so, though the run holds stand-ins."""

import numpy as np
import orjson

from emcore import scenario as sc
from emcore.course.code_check.diagnosis import check
from emcore.course.code_check.iterations import columns, iterations_csv
from emcore.course.lesson_payload import player_of
from emcore.course.lessons import course
from emcore.labs.motif.stage.zeros import log_likelihoods, with_exact_zeros
from emcore.player.formulas import percent
from emcore.player.payload import to_json
from emcore.runs import run_of, stage

ZERO, ONE = course().lessons["pseudocounts"].questions[0].runs


def numbers_of(sheet, cell, frame):
    return sheet.filled(cell, frame).replace("<mn>", "|").replace("</mn>", "|").split("|")[1::2]


def test_the_lesson_shows_a_count_of_0():
    player = player_of(ZERO)
    for frame in range(1, len(player.sheets[0].numbers)):
        shown = numbers_of(player.sheets[0], ZERO.cell, frame)
        assert shown[1] == shown[-1] == "0"
        assert numbers_of(player.sheets[1], "z:4:3", frame)[-1] == "0"
    assert percent(1e-300) == "0%" and percent(1e-30) == "under 1%"


def test_a_0_stays_0_in_a_long_run_which_itself_is_unchanged():
    run = run_of(sc.changed(ZERO.scenario, tol=0, max_iter=60))
    shown = with_exact_zeros(run)
    assert run.trace.params[-1].pwm[2, 1] > 1e-200
    assert numbers_of(stage(shown).sheets[0], ZERO.cell, 60)[1] == "0"
    names, values = columns(run)
    assert not values[:, names.index("p_C_3")].any()
    assert np.array_equal(shown.trace.objective, run.trace.objective)


def test_the_log_of_0_is_minus_infinity():
    run = run_of(ONE.scenario)
    shown = with_exact_zeros(run)
    assert shown.trace.objective[0] == -np.inf and np.array_equal(shown.trace.objective[1:], run.trace.objective[1:])
    assert np.isfinite(log_likelihoods(run)).all()
    panel = orjson.loads(to_json(stage(shown).panels[-1]))
    assert panel["readout"][0] == panel["table"]["values"][0][0] == "−∞"
    assert None not in panel["figure"]["layout"]["yaxis"]["range"]
    assert ",-inf\n" in iterations_csv(run) and check(run, iterations_csv(run).encode()).passed


def test_a_ratio_over_0_is_infinite():
    start = sc.changed(ZERO.scenario.start, background=(1, 1, 0, 1))
    run = run_of(sc.changed(ZERO.scenario, start=start, max_iter=1))
    sheet = stage(with_exact_zeros(run)).sheets[1]
    assert numbers_of(sheet, "z:0:0", 1)[-1] == "∞"
    assert "∞" in orjson.loads(to_json(sheet))["numbers"][1]
    assert log_likelihoods(run)[0] == -np.inf
