"""Gibbs sampling, against the method written out plainly."""

import pickle
from collections import Counter
from itertools import product

import numpy as np
import pytest

from emcore import InputError, motif
from emcore.motif import sampling, starts

THREE = motif.Sequences.of(["ACAGCA", "AGGCAG", "TCAGTC"])


def plainly(letters, sites, held, width):
    """The PWM and background of the sequences that are not held out, with β = 1, and the held-out one's Z."""
    others = [(text, at) for i, (text, at) in enumerate(zip(letters, sites, strict=True)) if i != held]
    pwm = np.array([[1 + sum(text[at + k] == c for text, at in others) for c in "ACGT"] for k in range(width)], float)
    outside = "".join(text[:at] + text[at + width :] for text, at in others)
    background = np.array([1.0 + outside.count(c) for c in "ACGT"])
    pwm, background = pwm / pwm.sum(axis=1, keepdims=True), background / background.sum()
    codes = ["ACGT".index(c) for c in letters[held]]
    r = [np.prod([pwm[k, c] / background[c] for k, c in enumerate(codes[j : j + width])]) for j in range(4)]
    return pwm, background, np.array(r) / sum(r)


def test_each_iteration_holds_out_counts_scores_and_draws():
    run = motif.gibbs(THREE, 3, seed=5, draws=12)
    assert [step.name for step in run.steps] == ["Start", *["Hold out", "Slide", "Draw"] * 12, "Best state"]
    for n in range(1, 13):
        before, held_out, scored, drawn = (run.hidden(step).reshape(3, 4) for step in run.steps[3 * n - 3 : 3 * n + 1])
        i = (n - 1) % 3
        pwm, background, z = plainly(THREE.letters, before.argmax(axis=1), i, 3)
        assert run.params[n].pwm == pytest.approx(pwm) and run.params[n].background == pytest.approx(background)
        assert not held_out[i].any() and scored[i] == pytest.approx(z)
        j = drawn[i].argmax()
        assert drawn[i].sum() == 1 and z[:j].sum() <= run.chances[n - 1] < z[: j + 1].sum()
        assert all((np.delete(z, i, 0) == np.delete(before, i, 0)).all() for z in (held_out, scored, drawn))


def test_the_sampler_visits_each_state_as_often_as_it_should():
    """With a uniform background, P(sites) ∝ Π (n_{c,k} + β − 1)!, which can be summed over all 64 states."""
    run = motif.gibbs(THREE, 3, seed=1, draws=9000, fit_background=False)
    states = list(product(range(4), range(4, 8), range(8, 12)))
    exact = np.array([np.prod(np.array([1, 1, 2, 6])[run.sampler.site_counts(list(s)).astype(int)]) for s in states])
    seen = Counter(tuple(run.sites_after(n)) for n in range(3, 9001, 3))
    assert np.array([seen[state] / 3000 for state in states]) == pytest.approx(exact / exact.sum(), abs=0.03)


def test_a_seed_replays_and_a_longer_run_begins_the_same():
    short, long, other = (motif.gibbs(THREE, 3, seed, draws=n) for seed, n in ((0, 10), (0, 30), (1, 10)))
    assert short.draws.tolist() == long.draws[:10].tolist() != other.draws.tolist()
    assert short.draws.tolist() == [1, 7, 10, 1, 4, 9, 0, 4, 10, 2]  # links hold only the seed
    copy = pickle.loads(pickle.dumps(short))
    assert all((copy.hidden(step) == short.hidden(step)).all() for step in reversed(short.steps))


@pytest.mark.parametrize("options", [{}, {"both_strands": True}, {"context": motif.Context(1, True)}])
def test_the_answer_is_the_best_state_seen(options):
    planted = motif.plant(10, 40, 8, 1, seed=2)
    run = motif.gibbs(planted.sequences, 8, draws=300, pseudocount=0.5, **options)
    assert not run.converged and (np.diff(run.objective) < 0).any()
    assert run.objective[-1] == run.objective.max() == run.objective[run.best]
    z = run.hidden(run.steps[-1])
    assert (z == run.hidden(run.steps[3 * run.best])).all()
    assert run.params[-1].table() == pytest.approx(run.model.m_step(z).table())
    # The score is EM's objective, less what the other windows add to it.
    soft, objective = run.model.e_step(run.params[-1])
    assert run.objective[-1] == pytest.approx(objective + np.log(soft[z == 1]).sum())
    assert len(motif.sites_tsv(run).splitlines()) == 11


def test_the_best_of_a_few_seeds_lines_up_the_sites_of_a_plain_motif():
    planted = motif.plant(12, 60, 10, 0, seed=4)
    runs = [motif.gibbs(planted.sequences, 10, seed, draws=600) for seed in range(8)]
    best = max(runs, key=lambda run: run.objective[-1])  # it may still be shifted
    sites = best.model.site_model.sites(best.hidden(best.steps[-1]))
    assert len({ours.start - theirs.start for ours, theirs in zip(sites, planted.sites, strict=True)}) == 1


def test_sequences_without_a_window_take_no_turn_and_zeros_do_no_harm():
    run = motif.gibbs(motif.Sequences.of(["AC", "AAAANAAA", "NNNN", "CCCCC"]), 3, draws=6, pseudocount=0)
    assert run.model.windows.sequence[run.draws].tolist() == [1, 3] * 3
    assert np.isfinite(run.objective).all()


def test_chosen_sites_are_kept_and_the_rest_are_the_likeliest():
    model = motif.MotifModel(motif.Windows.of(THREE, 3))
    chosen = [motif.Site(0, 1), motif.Site(1, 0)]
    sites = starts.first_sites(model, starts.from_word(model, "CAG"), chosen)
    assert list(map(model.windows.word, sampling.sample(model, 3, 0, sites).first_sites)) == ["CAG", "AGG", "CAG"]
    with pytest.raises(InputError, match="a sequence has two"):
        starts.first_sites(model, starts.from_word(model, "CAG"), [motif.Site(0, 1), motif.Site(0, 2)])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: motif.gibbs(motif.Sequences.of(["ACGT"]), 2), "at least two"),
        (lambda: motif.gibbs(THREE, 3, draws=10**9), "number of draws"),
        (lambda: motif.gibbs(THREE, 3, seed=-1), "seed"),
        (lambda: sampling.sample(motif.MotifModel(motif.Windows.of(THREE, 3), "zoops"), 1), "Choose OOPS"),
        (lambda: motif.gibbs(THREE, 3, draws=1).resumed(1, 0), "cannot be continued"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
