"""emcore.show takes any run, and the lab notebook tells right answers from wrong ones."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest

import emcore
from emcore import coins, em, motif, presets, rnaseq, runs

NOTEBOOK = Path(__file__).parents[1] / "docs" / "lab.ipynb"
PLANTED = motif.plant(8, 30, 6, 0, seed=1)


class Unseen(em.Model):
    def e_step(self, p):
        return em.Expectation(12 * p, 6 * np.log(p) + 2 * np.log(1 - p))

    def m_step(self, heads):
        return (6 + heads) / 20

    def change(self, old, new):
        return abs(new - old)


def drawn(shown):
    page = html.unescape(re.fullmatch(r'<iframe [^>]*srcdoc="([^"]*)"></iframe>', shown._repr_html_())[1])
    packed, step = re.search(r'data-emstep="([^"]*)" data-step="(\d+)"', page).groups()
    return json.loads(gzip.decompress(base64.b64decode(packed))), int(step)


@pytest.mark.parametrize(
    ("make", "kind", "ending"),
    [
        (lambda: rnaseq.trace(rnaseq.Problem.from_matrix([[1, 0], [0, 1]], [100, 400], 1)), "reads", "A 80% and B 20%"),
        (lambda: rnaseq.trace(rnaseq.ugt3a2()[0], start=[1, 2, 3]), "reads", "Converged"),
        (lambda: coins.trace([5, 9, 8, 4, 7], 10, [0.6, 0.5]), "coins", "80%"),
        (lambda: motif.discover(PLANTED.sequences, 6), "motif", PLANTED.consensus),
        (lambda: motif.discover(PLANTED.sequences, 6, "zoops").trace, "motif", PLANTED.consensus),
        (lambda: runs.run_of(presets.first_scenario("motif")), "motif", "Found"),
        (lambda: em.run(Unseen(), 0.5, 100, 1e-9), None, "0.75"),
    ],
)
def test_any_run_is_shown_with_all_its_steps(make, kind, ending):
    run = make()
    player, step = drawn(emcore.show(run, step=-1))
    assert len(player["steps"]) == len(getattr(run, "trace", run).steps) == step + 1
    assert (player["panels"][0]["drawing"] or {}).get("kind") == kind
    assert ending in player["steps"][-1]["sentence"]


def test_what_is_no_run_or_no_step_is_refused():
    with pytest.raises(emcore.InputError, match="Pass a run"):
        emcore.show(PLANTED)
    with pytest.raises(emcore.InputError, match="from 0 to 2"):
        emcore.show(coins.trace([5], 10, [0.6, 0.5], max_iter=1), step=3)


def marks(solve):
    """The first character of each check's line, after `solve` has turned each solution into the student's code."""
    notebook = nbformat.read(NOTEBOOK, 4)
    solutions = re.findall(r"```python\n(.*?)```", "".join(cell.source for cell in notebook.cells), re.DOTALL)
    exercises = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", ())]
    for cell, solution in zip(exercises, solutions, strict=True):
        cell.source = solve(solution) or cell.source
    outputs = [one for cell in nbclient.execute(notebook).cells for one in cell.get("outputs", ())]
    assert sum("text/html" in one.get("data", ()) for one in outputs) == 2
    return "".join(line[0] for one in outputs for line in one.get("text", "").splitlines())


@pytest.mark.parametrize(
    ("solve", "expected"),
    [
        (lambda solution: None, "………………"),
        (lambda solution: solution, "✓✓✓✓✓✓"),
        (lambda solution: solution.replace(" / places", "").replace(" + beta", ""), "✗✓✗✓✗✗"),
    ],
    ids=["unsolved", "solved", "without lengths and pseudocounts"],
)
def test_the_lab_notebook_runs_and_marks_the_answers(solve, expected):
    assert marks(solve) == expected
