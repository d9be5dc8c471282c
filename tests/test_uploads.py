import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from emcore import InputError, limits, links, rnaseq, runs, speaking
from emcore.io import packing
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.runs import stage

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
    run = runs.run_of(links.from_link(links.to_link(RnaSeqScenario(data=whole.group(1)))))
    assert np.allclose(rnaseq.fit(run.problem).counts, whole.fit.counts[:2], atol=1e-3)
    assert "t2: 25.00 reads at the maximum; salmon reports 30.00." in " ".join(stage(run).notes)


def test_a_transcript_without_reads_says_so(whole):
    with pytest.raises(InputError, match="No read fits"):
        runs.run_of(RnaSeqScenario(data=whole.group(3)))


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
    assert runs.run_of(RnaSeqScenario(data=data)).trace.params[-1].rho == pytest.approx([0.5, 0.5], abs=1e-4)


def exon(transcript, attributes="", chromosome="c"):
    return f'{chromosome}\tx\texon\t1\t200\t.\t+\t.\ttranscript_id "{transcript}"; {attributes}\n'


GTF = (
    exon("t1", 'gene_name "TP53"; transcript_name "TP53-201";')
    + exon("t2", 'gene_name "TP53"; transcript_name "p47";')
    + exon("t10", 'gene_name "TP53BP1";')
    + exon("idle")
)


def run_with(gtf, quant=QUANT, classes=CLASSES):
    files = {"quant.sf": quant.encode(), "eq_classes.txt": classes.encode()}
    return uploads.load("run", files, gtf.encode(), lambda _: None)


def test_a_gtf_gives_names_to_search_by_and_to_show():
    whole = run_with(GTF)
    assert (whole.matches("tp53"), whole.matches("P47"), whole.matches("bp1")) == ([0, 1, 2], [1], [2])
    labels = ["TP53-201 t1 (75.0 reads)", "TP53 p47 t2 (25.0 reads)", "TP53BP1 t10 (500.0 reads)", "idle (no reads)"]
    assert [whole.label(k) for k in range(4)] == labels
    assert [whole.has_reads(k) for k in range(4)] == [True, True, True, False]
    assert whole.notices == ()


@pytest.mark.parametrize(
    ("gtf", "notice"),
    [
        (">a\nACGT", "could not be used.*no exon lines"),
        (exon("other"), "None of the transcripts"),
        (exon("t1") + exon("t2"), "no exons for t10 and idle"),
        (GTF + exon("t1", chromosome="Y"), "puts t1 on more than one chromosome"),
    ],
)
def test_trouble_with_a_gtf_is_a_notice_and_keeps_the_fit(gtf, notice):
    whole = run_with(gtf)
    assert whole.fit.counts == pytest.approx([75, 25, 500, 0], abs=1e-3)
    assert re.search(notice, whole.notices[0])


@pytest.mark.parametrize(
    "gtf", [">a\nACGT", "%PDF-1.4", "1\t.\texon\t1\t9\t.\t+\t.\tID=a", exon("other"), exon("t1") + exon("t2")]
)
def test_an_upload_is_stored_alike_in_both_languages_and_shown_in_either(gtf):
    whole = run_with(gtf)
    with speaking("zh"):
        assert run_with(gtf).to_bytes() == whole.to_bytes()
        back = uploads.Transcriptome.from_bytes(whole.to_bytes())
        [chinese] = back.notices
    assert back.notices == whole.notices and not re.search("[a-z]{2} [a-z]{2}|。 ", chinese)


def test_too_large_a_file_is_told_how_to_shrink(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 1000)
    assert "exon lines" in run_with(GTF * 9).notices[0]
    with pytest.raises(InputError, match="bustools sort"):
        uploads.load("run", {"output.bus": bytes(1001)}, None, lambda _: None)


def examples(kind):
    if kind == "annotated":
        return run_with(GTF)
    if kind == "table":
        table = "read," + ",".join(f"α{k}" for k in range(13)) + "\nr1" + ",1" * 13 + "\nr2,1,1" + ",0" * 11
        return uploads.load("table", {"table": table.encode()}, None, lambda _: None)
    files = {path.name: path.read_bytes() for path in (Path(__file__).parent / "rnaseq/hoxc" / kind).rglob("*.*")}
    return uploads.load("run", files, None, lambda _: None)


@pytest.mark.parametrize("kind", ["annotated", "table", "salmon_weights", "kallisto_bus"])
def test_bytes_restore_everything_without_a_fit(kind, monkeypatch):
    whole = examples(kind)
    data = whole.to_bytes()
    assert examples(kind).to_bytes() == data
    monkeypatch.delattr(rnaseq, "fit")
    back = uploads.Transcriptome.from_bytes(data)
    assert (back.to_bytes(), back.quant_sf(), back.notices) == (data, whole.quant_sf(), whole.notices)
    assert all((back.group(k), back.label(k)) == (whole.group(k), whole.label(k)) for k in whole.matches(""))


def test_only_its_own_transcripts_annotation_is_kept():
    assert run_with(exon("other", 'gene_name "X";') + GTF).to_bytes() == run_with(GTF).to_bytes()


def test_damaged_bytes_are_refused():
    data = run_with(GTF).to_bytes()
    facts, arrays = packing.unpack(data, uploads.STORED_ARRAYS)
    wrong = [{name: array[:-1]} for name, array in arrays.items() if array.size]
    wrong += [{"members": arrays["members"] + 9}, {"fitted": arrays["fitted"] * np.nan}]
    repacked = [packing.pack(facts, arrays | change, uploads.STORED_ARRAYS) for change in wrong]
    for damaged in [b"", b"hello", data[:-1], data + b"x", data[:50] + bytes(9) + data[59:], *repacked]:
        with pytest.raises(InputError, match="damaged"):
            uploads.Transcriptome.from_bytes(damaged)


def test_nbytes_is_the_memory_held():
    names = [f"ENST{k:011}.1|ENSG{k:011}.1|-|-|G{k}-201|G{k}|200|" for k in range(3000)]
    quant = QUANT.split("\n")[0] + "\n" + "".join(f"{name}\t200\t100\t1\t5\n" for name in names)
    classes = "3000\n3000\n" + "\n".join(names) + "".join(f"\n1\t{k}\t5" for k in range(3000))
    data = run_with("".join(exon(name.split("|")[0]) for name in names), quant, classes).to_bytes()
    tracemalloc.start()
    whole = uploads.Transcriptome.from_bytes(data)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert whole.nbytes == pytest.approx(held, rel=0.15)
