from pytest import approx

from emcore import rnaseq


def test_with_unique_reads(steered):
    assert {shortcut.name: shortcut.alpha[0] for shortcut in rnaseq.shortcuts(steered())} == approx(
        {"Drop shared reads": 0.75, "Split evenly": 0.6, "Winner takes all": 0.9, "Ignore length": 0.75}
    )


def test_a_nested_transcript(nested):
    dropped, even, winner, blind = rnaseq.shortcuts(nested)
    assert (dropped.alpha[0], winner.alpha[0], blind.rho[0]) == (0, 0, 0)
    assert even.rho == approx([0.5, 0.5])


def test_without_unique_reads():
    dropped, _, winner, _ = rnaseq.shortcuts(rnaseq.Problem.from_matrix([[1, 1]], [100, 400], 1))
    assert "none here" in dropped.note
    assert winner.alpha == approx([0.5, 0.5])


def test_each_gives_shares(any_problem):
    for shortcut in rnaseq.shortcuts(any_problem):
        assert (shortcut.alpha.sum(), shortcut.rho.sum()) == approx((1, 1))
