"""The lines that the pages show are run here, against the engine."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from emcore import coins, rnaseq, runs
from emcore import scenario as sc
from emcore.labs.motif.views import maths as motif_maths
from emcore.labs.rnaseq.run import classes_of
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.labs.rnaseq.views import maths as reads_maths
from emcore.maths import listing
from emcore.maths.algorithm import algorithm
from emcore.presets import presets

SMALL = presets("motif")["A small planted motif"].scenario


def text(markup):
    return html.unescape(re.sub("<.*?>", "", markup))


def executed(code):
    exec(code, variables := {})
    return variables


@pytest.mark.parametrize("name", ["coins", "reads", "motif"])
def test_the_page_shows_the_file_with_each_half_step_marked(name):
    markup = listing.markup(name)
    assert text(markup).splitlines() == [line for line in listing.source(name).splitlines() if line]
    assert markup in algorithm().models
    lit = dict(re.findall(r'<span data-step="(\w+)">(.*?)</span>', markup, re.DOTALL))
    assert list(lit) == ["start", "E", "M"] and "E-step" in lit["E"] and "M-step" in lit["M"]
    assert max(map(len, text(markup).splitlines())) <= 56  # three stand side by side on a projector
    assert len(re.findall(r"^(?:def| +\w)", text(markup), re.MULTILINE)) <= 12
    for step in "EM":
        alone = listing.half_step(name, step)
        assert text(alone).splitlines() == [line.strip() for line in text(lit[step]).splitlines()[1:]]
        assert alone in algorithm().models


@pytest.mark.parametrize("iterations", [0, 1, 2, 10])
def test_coins(iterations):
    em = executed(text(listing.markup("coins")))["em"]
    run = coins.trace([5, 9, 8, 4, 7, 0], 10, [0.6, 0.5], iterations, 0)
    assert em([5, 9, 8, 4, 7, 0], 10, [0.6, 0.5], iterations) == approx(run.params[-1], abs=1e-12)


@pytest.mark.parametrize("title", presets("rnaseq"))
@pytest.mark.parametrize("change", [{}, {"max_iter": 1}, {"start": "rho", "max_iter": 3}])
def test_reads(title, change):
    run = runs.run_of(sc.changed(presets("rnaseq")[title].scenario, **change))
    shown = reads_maths.in_numpy(run)
    assert executed(shown.script)["alpha"] == approx(run.trace.params[-1].alpha, abs=1e-10)
    assert ["weights" in note for note in shown.beyond] == [True] * run.problem.is_weighted


def test_reads_with_a_tools_weights_and_a_jump():
    problem = rnaseq.read_run(Path(__file__).parents[1] / "rnaseq" / "hoxc" / "salmon_weights")
    run = runs.run_of(RnaSeqScenario(data=classes_of(problem), max_iter=3, jump=True))
    shown = reads_maths.in_numpy(run)
    assert executed(shown.script)["alpha"] == approx(run.trace.params[3].alpha, abs=1e-10)
    assert "the tool's own weights" in shown.beyond[0] and "jump" in shown.beyond[1]


@pytest.mark.parametrize(
    "scenario",
    [
        SMALL,
        sc.changed(SMALL, max_iter=1),
        sc.changed(SMALL, until="likelihood", start_background=(1, 2, 2, 1)),
        sc.changed(SMALL, pseudocount=0, max_iter=4),
        sc.changed(SMALL, data=sc.changed(SMALL.data, alphabet="ACDEFGHIKLMNPQRSTVWY"), max_iter=5),
        presets("motif")["Three sequences, by hand"].scenario,
    ],
)
def test_motifs(scenario):
    run = runs.run_of(scenario)
    shown = motif_maths.in_numpy(run)
    ended = executed(shown.script)
    assert np.vstack([ended["bg"], ended["pwm"]]) == approx(run.trace.params[-1].table(), abs=1e-10)
    assert not shown.beyond


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model": "zoops"}, "ZOOPS"),
        ({"model": "zoops", "select_sites": True, "max_iter": 200}, "leave out what is not EM"),
        ({"model": "tcm"}, "TCM"),
        ({"hard": True}, "hard assignment"),
        ({"gibbs": True}, "Gibbs sampling"),
        ({"order": 1}, "neighbours"),
        ({"hold_background": True}, "a fixed background"),
        ({"erased": [(0, 3, 11)]}, "unknown letters"),
        ({"both_strands": True}, "both strands"),
        ({"fit_background": False}, "a fixed background"),
        ({"data": {"kind": "letters", "names": ["a", "b"], "letters": ["ACGTACGTA", "ACGTACGTAC"]}}, "one length"),
        ({"data": {"kind": "letters", "names": ["a", "b"], "letters": ["ACGTACGTN", "ACGTACGTA"]}}, "unknown letters"),
    ],
)
def test_a_setting_beyond_the_lines_is_named(change, said):
    shown = motif_maths.in_numpy(runs.run_of(sc.changed(SMALL, **{"max_iter": 2} | change)))
    assert said in " ".join(shown.beyond)
    assert "em" in executed(shown.script)
