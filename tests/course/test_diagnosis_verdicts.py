"""What “Check my code” may conclude. The students' programs here are written apart from emcore, each with one slip."""

from dataclasses import replace

import numpy as np
import pytest

from emcore import InputError
from emcore import scenario as sc
from emcore.course.code_check.diagnosis import check, first_row
from emcore.course.code_check.iterations import columns, iterations_csv
from emcore.course.code_check.reference import Reference
from emcore.io.spreadsheets import write_table
from emcore.labs.motif.scenario import Letters, MotifScenario, PwmStart
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario
from emcore.presets import presets
from emcore.runs import run_of

EXAMPLES = presets("rnaseq") | presets("motif")
SLOW, FIVE = (run_of(EXAMPLES[title].scenario) for title in ("Slow is not finished", "Pachter's five reads"))

Y, N, LENGTHS = (
    np.array([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0]]),
    np.array([9, 4, 6, 2]),
    np.array([100, 400, 250]),
)
FITS = {"reads": tuple("wxyz"), "fits": ("111", "011", "101", "100"), "counts": N.tolist()}
DATA = Matrix(names=tuple("ABC"), lengths=LENGTHS.tolist(), read_length=1, **FITS)
READS = run_of(RnaSeqScenario(data=DATA, start=(0.2, 0.5, 0.3)))
LETTERS = ("ACAGCATT", "AGGCAGTA", "TCAGTCAG")
PWM, BACKGROUND = ((0.1, 0.4, 0.3, 0.2), (0.5, 0.2, 0.1, 0.2), (0.2, 0.1, 0.6, 0.1)), (0.4, 0.1, 0.2, 0.3)
SITES = MotifScenario(
    data=Letters(names=tuple("123"), letters=LETTERS), width=3, start=PwmStart(pwm=PWM, background=BACKGROUND)
)


def csv(names, rows, style="{:.6f}"):
    return write_table(["iteration", *names], ([i, *map(style.format, row)] for i, row in enumerate(rows))).encode()


def scored(run, rows, score):
    """The table, with its last column under the name `score`, or without it."""
    names = columns(run)[0][:-1]
    return csv([*names, score], rows) if score else csv(names, [row[:-1] for row in rows])


def scaled(x):
    return x / x.sum(axis=-1, keepdims=True)


def isoform_program(slip):
    """Its log L comes from the E-step's own denominators, so a slip reaches it in row 0."""
    alpha, rows = np.array([0.2, 0.5, 0.3]), []
    n = np.ones(4) if slip == "Read counts left out" else N
    for _ in range(3):
        terms = Y * alpha * LENGTHS ** {"Length left out": 0.0, "Length multiplied": 1.0}.get(slip, -1.0) + 1e-300
        rows.append([*alpha, *scaled(alpha / LENGTHS), n @ np.log(terms.sum(axis=1))])
        lam = terms if slip == "Not normalised" else scaled(terms)
        lam = np.eye(3)[lam.argmax(axis=1)] if slip == "Winner takes all" else lam
        alpha = scaled(n @ lam / LENGTHS) if slip == "Length used in the M-step" else n @ lam / n.sum()
    return rows


def capped(z):
    sums = np.array([[row[max(j - 2, 0) : j + 1].sum() for j in range(len(row) + 2)] for row in z])
    return z / np.array([[max(1, *row[j : j + 3]) for j in range(z.shape[1])] for row in sums])


def motif_program(model, slip, score="objective"):
    hot, m = (
        np.eye(4)[[["ACGT".index(c) for c in letters] for letters in LETTERS]],
        6 - (slip == "Last window left out"),
    )
    windows = np.stack([hot[:, j : j + 3] for j in range(m)], axis=1)
    total = windows.sum(axis=(0, 1, 2)) if model == "tcm" else hot.sum(axis=(0, 1))
    pwm, background, rate, rows = (
        np.array(PWM),
        np.array(BACKGROUND),
        {"oops": 1, "zoops": 0.5, "tcm": 1 / 6}[model],
        [],
    )
    for _ in range(3):
        r = (windows * pwm / (1 if slip == "Background left out" else background)).sum(axis=-1).prod(axis=-1)
        site = rate * r / (1 if model == "tcm" or slip == "1/m left out" else m)
        totals = 1 - rate + (site if model == "tcm" else site.sum(axis=1, keepdims=True))
        has_prior = slip == "Prior added" or (score == "objective" and slip != "Prior left out")
        value = total @ np.log(background) + np.log(totals).sum()
        value += has_prior * (np.log(pwm + 1e-300).sum() + np.log(background).sum())
        value /= np.log(2) if slip == "Another logarithm" else 1
        rows.append([*pwm.ravel(), *background, *[rate] * (model != "oops"), value])
        z = site / totals
        z = capped(z) if model == "tcm" and slip != "A step left out" else z
        if slip == "Winner takes all":
            z = z.round() if model == "tcm" else np.eye(m)[z.argmax(axis=1)] * (z.sum(axis=1, keepdims=True) >= 0.5)
        z = np.column_stack([np.zeros(3), z[:, :-1]]) if slip == "Window off by one" else z
        counts, beta = np.einsum("ij,ijkc->kc", z, windows), slip != "Pseudocount forgotten"
        pwm = counts + beta if slip == "Not normalised" else scaled(counts + beta)
        pwm = (counts + beta) / z.sum() if slip == "Pseudocount missing from the total" else pwm
        if slip != "Background not updated":
            background = scaled(total + beta - (0 if slip == "Sites left in the background" else counts.sum(axis=0)))
        if model != "oops" and slip != "Rate of sites not updated":
            rate = z.mean() if model == "tcm" else z.sum() / 3
    return rows


@pytest.mark.parametrize("score", [None, "objective", "log_likelihood"])
def test_every_isoform_slip_is_named_with_and_without_a_score(score):
    assert check(READS, scored(READS, isoform_program(None), score)).passed
    for slip in {fault.slip.name for fault in Reference(READS).reveals()} - {"Another logarithm"}:
        assert check(READS, scored(READS, isoform_program(slip), score)).difference.slip.name == slip


@pytest.mark.parametrize("score", [None, "objective", "log_likelihood"])
@pytest.mark.parametrize("model", ["oops", "zoops", "tcm"])
def test_every_motif_slip_is_named_with_and_without_a_score(model, score):
    run = run_of(sc.changed(SITES, model=model))
    assert check(run, scored(run, motif_program(model, None, score), score)).passed
    faults = Reference(run, score == "log_likelihood").reveals()
    known = {fault.slip.name for fault in faults if score or fault.part != "objective"}
    assert len(known) >= 9
    found = {slip: check(run, scored(run, motif_program(model, slip, score), score)).difference for slip in known}
    assert {slip: d and d.slip and d.slip.name for slip, d in found.items()} == {slip: slip for slip in known}


def test_a_score_alone_names_a_slip():
    rows = [row[-1:] for row in motif_program("oops", "Pseudocount forgotten")]
    assert check(run_of(SITES), csv(["objective"], rows)).difference.slip.name == "Pseudocount forgotten"


@pytest.mark.parametrize("cell", ["", "NA", "#N/A", "<NA>", "NaN", "#DIV/0!"])
def test_rows_without_numbers_never_pass(cell):
    rows = "".join(f"{i}" + f",{cell}" * 7 + "\n" for i in (2, 3))
    for good in ("", "1,0.466667,0.266667,0.266667\n"):
        report = check(FIVE, (first_row(FIVE) + good + rows).encode())
        assert report.empty == (2, 3) or report.difference.slip.name == "Not a number"
        assert not report.passed
    with pytest.raises(InputError, match="no numbers"):
        check(FIVE, b"iteration,alpha_A\n0,NA\n1,NA")


@pytest.mark.parametrize(
    "text",
    [
        "iteration,alpha_A\n0,0.500000\n1,0.500000",
        "iteration,alpha_A\n0,0.500\n1,0.500",
        "iteration,alpha_A\n0,5.000e-01\n1,5.000E-01",
        "iteration;alpha_A\n0;0,500000\n1;0,500000",
        "iteration,alpha_A,log_likelihood\n0,0.5,-18448.40663\n1,0.5,-18448.40663",
    ],
)
def test_a_stuck_program_is_caught(text):
    found = check(SLOW, text.encode()).difference
    assert (found.iteration, found.column, found.slip.name) == (1, "alpha_A", "Stuck at the start")


@pytest.mark.parametrize("half", ["0.5", "0.50", "5e-1"])
def test_rounding_that_would_hide_a_stuck_program_proves_nothing(half):
    report = check(SLOW, f"iteration,alpha_A\n0,{half}\n1,{half}".encode())
    assert (report.difference, report.doubt) == (None, "too few digits")


def test_rounding_that_could_hide_a_slip_is_named():
    run = run_of(sc.changed(READS.scenario, data=sc.changed(DATA, lengths=(1000, 1002, 1001))))
    names, values = columns(run)
    coarse, fine = (check(run, csv(names[:3], values[:3, :3], style)) for style in ("{:.2f}", "{:.6f}"))
    assert coarse.doubt == "too few digits" and fine.passed
    assert "Length left out" in {fault.slip.name for fault in coarse.hidden_by_rounding}


@pytest.mark.parametrize("title", [title for title in EXAMPLES if "(15,4)" not in title])
def test_a_right_program_never_differs_and_a_stuck_one_never_passes(title):
    run = run_of(sc.changed(EXAMPLES[title].scenario, max_iter=4))
    names, values = columns(run)
    assert check(run, csv(names, values)).passed == (not title.startswith("The simple model"))
    for rows, style in [(values.round(2), "{:.12g}"), (values, "{:.3g}"), (values.astype("f4"), "{}")]:
        assert check(run, csv(names, rows, style)).difference is None
        assert not check(run, csv(names, rows[[0] * len(rows)], style)).passed


def test_the_report_says_what_was_compared():
    report = check(FIVE, b"iteration,alpha_A,alpha_B,rho_A\n0,0.333333,,NA\n2,0.548,0.226,NA")
    assert (report.iterations, report.columns, report.numbers) == ((0, 2), ("alpha_A", "alpha_B"), 3)
    assert report.notices == ("Cells that have no number, and so were not compared: 3.",)


def test_an_example_that_cannot_reveal_a_slip_points_to_one_that_can():
    report = check(FIVE, iterations_csv(FIVE).encode())
    hidden = {"Length left out", "Length multiplied", "Length used in the M-step", "Read counts left out"}
    assert report.passed and {fault.slip.name for fault in report.hidden_by_example} == hidden
    better = run_of(EXAMPLES[report.better_example].scenario)
    assert not check(better, iterations_csv(better).encode()).hidden_by_example

    aligned = run_of(EXAMPLES["A PWM from aligned sites"].scenario)
    report = check(aligned, iterations_csv(aligned).encode())
    assert {"Winner takes all", "Background left out"} <= {fault.slip.name for fault in report.hidden_by_example}
    assert report.better_example == "A small planted motif"


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize(
    ("scenario", "move"),
    [(sc.changed(SITES, model="zoops"), "Site selection"), (READS.scenario, "Jump to the maximum")],
)
def test_plain_em_passes_without_the_row_of_a_move(scenario, move, goes_on):
    short, plain = (run_of(sc.changed(scenario, max_iter=n)) for n in (3, 6))
    trace = short.trace.moved(move, "", plain.trace.params[-1]).resumed(2 * goes_on, 0)
    run, (names, values) = replace(short, trace=trace), columns(plain)
    for table in (csv(names, values), write_table(names, values.tolist()).encode()):
        report = check(run, table)
        assert report.passed and report.iterations == (0, 1, 2, 3) and "later rows" in report.notices[-1]
    assert check(run, iterations_csv(run).encode()).rows == len(trace.params)
