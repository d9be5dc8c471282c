import numpy as np
import pytest

from emcore import InputError, em, motif
from emcore.motif import MotifModel, Sequences, Windows, starts
from emcore.motif.sequences import RNA

MODEL = MotifModel(Windows.of(Sequences.of(["ACGTACCT", "AGGT"]), 4), fit_background=False)


def test_a_word_gives_its_letters_half():
    assert starts.from_word(MODEL, "ac gu").pwm == pytest.approx(np.eye(4) / 3 + 1 / 6)


def test_t_is_read_as_u_in_rna():
    model = MotifModel(Windows.of(Sequences.of(["ACGU"], RNA), 2))
    assert starts.from_word(model, "GT").consensus(RNA) == "GU"


@pytest.mark.parametrize("word", ["", "ACG", "ACGN", "ACGé"])
def test_a_bad_word_is_refused(word):
    with pytest.raises(InputError, match="W = 4"):
        starts.from_word(MODEL, word)


def test_a_bucket_starts_from_the_windows_that_match_its_key():
    counts = [[3, 0, 0, 0], [0, 2, 1, 0], [0, 1, 2, 0], [0, 0, 0, 3]]  # ACGT, ACCT and AGGT
    assert starts.from_bucket(MODEL, "A..T").pwm == pytest.approx((np.array(counts) + 0.25) / 4)
    with pytest.raises(InputError, match="No window"):
        starts.from_bucket(MODEL, "TT..")


def test_a_random_start_depends_on_its_seed_alone():
    first, again, other = (starts.at_random(MODEL, seed).pwm for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).all()


def test_the_best_window_is_best_after_one_iteration():
    model = MotifModel(Windows.of(motif.plant(6, 25, 6, 1).sequences, 6))
    words = map(model.windows.word, range(len(model.windows)))
    objectives = [em.run(model, starts.from_word(model, word), 1, 0).objective[1] for word in words]
    assert objectives[starts.best_window(model)] == pytest.approx(max(objectives), abs=1e-3)
