from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from benchmarks.intervals import HARD, PLENTIFUL, coverage, width
from emcore import InputError, rnaseq
from emcore.rnaseq.solver.profiles import count_intervals


def unique(*counts):
    return rnaseq.Problem.from_matrix(np.eye(len(counts)), [100] * len(counts), 1, counts)


def test_reads_that_fit_both_rule_out_nothing():
    problem = rnaseq.Problem.from_matrix([[1, 1]], [2049, 2029], 50, [100])
    assert rnaseq.intervals(problem).counts.tolist() == [[0, 100], [0, 100]]
    alpha = np.linspace(0, 1, 5)
    assert rnaseq.profile(problem, "A", alpha, "alpha") == approx(100 * np.log(1 - alpha / 100), abs=1e-3)


@pytest.mark.parametrize("of", ["alpha", "rho"])
def test_the_profile_is_the_best_split_of_the_rest(of):
    y = [[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0], [0, 1, 0]]
    problem = rnaseq.Problem.from_matrix(y, [300, 900, 150], 1, [40, 12, 25, 3, 9])

    def loss(split, value):
        shares = np.array([value, (1 - value) * split, (1 - value) * (1 - split)])
        alpha = shares if of == "alpha" else rnaseq.to_alpha(shares, problem.effective_lengths)
        return rnaseq.fit(problem).log_likelihood - rnaseq.log_likelihood(problem, alpha)

    values = [0.02, 0.2, 0.7]
    expected = [-optimize.minimize_scalar(loss, bounds=(0, 1), args=(value,)).fun for value in values]
    assert rnaseq.profile(problem, "A", values, of) == approx(expected, abs=2e-3)


@pytest.mark.parametrize("total_is_fixed", [True, False])
def test_intervals_hold_every_best_answer_and_reach_the_cut_off(any_problem, total_is_fixed):
    problem = replace(any_problem, total_is_fixed=total_is_fixed)
    best = rnaseq.fit(problem)
    for of, ends in rnaseq.intervals(problem)._asdict().items():
        assert (ends[:, 0] <= best.ranges(of)[:, 0] + 1e-6).all() and (ends[:, 1] >= best.ranges(of)[:, 1] - 1e-6).all()
        most = 1 if of != "counts" else problem.n_reads if total_is_fixed else np.inf
        fall = -rnaseq.profile(problem, 0, ends[0], of)
        assert (fall < (1.93 if best.counts.all() else 3.7) * (1 + 1 / problem.n_reads)).all()
        assert (fall[(ends[0] > 0) & (ends[0] < most)] > 1.91).all()


def test_large_problems_get_the_same_intervals_from_sparse_matrices(monkeypatch, undecidable):
    dense = rnaseq.intervals(undecidable)
    monkeypatch.setattr("emcore.rnaseq.solver.constrained.MOST_DENSE", 0)
    assert np.array(rnaseq.intervals(undecidable)) == approx(np.array(dense), rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_a_large_groups_quicker_refit_gives_the_same_counts(monkeypatch, seed):
    """Random classes, with from no reads to 100,000, give ridges and counts of 0."""
    random = np.random.default_rng(seed)
    y = (random.random((7, 6)) < 0.4) | np.eye(6, dtype=bool)[random.integers(6, size=7)]
    reads = random.poisson(10 ** random.uniform(-0.5, 5, 7))
    problem = rnaseq.Problem.from_matrix(y, random.choice([100, 101, 3000], 6), 1, reads)
    problem = replace(problem, total_is_fixed=False)
    expected = rnaseq.intervals(problem).counts
    monkeypatch.setattr("emcore.rnaseq.solver.constrained.MOST_DENSE", 0)
    assert count_intervals(problem, np.arange(6)) == approx(expected, rel=1e-3, abs=1e-3)


def test_a_transcript_alone_in_a_real_run():
    run = rnaseq.read_run(Path(__file__).parent / "hoxc" / "kallisto_bus")
    alone = rnaseq.group_of(run, next(name for name in run.names if "243056" in name)).problem
    assert alone.n_reads == 42
    assert rnaseq.intervals(alone).counts[0] == approx([30, 56], abs=0.5)


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_no_reads_gives_the_exact_poisson_bound(level):
    ends = rnaseq.intervals(unique(0, 100_000), ["A"], level).counts[0]
    assert ends == approx([0, -np.log((1 - level) / 2)], abs=0.01)


@pytest.mark.parametrize("reads", [1, 2, 4, 7, 10, 22])
def test_exact_coverage_without_shared_reads(reads):
    seen, truth = np.arange(reads + 1), np.linspace(0, 1, 201)[:, None]
    low, high = np.array([rnaseq.intervals(unique(k, reads - k), ["A"]).alpha[0] for k in seen]).T
    assert (stats.binom.pmf(seen, reads, truth) * ((low <= truth) & (truth <= high))).sum(axis=1).min() >= 0.9


@pytest.mark.parametrize("name", [*list(HARD)[:5], "A ridge", "Absent transcripts", "A group in a larger run"])
def test_simulated_coverage(name):
    assert coverage(HARD[name], 60).min() >= 0.9


def test_the_bootstrap_covers_too():
    assert coverage(HARD["Nested"], 30, rnaseq.bootstrap).min() >= 0.9


@pytest.mark.parametrize("method", [rnaseq.intervals, rnaseq.bootstrap])
def test_plenty_of_reads_give_no_needless_width(method):
    assert 0.9 < width(PLENTIFUL["Plenty of reads, two transcripts"], 5, method) < 1.25


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rnaseq.intervals(unique(1, 2), level=1), "level"),
        (lambda: rnaseq.intervals(unique(1, 2), ["Z"]), "no transcript Z"),
        (lambda: rnaseq.intervals(unique(*[1] * 500)), "Name at most"),
        (lambda: rnaseq.intervals(rnaseq.group_of(unique(0, 2), "A").problem), "at least one read"),
        (lambda: rnaseq.profile(unique(1, 2), "A", [4]), "over the number of reads"),
        (lambda: rnaseq.profile(unique(1, 2), "A", [1], "tpm"), "rho"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
