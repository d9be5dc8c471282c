import numpy as np
import pytest

from emcore import InputError, limits, motif
from emcore.motif.sequences import DNA, PROTEIN, RNA, encode

PEPTIDE = "MKVLAAGIVGLLLAQPEFSHRTDEWYNCMKV"


def read(text):
    return motif.read_sequences(text.encode())


def run(sequences):
    start = motif.Params(np.eye(4)[encode("GATT", DNA)] + 0.2, np.ones(4))
    trace = motif.trace(sequences, start, max_iter=5)
    return trace, trace.model.site_model.sites(trace.hidden(trace.steps[-1]))


def test_a_clean_file_has_no_notices():
    assert read(">a x\nACGT\n>b\nGGTA\n") == motif.Sequences(("a", "b"), ("ACGT", "GGTA"))


def test_u_for_t_changes_only_the_spelling():
    text = ">a\nCCGATTACA\n>b\nTGATTCGC\n"
    dna, rna = read(text), read(text.replace("T", "u"))
    assert (rna.letters, rna.alphabet, dna.alphabet) == (dna.letters, RNA, DNA)
    (dna_run, dna_sites), (rna_run, rna_sites) = run(dna), run(rna)
    assert (rna_run.params[-1].pwm == dna_run.params[-1].pwm).all() and rna_sites == dna_sites
    assert rna_run.params[-1].consensus(rna.alphabet) == "GAUU"


@pytest.mark.parametrize(
    ("letters", "alphabet"),
    [
        ("ACGTRYKMAC", DNA),
        ("N" * 50 + "ACGT", DNA),
        ("ACGTACGTACGTE", DNA),
        ("ACGUUT", RNA),
        ("GSGKSTA\n>b\nGAGKSTT\n>c\nGTGKTTA", PROTEIN),
        ("ATATTTAATA", DNA),
        ("ACGTAC\n>b\nSequence unavailable", DNA),
        ("MKVGHWDS", PROTEIN),
        (PEPTIDE, PROTEIN),
    ],
)
def test_the_alphabet_is_recognised(letters, alphabet):
    assert read(f">a\n{letters}").alphabet == alphabet


def test_protein_loses_its_stop_and_keeps_its_u():
    sequences = read(f">a\n{PEPTIDE}U*")
    assert sequences.letters == (PEPTIDE + "U",) and sequences.codes[-1] == 20
    assert "protein" in sequences.notices[0] and "(U)" in sequences.notices[1]


def test_unusable_sequences_keep_their_place_and_get_no_site():
    sequences = read(">blank\nNNNNNN\n>a\nCRGATTACA\n>empty\n>short\nGA\n>b\nTGA-TTNGC\n")
    gaps, unknown, blank = sequences.notices
    assert "from b." in gaps and "(N, R)" in unknown and "blank and empty" in blank
    trace, sites = run(sequences)
    assert sites == (motif.Site(1, 2), motif.Site(4, 1))
    assert "short" in trace.model.windows.notices[0]


def test_names_become_distinct_without_taking_another_name():
    sequences = read("".join(f">{name}\nACGT\n" for name in ["a", "", "a", "a_2", "seq2", "a", "lcl|1", "lcl|2"]))
    assert sequences.names == ("a", "seq2_2", "a_3", "a_2", "seq2", "a_4", "lcl|1", "lcl|2")
    assert "empty name" in sequences.notices[0] and "a_3 and a_4" in sequences.notices[1]


def test_gencode_headers_are_shortened():
    sequences = read(">ENST1.2|ENSG1.1|-|-|X-201|X|4|\nACGT")
    assert sequences.names == ("ENST1.2",) and "shortened" in sequences.notices[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">a\nNNNN\n>b\nNN", "Every letter is N"),
        (f">a\n{'ACGT' * 99}\n>p\n{PEPTIDE}", "sequence p holds protein"),
        (f">a\n{'ACGT' * 9}\n>p\n{PEPTIDE * 9}", "sequence a holds DNA"),
        (f">a\n{'ACGT' * 99}\nEnd of file", "other text"),
        (">\nA\n" * (limits.SEQUENCES + 1), "at most 20,000 sequences"),
        (">a\n" + "A" * (limits.LETTERS + 1), "at most 5,000,000 letters"),
    ],
    ids=range(6),
)
def test_the_message_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_alphabet_can_be_set():
    for name, alphabet, letters in [("dna", DNA, "GATCA"), ("rna", RNA, "GATCA"), ("protein", PROTEIN, "GAUCA")]:
        sequences = motif.read_sequences(b">a\nGAUCA", alphabet=name)
        assert (sequences.alphabet, sequences.letters) == (alphabet, (letters,))
    assert motif.read_sequences(b">a\nTATAWAWR", alphabet="dna").alphabet == DNA
    for name, cause in [("dna", "not bases occur in p"), ("amino", "no alphabet")]:
        with pytest.raises(InputError, match=cause):
            motif.read_sequences(f">p\n{PEPTIDE}".encode(), alphabet=name)
