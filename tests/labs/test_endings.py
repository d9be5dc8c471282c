"""What the player says about the end of a run is true of that run."""

import numpy as np
import pytest

from emcore import motif, rnaseq, runs
from emcore import scenario as sc
from emcore.labs.motif.scenario import MotifScenario, Planting
from emcore.labs.rnaseq.run import reads_of
from emcore.labs.rnaseq.scenario import RnaSeqScenario, ToolResult, UploadedGroup
from emcore.presets import presets
from emcore.runs import stage

# EM's steps in α fall under ε while b is still several reads from its maximum.
CRAWLING = UploadedGroup(
    names=("a", "b"),
    lengths=(100, 100),
    effective_lengths=(100, 100),
    sizes=(1, 1, 2),
    members=(0, 1, 0, 1),
    counts=(300, 100, 20_000),
    focus=1,
    tool=ToolResult(name="kallisto", counts=(15_300, 5_100), reason="kallisto stops early."),
)


def told(scenario):
    payload = stage(runs.run_of(scenario))
    return [step.sentence for step in payload.steps], " ".join(payload.notes)


def test_a_run_that_is_reads_short_of_the_maximum_is_not_called_converged():
    sentences, notes = told(RnaSeqScenario(data=CRAWLING))
    assert "Converged" not in sentences[-1] and "not the maximum" in sentences[-1]
    assert "and the maximum has" in notes and "exact" not in notes
    assert "kallisto stops early" not in notes  # the tool is at the maximum


@pytest.mark.parametrize("max_iter", [0, 5, 1000])
def test_a_jump_ends_on_the_maximum(max_iter):
    scenario = RnaSeqScenario(data=CRAWLING, jump=True, max_iter=max_iter)
    run, (sentences, notes) = runs.run_of(scenario), told(scenario)
    assert run.trace.steps[-1].name == "Jump to the maximum"
    assert run.trace.params[-1].alpha == pytest.approx([0.75, 0.25], abs=1e-7)
    assert "not EM" in sentences[-1] and "b had" in sentences[-1] and "has 5,100.00" in sentences[-1]
    assert "the maximum has" not in notes


def test_a_run_that_ends_on_a_ridge_needs_no_jump():
    ridge = presets("rnaseq")["The data cannot decide"].scenario
    run = runs.run_of(sc.changed(ridge, start=(9, 1, 1, 9), jump=True, tol=1e-9))
    assert run.trace.steps[-1].kind == "M"
    assert not np.allclose(run.trace.params[-1].alpha, rnaseq.fit(run.problem).alpha, atol=0.1)


@pytest.mark.parametrize(
    "title", [t for t, p in presets("rnaseq").items() if reads_of(p.scenario.data).truth is not None]
)
def test_the_truth_is_inside_the_axes_and_in_the_tables_only_when_shown(title):
    for reveal in (False, True):
        panels = {
            p.id: p for p in stage(runs.run_of(sc.changed(presets("rnaseq")[title].scenario, reveal=reveal))).panels
        }
        for panel in (panels["alpha"], panels["rho"]):
            marks = [trace for trace in panel.figure["data"] if trace["mode"] == "markers"]
            assert len(marks) == bool(panel.table.fixed) == reveal
            for trace, name in ((trace, name) for trace in marks for name in "xy"):
                low, high = panel.figure["layout"][f"{name}axis"]["range"]
                assert all(low <= value <= high for value in trace[name])
        assert (panels["mechanism"].drawing.truth is not None) == reveal


def test_plain_em_on_noise_says_that_it_may_be_chance():
    small = presets("motif")["A small planted motif"].scenario
    assert "may be chance" not in told(small)[1]
    assert "may be chance" in told(sc.changed(small, data=sc.changed(small.data, share=0)))[1]


def test_site_selection_reports_about_as_many_sites_as_were_planted():
    data = Planting(t=40, n=100, length=10, mutations=1, seed=1, share=0.3)
    plain, selected = (
        len(
            motif.sites_tsv(
                runs.run_of(MotifScenario(data=data, width=10, model="zoops", select_sites=on)).trace
            ).splitlines()
        )
        for on in (False, True)
    )
    assert 12 <= selected - 1 <= 16 < plain - 1


def test_a_large_problem_does_not_claim_the_best_of_all_windows():
    assert "of the first 682 windows" in told(presets("motif")["The (15,4) challenge"].scenario)[0][0]
