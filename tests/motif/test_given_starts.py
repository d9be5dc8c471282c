"""A PWM, a background and sites, as people write them."""

import numpy as np
import pytest

from emcore import InputError, motif
from emcore.motif import starts
from emcore.motif.io.matrices import written_pwm
from emcore.motif.io.sites import read_sites, written_sites
from emcore.motif.sequences import PROTEIN

PWM = np.array([[0.1, 0.4, 0.3, 0.2], [0.5, 0.2, 0.1, 0.2], [0.2, 0.1, 0.6, 0.1]])
THREE = motif.Sequences.of(["ACAGCA", "AGGCAG", "TCAGTC"])
ROWS = "A .1 .5 .2\nC .4 .2 .1\nG .3 .1 .6\nT .2 .2 .1"
MEME = """MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n\nBackground letter frequencies (from 3 files):
A 0.3 C 0.2 G 0.2 T 0.3\n\nMOTIF one\nletter-probability matrix: alength= 4 w= 3 nsites= 3 E= 1e-9
 0.1 0.4 0.3 0.2\n 0.5 0.2 0.1 0.2\n 0.2 0.1 0.6 0.1\nURL none\n"""
JASPAR = ">MA0001.1 one\nA [ 1 5 2 ]\nC [4 2 1]\nG  [ 3 1 6 ]\nT [ 2 2 1 ]\n"
FORMS = [
    ROWS,
    "Homework 2: the PWM\n\n   1 2 3\nt: 0.2 0.2 0.1\nc: 0.4 0.2 0.1\na: 0.1 0.5 0.2\ng: 0.3 0.1 0.6 # rare",
    ROWS.replace("T", "U").replace(" .", "\t0,"),
    ROWS.replace(" .", ";0,"),
    ROWS.replace(" .", ",0."),
    ROWS.replace(" .", "，0。"),
    '"A","0,1","0,5","0,2"\n"C","0,4","0,2","0,1"\n"G","0,3","0,1","0,6"\n"T","0,2","0,2","0,1"',
    "A,1,5,2\nC,4,2,1\nG,3,1,6\nT,2,2,1",
    "A 10% 50% 20%\nC 40% 20% 10%\nG 30% 10% 60%\nT 20% 20% 10%",
    "A 1/10 1/2 1/5\nC 2/5 1/5 1/10\nG 3/10 1/10 3/5\nT 1/5 1/5 1/10",
    "| | 1 | 2 | 3 |\n|---|---|---|---|\n|**A**|1|5|2|\n| C | 4 | 2 | 1 |\n| G | 3 | 1 | 6 |\n| T | 2 | 2 | 1 |",
    r"\begin{tabular}{c|ccc} A & .1 & .5 & .2 \\ C & .4 & .2 & .1 \\ \hline G & .3 & .1 & .6 \\ T & .2 & .2 & .1",
    "{'A': [1, 5, 2], 'C': [4, 2, 1], 'G': [3, 1, 6], 'T': [2, 2, 1]}",
    "1 5 2\n4 2 1\n3 1 6\n2 2 1",
    "1 2 3\n.1 .5 .2\n.4 .2 .1\n.3 .1 .6\n.2 .2 .1",
    "(.1, .4, .3, .2), (.5, .2, .1, .2), (.2, .1, .6, .1)",
    "np.array([[0.1, 0.4, 0.3, 0.2],\n  [0.5, 0.2, 0.1, 0.2],\n  [0.2, 0.1, 0.6, 0.1]])",
    "A C T G\n1 4 2 3\n5 2 2 1\n2 1 1 6",
    "position,A,C,G,T\n1,.1,.4,.3,.2\n2,.5,.2,.1,.2\n3,.2,.1,.6,.1",
    ",A,C,G,T\npos1,1,4,3,2\npos2,5,2,1,2\npos3,2,1,6,1",
    "ID one\nP0 A C G T\n01 1 4 3 2 C\n02 5 2 1 2 A\n03 2 1 6 1 G\nXX\n//",
    "A 1,000 5 2\nC 4,000 2 1\nG 3,000 1 6\nT 2,000 2 1",
    "T,G,C,A,position\n2,3,4,1,1\n2,1,2,5,2\n1,6,1,2,3",
    "pos A C G T\n1 1 4 3 2\n2 5 2 1 2\n3 2 1 6 1\nTotal 8 7 10 5",
    "base first second third sum\nA 1 5 2 8\nC 4 2 1 7\nG 3 1 6 10\nT 2 2 1 5\nTotal 10 10 10 30",
    JASPAR,
    ">one\n1 5 2\n4 2 1\n3 1 6\n2 2 1",
    "letter-probability matrix:\n.1 .4 .3 .2\n.5 .2 .1 .2\n.2 .1 .6 .1",
]
WITH_BACKGROUND = [
    MEME,
    MEME.replace(" ", "\N{NO-BREAK SPACE}"),
    MEME.replace("\nMOTIF one", "Background model order: 0\n" + "site 12 1e-9 ACGT\n" * 9000).replace(
        "URL none", "-" * 80
    ),
    "  bg 1 2 3\nA .3 .1 .5 .2\nC .2 .4 .2 .1\nG .2 .3 .1 .6\nT .3 .2 .2 .1",
    "  1 2 3 background\nA .1 .5 .2 .3\nC .4 .2 .1 .2\nG .3 .1 .6 .2\nT .2 .2 .1 .3",
    "A C G T\nbg 3 2 2 3\n1 1 4 3 2\n2 5 2 1 2\n3 2 1 6 1",
    f"{ROWS}\nBackground: A=0.3, T=0.3, C=0.2, G=0.2",
    "background .3 .2 .2 .3\n.1 .4 .3 .2\n.5 .2 .1 .2\n.2 .1 .6 .1",
    written_pwm(PWM, [0.3, 0.2, 0.2, 0.3], "ACGT"),
]


@pytest.mark.parametrize("text", FORMS + WITH_BACKGROUND, ids=lambda text: text[:30])
def test_every_form_gives_the_same_pwm(text):
    matrix = motif.read_pwm(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert matrix.pwm == pytest.approx(PWM) and matrix.motifs == 1
    assert matrix.background is None if text in FORMS else matrix.background == pytest.approx([0.3, 0.2, 0.2, 0.3])


@pytest.mark.parametrize(
    "text", ["  0 1 2\nA .1 .5 .2\nC .4 .2 .1\nG .3 .1 .6\nT .2 .2 .1", ",A,C,G,T\n0,1,4,3,2\n1,5,2,1,2"]
)
def test_a_column_0_could_be_the_background_or_the_first_position(text):
    with pytest.raises(InputError, match=r"numbered 0.*bg"):
        motif.read_pwm(text.encode())


def test_a_square_table_is_read_by_its_totals():
    square = np.vstack([PWM, [0.7, 0.1, 0.1, 0.1]])
    for table in (square, square.T, square * 20, square.T * 20):
        assert motif.read_pwm(str(table).encode()).pwm == pytest.approx(square)


def test_the_first_of_several_motifs_is_taken():
    for text in (JASPAR + JASPAR.replace("5", "9"), MEME + MEME[MEME.index("MOTIF") :].replace("0.5", "0.9")):
        assert (matrix := motif.read_pwm(text.encode())).motifs == 2 and matrix.pwm == pytest.approx(PWM)


@pytest.mark.parametrize("alphabet", ["ACGT", "ACGU", PROTEIN])
def test_an_exported_motif_comes_back(alphabet):
    run = motif.gibbs(motif.plant(6, 20, 4, 0, seed=1, alphabet=alphabet).sequences, 4, draws=6)
    matrix = motif.read_pwm(motif.to_meme(run).encode(), alphabet)
    assert np.vstack([matrix.background, matrix.pwm]) == pytest.approx(run.params[-1].table(), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no table of numbers"),
        ("GATTACA", "no table of numbers"),
        (".7 .1 .1 .1\n.1 .1 .7 .1\n.1 .1 .1 .7\n.1 .7 .1 .1", "rows could be letters or positions"),
        ("1 2 3 4\n1 5 2 1\n4 2 1 1\n3 1 6 1\n2 2 1 7", "counts, or number the positions"),
        ("pos,A,C,G,T\n1,9,4,3,\n2,5,2,1,", "After its position"),
        ("A C G T\n1 4 3 2\n#DIV/0! 2 1 2", "Line 3 needs 4 numbers"),
        ("1" * 90_000, "too long for a number"),
        ("A 1.200 5\nC 4 2.500\nG 3 1\nT 2 2", "thousands or decimals"),
        ("1 2 3\n4 5 6", "2 × 3"),
        (ROWS.replace(".6", ".7"), "Column 3 of the PWM adds up to 1.1"),
        (ROWS.replace(".6", "-.6"), "Line 3 has -.6.*log-odds"),
        (ROWS.replace(".6", "O.6"), "line 3, “O.6”"),
        (ROWS.replace(" .6", ""), "line 1 has 3 numbers, and line 3 has 2"),
        (ROWS.replace("G", "C"), "no numbers: G"),
        (f"{ROWS}\n{ROWS}", "A is given twice"),
        (f"{ROWS}\n.25 .25 .25", "Line 5 has numbers but no letter"),
        ("A 1 0\nC 1 0\nG 0 0\nT 0 0", "Column 2 of the PWM adds up to 0"),
        ("A C G T\n1 4 3 2\n5 2 1", "Line 3 needs 4 numbers"),
        (MEME.replace("w= 3", "w= 5"), "w= 5"),
        (MEME.replace("= ACGT", f"= {PROTEIN}"), "alphabet"),
        ("\n".join(f"{c}{' 1' * 101}" for c in "ACGT"), "at most 100"),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_pwm_gets_its_cause_named(text, cause):
    with pytest.raises(InputError, match=cause):
        motif.read_pwm(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        ".3 .2 .2 .3",
        "0,3; 0,2; 0,2; 0,3",
        "3,2,2,3",
        "A T G C\n30% 30% 20% 20%",
        "a=.3 u=.3 c=.2 g=.2",
        "A 0,3 C 0,2 G 0,2 T 0,3",
        "P(A) = 0.3, P(T) = 0.3, P(C) = 0.2, P(G) = 0.2",
    ],
)
def test_every_form_gives_the_same_background(text):
    assert motif.read_background(text.encode()) == pytest.approx([0.3, 0.2, 0.2, 0.3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [(".3 .2 .5", "has 3"), (".3 .3 .3 .3", "1.2"), (".5 0 0 .5", "above 0"), ("A .5 T .5", "C and G")],
)
def test_a_doubtful_background_gets_its_cause_named(text, cause):
    with pytest.raises(InputError, match=cause):
        motif.read_background(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "2, 4-, 2",
        "2\n4 −\n2",
        "[2, 4-, 2]",
        "seq1 2\nseq2 4 -\nseq3: 2",
        "sequence\tstart\tend\tstrand\nseq1\t2\t4\t+\nseq2\t4\t6\t-\nseq3\t2\t4\t+",
    ],
)
def test_every_form_gives_the_same_sites(text):
    sites = read_sites(text, THREE)
    assert sites == (motif.Site(0, 1), motif.Site(1, 3, "-"), motif.Site(2, 1))
    assert all(read_sites(written_sites(some, THREE), THREE) == some for some in (sites, sites[1:]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2", "positions, 2, is not the number of sequences, 3"),
        ("0 1 2", "count from 1"),
        ("seq9 1", "not the name"),
        ("seq1 1.5", "not a position"),
        ("1 5 1", "Sequence 2 has no window .* position 5"),
        ("1 1- 1", "both strands"),
    ],
)
def test_doubtful_sites_get_their_cause_named(text, cause):
    with pytest.raises(InputError, match=cause):
        starts.from_sites(motif.MotifModel(motif.Windows.of(THREE, 3)), read_sites(text, THREE))


def test_starts_from_sites_and_from_a_weighted_word():
    model = motif.MotifModel(motif.Windows.of(THREE, 3), "zoops")
    start = starts.from_sites(model, read_sites("2 4 2", THREE))  # CAG three times
    assert start.pwm[0] * 7 == pytest.approx([1, 4, 1, 1]) and start.rate == 0.5
    assert start.background * 13 == pytest.approx([4, 3, 3, 3])
    assert starts.from_word(model, "CAG", 0.7).pwm[0] == pytest.approx([0.1, 0.7, 0.1, 0.1])
    with pytest.raises(InputError, match=r"above 0\.25"):
        starts.from_word(model, "CAG", 0.2)


def test_a_given_background_can_stay_and_log_l_can_stop_a_run():
    start = motif.Params(PWM, np.array([3, 2, 2, 3]))
    run = motif.trace(THREE, start, tol=1e-3, hold_background=True, until="likelihood")
    assert all(params.background == pytest.approx([0.3, 0.2, 0.2, 0.3]) for params in run.params)
    changes = np.abs(np.diff(run.objective - [run.model.prior(params) for params in run.params]))
    assert run.converged and changes[-1] < 1e-3 <= changes[:-1].min() and (np.diff(run.objective) > 0).all()
