"""The students' programs here are written apart from emcore, each with one slip."""

import io

import numpy as np
import pytest

from emcore import InputError, motif, rnaseq
from emcore import scenario as sc
from emcore.course.code_check.diagnosis import check, first_row
from emcore.course.code_check.iterations import columns, iterations_csv
from emcore.io.spreadsheets import write_table
from emcore.labs.motif.scenario import Letters, MotifScenario, PwmStart, RouteStart
from emcore.labs.registry import in_code
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario
from emcore.presets import presets
from emcore.runs import run_of

Y, N, LENGTHS = (
    np.array([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0]]),
    np.array([9, 4, 6, 2]),
    np.array([100, 400, 250]),
)
DATA = Matrix(
    names=("=A", "a", "A"),
    lengths=LENGTHS.tolist(),
    read_length=1,
    reads=tuple("wxyz"),
    fits=("111", "011", "101", "100"),
    counts=N.tolist(),
)
READS = run_of(RnaSeqScenario(data=DATA, start=(0.2, 0.5, 0.3)))
LETTERS = ("ACAGCATT", "AGGCAGTA", "TCAGTCAA")
PWM, BACKGROUND = ((0.1, 0.4, 0.3, 0.2), (0.5, 0.2, 0.1, 0.2), (0.2, 0.1, 0.6, 0.1)), (0.4, 0.1, 0.2, 0.3)
START = PwmStart(pwm=PWM, background=BACKGROUND)
SITES = run_of(MotifScenario(data=Letters(names=tuple("123"), letters=LETTERS), width=3, start=START))
PRESETS = [preset.scenario for lab in ("rnaseq", "motif") for preset in presets(lab).values()]


def csv(names, rows, style="{:.4f}", first=0):
    return write_table(["iteration", *names], ([i, *map(style.format, r)] for i, r in enumerate(rows, first))).encode()


def scaled(x):
    return x / x.sum(axis=-1, keepdims=True)


def isoform_program(slip):
    alpha, rows = np.array([0.2, 0.5, 0.3]), []
    for _ in range(4):
        likelihood = N @ np.log(Y @ (alpha / LENGTHS) + 1e-300) / (np.log(10) if slip == "Another logarithm" else 1)
        rows.append([*alpha, *scaled(alpha / (1 if slip == "rho" else LENGTHS)), likelihood])
        lam = scaled(Y * alpha * LENGTHS ** {"Length left out": 0.0, "Length multiplied": 1.0}.get(slip, -1.0) + 1e-300)
        lam = np.eye(3)[lam.argmax(axis=1)] if slip == "Winner takes all" else lam
        alpha = lam.sum(axis=0) if slip == "Read counts left out" else N @ lam
        alpha = alpha / LENGTHS if slip == "Length used in the M-step" else alpha
        alpha = alpha if slip == "Not normalised" else scaled(alpha)
    return rows


def motif_program(slip):
    hot = np.eye(4)[[["ACGT".index(letter) for letter in letters] for letters in LETTERS]]
    windows = np.stack([hot[:, j : j + 3] for j in range(6)], axis=1)
    pwm, background, rows, total = np.array(PWM), np.array(BACKGROUND), [], hot.sum(axis=(0, 1))
    for _ in range(3):
        r = (windows * pwm / background).sum(axis=-1).prod(axis=-1)
        prior = 0 if slip == "Prior left out" else np.log(pwm + 1e-300).sum() + np.log(background).sum()
        likelihood = total @ np.log(background) + np.log(r.sum(axis=1) / (1 if slip == "1/m left out" else 6)).sum()
        rows.append([*pwm.ravel(), *background, likelihood + prior])
        r = (windows * pwm).sum(axis=-1).prod(axis=-1) if slip == "Background left out" else r
        z = scaled(r[:, :-1] if slip == "Last window left out" else r)
        z = np.eye(6)[z.argmax(axis=1)] if slip == "Winner takes all" else z
        z = np.column_stack([np.zeros(3), z[:, :-1]]) if slip == "Window off by one" else z
        counts, beta = np.einsum("ij,ijkc->kc", z, windows[:, : z.shape[1]]), slip != "Pseudocount forgotten"
        pwm = scaled(counts + beta)
        if slip != "Background not updated":
            background = scaled(total + beta - (0 if slip == "Sites left in the background" else counts.sum(axis=0)))
    return rows


@pytest.mark.parametrize("style", ["{}", "{:.2f}", "{:.4g}", "{:.3e}"])
def test_a_right_program_passes_however_it_rounds(style):
    for run, rows in ((READS, isoform_program(None)), (SITES, motif_program(None))):
        report = check(run, csv(columns(run)[0], rows, style))
        assert (report.difference, report.rows, report.notices) == (None, len(rows), ())


@pytest.mark.parametrize(
    ("run", "slip", "iteration", "column"),
    [
        *((READS, slip, 1, "alpha_=A") for slip in ("Length left out", "Length multiplied", "Winner takes all")),
        *((READS, slip, 1, "alpha_=A") for slip in ("Not normalised", "Read counts left out")),
        (READS, "Length used in the M-step", 1, "alpha_=A"),
        (READS, "Another logarithm", 0, "log_likelihood"),
        *((SITES, slip, 1, "p_A_1") for slip in ("Pseudocount forgotten", "Window off by one", "Winner takes all")),
        *((SITES, slip, 1, "p_A_1") for slip in ("Background left out", "Last window left out")),
        *((SITES, slip, 1, "background_A") for slip in ("Background not updated", "Sites left in the background")),
        *((SITES, slip, 0, "objective") for slip in ("Prior left out", "1/m left out")),
    ],
)
def test_a_slip_is_located_and_named(run, slip, iteration, column):
    rows = (isoform_program if run is READS else motif_program)(slip)
    found = check(run, csv(columns(run)[0], rows)).difference
    assert (found.iteration, found.column, found.slip.name) == (iteration, column, slip)


def test_slips_of_bookkeeping():
    names, rows = columns(READS)[0], np.array(isoform_program(None))
    assert check(READS, csv(names, isoform_program("rho"))).difference.slip.name == "Length left out"
    assert check(READS, csv(names, rows, first=1)).difference.slip.name == "One iteration behind"
    assert check(READS, csv(names, rows[1:])).difference.slip.name == "One iteration ahead"
    assert check(READS, csv(names, rows[3:])).difference.slip.name == "Another start"
    rows[3, 0], rows[2, 1] = np.nan, rows[2, 1] + 0.001
    found = check(READS, csv(names, rows)).difference
    assert (found.iteration, found.column, found.slip) == (2, "alpha_a", None)
    assert check(READS, csv(names, rows[3:], first=3)).difference.slip.name == "Not a number"
    assert check(READS, b"iteration,log_likelihood\n0,-Inf").difference.theirs == "-Inf"


def test_columns_and_rows_may_be_missing_or_extra():
    rows = isoform_program(None)
    text = f"Iteration;Log likelihood;seconds\n2;{rows[2][-1]:.2f};1\n1;;1\n90000;1;1\n".replace(".", ",")
    report = check(READS, text.encode())
    assert report.difference is None and report.rows == 1
    assert "seconds" in report.notices[0] and "later rows" in report.notices[1]
    assert check(READS, f"α_=A,alpha_a\n.2,.5\n{rows[1][0]},{rows[1][1]}".encode()).rows == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2", "none of this run's columns"),
        ("iteration,alpha_a\n0,.5\n0,.5", "is there twice"),
        ("iteration,alpha_a\n0.5,.5", "is not an iteration"),
        ("iteration,alpha_a\n0,half", "is not a number"),
        ("iteration,alpha_a\n0,", "no numbers"),
        ("iteration,alpha_a\n99999,.5", "ends at iteration"),
    ],
)
def test_an_unusable_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        check(READS, text.encode())


ROUTE = sc.changed(SITES.scenario, model="tcm", start=RouteStart(start="CAG", shifts=(1,), polish="CAG"))


@pytest.mark.parametrize("scenario", [*PRESETS, READS.scenario, ROUTE])
def test_the_labs_own_files_pass_and_a_changed_cell_does_not(scenario):
    run = run_of(sc.changed(scenario, max_iter=5))
    names, values = columns(run)
    assert check(run, iterations_csv(run).encode()).rows == len(values)
    start = check(run, first_row(run).encode())
    assert (start.difference, start.doubt, start.passed) == (None, "only the start", False)
    values[1, 0] += 0.03
    assert check(run, csv(names, values[:2])).difference.iteration == 1


def test_the_data_files_hold_the_problem():
    problem = rnaseq.read_table(in_code(READS).data_file()[1].encode())
    assert problem.names == DATA.names and (problem.weights != READS.problem.weights).nnz == 0
    assert motif.read_sequences(in_code(SITES).data_file()[1].encode()).letters == LETTERS


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_a_table_from_numpys_savetxt_keeps_its_iterations(delimiter):
    run = run_of(presets("rnaseq")["A gene with three isoforms"].scenario)
    rows = [[i, *run.trace.params[i].alpha] for i in range(1, 11)]
    header = delimiter.join(["iteration", "alpha_A", "alpha_B", "alpha_C"])
    np.savetxt(file := io.BytesIO(), rows, "%.6f", delimiter, header=header)
    report = check(run, file.getvalue())
    assert report.passed and report.iterations == tuple(range(1, 11)) and not report.notices
