import pytest

from emcore import InputError, em, motif
from emcore.motif import MotifModel, Site, Windows, starts
from emcore.motif.site_models import MODELS

PLANTED = motif.plant(10, 40, 8, 1)


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_a_start_word_reproduces_its_ending(kind, hard):
    model = MotifModel(Windows.of(PLANTED.sequences, 8, both_strands=True), kind, hard=hard)
    endings = [ending for optimum in motif.local_optima(model, 8, max_iter=40) for ending in optimum.endings]
    assert len(endings) == 8
    for ending in endings:
        run = em.run(model, starts.from_word(model, ending.start), 40, 1e-6)
        assert ending.pwm == pytest.approx(run.params[-1].pwm, abs=1e-10)
        assert ending.objective == pytest.approx(run.objective[-1])
        assert ending.sites == model.site_model.sites(run.hidden(run.steps[-1]))
        assert (ending.iterations, ending.converged) == (run.iterations, run.converged)


def test_starts_gather_at_right_shifted_and_wrong_optima():
    optima = motif.local_optima(MotifModel(Windows.of(PLANTED.sequences, 8)), words=[PLANTED.consensus.lower()])
    labels = [motif.judge(PLANTED, optimum.best.sites, 8) for optimum in optima]
    objectives = [optimum.best.objective for optimum in optima]
    assert labels[0] == "right" and {"shifted", "wrong"} <= set(labels)
    assert objectives == sorted(objectives, reverse=True)
    assert PLANTED.consensus in [ending.start for ending in optima[0].endings] and len(optima[0].endings) > 1


@pytest.mark.parametrize(
    ("offset", "width", "label"),
    [(0, 8, "right"), (2, 8, "shifted"), (8, 8, "wrong"), (-1, 10, "right"), (1, 6, "right"), (3, 6, "shifted")],
)
@pytest.mark.parametrize("flipped", [False, True])
def test_labels_follow_each_sites_own_strand(offset, width, label, flipped):
    planted = motif.plant(12, 40, 8, 1, both_strands=True)
    sites = [
        Site(
            s.sequence,
            s.start + (offset if s.strand == "+" else 8 - width - offset),
            "+-"[(s.strand == "-") != flipped],
        )
        for s in planted.sites
    ]
    assert motif.judge(planted, sites, width) == label


@pytest.mark.parametrize("options", [{"starts": 0}, {"max_iter": -1}, {"words": ["AC"]}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        motif.local_optima(MotifModel(Windows.of(PLANTED.sequences, 8)), **options)


def test_a_palindrome_is_right_on_whichever_strand_each_site_is_found():
    planted = motif.plant(12, 40, 8, 1)
    sites = [Site(s.sequence, s.start, "+-"[s.sequence % 2]) for s in planted.sites[:9]]
    assert motif.judge(planted, sites, 8) == "right"
    moved = [site._replace(start=site.start + (2 if site.strand == "+" else -2)) for site in sites]
    assert motif.judge(planted, moved, 8) == "shifted"


def test_one_of_each_sequences_three_sites_is_right():
    planted = motif.plant(10, 80, 8, 0, copies=3)
    assert motif.judge(planted, planted.sites[::3], 8) == "right"
    assert motif.judge(planted, planted.sites[:9], 8) == "wrong"


def test_a_search_of_one_strand_is_judged_on_that_strands_sites():
    planted = motif.plant(19, 40, 8, 0, both_strands=True)
    fewer = min(([s._replace(strand="+") for s in planted.sites if s.strand == strand] for strand in "+-"), key=len)
    assert len(fewer) < 10 and motif.judge(planted, fewer, 8) == "right"
