"""“Find the motif” and the list of motifs: each opens on its own run, and the stage says what was chosen."""

import re

import numpy as np
import pytest

from emcore import motif
from emcore import scenario as sc
from emcore.labs.motif.practice.snippet import snippet
from emcore.labs.motif.run import letters_of
from emcore.labs.motif.scenario import MotifScenario, PwmStart, RealSequences, WordStart
from emcore.labs.motif.views import actions
from emcore.paths import ASSETS
from emcore.progress import part
from emcore.runs import run_of, stage

EVERYTHING = ("width", "model", "strands")
HALF = motif.plant(24, 60, 12, 0, seed=3, share=0.5, both_strands=True)


def own(sequences, **fields):
    return MotifScenario(data=letters_of(sequences), **{"width": 8, "pseudocount": 0.25} | fields)


def find(scenario, mutations=None):
    return actions.find(actions.question(scenario, mutations), mutations, part(None))


def test_what_is_left_open_is_chosen_and_said():
    winner = find(own(HALF.sequences, left_open=EVERYTHING))
    assert (winner.width, winner.model, winner.both_strands) == (12, "zoops", True)
    [note] = stage(run_of(winner)).notes
    assert note.startswith("The result beats chance")
    assert note.endswith("The search chose W = 12, ZOOPS and both strands.")


@pytest.mark.parametrize(("left_open", "mutations"), [(("model", "strands"), None), (EVERYTHING, 0)])
def test_a_width_that_is_set_or_that_d_needs_stays(left_open, mutations):
    winner = find(own(HALF.sequences, width=10, left_open=left_open), mutations)
    assert winner.width == 10 and "W =" not in stage(run_of(winner)).notes[0]


def test_pooled_crp_and_lexa_list_both_and_each_replays():
    pooled = b"".join((ASSETS / "examples" / name).read_bytes() for name in ("crp.fa", "lexa.fa"))
    asked = actions.question(own(motif.read_sequences(pooled), left_open=EVERYTHING), None)
    motifs = actions.find_all(asked, None, part(None))
    words = " ".join(one.consensus for one in motifs if one.verdict == "beats chance")
    assert re.search("CTG.{10}CAG", words) and re.search("TGTGA.{6}TCA|TGA.{6}TCACA", words)
    for one in motifs:
        run = run_of(one.scenario)
        assert run.consensus == one.consensus and np.array_equal(run.trace.params[-1].pwm, one.pwm)
        assert f"{one.evidence:,.1f}".replace("-", "−") in " ".join(stage(run).notes)
        assert actions.question(sc.changed(one.scenario, reveal=True), None) == asked
        bars, even = one.places.figure["data"]
        assert bars["y"].sum() == len(one.places.table.rows) == pytest.approx(even["y"].sum(), abs=0.1)


def test_the_note_is_of_the_search_that_was_made_and_not_of_the_next():
    winner = find(own(HALF.sequences, width=10, left_open=("strands",)))
    for left_open in ((), EVERYTHING):
        [note] = stage(run_of(sc.changed(winner, left_open=left_open))).notes
        assert "The search chose" in note and "strand" in note and "W =" not in note
    projected = actions.project(own(HALF.sequences, width=12, left_open=EVERYTHING), 0, 7, 4, 3, part(None))
    assert "The search chose" not in " ".join(stage(run_of(projected)).notes)


PEAKS = run_of(MotifScenario(data=RealSequences(name="hnf4a"), width=8, max_iter=0)).model.windows.sequences
FEW_PEAKS = motif.Sequences.of(PEAKS.letters[:25])
TYPED = (0.4, 0.1, 0.2, 0.3)
FIXED = [
    {"fix_background": True},
    {"fix_background": True, "order": 3},
    {"fit_background": False},
    {"start_background": TYPED},
    {"start_background": TYPED, "hold_background": True},
    {"start_background": (1, 0, 1, 1), "hold_background": True},
    {"hold_background": True},
]
BACKGROUND = {"fix_background", "order", "repeats", "fit_background", "start_background", "hold_background"}


def test_the_data_chooses_the_background_until_it_is_fixed():
    winner = find(own(FEW_PEAKS, order=3))
    assert winner.order == 1 and winner.background_is_open
    assert "The search chose a background of order 1" in " ".join(stage(run_of(winner)).notes)


@pytest.mark.parametrize("fixed", FIXED, ids=str)
def test_every_search_keeps_a_background_that_is_fixed(fixed):
    scenario = own(FEW_PEAKS, left_open=("strands",), **fixed)
    asked = actions.question(scenario, None)
    for one in actions.find_all(asked, None, part(None)):
        run = run_of(one.scenario)
        assert one.scenario.model_dump(include=BACKGROUND) == scenario.model_dump(include=BACKGROUND)
        assert np.array_equal(run.trace.params[-1].pwm, one.pwm) and actions.question(one.scenario, None) == asked
        assert not re.search("chose[^.]*background", " ".join(stage(run).notes))
    projected = actions.project(scenario, 1, 5, 4, 1, part(None))
    assert projected.model_dump(include=BACKGROUND) == scenario.model_dump(include=BACKGROUND)
    assert run_of(projected).trace.params[0].background == pytest.approx(run_of(scenario).trace.params[0].background)


@pytest.mark.parametrize("fixed", FIXED, ids=str)
def test_the_python_of_a_winning_run_has_its_background(fixed):
    run = run_of(find(own(motif.Sequences.of(PEAKS.letters[:4]), **fixed)))
    exec(snippet(run), names := {})
    assert names["run"].objective == pytest.approx(run.trace.objective)


def test_a_starting_pwms_background_outlasts_it_if_it_is_held():
    start = PwmStart(pwm=[(1, 2, 3, 4)] * 8, background=TYPED)
    winner = find(own(FEW_PEAKS, start=start, hold_background=True))
    assert run_of(winner).trace.params[-1].background == pytest.approx(TYPED)


@pytest.mark.parametrize("held", [False, True])
def test_local_optima_start_from_a_typed_background(held):
    scenario = own(FEW_PEAKS, start_background=TYPED, hold_background=held, max_iter=2)
    ending = actions.many_starts(scenario, 3, part(None))[0][0].best
    run = run_of(sc.changed(scenario, start=WordStart(word=ending.start)))
    assert run.trace.params[0].background == pytest.approx(TYPED)
    assert run.trace.objective[-1] == pytest.approx(ending.objective)
