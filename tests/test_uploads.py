import numpy as np
import pytest

from emcore import InputError, links, rnaseq, runs, uploads
from emcore import scenario as sc
from emcore.teach.stage import stage

QUANT = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(
    f"{name}\t200\t100\t1\t{reads}\n" for name, reads in zip(("t1", "t2", "t10", "idle"), (70, 30, 500, 0), strict=True)
)
CLASSES = "4\n4\nt1\nt2\nt10\nidle\n1\t0\t30\n1\t1\t10\n2\t0\t1\t60\n1\t2\t500\n"


@pytest.fixture
def whole():
    return uploads.load("run", {"quant.sf": QUANT.encode(), "eq_classes.txt": CLASSES.encode()}, None, lambda _: None)


def test_the_search_puts_an_exact_name_first_and_then_shared_transcripts(whole):
    assert whole.matches("") == [0, 1, 2, 3]
    assert whole.matches(" T1") == [0, 2]
    assert whole.matches("x") == []


def test_a_group_gives_the_whole_fits_counts_and_the_tools_beside_them(whole):
    run = runs.run_of(links.from_link(links.to_link(sc.RnaSeq(data=whole.group(1)))))
    assert np.allclose(rnaseq.fit(run.problem).counts, whole.fit.counts[:2], atol=1e-3)
    assert "t2: 25.00 reads at the maximum; salmon reports 30.00." in " ".join(stage(run)["notes"])


def test_a_transcript_without_reads_says_so(whole):
    with pytest.raises(InputError, match="No read fits"):
        runs.run_of(sc.RnaSeq(data=whole.group(3)))


def test_a_gencode_name_is_short_on_screen_and_whole_in_the_search_and_the_export():
    full = "ENST01.2|ENSG01.5|-|-|GNB1-202|GNB1|1657|protein_coding|"
    files = {
        name: text.replace("t2", full).encode() for name, text in [("quant.sf", QUANT), ("eq_classes.txt", CLASSES)]
    }
    whole = uploads.load("run", files, None, lambda _: None)
    assert whole.matches("gnb1") == [1] and whole.label(1) == "GNB1-202 ENST01.2 (25.0 reads)"
    assert whole.group(1).names == ("t1", "ENST01.2")
    assert f"\n{full}\t" in whole.quant_sf()


def test_a_small_table_comes_back_editable():
    table = b"read,A,B,count\neffective length,100,400,\nr1,1,1,200\nr2,0,1,300\n"
    data = uploads.load("table", {"table": table}, None, lambda _: None)
    assert runs.run_of(sc.RnaSeq(data=data)).trace.params[-1].rho == pytest.approx([0.5, 0.5], abs=1e-4)
