"""The player's payload: valid figures, sentences for every step, and formulas whose arithmetic is right."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import orjson
import plotly.graph_objects as go
import pytest

from emcore import InputError, runs
from emcore import scenario as sc
from emcore.course.code_check.iterations import iterations_csv
from emcore.labs.motif.scenario import Letters, MotifScenario, RouteStart
from emcore.labs.motif.stage import frames as motif_frames
from emcore.labs.motif.stage.assembly import fetched
from emcore.labs.motif.stage.scan import cell_name
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.views import trust, why
from emcore.player.formulas import constant
from emcore.player.payload import to_json
from emcore.presets import presets
from emcore.runs import stage

RNASEQ = {title: preset.scenario for title, preset in presets("rnaseq").items()}
MOTIF = {title: preset.scenario for title, preset in presets("motif").items()}
PACHTER, SMALL = RNASEQ["Pachter's five reads"], MOTIF["A small planted motif"]
TINY = sc.changed(SMALL, data=sc.changed(SMALL.data, t=3, n=14, length=4), width=4, max_iter=3)


def matrix(fits, counts, **settings):
    size = len(fits[0])
    names, reads = [f"transcript {k}" for k in range(size)], [f"r{f}" for f in range(len(fits))]
    lengths = [100 + 10 * k for k in range(size)]
    data = Matrix(names=names, lengths=lengths, read_length=50, reads=reads, fits=fits, counts=counts)
    return RnaSeqScenario(data=data, **settings)


def planted(width=8, settings=(), **recipe):
    return sc.changed(SMALL, data=sc.changed(SMALL.data, **recipe), width=width, reveal=True, **dict(settings))


WIDE = ["".join(map(str, row)) for row in np.random.RandomState(0).randint(2, size=(30, 15))]
WEIGHTED = UploadedGroup(
    names=("a", "b"),
    lengths=(9, 9),
    effective_lengths=(5, 5),
    sizes=(2, 2, 1),
    members=(0, 1, 0, 1, 1),
    weights=(0.7, 0.3, 0.2, 0.8, 1),
    counts=(9, 2, 1),
)
EXTREMES = {
    "one transcript, one read": matrix(["1"], [1]),
    "no iteration": matrix(["11", "01"], [3, 1], max_iter=0),
    "a count of 0": matrix(["110", "001"], [3, 0], form="rho"),
    "a start of 0": matrix(["110", "011", "101"], [3, 1, 9], start=(0, 1, 1)),
    "too large to draw": matrix(WIDE, range(1, 31), max_iter=20),
    "too large to draw, in rho": matrix(WIDE, range(1, 31), max_iter=20, form="rho"),
    "a tool's weights": RnaSeqScenario(data=WEIGHTED),
    "a jump": RnaSeqScenario(data=WEIGHTED, max_iter=3, jump=True),
    "selected sites": sc.changed(TINY, model="zoops", select_sites=True),
    "rho": sc.changed(RNASEQ["A gene with three isoforms"], form="rho", start="rho", reveal=True, max_iter=5),
    "d = 0, beta = 0": planted(mutations=0, settings={"pseudocount": 0}),
    "W = n, beta = 0": planted(40, {"pseudocount": 0}),
    "W = 1": planted(1),
    "one sequence": planted(t=1),
    "no motif iteration": planted(settings={"max_iter": 0}),
    "no sites": planted(share=0, settings={"model": "zoops", "pseudocount": 0}),
    "protein": planted(alphabet="ACDEFGHIKLMNPQRSTVWY", settings={"logo": "probability"}),
    "RNA, both strands": planted(alphabet="ACGU", both_strands=True, settings={"both_strands": True}),
    "zoops": sc.changed(TINY, model="zoops", fit_background=False),
    "tcm, hard": sc.changed(TINY, model="tcm", hard=True, both_strands=True),
    "a route": planted(settings={"start": RouteStart(start="AAGTAGCA", shifts=(-1,), polish="GAAGTAGC")}),
    "ragged": MotifScenario(data=Letters(names=("a", "b", "c"), letters=("AC", "NNNNN", "ACGNTTAGC")), width=3),
}
EVERY = RNASEQ | MOTIF | EXTREMES


def sent(payload):
    return orjson.loads(to_json(payload))


def check_panels(payload):
    for panel in payload["panels"]:
        themed = re.sub(rb'"[^"]*var\(--em-[^"]*"', b'"black"', orjson.dumps(panel["figure"]))  # as the script does
        go.Figure(orjson.loads(themed))  # Plotly refuses what it does not know
        frames = max(step[panel["role"]] for step in payload["steps"]) + 1 if "steps" in payload else 1
        assert panel["readout"] is None or len(panel["readout"]) == frames
        for patch in panel["patches"]:
            assert patch["kind"] == "growing" or len(patch.get("at") or patch["frames"]) == frames
            assert [trace.get("uid") for trace in panel["figure"]["data"]].count(patch["uid"]) == 1


def arithmetic(nodes):
    """A run of MathML as Python. A symbol makes it raise ValueError."""
    parts = []
    for node in nodes:
        if node.tag == "mfrac":
            parts.append(f"({value_of(node[0])} / ({value_of(node[1])} or float('nan')))")
        elif node.tag == "mrow":  # a term that lights up; it draws no brackets, so it gets none
            parts.append(arithmetic(node))
        elif node.get("class") == "em-letter":
            continue
        elif node.tag == "mn" or (node.tag == "mo" and node.text in "+−×/()"):
            parts.append(node.text.replace("−", "-").replace("×", "*"))
        else:
            raise ValueError(node.tag)
    return " ".join(parts)


def value_of(nodes):
    return eval(arithmetic(nodes))


def numeric_sides(markup):
    """For each equation in a formula, the values of the sides that are all numbers."""
    for equation in markup.split('<mspace width="1.2em"/>'):
        values = []
        for side in equation.split("<mo>=</mo>"):
            try:
                values.append(value_of(ET.fromstring(f"<math>{side}</math>")))
            except ValueError:
                continue
        yield values


@pytest.mark.parametrize("name", EVERY)
def test_a_stage_is_whole(name):
    run = runs.run_of(EVERY[name])
    payload = sent(stage(run))
    check_panels(payload)
    assert len(payload["steps"]) == len(run.trace.steps)
    text = " ".join([step["sentence"] for step in payload["steps"]] + payload["notes"])
    assert "nan" not in text.split() and "inf" not in text.split()
    short = "this is not the maximum" in text
    assert short == (name == "a start of 0")
    assert ("Converged" in text or short) == run.trace.converged != ("not converged" in text)
    cells = {sheet["role"]: sheet["cells"] for sheet in payload["sheets"]}
    for step in payload["steps"]:
        assert (step["cell"] or payload["cell"]) in cells["params" if step["kind"] in ("M", "move") else "hidden"]
    assert len(iterations_csv(run).splitlines()) == 1 + len(run.trace.params)


@pytest.mark.parametrize("name", [name for name in EVERY if "beta = 0" not in name and name != "no sites"])
def test_each_formula_comes_to_its_value(name):
    for sheet in stage(run := runs.run_of(sc.changed(EVERY[name], max_iter=3))).sheets:
        worked = [frame for frame, remark in enumerate(sheet.remarks) if not remark]
        for cell in list(sheet.cells)[:: 1 + len(sheet.cells) // 60]:
            markup = sheet.filled(cell, worked[-1]).removeprefix('<math displaystyle="true">').removesuffix("</math>")
            if "its frequency" in markup:  # on both strands, so a letter counts with its complement
                counts, c = run.model.windows.letter_counts, int(cell.split(":")[1])
                frequency = constant((counts[c] + counts[3 - c]) / 2 / counts.sum())
                markup = markup.replace("<mtext>its frequency</mtext>", frequency)
            working, value = next(equations := numeric_sides(markup))
            assert working == pytest.approx(value, rel=5e-3) or (np.isnan(working) and value == 0)
            for values in equations:
                assert values == pytest.approx([values[-1]] * len(values), rel=5e-3)


def test_pachters_sentences():
    said = [step.sentence for step in stage(runs.run_of(PACHTER)).steps]
    assert said[2] == "A was given 2.33 of the 5 reads, so its α rises from 0.333 to 0.467."
    assert said[3] == "Read c fits A and C, and A is ahead, so A takes 64% of it."


def test_notes_say_what_limits_a_run():
    def notes(scenario):
        return " ".join(stage(runs.run_of(scenario)).notes)

    assert notes(PACHTER) == ""
    assert "α = 0.5025, and the maximum has 0.7500" in notes(sc.changed(RNASEQ["Slow is not finished"], tol=0.01))
    assert "starts at 0 stays at 0" in notes(EXTREMES["a start of 0"])
    assert "all 15 transcripts" in notes(EXTREMES["too large to draw"])
    assert "cannot decide" in notes(RNASEQ["The data cannot decide"])
    assert "a and b" in notes(EXTREMES["ragged"])


def test_pooling_keeps_every_peak_and_a_click_finds_it():
    run = runs.run_of(MOTIF["The (15,4) challenge"])
    frames, z = motif_frames.frames_of(run), run.trace.hidden(run.trace.steps[-1])
    assert frames.snapshots[-1].pooled.max(axis=1) == pytest.approx(run.model.windows.max_by_sequence(z))
    row, column = divmod(frames.grid.cell[z.argmax()], frames.grid.shape[1])
    found = fetched(run, f"peak:{row}:{column}", len(run.trace.steps) - 1)
    assert found.cell == cell_name(run.model.windows, z.argmax()) and found.cell in found.sheet.cells
    assert run.model.windows.word(z.argmax()) in found.strip.letters
    assert fetched(run, "z:99:1", 1) is None


def test_planted_sites_do_not_travel_until_revealed():
    hidden, revealed = (sent(stage(runs.run_of(sc.changed(SMALL, reveal=on))))["panels"][1] for on in (False, True))
    assert len(revealed["figure"]["data"]) == len(hidden["figure"]["data"]) + 1
    assert "planted" in revealed["figure"]["layout"]["xaxis"]["title"]["text"] and "overlap" in revealed["readout"][-1]
    assert not any(hidden["readout"])


def test_the_default_motif_is_found_over_several_iterations():
    scores = [shot.performance for shot in motif_frames.frames_of(runs.run_of(SMALL)).snapshots]
    assert scores[0] < 0.6 and scores[2] < 1 == scores[-1]


@pytest.mark.parametrize("name", [name for name, scenario in EVERY.items() if scenario.lab == "rnaseq"])
def test_the_other_rnaseq_views(name):
    run = runs.run_of(EVERY[name])
    found = trust.trust(run)
    payloads = [why.shortcuts(run)[0], why.speed(run)[0], trust.figures(found, found.first)[0]]
    for payload in payloads + ([why.climb(run)] if len(run.problem.names) in (2, 3) else []):
        assert payload.panels
        check_panels(sent(payload))


@pytest.mark.parametrize(
    "change", [{"members": (0, 1, 0, 1, 2)}, {"sizes": (2, 2)}, {"lengths": (9,)}, {"exons": (((5, 5),), ((1, 2),))}]
)
def test_classes_that_do_not_belong_together_are_refused(change):
    with pytest.raises(InputError, match="do not belong together"):
        runs.run_of(RnaSeqScenario(data=sc.changed(WEIGHTED, **change)))


def test_a_name_does_not_become_a_formula_or_a_slot():
    run = runs.run_of(sc.changed(PACHTER, data=sc.changed(PACHTER.data, names=("=1+1", "{0}", "<b>"))))
    assert not any(cell.startswith("=") for cell in iterations_csv(run).replace("\n", ",").split(","))
    shares = stage(run).sheets[1]
    assert "{0}" in "".join(ET.fromstring(shares.filled("share:0:1", 1)).itertext())
    assert ET.fromstring(shares.filled("share:0:2", 1)).find(".//b") is None
