"""What the search chooses from the data, and several motifs."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emcore import InputError, motif
from emcore.motif import Context, MotifModel, Route, Sequences, Windows
from emcore.motif.background import best_context
from emcore.motif.sequences import DNA, PROTEIN, RNA, decode
from emcore.paths import ASSETS


def strands(word):
    return word, word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def chain(order, t=40, n=100, seed=0):
    """A Markov chain in which the letter `order` places after a C is seldom G, and after an A often A."""
    random, steps = np.random.RandomState(seed), np.full((4, 4), 0.25)
    steps[:2] = [0.55, 0.15, 0.15, 0.15], [0.33, 0.33, 0.01, 0.33]
    codes = random.randint(4, size=(n, t))
    for i in range(order, n):
        codes[i] = (random.rand(t, 1) > steps[codes[i - order]].cumsum(axis=1)[:, :3]).sum(axis=1)
    return Sequences.of(decode(row, DNA) for row in codes.T)


def with_tracts(sequences, unit):
    """A tract of 24 letters at the end of every other sequence."""
    return Sequences.of(text + (unit * 24)[: 24 * (i % 2)] for i, text in enumerate(sequences.letters))


def test_the_context_is_chosen_from_the_data():
    plain = motif.plant(40, 100, 10, 1, at_content=0.7).sequences
    assert best_context(plain, True) == (Context(), 0)
    assert [best_context(chain(order), False)[0] for order in (1, 2)] == [Context(1), Context(2)]
    assert best_context(with_tracts(plain, "GGAT"), True)[0].repeats


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("context", [None, Context()], ids=["chosen", "independent"])
def test_a_markov_chain_never_beats_chance(order, context):
    found = motif.discover(chain(order), 8, "zoops", context=context)
    assert found.model.context == (context or Context(order))
    assert found.verdict == "no better than chance" == motif.chance_check(found.model, shuffles=1).verdict


def test_a_repeat_wins_until_the_background_knows_about_it():
    planted = motif.plant(30, 80, 10, 1, consensus="TGACGTCAGC")
    sequences = with_tracts(planted.sequences, "A")
    naive, found = (motif.discover(sequences, None, "zoops", context=context) for context in (Context(), None))
    assert "poly-A" in naive.notices[-1] and naive.score > found.score and naive.verdict != "beats chance"
    assert (found.consensus, found.verdict, found.notices) == (planted.consensus, "beats chance", ())


def test_a_motif_that_fills_short_sequences_is_not_taken_for_their_background():
    planted = motif.plant(30, 24, 12, 0)
    assert not best_context(planted.sequences, False)[0].independent
    found = motif.discover(planted.sequences, 12)
    assert (found.consensus, found.model.context, found.verdict) == (planted.consensus, Context(), "beats chance")


@pytest.mark.parametrize(
    ("shape", "alphabet"),
    [((20, 600, 15, 4), DNA), ((12, 100, 26, 5), DNA), ((15, 60, 7, 0), RNA), ((10, 60, 9, 2), PROTEIN)],
)
def test_the_width_is_chosen(shape, alphabet):
    planted = motif.plant(*shape, seed=2, alphabet=alphabet)
    found = motif.discover(planted.sequences)
    assert (found.consensus, found.sites) == (planted.consensus, motif.oracle(planted))


@pytest.mark.parametrize("share", [1, 0.6])
@pytest.mark.parametrize("both", [False, True])
def test_the_model_and_the_strands_are_chosen(share, both):
    planted = motif.plant(24, 80, 12, 1, share=share, both_strands=both)
    found = motif.discover(planted.sequences, None, None, None)
    assert (found.model.kind, found.model.windows.both_strands) == ("oops" if share == 1 else "zoops", both)
    assert found.consensus in strands(planted.consensus)[: 1 + both]


def test_a_faint_planted_motif_is_found_with_everything_left_open():
    planted = motif.plant(20, 600, 15, 4, 1001)
    found = motif.discover(planted.sequences, None, None, None)
    assert (found.consensus, found.model.kind) == (planted.consensus, "oops")


@pytest.mark.parametrize("alphabet", [RNA, PROTEIN])
def test_only_dna_is_tried_on_both_strands(alphabet):
    planted = motif.plant(8, 40, 8, 1, alphabet=alphabet)
    assert not motif.discover(planted.sequences, 8, None, None).model.windows.both_strands


def test_the_strongest_motif_wins_though_a_short_sharp_one_is_easier_to_find():
    long, short = motif.plant(20, 150, 24, 5, 1), motif.plant(20, 150, 9, 0, 2)
    sequences = Sequences.of(map(str.__add__, long.sequences.letters, short.sequences.letters))
    assert [motif.discover(sequences, 24, mutations=d).consensus for d in (None, 5)] == [long.consensus] * 2
    assert [found.consensus for found in motif.discover_all(sequences, 2)] == [long.consensus, short.consensus]


def test_pooled_sets_give_both_motifs_and_each_is_rebuilt_from_plain_values():
    crp, lexa = (motif.read_sequences(ASSETS / "examples" / f"{name}.fa") for name in ("crp", "lexa"))
    sequences, seen = Sequences.of(crp.letters + lexa.letters), []
    motifs = motif.discover_all(sequences, 3, model="zoops", both_strands=True, progress=seen.append)
    assert np.diff(seen).min() > -1e-9 and seen[-1] == 1
    assert [found.evidence for found in motifs] == sorted((found.evidence for found in motifs), reverse=True)
    in_crp = sorted(np.mean([site.sequence < len(crp) for site in found.sites]) for found in motifs[:2])
    assert in_crp[0] < 0.25 and in_crp[1] > 0.75 and motifs[1].verdict == "beats chance"
    for found in motifs:
        plain = found.erased, asdict(found.model.context), asdict(found.route)
        erased, context, route = json.loads(json.dumps(plain))
        windows = Windows.of(sequences.without(erased), len(found.pwm), True)
        run = motif.replay(MotifModel(windows, "zoops", 0.25, context=Context(**context)), Route(**route))
        assert (run.params[-1].pwm == found.pwm).all()


def test_a_stretch_that_two_sequences_share_does_not_hide_a_motif():
    planted, (shared,) = motif.plant(20, 200, 8, 0, share=0.6), motif.plant(1, 60, 1, 0, 5).sequences.letters
    sequences = Sequences.of(text + shared * (i < 2) for i, text in enumerate(planted.sequences.letters))
    assert motif.discover(sequences, None, "zoops").consensus == planted.consensus


def test_a_second_copy_in_a_sequence_is_not_a_second_motif():
    planted = motif.plant(15, 100, 12, 1, copies=2)
    first, second = motif.discover_all(planted.sequences, 2)
    assert first.consensus == planted.consensus and second.verdict != "beats chance"


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.lists(st.text("ACGTX", max_size=25), max_size=9), st.sampled_from([DNA, PROTEIN]), st.sampled_from([None, "tcm"])
)
def test_any_small_input_gets_sound_answers_with_everything_left_open(texts, alphabet, model):
    for found in motif.discover_all(Sequences.of([*texts, "G"], alphabet), 2, None, model, None, max_iter=10):
        assert np.isfinite([found.score, found.evidence]).all() and found.pwm.sum(axis=1) == pytest.approx(1)


def test_the_list_ends_when_no_window_is_left():
    assert [found.consensus for found in motif.discover_all(Sequences.of(["GATTC"] * 5), 3, model="oops")] == ["GATTC"]


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 11}, {"mutations": 1}, {"model": "two"}, {"context": 1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        motif.discover_all(motif.plant(5, 40, 8, 1).sequences, **options)


@pytest.mark.parametrize("span", [(1, 0, 2), (0, 3, 9), (0, -1, 2), (0, 2, 2)])
def test_a_span_outside_the_sequences_is_refused(span):
    with pytest.raises(InputError):
        Sequences.of(["GATTACA"]).without([span])
