import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emcore import InputError, motif
from emcore.motif import Sequences
from emcore.motif.search import screening
from emcore.motif.sequences import DNA, PROTEIN, RNA
from emcore.motif.site_models import MODELS
from emcore.paths import ASSETS


def strands(word):
    return word, word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def assert_replays(found):
    run = motif.replay(found.model, found.route)
    assert (run.params[-1].pwm == found.pwm).all()
    assert found.model.site_model.sites(run.hidden(run.steps[-1])) == found.sites


@pytest.mark.parametrize(("length", "d", "told"), [(12, 3, 3), (15, 4, None), (14, 4, 4), (24, 7, None), (100, 0, 0)])
def test_the_search_matches_the_oracle(length, d, told):
    planted = motif.plant(20, 600, length, d, seed=1)
    found = motif.discover(planted.sequences, length, mutations=told)
    assert (found.consensus, found.sites) == (planted.consensus, motif.oracle(planted))
    assert found.trace.steps[-1].name == "Consensus polish"
    assert_replays(found)


@pytest.mark.parametrize(
    ("shape", "recipe", "options"),
    [
        ((5, 200, 14, 1), {}, {}),
        ((8, 10, 10, 2), {}, {}),
        ((10, 60, 8, 0), {}, {"pseudocount": 0, "mutations": 0}),
        ((10, 60, 10, 1), {"alphabet": RNA}, {"fit_background": False}),
        ((8, 120, 10, 3), {"alphabet": PROTEIN}, {}),
        ((15, 200, 14, 2), {"at_content": 0.8}, {}),
        ((12, 100, 12, 1), {"both_strands": True}, {"both_strands": True}),
        ((24, 100, 12, 1), {"share": 0.5}, {"model": "zoops"}),
        ((1, 2000, 12, 1), {"copies": 12}, {"model": "tcm"}),
        ((6, 150, 12, 1), {"copies": 3, "both_strands": True}, {"model": "tcm", "both_strands": True}),
    ],
)
def test_other_shapes_of_data(shape, recipe, options):
    planted, width = motif.plant(*shape, **recipe), shape[2]
    found = motif.discover(planted.sequences, width, **options)
    assert found.consensus in strands(planted.consensus)
    assert motif.performance(planted.sites, width, found.sites, width) > 0.85
    assert_replays(found)


@pytest.mark.parametrize(
    ("name", "width", "model", "both", "core", "hits"),
    [
        ("lexa", 20, "oops", True, "CTGTATATAAAAACAG", 0),
        ("crp", 22, "oops", True, "TGTGA......TCACA", 25),
        ("splice-donors", 9, "oops", False, "CAGGTAAGT", 97),
        ("shine-dalgarno", 6, "zoops", False, "AGGAG", 0),
    ],
)
def test_real_motifs_get_a_free_pwm(name, width, model, both, core, hits):
    path = ASSETS / "examples" / f"{name}.fa"
    found = motif.discover(motif.read_sequences(path), width, model, both)
    known = [int(start) - 1 for start in re.findall(r"site=(\d+)", path.read_text())]
    assert any(re.search(core, word) for word in strands(found.consensus))
    assert sum(abs(site.start - start) <= width / 2 for site, start in zip(found.sites, known, strict=False)) >= hits
    assert not found.route.word
    assert_replays(found)


def test_large_data_is_screened_on_a_sample_and_answered_in_full(monkeypatch):
    monkeypatch.setattr(screening, "SAMPLE_CELLS", 40_000)
    found = motif.discover(motif.read_sequences(ASSETS / "examples" / "splice-donors.fa"), 9)
    assert (found.consensus, len(found.sites)) == ("CAGGTAAGT", 100)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.data(), st.sampled_from([DNA, PROTEIN]), st.sampled_from(MODELS), st.integers(1, 12), st.sampled_from([0, 1]))
def test_any_small_input_gets_a_sound_answer(data, alphabet, model, width, beta):
    texts = data.draw(st.lists(st.text("ACGTX", max_size=25), max_size=4))
    texts.append(data.draw(st.text("ACGT", min_size=width, max_size=width + 3)))
    both = alphabet == DNA and data.draw(st.booleans())
    mutations = data.draw(st.none() | st.integers(0, width - 1))
    found = motif.discover(Sequences.of(texts, alphabet), width, model, both, mutations, pseudocount=beta, max_iter=20)
    assert np.isfinite(found.score) and np.isfinite(found.trace.objective).all()
    assert found.pwm.sum(axis=1) == pytest.approx(np.ones(width))
    assert all(len(texts[s.sequence][s.start : s.start + width].replace("X", "")) == width for s in found.sites)


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_sharp_motif_is_not_hidden_by_a_common_weaker_one(seed):
    common, rare = motif.plant(40, 100, 16, 4, seed, share=0.6), motif.plant(40, 100, 16, 0, seed + 9, share=0.35)
    sequences = Sequences.of(map(str.__add__, common.sequences.letters, rare.sequences.letters))
    assert motif.discover(sequences, 16, "zoops").consensus == rare.consensus


def test_numpy_integers_and_capitals_are_understood():
    sequences = motif.plant(8, 40, 8, 1).sequences
    found = motif.discover(sequences, np.uint8(8), "ZOOPS", mutations=np.uint8(1), seed=np.int64(0))
    assert found.route == motif.discover(sequences, 8, "zoops", mutations=1).route


@pytest.mark.parametrize("wrong", [["ACGTACGT"], "sites.fa", ASSETS / "examples" / "crp.fa"])
def test_other_things_than_sequences_or_a_model_are_refused(wrong):
    start = motif.Params(np.ones((4, 4)), np.ones(4))
    for function, *rest in [(motif.discover, 4), (motif.projection, 8, 1), (motif.trace, start)]:
        with pytest.raises(InputError, match="read_sequences"):
            function(wrong, *rest)
    for function in (motif.local_optima, motif.chance_check):
        with pytest.raises(InputError, match="Pass a model"):
            function(wrong)


def test_a_seed_gives_one_answer():
    sequences = motif.plant(8, 80, 12, 0, share=0).sequences
    first, second = (motif.discover(sequences, 12, seed=3) for _ in range(2))
    assert (first.route, first.score) == (second.route, second.score)


@pytest.mark.parametrize(("repeat", "name"), [("A" * 10, "poly-A"), ("GA" * 5, "GAGA")])
def test_a_repeat_is_called_one(repeat, name):
    letters = motif.plant(10, 60, 10, 0, consensus=repeat).sequences.letters
    left_out, *_, notice = motif.discover(Sequences.of([*letters, "ACG"]), 10, context=motif.Context()).notices
    assert "seq11" in left_out and name in notice


@pytest.mark.parametrize(("word", "repeat"), [("GAGGGAGGGGGG", True), ("GGAGGAGAAAAG", True), ("ATATGTATATAT", False)])
def test_a_ragged_repeat_is_one_and_the_pumilio_motif_is_not(word, repeat):
    found = motif.discover(motif.plant(20, 100, 12, 0, consensus=word).sequences, 12)
    assert found.consensus == word and any("repeat" in notice for notice in found.notices) == repeat


def test_progress_rises_to_one_and_can_cancel():
    sequences, seen = motif.plant(8, 80, 12, 0, share=0).sequences, []
    motif.discover(sequences, 12, progress=seen.append)
    assert seen[0] >= 0 and np.diff(seen).min() > -1e-9 and seen[-1] == 1

    def cancel(done):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        motif.discover(sequences, 12, progress=cancel)


@pytest.mark.parametrize(
    "options", [{"width": 0}, {"width": 41}, {"mutations": 8}, {"mutations": -1}, {"width": 8.5}, {"seed": -1}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        motif.discover(motif.plant(5, 40, 8, 1).sequences, **{"width": 8} | options)
