import io
from dataclasses import replace

import numpy as np
import pytest
from Bio import motifs
from Bio.Seq import reverse_complement

from emcore import InputError, motif
from emcore.io.spreadsheets import read_cells
from emcore.motif.sequences import DNA, PROTEIN, RNA, encode


def fitted(alphabet=DNA, both_strands=False, **options):
    planted = motif.plant(12, 40, 10, 1, seed=3, alphabet=alphabet, both_strands=both_strands)
    sequences = replace(planted.sequences, names=("=1+1", "<b>x</b>", *planted.sequences.names[2:]))
    size = len(alphabet)
    start = motif.Params(np.eye(size)[encode(planted.consensus, alphabet)] + 0.05, np.ones(size))
    return planted, motif.trace(sequences, start, both_strands=both_strands, **{"max_iter": 20, **options})


def matrix(read_back):
    return np.array([read_back.counts[letter] for letter in read_back.alphabet]).T


@pytest.mark.parametrize("alphabet", [DNA, RNA])
@pytest.mark.parametrize("options", [{}, {"model": "zoops"}, {"model": "tcm"}, {"hard": True}, {"max_iter": 0}])
def test_meme_and_jaspar_read_back(alphabet, options):
    planted, run = fitted(alphabet, **options)
    params, nsites = run.params[-1], motif.sites_tsv(run).count("\n") - 1
    assert nsites == 12 or options == {"model": "tcm"}  # which may add a chance site
    meme = motifs.read(io.StringIO(motif.to_meme(run)), "minimal")
    assert (meme.name, meme.alphabet, meme.num_occurrences) == (planted.consensus, alphabet, nsites)
    np.testing.assert_allclose(matrix(meme), nsites * params.pwm, atol=0.5001)  # Biopython rounds to whole counts
    np.testing.assert_allclose([meme.background[letter] for letter in alphabet], params.background, atol=1e-5)
    jaspar = motifs.read(io.StringIO(motif.to_jaspar(run)), "jaspar")
    assert jaspar.consensus == planted.consensus.replace("U", "T")
    counts = matrix(jaspar)
    assert (counts % 1 == 0).all() and (counts.sum(axis=1) == nsites).all()
    assert np.abs(counts - nsites * params.pwm).max() <= 0.75  # the most that four shares can need
    assert "." not in motif.to_jaspar(run)


def test_strands_are_stated_for_dna():
    assert "strands: +\n" in motif.to_meme(fitted()[1])
    assert "strands: + -\n" in motif.to_meme(fitted(both_strands=True)[1])


def test_protein():
    _, run = fitted(PROTEIN)
    head, rows = motif.to_meme(run).split("alength= 20 w= 10 nsites= 12\n")
    assert f"ALPHABET= {PROTEIN}" in head and "strands" not in head
    np.testing.assert_allclose(np.loadtxt(io.StringIO(rows)), run.params[-1].pwm, atol=1e-6)
    with pytest.raises(InputError, match="only DNA and RNA"):
        motif.to_jaspar(run)


def test_sites_can_be_cut_out_by_their_coordinates():
    planted, run = fitted(both_strands=True)
    text = motif.sites_tsv(run)
    assert "\n'=1+1\t" in text
    table, sequences = read_cells(text.encode()), run.model.windows.sequences
    assert table.header[1:3] == ("forward_start_1based", "forward_end_inclusive")
    assert {site.strand for site in planted.sites} == {"+", "-"}
    for site, (name, start, end, strand, word, *_) in zip(planted.sites, table.rows, strict=True):
        assert (sequences.names.index(name), int(start) - 1, strand) == site
        forward = sequences.letters[site.sequence][int(start) - 1 : int(end)]
        assert word == (forward if strand == "+" else reverse_complement(forward))
    params, codes = run.params[-1], encode(table.rows[0][4], DNA)
    probability, bits = table.numbers([5, 6])[0]
    assert 0.5 < probability <= 1
    assert bits == pytest.approx(np.log2(params.pwm[range(10), codes] / params.background[codes]).sum(), abs=1e-4)


def test_a_motif_without_sites_is_still_a_motif():
    start = motif.Params(np.eye(4)[[0, 0, 0]], np.ones(4))
    run = motif.trace(motif.Sequences.of(["CCGGCC"]), start, "zoops", max_iter=0)
    assert motif.sites_tsv(run).count("\n") == 1
    assert motifs.read(io.StringIO(motif.to_meme(run)), "minimal").consensus == "AAA"
