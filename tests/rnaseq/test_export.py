import numpy as np
from pytest import approx

from emcore import rnaseq


def test_quant_sf_and_names_that_are_not_formulas():
    problem = rnaseq.Problem.from_matrix(np.eye(2), [149, 449], 50, [100, 100], names=["=1+1", "B"])
    assert rnaseq.quant_sf(rnaseq.fit(problem)).splitlines() == [
        "Name\tLength\tEffectiveLength\tTPM\tNumReads",
        "'=1+1\t149\t100.0\t800000.0\t100.0",
        "B\t449\t400.0\t200000.0\t100.0",
    ]


def test_a_ridge_is_exported_with_its_range(undecidable):
    header, first, *_ = (line.split("\t") for line in rnaseq.quant_sf(rnaseq.fit(undecidable)).splitlines())
    assert header[5:] == ["TPMLow", "TPMHigh", "NumReadsLow", "NumReadsHigh"]
    assert list(map(float, first[5:])) == approx([0, 500_000, 0, 250])
