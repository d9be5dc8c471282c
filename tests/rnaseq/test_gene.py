import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq

SKIPPING = {
    "names": ["full", "skip"],
    "exon_lengths": [100, 60, 100],
    "has_exon": [[1, 1, 1], [1, 0, 1]],
    "copies": [3, 1],
    "read_length": 30,
    "n_reads": 400,
}


def bases(blocks):
    return [position for start, end in blocks for position in range(start, end)]


@pytest.mark.parametrize("seed", range(8))
def test_a_read_fits_the_isoforms_that_spell_it(seed):
    random = np.random.default_rng(seed)
    has = random.random((4, 6)) < 0.6
    has[:, seed % 6] = True
    sizes = random.integers(3, 40, 6)
    sizes[seed % 6] = 30
    gene = rnaseq.simulate("ABCD", sizes, has, [1, 2, 3, 4], 25, 150, seed)
    y = (gene.problem.weights > 0).toarray()
    isoforms = ["".join(map(chr, bases(exons))) for exons in gene.exons]
    for read in range(150):
        letters = "".join(map(chr, bases(gene.read_blocks(read))))
        assert letters == isoforms[gene.origin[read]][gene.start[read] :][:25]
        assert y[gene.read_class[read]].tolist() == [letters in isoform for isoform in isoforms]
    assert gene.problem.counts.tolist() == np.bincount(gene.read_class).tolist()


def test_only_junction_reads_are_unique_to_the_skipping_isoform():
    gene = rnaseq.simulate(**SKIPPING)
    reads = np.flatnonzero(gene.read_class == gene.problem.class_names.index("skip"))
    assert reads.size
    for read in reads:
        (_, end), (start, _) = gene.read_blocks(read)
        assert (end, start) == (100, 160)


def test_a_seed_always_gives_the_same_reads():
    gene = rnaseq.simulate(**SKIPPING, seed=7)
    assert (gene.origin[:8].tolist(), gene.start[:8].tolist(), gene.problem.counts.tolist()) == (
        [0, 0, 0, 0, 1, 0, 0, 0],
        [186, 111, 81, 86, 167, 25, 205, 198],
        [261.0, 121.0, 18.0],
    )


def test_em_recovers_the_truth():
    gene = rnaseq.simulate(**SKIPPING | {"n_reads": 200_000})
    assert rnaseq.fit(gene.problem).rho == approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"has_exon": []}, "at least one exon"),
        ({"has_exon": [[1, 1, 1], [0, 0, 0]]}, "skip has no exon"),
        ({"has_exon": [[1, 1, 1], [1]]}, "equal length"),
        ({"exon_lengths": [100, 0, 100]}, "at least 1"),
        ({"exon_lengths": [100, None, 100]}, "filled in"),
        ({"copies": [1]}, "a copy number"),
        ({"copies": [0, 0]}, "no reads"),
        ({"n_reads": 10**9}, "at most"),
        ({"read_length": 201}, "longer than transcript skip"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        rnaseq.simulate(**SKIPPING | change)
