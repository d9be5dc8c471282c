from itertools import pairwise

import numpy as np
import pytest

from emcore import InputError, motif
from emcore.motif import Planted, Sequences, Site
from emcore.motif.sequences import PROTEIN


def mismatches(planted, site):
    word = planted.sequences.letters[site.sequence][site.start :][: len(planted.consensus)]
    word = word if site.strand == "+" else word[::-1].translate(str.maketrans("ACGT", "TGCA"))
    return sum(a != b for a, b in zip(word, planted.consensus, strict=True))


def test_a_seed_gives_the_same_data_for_ever():
    """Links store the seed, not the sequences."""
    plain = motif.plant(3, 12, 5, 1, 7)
    assert (plain.consensus, plain.sequences.letters) == ("TACGT", ("TCCCAACGTCCG", "GGCCACGTATTC", "CGACGTTCCCTA"))
    mixed = motif.plant(3, 14, 4, 1, 7, share=0.7, copies=2, both_strands=True, at_content=0.7)
    assert (mixed.consensus, mixed.sequences.letters) == (
        "TACG",
        ("CTTGGAACTTCAAT", "ACGTGTAGACGTTC", "ACCCGCATAAGCTC"),
    )


@pytest.mark.parametrize("options", [{}, {"both_strands": True}, {"copies": 3}, {"alphabet": PROTEIN}])
def test_every_site_has_exactly_d_changes(options):
    planted = motif.plant(12, 40, 9, 3, **options)
    assert [mismatches(planted, site) for site in planted.sites] == [3] * 12 * options.get("copies", 1)
    assert all(a.sequence != b.sequence or a.start + 9 <= b.start for a, b in pairwise(planted.sites))


def test_share_and_composition():
    planted = motif.plant(20, 500, 6, 0, share=0.4, at_content=0.8, consensus="gg cc gg")
    assert (planted.consensus, len(planted.sites)) == ("GGCCGG", 8)
    assert sum(map("".join(planted.sequences.letters).count, "AT")) == pytest.approx(8000, rel=0.03)


@pytest.mark.parametrize(
    "options", [{"t": 0}, {"mutations": 8}, {"copies": 3}, {"share": 2}, {"consensus": "ACG"}, {"seed": -1}]
)
def test_impossible_recipes_are_refused(options):
    with pytest.raises(InputError):
        motif.plant(**{"t": 5, "n": 20, "length": 8, "mutations": 1} | options)


def test_the_oracle_takes_the_nearest_window_even_if_it_is_a_look_alike():
    planted = Planted(Sequences.of(["AACTGGAACG", "TTCGTTTT"]), "AACG", (Site(0, 0), Site(1, 0)))
    assert motif.oracle(planted) == (Site(0, 6), Site(1, 0))
    assert motif.oracle(planted, both_strands=True) == (Site(0, 6), Site(1, 2, "-"))


def test_performance_counts_positions():
    assert motif.performance([Site(0, 0), Site(1, 0)], 4, [Site(0, 0), Site(1, 9)], 4) == pytest.approx(1 / 3)


@pytest.mark.parametrize("seed", range(20))
def test_the_performance_coefficient_counts_positions_as_sets_do(seed):
    random = np.random.RandomState(seed)
    widths = random.randint(1, 9, size=2).tolist()
    sites = [[motif.Site(*random.randint([3, 20]).tolist()) for _ in range(random.randint(1, 8))] for _ in widths]
    known, found = (
        {(s.sequence, s.start + k) for s in some for k in range(w)} for some, w in zip(sites, widths, strict=True)
    )
    assert motif.performance(sites[0], widths[0], sites[1], widths[1]) == len(known & found) / len(known | found)
