import re

import pytest

from emcore import InputError, motif
from emcore.motif import Windows
from emcore.motif.search import projection as buckets

PLANTED = motif.plant(12, 100, 12, 2)
WINDOWS = Windows.of(PLANTED.sequences, 12)


@pytest.mark.parametrize(
    ("length", "d", "m"), [(12, 3, 259), (15, 4, 172), (14, 4, 647), (16, 5, 1292), (18, 6, 2217), (19, 6, 711)]
)
def test_the_number_of_trials_is_the_published_one(length, d, m):
    assert motif.trials_needed(20, length, d) == pytest.approx(m, abs=1)


def test_a_trial_puts_each_window_in_the_bucket_of_its_letters():
    trial = motif.projection_trial(WINDOWS, 3, seed=5)
    words = [WINDOWS.word(w) for w in range(len(WINDOWS))]
    assert len(trial.columns) == 3 and trial.sizes.sum() == len(words)
    assert trial.sizes.tolist() == sorted(trial.sizes, reverse=True)
    for bucket in range(len(trial.sizes)):
        assert trial.members(bucket).tolist() == [
            w for w, word in enumerate(words) if re.match(trial.key(bucket), word)
        ]


def test_it_finds_the_motif_and_its_run_starts_from_a_bucket():
    found = motif.projection(PLANTED.sequences, 12, 2, k=6, s=3)
    assert (found.consensus, found.score, found.sites) == (PLANTED.consensus, 12, motif.oracle(PLANTED))
    assert found.route.start.count(".") == 6
    assert (motif.replay(found.model, found.route).params[-1].pwm == found.pwm).all()


def test_every_bucket_of_s_windows_in_m_trials_is_a_start(monkeypatch):
    started, refined = [], buckets.refined
    monkeypatch.setattr(
        buckets, "refined", lambda model, pwms, *rest: started.extend(pwms) or refined(model, pwms, *rest)
    )
    assert motif.projection(PLANTED.sequences, 12, 0, k=5, s=4, m=3, seed=1).score < 12
    assert len(started) == sum((motif.projection_trial(WINDOWS, 5, 1, number).sizes >= 4).sum() for number in range(3))


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"k": 11}, {"k": 13, "m": 1}, {"s": 0}, {"m": 0}, {"m": 10**6}, {"s": 99, "m": 2}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        motif.projection(PLANTED.sequences, 12, 2, **options)


def test_in_zoops_a_sequence_without_a_site_gets_none():
    planted = motif.plant(12, 60, 12, 1, share=0.5)
    found = motif.projection(planted.sequences, 12, 1, s=3, m=20, model="zoops")
    assert (found.model.kind, found.sites) == ("zoops", planted.sites)
    assert "in 6 of 12 sequences" in found.trace.steps[-1].note


def test_the_last_step_says_whether_it_failed():
    assert "PROJECTION found" in motif.projection(PLANTED.sequences, 12, 2, k=6, s=3).trace.steps[-1].note
    failed = motif.projection(motif.plant(12, 100, 12, 2, share=0).sequences, 12, 2, k=6, s=3, m=3)
    assert "PROJECTION failed" in failed.trace.steps[-1].note
    assert f"only {failed.score} of 12" in failed.trace.steps[-1].note
    assert "may be chance" in failed.notices[0]


@pytest.mark.parametrize(("length", "d"), [(12, 3), (15, 4), (14, 4), (16, 5), (18, 6), (19, 6), (24, 7)])
def test_the_bucket_size_is_the_published_one_at_the_published_size(length, d):
    assert motif.bucket_size_needed(Windows.of(motif.plant(20, 600, length, d).sequences, length), d) == 4


@pytest.mark.parametrize("t", [40, 100])
def test_more_windows_make_no_more_starts_and_the_motif_is_still_found(t):
    planted = motif.plant(t, 600, 15, 4)
    windows = Windows.of(planted.sequences, 15)
    sizes = motif.projection_trial(windows, 7).sizes
    assert (sizes >= motif.bucket_size_needed(windows, 4)).sum() < 200 < (sizes >= 4).sum()
    assert motif.projection(planted.sequences, 15, 4).consensus == planted.consensus


def test_the_bucket_size_is_at_most_the_number_of_sequences():
    assert motif.bucket_size_needed(Windows.of(motif.plant(3, 5000, 8, 1).sequences, 8), 1, k=4) == 3
