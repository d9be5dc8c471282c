from pytest import approx

from emcore import rnaseq


def test_ugt3a2_has_the_classes_that_kallisto_finds():
    problem, exons = rnaseq.ugt3a2()
    assert problem.counts.tolist() == [958, 447, 225, 114, 8, 4]
    assert problem.class_names[2] == "ENST00000282507.7"
    assert [sum(end - start for start, end in blocks) for blocks in exons] == problem.lengths.tolist()
    assert rnaseq.fit(problem).counts[1] == approx(1487.40, abs=0.005)
