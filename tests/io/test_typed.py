import pytest

from emcore import InputError
from emcore.io.typed import exons_matched, read_exon_lengths, read_number


@pytest.mark.parametrize(
    ("text", "value"), [("１，２００", 1200), ("12,345,678", 12345678), ("2,5", 2.5), ("0。5", 0.5), ("nan", None)]
)
def test_a_number(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    ("text", "lengths"),
    [("1,200", [1200]), ("240,140", [240, 140]), ("12,000; 80", [12000, 80]), ("240，140、90 50", [240, 140, 90, 50])],
)
def test_exon_lengths(text, lengths):
    assert read_exon_lengths(text, 9) == lengths


@pytest.mark.parametrize("text", ["240,1,200", "90, 12,500"])
def test_an_ambiguous_comma_is_named(text):
    with pytest.raises(InputError, match="thousands or part two exons"):
        read_exon_lengths(text, 9)


def test_exons_are_matched_by_length():
    assert exons_matched([100, 200, 100, 300], [100, 100, 300]) == [0, 2, 3]
    assert exons_matched([100, 300], [50, 100, 300]) == [None, 0, 1]
