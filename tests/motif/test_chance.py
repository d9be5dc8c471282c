import pickle
from dataclasses import replace

import numpy as np
import pytest

from emcore import InputError, motif
from emcore.motif import Chance, MotifModel, Sequences, Windows
from emcore.motif.search.chance import shuffled


def test_a_planted_motif_beats_chance():
    found, seen = motif.discover(motif.plant(10, 50, 8, 1).sequences, 8), []
    chance = motif.chance_check(found.model, shuffles=3, progress=seen.append)
    assert (chance.verdict, chance.score, len(chance.shuffled), seen[-1]) == ("beats chance", found.evidence, 3, 1)


@pytest.mark.parametrize("seed", range(4))
def test_the_model_of_an_answer_is_judged_by_that_answer(seed):
    """These motifs are so faint that a new search, at the width which this one chose, would end elsewhere."""
    sequences = motif.plant(12, 80, 9, 2, seed, share=0.7).sequences
    for found in motif.discover_all(sequences, 2, both_strands=True, seed=seed):
        for model in (found.model, pickle.loads(pickle.dumps(found.model))):
            chance = motif.chance_check(model, shuffles=1)
            assert (chance.verdict, chance.score, chance.found.sites) == (found.verdict, found.evidence, found.sites)


def test_a_changed_copy_of_that_model_is_searched_afresh():
    first, other = (motif.plant(10, 50, 8, 0, seed) for seed in (0, 1))
    model = replace(motif.discover(first.sequences, 8).model, windows=Windows.of(other.sequences, 8))
    assert motif.chance_check(model, shuffles=1).found.consensus == other.consensus != first.consensus


@pytest.mark.parametrize("kind", ["oops", "zoops", "tcm"])
def test_random_sequences_do_not(kind):
    model = MotifModel(Windows.of(motif.plant(8, 30, 6, 1, share=0, at_content=0.7).sequences, 6), kind)
    assert motif.chance_check(model).verdict != "beats chance"


def test_a_narrow_lead_is_no_verdict():
    assert [Chance(score, (-9, -5)).verdict for score in (-6, -1, 2, 4)] == [
        *["no better than chance"] * 2,
        "too close to call",
        "beats chance",
    ]


def test_a_shuffle_keeps_each_sequences_letters_and_its_unknowns_in_place():
    real = Sequences.of(["AACCGGNNTTAC", "", "GGGGCA"])
    mixed = shuffled(real, np.random.RandomState(0))
    assert list(map(sorted, mixed.letters)) == list(map(sorted, real.letters))
    assert mixed.letters[0][6:8] == "NN" and mixed.letters != real.letters


@pytest.mark.parametrize(("length", "d", "expected"), [(13, 4, 5.2), (15, 5, 2.8), (17, 6, 0.9), (15, 4, 0)])
def test_the_expected_number_of_chance_motifs(length, d, expected):
    assert motif.chance_motifs(20, 600, length, d) == pytest.approx(expected, abs=0.05)


def test_no_shuffles_is_refused():
    with pytest.raises(InputError):
        motif.chance_check(MotifModel(Windows.of(Sequences.of(["ACGT"]), 2)), shuffles=0)


def test_the_check_names_the_motif_that_it_judged():
    planted = motif.plant(10, 50, 8, 1)
    chance = motif.chance_check(MotifModel(Windows.of(planted.sequences, 8)), shuffles=1)
    assert chance.found.consensus == planted.consensus


@pytest.mark.parametrize("kind", ["oops", "zoops", "tcm"])
@pytest.mark.parametrize("share", [0, 1])
def test_a_result_says_when_it_may_be_chance(kind, share):
    found = motif.discover(motif.plant(12, 100, 10, 1, share=share).sequences, 10, kind)
    assert any("may be chance" in notice for notice in found.notices) == (not share)
    assert (found.verdict == "beats chance") == share


@pytest.mark.parametrize("share", [0, 1])
def test_projection_has_a_verdict_which_the_check_shares(share):
    found = motif.projection(motif.plant(10, 60, 10, 1, share=share).sequences, 10, 1, k=4, m=3)
    chance = motif.chance_check(found, shuffles=1)
    assert motif.chance_check(found.model, shuffles=1).score == found.evidence
    assert chance.found is found and chance.verdict == found.verdict and (found.verdict == "beats chance") == share
