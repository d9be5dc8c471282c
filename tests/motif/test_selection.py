import numpy as np
import pytest

from emcore import motif
from emcore.motif import MotifModel, Route, Windows
from emcore.motif.search.route import SELECT


def last_sites(run):
    return run.model.site_model.sites(run.hidden(run.steps[-1]))


@pytest.mark.parametrize("kind", ["zoops", "tcm"])
def test_look_alikes_that_em_took_for_sites_are_dropped(kind):
    planted = motif.plant(40, 100, 12, 1, share=0.3)
    model = MotifModel(Windows.of(planted.sequences, 12), kind, pseudocount=2)
    plain, run = (motif.replay(model, Route(planted.consensus, polish=polish)) for polish in ("", SELECT))
    assert (run.steps[-1].kind, run.steps[-1].name) == ("move", "Site selection")
    assert len(last_sites(plain)) > len(planted.sites) + 3
    assert set(planted.sites) <= set(last_sites(run)) and len(last_sites(run)) <= len(planted.sites) + 1


@pytest.mark.parametrize("kind", ["zoops", "tcm"])
def test_sites_with_loose_columns_get_a_free_pwm(kind):
    random = np.random.default_rng(0)
    letters = random.choice(list("ACGT"), (40, 80))
    columns = ["T", "G", "AG", "C", "ACGT", "ACGT", "CT", "G", "A", "AT", "C", "ACGT", "G", "T"]
    for i in range(16):
        letters[i, 2 * i : 2 * i + 14] = [random.choice(list(column)) for column in columns]
    found = motif.discover(motif.Sequences.of(map("".join, letters)), 14, kind)
    assert found.route.polish == SELECT and found.consensus.startswith("TG")
    assert motif.performance([motif.Site(i, 2 * i) for i in range(16)], 14, found.sites, 14) > 0.85


def test_without_a_motif_one_site_is_left():
    model = MotifModel(Windows.of(motif.plant(30, 100, 10, 0, share=0).sequences, 10), "zoops", pseudocount=50)
    assert len(last_sites(motif.replay(model, Route("ACGTACGTAC", polish=SELECT)))) == 1
