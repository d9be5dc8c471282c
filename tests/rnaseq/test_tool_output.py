import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from emcore import InputError, rnaseq
from emcore.io import streams
from emcore.io.files import read_bytes

HOXC = Path(__file__).parent / "hoxc"


def uploads(run):
    return {path.name.removesuffix(".gz"): read_bytes(path) for path in (HOXC / run).rglob("*.*")}


def edited(run, name, old, new):
    files = uploads(run)
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def without(run, *names):
    return {name: data for name, data in uploads(run).items() if name not in names}


def cut(run, name, size):
    return uploads(run) | {name: uploads(run)[name][:-size]}


def same(a, b):
    fits = rnaseq.fit(a), rnaseq.fit(b)
    return a.names == b.names and fits[0].counts == approx(fits[1].counts) and a.tool.counts == approx(b.tool.counts)


@pytest.mark.parametrize(
    ("run", "updates"), [("kallisto_single", 53), ("kallisto_bus", 53), ("salmon_plain", 100), ("salmon_weights", 100)]
)
def test_plain_em_reproduces_the_tool_and_fit_does_better(run, updates):
    problem = rnaseq.read_run(HOXC / run)
    theirs = problem.tool.counts
    assert (problem.tool.name, len(problem.names)) == (run.split("_")[0], 14)
    assert problem.effective_lengths[0] == approx(1875 if "kallisto" in run else 1874)
    assert rnaseq.trace(problem, max_iter=updates, tol=0).params[-1].alpha * problem.n_reads == approx(theirs, abs=0.01)
    assert rnaseq.fit(problem).log_likelihood > rnaseq.log_likelihood(problem, theirs / theirs.sum())
    assert same(rnaseq.read_run(uploads(run)), problem)


def test_the_reason_fits_the_run():
    default, weights = (rnaseq.read_run(HOXC / run).tool.reason for run in ("salmon_default", "salmon_weights"))
    assert "It used variational Bayes" in default and "--dumpEqWeights" in default
    assert "1%" in weights and "Bayes" not in weights and "--dumpEqWeights" not in weights
    assert "Unless" in rnaseq.read_run(without("salmon_weights", "meta_info.json")).tool.reason
    filtered = rnaseq.read_run(edited("kallisto_bus", "abundance.tsv", b"\t4159\t", b"\t4000\t"))
    assert "add up to 9,109 reads, and the classes hold 9,268" in filtered.tool.reason


def test_a_group_keeps_the_tools_counts():
    group = rnaseq.group_of(rnaseq.read_run(HOXC / "kallisto_bus"), "ENST00000282507.7")
    assert group.problem.tool.counts.tolist() == [193.197, 1479.59, 83.2115]


def test_files_as_people_save_them():
    files = uploads("salmon_weights")
    table = files["quant.sf"].replace(b"\t", b";").replace(b".", b",")
    for name in rnaseq.read_run(files).names:
        table = table.replace(name.replace(".", ",").encode(), name.encode())
    resaved = {
        "sample1_quant (1).sf": table,
        "aux_info\\eq_classes.txt.gz": gzip.compress(files["eq_classes.txt"].replace(b"\n", b"\r\n")),
        "._quant.sf": b"\0",
        "notes.pdf": b"%PDF-",
    }
    assert same(rnaseq.read_run(resaved), rnaseq.read_run(files))


def matrix_run(samples):
    files = without("kallisto_bus", "output.bus")
    counts = np.loadtxt(HOXC / "kallisto_single/pseudoalignments.tsv", dtype=int)
    lines = [f"{s + 1} {i + 1} {n}\n" for s in range(samples) for i, n in counts]
    head = f"%%MatrixMarket matrix coordinate real general\n{samples} 20 {len(lines)}\n"
    return files | {"matrix.tcc.mtx": (head + "".join(lines)).encode()}


def test_batch_output_and_unsorted_lanes():
    files = uploads("kallisto_bus")
    counts = np.loadtxt(HOXC / "kallisto_single/pseudoalignments.tsv", dtype=int)
    records = [struct.pack("<QQiIQ", read % 2, 0, i, 1, 0) for i, n in counts[::-1] for read in range(n)]
    lanes = files | {"output.bus": files["output.bus"][:49] + b"".join(records)}
    assert same(rnaseq.read_run(lanes), rnaseq.read_run(files))
    assert same(rnaseq.read_run(matrix_run(1)), rnaseq.read_run(files))


@pytest.mark.parametrize("name", ["output.s.bus", "sorted.bus.gz"])
def test_a_sorted_bus_file_of_any_name_is_read_in_blocks_with_its_counts(name, monkeypatch):
    files = uploads("kallisto_bus")
    expected = rnaseq.read_run(files)
    counts = np.loadtxt(HOXC / "kallisto_single/pseudoalignments.tsv", dtype=int)
    bus = files.pop("output.bus")[:49] + b"".join(struct.pack("<QQiIQ", 0, 2**64 - 1, i, n, 0) for i, n in counts)
    monkeypatch.setattr(streams, "BLOCK", 70)
    problem = rnaseq.read_run(files | {name: gzip.compress(bus) if name.endswith("gz") else bus})
    assert problem.counts.tolist() == expected.counts.tolist() and same(problem, expected)


def test_a_sorted_copy_beside_the_bus_file_is_not_counted_twice():
    files = uploads("kallisto_bus")
    assert rnaseq.read_run(files | {"output.s.bus": files["output.bus"]}).n_reads == 9268


def salmon(counts, names, *classes, effective=None):
    rows = (f"{name}\t1200\t{(effective or {}).get(name, 1000)}\t0\t{n}\n" for name, n in counts.items())
    quant = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(rows)
    listing = "\n".join([str(len(names)), str(len(classes)), *names, *classes]).replace(" ", "\t")
    return {"quant.sf": quant.encode(), "eq_classes.txt": listing.encode()}


def fitted(files):
    fit = rnaseq.fit(rnaseq.read_run(files))
    assert not fit.ridges
    return dict(zip(fit.names, fit.counts.round(2), strict=True))


@pytest.mark.parametrize("names", ["ABdS", "ABSd", "dABS"])
def test_decoys_that_only_the_class_file_names(names):
    counts, (a, b) = {"A": 75, "B": 25, "S": 0}, map(names.index, "AB")
    files = salmon(counts, names, f"1 {a} 30", f"2 {a} {b} 60", f"1 {b} 10")
    assert fitted(files | {"meta_info.json": b'{"num_valid_targets": 3}'}) == counts


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("ABCDEFGH", ["2 6 5 30", "4 6 7 2 2 60", "2 7 5 10"]),
        ("GH", ["2 0 5 30", "4 0 1 2 2 60", "2 1 5 10"]),
        ("GH", ["2 0 9 30", "4 0 1 4 4 60", "2 1 9 10"]),
        ("ABCDEFGH", ["2 6 5 1 30", "4 6 7 2 2 0.5 0.5 60", "2 7 5 1 10"]),
    ],
)
def test_range_bins_are_not_transcripts(names, classes):
    counts = dict.fromkeys(names, 0) | {"G": 75, "H": 25}
    assert fitted(salmon(counts, names, *classes)) == counts


@pytest.mark.parametrize(
    ("counts", "members"), [({"A": 30, "F": 30}, "0 5"), ({"A": 60}, "0 1"), ({"B": 30, "A": 30}, "1 0")]
)
def test_classes_of_even_size_need_not_hold_bins(counts, members):
    problem = rnaseq.read_run(salmon(dict.fromkeys("ABCDEF", 0) | counts, "ABCDEF", f"2 {members} 60"))
    assert problem.weights.nnz == 2


def test_a_spreadsheets_total_is_not_a_transcript():
    files = salmon({"A": 5, "B": 2, "Total": 7}, "AB", "1 0 5", "1 1 2")
    assert fitted(files) == {"A": 5, "B": 2}
    assert "Total, adds up the others" in rnaseq.read_run(files).notices[0]


def test_an_effective_length_of_0_is_left_out_by_name():
    files = salmon({"B": 0, "A": 7}, "BA", "1 1 5", "2 0 1 2", effective={"B": 0})
    assert fitted(files) == {"A": 7}
    assert rnaseq.read_run(files).notices == ("Left out for having an effective length of 0: B.",)


@pytest.mark.parametrize("nothing", [b"", gzip.compress(b"", mtime=0)])
@pytest.mark.parametrize("name", ["eq_classes.txt", "quant.sf", "matrix.ec", "output.bus", "pseudoalignments.tsv"])
def test_an_empty_file_is_called_empty(name, nothing):
    files = next(files for files in map(uploads, (SALMON, BUS, PSEUDO)) if name in files)
    with pytest.raises(InputError, match=f"In {name}: It is empty"):
        rnaseq.read_run(files | {name: nothing})


@pytest.mark.parametrize(
    "body", ["1 20 2\n1 1 5", "1 20 1\n1 21 5", "1 20 1\n1 1 -5", "1 20 99999999999\n", "1 20 1\n1 1 x"]
)
def test_a_damaged_matrix(body):
    matrix = f"%%MatrixMarket matrix coordinate real general\n{body}".encode()
    with pytest.raises(InputError, match="damaged"):
        rnaseq.read_run(matrix_run(1) | {"matrix.tcc.mtx": matrix})


SALMON, BUS, PSEUDO = "salmon_plain", "kallisto_bus", "kallisto_single"
REFUSED = {
    "is not a folder": HOXC / "LICENSE",
    "no salmon or kallisto run": HOXC,
    "eq_classes.txt is missing.*--dumpEq": without(SALMON, "eq_classes.txt"),
    "quant.sf is missing": without(SALMON, "quant.sf"),
    "abundance.tsv is missing": without(BUS, "abundance.tsv"),
    "matrix.ec is missing": without(BUS, "matrix.ec"),
    "pseudoalignments.ec is missing": without(PSEUDO, "pseudoalignments.ec"),
    "kallisto quant does not write": without(BUS, "matrix.ec", "output.bus"),
    "from salmon and abundance.tsv from kallisto": uploads(SALMON) | uploads(BUS),
    "more than one quant.sf": uploads(SALMON) | {"b/quant.sf": b""},
    "one has X0513300.5 where": edited(SALMON, "quant.sf", b"ENST0000051", b"X051"),
    "one has 14 transcripts and the other 13": cut(BUS, "transcripts.txt", 18),
    "reads and the other": edited(SALMON, "eq_classes.txt", b"\t962\n", b"\t1962\n"),
    "only 54 can fit": edited(BUS, "abundance.tsv", b"\t54\t", b"\t540\t"),
    "different numbers of classes": cut(BUS, "matrix.ec", 7),
    "more transcripts": edited(BUS, "matrix.ec", b"6,12", b"6,14"),
    "several samples": matrix_run(2),
    "In output.bus: It is cut short": cut(BUS, "output.bus", 5),
    "not a plain BUS": uploads(BUS) | {"output.bus": b"hello"},
    "In eq_classes.txt: It is cut short": cut(SALMON, "eq_classes.txt", 20),
    "text where": edited(PSEUDO, "pseudoalignments.tsv", b"225", b"many"),
    "In meta_info.json": cut(SALMON, "meta_info.json", 9),
    "no column EffectiveLength": edited(SALMON, "quant.sf", b"EffectiveLength", b"Size"),
    "effective length of 0": edited(BUS, "abundance.tsv", b"\t1875\t", b"\t0\t"),
    "number is needed": edited(BUS, "abundance.tsv", b"\t1875\t", b"\tnan\t"),
    "used twice": edited(BUS, "abundance.tsv", b"513300.5", b"282507.7"),
    "kallisto bus -x bulk": without(BUS, "output.bus"),
    "more than one BUS": without(BUS, "output.bus") | {"a.bus": b"", "b.bus": b""},
    "empty of classes": salmon({"A": 0}, "A"),
    "one has 1 transcripts and the other 2": salmon({"A": 5}, "AB", "1 0 5", "1 1 1"),
    "counts no reads": cut(BUS, "output.bus", 640),
}


@pytest.mark.parametrize("message", REFUSED)
def test_the_message_names_the_cause(message):
    with pytest.raises(InputError, match=message):
        rnaseq.read_run(REFUSED[message])
