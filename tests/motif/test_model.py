"""The models against worked examples, plain loops and enumeration."""

import math
import pickle
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emcore import InputError, em, motif
from emcore.motif import MotifModel, Params, Sequences, Site, Windows, starts
from emcore.motif.search import batch
from emcore.motif.site_models import MODELS

PWM = np.array([[0.1, 0.4, 0.3, 0.2], [0.5, 0.2, 0.1, 0.2], [0.2, 0.1, 0.6, 0.1]])
START = Params(PWM, np.full(4, 0.25))
SKEWED = np.array([0.4, 0.1, 0.2, 0.3])
SYMMETRIC = np.array([0.3, 0.2, 0.2, 0.3])
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
ragged = st.lists(st.text("AACGTN", max_size=14), max_size=4).map(lambda more: Sequences.of(["GATTACA", *more]))


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def words_of(text, both):
    words = [text[j : j + 3] for j in range(len(text) - 2) if "N" not in text[j : j + 3]]
    return [form for word in words for form in (word, reverse_complement(word))[: 1 + both]]


def under(columns, text):
    return math.prod(column["ACGT".index(c)] for column, c in zip(columns, text, strict=True) if c != "N")


def test_worked_e_step():
    z = MotifModel(Windows.of(Sequences.of(["GCTGTAG"]), 3)).e_step(START).hidden
    assert z == pytest.approx([0.046875, 0.375, 0.015625, 0.09375, 0.46875])


def test_worked_iteration():
    run = motif.trace(Sequences.of(["ACAGCA", "AGGCAG", "TCAGTC"]), START, max_iter=1)
    assert run.hidden(run.steps[1])[:4] == pytest.approx([0.029197, 0.875912, 0.007299, 0.087591], abs=1e-6)
    assert run.params[1].pwm[0] == pytest.approx([0.155208, 0.516552, 0.176917, 0.151323], abs=1e-6)
    assert run.params[1].background == pytest.approx([0.310502, 0.234612, 0.232664, 0.222222], abs=1e-6)
    assert run.objective == pytest.approx([-47.102288, -46.104218], abs=1e-6)
    assert not run.converged


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_e_step_is_the_sum_over_every_placement_of_sites(kind, both):
    texts, background, rate = ["ACAGNC", "TCAGT"], SYMMETRIC if both else SKEWED, 0.3
    groups = [words_of(text, both) for text in texts]
    flat = [word for group in groups for word in group]
    if kind == "tcm":  # each window is a site or not, on its own
        choices = [
            [([i], rate * under(PWM, word)), ([], (1 - rate) * under([background] * 3, word))]
            for i, word in enumerate(flat)
        ]
    else:  # each sequence has a site in one of its windows, or in ZOOPS none
        share, choices = 1 if kind == "oops" else rate, []
        for text, group, first in zip(texts, groups, (0, len(groups[0])), strict=True):
            plain = under([background] * len(text), text)
            sites = [plain * under(PWM, word) / under([background] * 3, word) for word in group]
            choices.append(
                [([], (1 - share) * plain), *(([first + j], share / len(group) * p) for j, p in enumerate(sites))]
            )
    total, z = 0, np.zeros(len(flat))
    for placement in product(*choices):
        probability = math.prod(p for _, p in placement)
        total += probability
        z[[i for sites, _ in placement for i in sites]] += probability

    model = MotifModel(Windows.of(Sequences.of(texts), 3, both), kind, pseudocount=0.5)
    hidden, objective = model.e_step(Params(PWM, background, rate))
    assert hidden == pytest.approx(z / total)
    assert objective == pytest.approx(math.log(total) + 0.5 * (np.log(PWM).sum() + np.log(background).sum()))


@pytest.mark.parametrize("kind", MODELS)
def test_m_step_matches_plain_loops(kind):
    texts = ["ACAGNCATG", "TCAGT", "GG"]
    words = [word for text in texts for word in words_of(text, False)]
    z = np.random.default_rng(0).random(len(words)) / 4
    site, rest = np.zeros((3, 4)), np.zeros(4)
    for word, weight in zip(words, z, strict=True):
        for k, letter in enumerate(word):
            site[k, "ACGT".index(letter)] += weight
            rest["ACGT".index(letter)] += 1 - weight
    if kind != "tcm":
        rest = np.array(["".join(texts[:2]).count(letter) for letter in "ACGT"]) - site.sum(axis=0)

    params = MotifModel(Windows.of(Sequences.of(texts), 3), kind, pseudocount=0.5).m_step(z)
    assert params.pwm == pytest.approx((site + 0.5) / (z.sum() + 2))
    assert params.background == pytest.approx((rest + 0.5) / (rest.sum() + 2))
    assert params.rate == pytest.approx({"oops": None, "zoops": z.sum() / 2, "tcm": z.sum() / len(z)}[kind])


@seeded
@given(ragged, st.sampled_from(MODELS), st.booleans(), st.booleans(), st.sampled_from([0, 0.1, 1]), st.integers(1, 7))
def test_rows_sum_to_one_and_the_objective_never_falls(sequences, kind, both, fit, beta, width):
    model = MotifModel(Windows.of(sequences, width, both), kind, beta, fit, cap=False)
    run = em.run(model, starts.at_random(model, 1), 12, 0)
    assert np.diff(run.objective).min() > -1e-8
    for params in run.params:
        assert params.pwm.sum(axis=1) == pytest.approx(1)
        assert params.background.sum() == pytest.approx(1)
    sums = model.windows.sum_by_sequence(run.hidden(run.steps[-1]))
    assert kind == "tcm" or (sums == pytest.approx(1) if kind == "oops" else sums.max() <= 1 + 1e-9)


@seeded
@given(ragged, st.sampled_from(MODELS))
def test_both_strands_do_not_care_which_one_was_given(sequences, kind):
    flipped = Sequences.of(map(reverse_complement, sequences.letters))
    mirrored = Params(PWM[::-1, ::-1], START.background)
    plain, other, mirror = (
        motif.trace(data, start, kind, max_iter=5, tol=0, both_strands=True)
        for data, start in ((sequences, START), (flipped, START), (sequences, mirrored))
    )
    assert other.objective == pytest.approx(plain.objective)
    assert other.params[-1].pwm == pytest.approx(plain.params[-1].pwm)
    assert mirror.params[-1].pwm == pytest.approx(plain.params[-1].pwm[::-1, ::-1])
    assert plain.params[-1].background == pytest.approx(plain.params[-1].background[::-1])


@seeded
@given(ragged, st.booleans(), st.integers(1, 6))
def test_the_cap_divides_by_the_worst_sum_of_neighbours(sequences, both, width):
    model = MotifModel(Windows.of(sequences, width, both), "tcm")
    at = model.windows.position
    z = np.random.default_rng(0).random(len(at))
    worst = [max(z[(at >= low) & (at < low + width)].sum() for low in range(p - width + 1, p + 1)) for p in at]
    capped = model.site_model.capped(z)
    assert capped == pytest.approx(z / np.maximum(worst, 1))
    assert max(capped[(at >= p) & (at < p + width)].sum() for p in at) <= 1 + 1e-9


def test_tcm_sites_never_overlap():
    model = MotifModel(Windows.of(Sequences.of(["A" * 10]), 4), "tcm")
    assert model.site_model.sites(np.ones(7)) == (Site(0, 0), Site(0, 4))


def test_the_cap_and_hard_assignment_are_steps_of_their_own():
    run = motif.trace(Sequences.of(["CAGTTCAGTT", "TTCAGT"]), START, "tcm", max_iter=1, hard=True)
    assert [step.name for step in run.steps] == ["Start", "E-step", "Cap", "Hard assignment", "M-step"]
    assert set(run.hidden(run.steps[3])) == {0, 1}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("dtype", "error"), [(float, 1e-12), (np.float32, 1e-4)])
def test_a_batch_follows_each_of_its_starts(kind, dtype, error):
    model = MotifModel(Windows.of(motif.plant(6, 30, 6, 1).sequences, 6, True), kind)
    ends = batch.advanced(model, batch.from_words(model, model.windows.codes[:5], dtype), 4, lambda done: None)
    for window, pwm in enumerate(ends.pwm):
        alone = em.run(model, starts.from_word(model, model.windows.word(window)), 4, 0)
        assert pwm == pytest.approx(alone.params[-1].pwm, abs=error)


def test_long_sequences_do_not_underflow():
    assert np.isfinite(motif.trace(motif.plant(2, 3000, 3, 0).sequences, START, max_iter=2).objective).all()


@pytest.mark.parametrize(
    ("start", "options"),
    [
        (Params(PWM[:, :3], SKEWED), {}),
        (Params(-PWM, SKEWED), {}),
        (Params(0 * PWM, SKEWED), {}),
        (Params(np.ones((9, 4)), SKEWED), {}),
        (Params(PWM, SKEWED, 2), {"model": "zoops"}),
        (START, {"model": "anr"}),
        (START, {"pseudocount": -1}),
    ],
)
def test_bad_settings_are_refused(start, options):
    with pytest.raises(InputError):
        motif.trace(Sequences.of(["ACGTAC"]), start, **options)


def test_a_pickled_subset_of_windows_is_that_subset():
    windows = Windows.of(motif.plant(4, 12, 5, 1).sequences, 5, both_strands=True)
    copy = pickle.loads(pickle.dumps(windows.only(np.arange(1, 60, 3)).only(np.array([0, 2, 19]))))
    assert (len(copy), copy.per_sequence.tolist()) == (3, [2, 1])
    assert [(copy.site(i), copy.word(i)) for i in range(3)] == [(windows.site(i), windows.word(i)) for i in (1, 7, 58)]


@pytest.mark.parametrize(("alphabet", "width"), [("ACGT", 1), ("ACGT", 8), ("ACGT", 11), ("ACDEFGHIKLMNPQRSTVWY", 5)])
@pytest.mark.parametrize("batch", [(), (3,)])
def test_single_precision_scores_and_counts_as_double_does(alphabet, width, batch):
    windows = motif.Windows.of(motif.plant(4, 30, 5, 1, alphabet=alphabet).sequences, width)
    random = np.random.default_rng(0)
    table, z = random.random((*batch, width, len(alphabet))), random.random((*batch, len(windows)))
    assert windows.score(table.astype(np.float32)) == pytest.approx(windows.score(table), rel=1e-5)
    assert windows.count(z.astype(np.float32)) == pytest.approx(windows.count(z), rel=1e-5)
