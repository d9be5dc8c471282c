from itertools import product

import numpy as np
import pytest

from emcore import InputError, em, motif
from emcore.motif import Context, MotifModel, Sequences, Windows, background, starts
from emcore.motif.site_models import MODELS

CONTEXTS = [Context(1), Context(3), Context(0, repeats=True), Context(2, repeats=True)]
SEQUENCES = Sequences.of([*motif.plant(6, 70, 6, 1).sequences.letters, "ACACACACACACNGGTTTTTTTTTTTGCA", "", "AC"])


def test_a_chain_counts_within_sequences_and_falls_back_on_a_lower_order():
    # Letters: A 3, C 2, G 1. After A: A 1, C 1. After C: G 1.
    q = Context(1).probabilities(Sequences.of(["AAC", "ANCG"]))
    assert q == pytest.approx([4 / 10, 2 / 6, 2 / 6, 4 / 10, 1, 3 / 10, 2 / 5])


def test_the_probabilities_of_all_sequences_sum_to_one_with_repeats():
    every = Sequences.of(map("".join, product("ACGT", repeat=6)))
    assert Context(1, repeats=True).probabilities(every).reshape(-1, 6).prod(axis=1).sum() == pytest.approx(1)


def test_a_repeat_is_soon_expected_and_soon_forgotten():
    (plain,) = motif.plant(1, 900, 1, 0).sequences.letters
    q = Context(repeats=True).probabilities(Sequences.of([plain[:80] + "GGA" * 10 + plain[80:]]))
    assert q[95:110].min() > 0.7 and np.exp(np.log(q[120:]).mean()) == pytest.approx(0.25, abs=0.005)


def test_stretches_hardly_change_the_probabilities(monkeypatch):
    letters = ["".join(SEQUENCES.letters)]
    in_stretches = Context(1, True).probabilities(Sequences.of(letters))
    monkeypatch.setattr(background, "STRETCH", 1000)
    assert Context(1, True).probabilities(Sequences(("whole",), tuple(letters))) == pytest.approx(
        in_stretches, abs=0.01
    )


@pytest.mark.parametrize("known", [Context(), *CONTEXTS], ids=str)
def test_a_ratio_is_a_product_over_the_letters_on_either_strand(known):
    model = MotifModel(Windows.of(SEQUENCES, 5, both_strands=True), context=known)
    params, every = starts.at_random(model, 1), np.arange(len(model.windows))
    below = model.background.letter_probabilities(params.background, every)
    above = params.pwm[np.arange(5), model.windows.codes]
    assert (above / below).prod(axis=1) == pytest.approx(np.exp(model.log_ratios(params)))
    assert below[1::2] == pytest.approx(below[::2, ::-1])


@pytest.mark.parametrize("known", CONTEXTS, ids=str)
@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("both", [False, True])
def test_the_objective_never_falls(known, kind, both):
    model = MotifModel(Windows.of(SEQUENCES, 6, both), kind, cap=False, context=known)
    run = em.run(model, starts.at_random(model, 2), 30, 0)
    assert np.diff(run.objective).min() > -1e-9 and run.objective[-1] > run.objective[0]
    assert (run.params[-1].background == run.params[0].background).all()


def test_the_objective_is_the_log_probability_of_the_letters():
    sequences, pwm = Sequences.of(["ACGT", "A"]), np.array([[0.1, 0.4, 0.3, 0.2]] * 3)
    run = motif.trace(sequences, motif.Params(pwm, np.ones(4)), pseudocount=0, max_iter=0, context=Context(1))
    q = Context(1).probabilities(sequences)
    assert run.objective[0] == pytest.approx(np.log((0.1 * 0.4 * 0.3 * q[3] + q[0] * 0.4 * 0.3 * 0.2) / 2))


@pytest.mark.parametrize("order", [-1, 4, 1.5, "1"])
def test_a_bad_order_is_refused(order):
    with pytest.raises(InputError, match="order"):
        Context(order)
