"""Every page and view, run without a browser."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from emcore import links
from emcore import scenario as sc
from emcore.presets import presets
from emcore.ui import computing
from emcore.ui.computing import is_heavy
from emcore.ui.workbench import Shown

SMALL = presets("motif")["A small planted motif"].scenario
PACHTER = presets("rnaseq")["Pachter's five reads"].scenario


def opened(scenario, view="steps", **parts):
    script = f"from emcore.labs.{scenario.lab}.page import views\nviews.show()"
    app = AppTest.from_string(script, default_timeout=60)
    app.query_params.update(s=links.to_link(scenario), view=view, **parts)
    assert not app.run().exception
    return app


def on_screen(app, lab):
    return app.session_state[f"lab {lab}"].results["link"][0]


def test_the_app_opens_on_its_home_page():
    app = AppTest.from_string("import app\napp.main()", default_timeout=60).run()
    assert not app.exception and app.title[0].value == "EMstep"


@pytest.mark.parametrize("title", [*presets("rnaseq"), *presets("motif")])
def test_the_widgets_give_back_the_scenario_that_they_began_from(title):
    scenario = (presets("rnaseq") | presets("motif"))[title].scenario
    app = opened(scenario, "maths")
    assert not app.error and on_screen(app, scenario.lab) == scenario


@pytest.mark.parametrize("view", ["steps", "optima", "search", "maths"])
@pytest.mark.parametrize(
    "change",
    [
        {"width": 40, "pseudocount": 0},
        {"width": 1, "max_iter": 0},
        {"data": sc.changed(SMALL.data, t=1, mutations=0), "tol": 0, "model": "tcm", "hard": True},
    ],
)
def test_extreme_motif_settings(change, view):
    scenario = sc.changed(SMALL, **change)
    assert on_screen(opened(scenario, view), "motif") == scenario


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reads": (), "fits": (), "counts": ()}, "at least one read"),
        ({"names": (), "lengths": (), "fits": ("",) * 5}, "at least one read and one transcript"),
        ({"names": ("A", "A", "C")}, "used twice"),
        ({"counts": (0,) * 5}, "Every count is 0"),
        ({"lengths": (149,)}, "do not belong together"),
        ({"counts": (1,)}, "do not belong together"),
        ({"fits": ("1111",) * 5}, "do not belong together"),
    ],
)
def test_a_bad_table_gets_a_sentence(change, message):
    broken = PACHTER.model_copy(update={"data": PACHTER.data.model_copy(update=change)})
    assert message in opened(broken).error[0].value


@pytest.mark.parametrize(
    ("scenario", "view", "released", "tab"),
    [
        (PACHTER, "why", "The climb", "the-climb"),
        (PACHTER, "why", "EM against shortcuts", "em-against-shortcuts"),
        (PACHTER, "why", "Speeding it up", "speeding-it-up"),
        (SMALL, "search", "Our search, and chance", "our-search-and-chance"),
        (SMALL, "search", "PROJECTION", "projection"),
    ],
)
def test_an_address_opens_a_tab_by_its_id_or_its_released_label(scenario, view, released, tab):
    for asked in (released, tab):
        assert opened(scenario, view, tab=asked).session_state["tab"].message["parts"]["tab"] == tab


def test_only_large_problems_leave_the_server_process():
    examples = [preset for lab in ("rnaseq", "motif") for preset in presets(lab).values()]
    assert [preset.id for preset in examples if is_heavy(preset.scenario)] == ["challenge", "hnf4a"]
    assert is_heavy(sc.changed(SMALL, data=sc.changed(SMALL.data, t=1000, n=500), max_iter=0))


def test_one_users_slow_run_does_not_hold_up_anothers(monkeypatch):
    both = threading.Barrier(2, timeout=20)
    monkeypatch.setattr(computing, "prepared", lambda lab, scenario: SimpleNamespace(run=both.wait))
    with ThreadPoolExecutor(2) as users:
        assert sorted(users.map(lambda shown: shown.run, [Shown(None, SMALL), Shown(None, PACHTER)])) == [0, 1]


def test_weights_outlive_a_visit_to_the_ticks():
    errors = presets("rnaseq")["Reads with sequencing errors"].scenario
    scenario = sc.changed(errors, data=sc.changed(errors.data, truth=(5, 3, 2)), until="likelihood")
    app = opened(scenario)
    assert on_screen(app, "rnaseq") == scenario
    for weighted, fits in ((False, ("111", "111", "111", "110")), (True, errors.data.fits)):
        next(toggle for toggle in app.toggle if toggle.label.startswith("Weights")).set_value(weighted).run()
        assert on_screen(app, "rnaseq").data == sc.changed(scenario.data, fits=fits)
