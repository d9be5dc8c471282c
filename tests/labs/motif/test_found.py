"""“Find the motif” and the list of motifs: each opens on its own run, and the stage says what was chosen."""

import re

import numpy as np
import pytest

from emcore import motif
from emcore import scenario as sc
from emcore.labs.motif.run import letters_of
from emcore.labs.motif.scenario import MotifScenario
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
