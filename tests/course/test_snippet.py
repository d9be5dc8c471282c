from pathlib import Path

import numpy as np
import pytest

from emcore import links, rnaseq
from emcore import scenario as sc
from emcore.labs.motif.scenario import (
    BestWindow,
    Letters,
    MotifScenario,
    Planting,
    PwmStart,
    RandomStart,
    RouteStart,
    SitesStart,
    WindowStart,
    WordStart,
)
from emcore.labs.registry import in_code
from emcore.labs.rnaseq.run import classes_of
from emcore.labs.rnaseq.scenario import GeneRecipe, Matrix, RealGene, RnaSeqScenario
from emcore.presets import presets
from emcore.runs import run_of

NAMES = ('it\'s "x" \\', "</script>\n$α$", "{0} import os")
MATRIX = Matrix(
    names=NAMES, lengths=(100, 250.5, 1e15), read_length=20, reads=NAMES, fits=("110", "011", "101"), counts=(3, 0.5, 7)
)
GENE = GeneRecipe(
    names=NAMES, exons=(90, 80), has=("11", "10", "01"), copies=(1, 2, 3), read_length=30, reads=99, seed=4
)
LETTERS = Letters(names=NAMES, letters=("ACGUNACGUAGG", "AC", "GGACGUAUU"), alphabet="ACGU")
PLANTED = Planting(t=5, n=30, length=4, mutations=1, seed=3, consensus="ACGG", share=0.8, copies=2, at_content=0.7)
HOXC = classes_of(rnaseq.read_run(Path(__file__).parents[1] / "rnaseq" / "hoxc" / "salmon_weights"))
STARTS = [
    BestWindow(),
    RandomStart(seed=7),
    WindowStart(sequence=2, start=1),
    WordStart(word="ac gt"),
    PwmStart(pwm=((1, 2, 3, 4),) * 4, background=(1, 1, 2, 0.1)),
    RouteStart(start="ACGT", shifts=(1, -1), polish="ACGG", mutations=1),
    RouteStart(start="A.G."),
]
SETTINGS = [
    {},
    {"model": "zoops", "both_strands": True, "fit_background": False, "pseudocount": 0},
    {"model": "zoops", "select_sites": True},
    {"model": "tcm", "cap": False, "hard": True, "tol": 0},
]
SITES = SitesStart(sites=[(0, 3, "+"), (2, 9, "+")])
COURSE_SETTINGS = [
    {"until": "likelihood", "tol": 0.5, "start_background": (4, 1, 2, 3), "model": "zoops"},
    {"until": "iterations", "hold_background": True},
    {"hold_background": True, "start_background": (4, 1, 2, 3), "both_strands": True},
    {"order": 2, "repeats": True, "erased": [(1, 0, 9)]},
    {"gibbs": True, "seed": 3},
]
SCENARIOS = [
    *(preset.scenario for lab in ("rnaseq", "motif") for preset in presets(lab).values()),
    *(RnaSeqScenario(data=d, start=s) for d in (MATRIX, GENE, RealGene()) for s in ("alpha", "rho", (0.1, 3, 1e-9))),
    *(RnaSeqScenario(data=HOXC, start=s, max_iter=20) for s in ("alpha", "rho", tuple(range(1, len(HOXC.names) + 1)))),
    RnaSeqScenario(data=HOXC, max_iter=3, jump=True),
    RnaSeqScenario(data=sc.changed(MATRIX, reads=("r",) * 300, fits=MATRIX.fits * 100, counts=(1,) * 300), max_iter=0),
    *(
        MotifScenario(data=d, width=4, start=s, max_iter=6, **m)
        for d in (LETTERS, PLANTED)
        for s in STARTS
        for m in SETTINGS
    ),
    *(
        MotifScenario(data=PLANTED, width=4, start=s, max_iter=6, **m)
        for s in [*STARTS[:2], STARTS[4], PwmStart(pwm=STARTS[4].pwm), WordStart(word="ACGT", weight=0.7), SITES]
        for m in COURSE_SETTINGS
    ),
    MotifScenario(data=sc.changed(PLANTED, t=200), width=4, erased=[(i, 2, 6) for i in range(200)], max_iter=2),
    MotifScenario(data=sc.changed(LETTERS, letters=("ACGGU" * 200,) * 3), width=4, max_iter=3),
    MotifScenario(data=Planting(t=4, n=20, length=4, mutations=1, seed=1, alphabet="ACDEFGHIKLMNPQRSTVWY"), width=4),
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_lines_reproduce_the_run(scenario, tmp_path, monkeypatch):
    run, names = run_of(scenario), {}
    lines = in_code(run).snippet()
    monkeypatch.chdir(tmp_path)
    if "scenario.json" in lines:
        Path("scenario.json").write_bytes(links.to_file(scenario))
    exec(lines, names)
    assert len(lines.splitlines()) < 40
    np.testing.assert_allclose(names["run"].objective, run.trace.objective, rtol=1e-12)
    field = "alpha" if scenario.lab == "rnaseq" else "pwm"
    np.testing.assert_allclose(getattr(names["run"].params[-1], field), getattr(run.trace.params[-1], field))
