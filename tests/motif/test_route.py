import json
from dataclasses import asdict

import pytest

from emcore import InputError, motif
from emcore.motif import MotifModel, Route, Windows

PLANTED = motif.plant(12, 50, 10, 0, seed=2)
MODEL = MotifModel(Windows.of(PLANTED.sequences, 10))
WORD = PLANTED.consensus


@pytest.mark.parametrize(("start", "shift", "side"), [("AA" + WORD[:-2], 2, "right"), (WORD[1:] + "A", -1, "left")])
def test_a_shift_frees_em_from_a_shifted_optimum(start, shift, side):
    stuck, run = motif.replay(MODEL, Route(start)), motif.replay(MODEL, Route(start, (shift,)))
    (move,) = (step for step in run.steps if step.kind == "move")
    assert move.name == "Shift" and side in move.note
    assert stuck.params[-1].consensus("ACGT") != WORD == run.params[-1].consensus("ACGT")
    assert run.model is MODEL


@pytest.mark.parametrize(("kind", "recipe"), [("oops", {}), ("zoops", {"share": 0.5}), ("tcm", {"copies": 2})])
def test_a_polish_ends_on_the_sites_of_its_word(kind, recipe):
    planted = motif.plant(10, 60, 12, 1, **recipe)
    model = MotifModel(Windows.of(planted.sequences, 12), kind)
    run = motif.replay(model, Route("A" * 12, (), planted.consensus, 1), 3, 0)
    assert (run.steps[-1].kind, run.iterations) == ("move", 3)
    assert model.site_model.sites(run.hidden(run.steps[-1])) == planted.sites


def test_a_route_survives_json():
    found = motif.discover(PLANTED.sequences, 10)
    route = Route(**json.loads(json.dumps(asdict(found.route))))
    assert (motif.replay(found.model, route).objective == found.trace.objective).all()


@pytest.mark.parametrize(
    "fields",
    [
        {"start": "ACGT"},
        {"start": None},
        {"start": "." * 11},
        {"shifts": (0,)},
        {"shifts": (10,)},
        {"shifts": (1.5,)},
        {"shifts": (1,) * 9},
        {"shifts": 3},
        {"polish": "N" * 10},
        {"polish": 7},
        {"mutations": -1},
        {"mutations": "1"},
    ],
)
def test_a_nonsense_route_is_refused(fields):
    with pytest.raises(InputError):
        motif.replay(MODEL, Route(**{"start": WORD} | fields))
