import pytest
from pytest import approx

from emcore import InputError, rnaseq

Y = [[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, 1, 0], [1, 1, 0, 0, 1]]
PROBLEM = rnaseq.Problem.from_matrix(Y, [100, 200, 300, 400, 500], 1, [5, 6, 7, 0])


def test_a_chain_of_reads_links_and_an_empty_class_does_not():
    assert rnaseq.groups(PROBLEM).tolist() == [0, 1, 0, 0, 2]
    group = rnaseq.group_of(PROBLEM, "D")
    assert (group.transcripts.tolist(), group.classes.tolist()) == ([0, 2, 3], [0, 2])
    assert (group.problem.names, group.problem.class_names) == (("A", "C", "D"), ("a", "c"))


def test_a_group_alone_takes_the_same_steps(any_problem):
    group = rnaseq.group_of(any_problem, int(any_problem.weights.indices[0]))
    whole, part = (
        rnaseq.trace(p, max_iter=4, tol=0).params[-1].alpha * p.n_reads for p in (any_problem, group.problem)
    )
    assert part == approx(whole[group.transcripts])


def test_a_transcript_without_reads():
    alone = rnaseq.group_of(PROBLEM, "E").problem
    assert (alone.names, alone.n_reads) == (("E",), 0)
    fit = rnaseq.fit(alone)
    assert (fit.counts.tolist(), fit.converged, fit.notices, fit.ridges) == ([0], True, (), ())
    for needs_reads in rnaseq.trace, rnaseq.bootstrap, rnaseq.accelerated_path:
        with pytest.raises(InputError, match="read"):
            needs_reads(alone)


@pytest.mark.parametrize("transcript", ["Z", 5, -1])
def test_unknown_transcript(transcript):
    with pytest.raises(InputError, match="no transcript"):
        rnaseq.group_of(PROBLEM, transcript)


def test_the_transcript_can_be_given_by_keyword():
    assert rnaseq.group_of(PROBLEM, name="D").problem.names == ("A", "C", "D")


def test_a_groups_total_is_fixed_only_if_it_has_every_read(nested):
    part = rnaseq.group_of(PROBLEM, "A").problem
    assert not part.total_is_fixed
    assert not rnaseq.group_of(part, "A").problem.total_is_fixed
    assert rnaseq.group_of(nested, "A").problem.total_is_fixed
