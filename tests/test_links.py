"""The stored format: what a released version wrote must open for good."""

import base64
import hashlib
import zlib
from pathlib import Path

import orjson
import pytest

from emcore import InputError, limits, links, motif, runs
from emcore.labs.motif.run import MotifRun, letters_of
from emcore.labs.motif.scenario import MotifScenario, Planting
from emcore.presets import presets

STORED = Path(__file__).parent / "stored"
PRESETS = [preset.scenario for lab in ("rnaseq", "motif") for preset in presets(lab).values()]


def linked(document):
    return base64.urlsafe_b64encode(zlib.compress(orjson.dumps(document))).decode()


def data_digest(run):
    if isinstance(run, MotifRun):
        data = run.model.windows.sequences.letters
    else:
        data = run.problem.counts.tolist(), (run.problem.weights.toarray() > 0).tolist()
    return hashlib.sha256(orjson.dumps(data)).hexdigest()[:16]


@pytest.mark.parametrize("scenario", PRESETS)
def test_round_trip(scenario):
    assert links.from_link(links.to_link(scenario)) == scenario
    assert links.from_file(links.to_file(scenario, 7)) == (scenario, 7)


@pytest.mark.parametrize("stored", orjson.loads((STORED / "links-1.json").read_bytes()), ids=lambda s: s["about"])
def test_stored_links_give_the_same_data_and_run(stored):
    run = runs.run_of(links.from_link(stored["link"]))
    assert data_digest(run) == stored["data"]
    assert run.trace.objective[-1] == pytest.approx(stored["objective"], rel=1e-7)


def test_a_stored_file_opens_however_it_was_resaved():
    text = (STORED / "scenario-1.json").read_text("utf-8")
    scenario, step = links.from_file(text.encode())
    assert (scenario.data.names, step) == (("α-globin", "β-globin"), 3)
    for resaved in (text.encode("utf-16"), text.replace("\n", "\r\n").encode("utf-8-sig")):
        assert links.from_file(resaved) == (scenario, step)


def test_every_cut_and_edit_of_a_link_is_noticed():
    link = links.to_link(PRESETS[0])
    cuts = [link[:end] for end in range(len(link))]
    edits = [link[:i] + "AB"[link[i] == "A"] + link[i + 1 :] for i in range(len(link) - 1)]
    for damaged in [*cuts, *edits, "é"]:
        try:
            assert links.from_link(damaged) == PRESETS[0]  # an edit may fall on bits that only pad
        except InputError as error:
            assert "cut off or was edited" in str(error)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "not an EMstep scenario"),
        ({"emstep": 2, "scenario": {}}, "newer EMstep"),
        ({"emstep": 1, "scenario": {**PRESETS[0].model_dump(), "max_iter": 10**9}}, "max_iter"),
        ({"emstep": 1, "scenario": {**PRESETS[0].model_dump(), "colour": "red"}}, "colour"),
        ({"emstep": 1, "padding": " " * 2_000_000}, "cut off"),
    ],
)
def test_a_wrong_document_names_its_fault(document, message):
    with pytest.raises(InputError, match=message):
        links.from_link(linked(document))


def test_limits():
    large = MotifScenario(data=letters_of(motif.plant(60, 600, 10, 0).sequences), width=10)
    assert links.to_link(large) == links.TOO_LARGE
    with pytest.raises(InputError, match="characters in a link"):
        links.from_link("A" * (limits.LINK_CHARACTERS + 1))
    with pytest.raises(InputError, match="at most"):
        runs.run_of(MotifScenario(data=Planting(t=10**9, n=10**9, length=8, mutations=1, seed=0), width=8))
