"""The lab with weights, a table's own truth, and the other stopping rules."""

import re

import numpy as np
import pytest
from pytest import approx

from emcore import links, rnaseq, runs
from emcore import scenario as sc
from emcore.course.code_check import diagnosis
from emcore.course.code_check.iterations import download_csv
from emcore.labs.registry import in_code
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.labs.rnaseq.views import why
from emcore.presets import presets

ERRORS = presets("rnaseq")["Reads with sequencing errors"].scenario
TABLE = "read,A,B,count\nlength,100,300,\ntruth,3,1,\nr1,1,0.1,30\nr2,0.7,1,50\nr3,0,1,5\n"


def loaded(text):
    return uploads.load("table", {"table": text.encode()}, None, lambda _: None)


def test_a_small_table_opens_in_the_editor_with_its_weights_and_truth():
    data = loaded(TABLE)
    assert (data.fits, data.truth) == (((1, 0.1), (0.7, 1), "01"), (0.75, 0.25))
    assert links.from_link(links.to_link(RnaSeqScenario(data=data))).data == data


def test_a_large_table_keeps_its_weights_and_truth():
    whole = uploads.Transcriptome.from_bytes(loaded(TABLE + "r,1,0.5,1\n" * 300).to_bytes())
    reads = runs.reads_of(whole.group(0))
    assert reads.truth == approx([0.75, 0.25]) and reads.problem.y.toarray()[1] == approx([0.7, 1])


@pytest.mark.parametrize("form", ["alpha", "rho"])
def test_each_formula_of_lambda_works_out_to_its_value(form):
    sheet = runs.stage(runs.run_of(RnaSeqScenario(data=loaded(TABLE), form=form))).sheets[0]
    for cell in sheet.cells:
        *_, working, value = sheet.filled(cell, 2).split("<mo>=</mo>")
        top, bottom = (re.sub("<.*?>", "", side).replace("×", "*") for side in working.split("</mrow><mrow>"))
        assert eval(top) / eval(bottom) == approx(float(re.sub("<.*?>", "", value)), rel=2e-3)


@pytest.mark.parametrize(
    ("start", "said"),
    [
        ((1, 3), "50 reads fit A and B, and B best, so B takes 59% of each."),
        ((1, 1), "50 reads fit B best, but A's level makes up for that, so A takes 68% of each."),
    ],
)
def test_the_sentence_tells_weight_from_level(start, said):
    assert runs.stage(runs.run_of(RnaSeqScenario(data=loaded(TABLE), start=start))).steps[1].sentence == said


@pytest.mark.parametrize("until", ["parameters", "likelihood", "iterations"])
def test_the_snippet_repeats_the_run(until):
    run = runs.run_of(sc.changed(ERRORS, until=until, max_iter=40, tol=1e-3))
    exec(in_code(run).snippet(), variables := {})
    assert variables["run"].objective == approx(run.trace.objective, abs=1e-12)
    gains = np.diff(run.trace.objective)
    assert until != "likelihood" or gains[-1] < 1e-3 <= gains[-2]
    assert until != "iterations" or len(gains) == 40


def test_the_code_check_gives_out_the_weights_and_notices_their_absence():
    run = runs.run_of(ERRORS)
    assert rnaseq.read_table(in_code(run).data_file()[1].encode()).weights.data == approx(run.problem.weights.data)
    assert diagnosis.check(run, download_csv(run).encode()).difference is None
    ticked = runs.run_of(sc.changed(ERRORS, data=sc.changed(ERRORS.data, fits=("111", "111", "111", "110"))))
    assert diagnosis.check(run, download_csv(ticked).encode()).difference.slip.name == "Weights left out"


def test_the_shortcuts_view_gives_each_log_likelihood():
    run = runs.run_of(RnaSeqScenario(data=loaded(TABLE), reveal=True))
    rows = re.findall(r"\*\*(.*?)\*\* \| (\S+)", why.shortcuts(run)[1])
    shown = {method: float(text.replace("−", "-")) for method, text in rows}
    assert len(shown) == 7
    assert max(shown, key=shown.get) == "EM" and shown["EM"] == approx(run.trace.objective[-1], abs=1e-3)
    assert shown["The truth"] == approx(rnaseq.log_likelihood(run.problem, [0.5, 0.5]), abs=1e-3)
