"""Each equation opens with numbers, and those are worked out again here from the equations themselves."""

import html
import re

import numpy as np
import pytest
from pytest import approx

from emcore import runs
from emcore import scenario as sc
from emcore.labs.motif.views import maths as motif_maths
from emcore.labs.rnaseq.views import maths as reads_maths
from emcore.maths import derivation
from emcore.maths.algorithm import READS, climb
from emcore.presets import presets

MATHS = {"rnaseq": reads_maths, "motif": motif_maths}
PACHTER, ERRORS = (
    presets("rnaseq")[title].scenario for title in ("Pachter's five reads", "Reads with sequencing errors")
)
SMALL, BY_HAND = (presets("motif")[title].scenario for title in ("A small planted motif", "Three sequences, by hand"))
ODD = [
    sc.changed(PACHTER, max_iter=0),
    sc.changed(PACHTER, start=(1, 1, 0)),
    sc.changed(PACHTER, data=sc.changed(PACHTER.data, names=["A"], lengths=[60], fits=["1"] * 5)),
    sc.changed(SMALL, width=40, pseudocount=0),
    sc.changed(SMALL, gibbs=True, max_iter=5),
    sc.changed(SMALL, order=2, erased=[(0, 3, 11)]),
    sc.changed(SMALL, width=1, max_iter=0),
    sc.changed(SMALL, model="tcm", hard=True, both_strands=True),
    sc.changed(SMALL, data={"kind": "letters", "names": ["a", "b"], "letters": ["NNN", "NAAAAAAAAAN"]}, pseudocount=0),
]


def worked(scenario):
    return MATHS[scenario.lab].worked_derivation(runs.run_of(scenario))


def facts_of(scenario, monkeypatch):
    monkeypatch.setattr(MATHS[scenario.lab], "derivation", lambda name, worked: worked.facts)
    return worked(scenario)


def text(markup):
    return html.unescape(re.sub("<.*?>", " ", markup))


@pytest.mark.parametrize("scenario", [*(preset.scenario for lab in MATHS for preset in presets(lab).values()), *ODD])
def test_every_equation_opens_with_numbers(scenario):
    shown = worked(scenario)
    *parts, last = shown.parts
    assert not any("em-equation" in part.text for part in shown.parts) and not last.equation
    for part in parts:
        assert not re.search(r"[«»\\$]|\bnan\b|\binf\b", text(part.text + part.equation + part.example))
        if place := part.place:
            player = shown.players[place.player]
            (sheet,) = (sheet for sheet in player.sheets if place.cell in sheet.cells)
            frame = getattr(player.steps[place.step], sheet.role)
            assert not sheet.blank[frame] and not sheet.remarks[frame]
        else:
            assert re.search(r"(<mn>|<td>|em-written.>= )−?\d", part.example)


def test_a_name_stays_text():
    names = ("<b>", "$x$", "«k»")
    examples = "".join(
        part.example for part in worked(sc.changed(PACHTER, data=sc.changed(PACHTER.data, names=names))).parts
    )
    assert "<b>" not in examples and "fits &lt;b&gt; and «k»" in examples and ">$x$<" in examples


def test_the_numbers_of_reads(monkeypatch):
    scenario = sc.changed(ERRORS, data=sc.changed(ERRORS.data, lengths=(149, 449, 249)))
    facts, run = facts_of(scenario, monkeypatch), runs.run_of(scenario)
    y, n, lengths = run.problem.y.toarray(), run.problem.counts, run.problem.effective_lengths
    chances = [y * params.alpha / lengths for params in run.trace.params[1:3]]
    lam, fits = chances[0] / chances[0].sum(axis=1, keepdims=True), y > 0
    weight = (n[:, None] * lam)[fits]
    for row, chance, params in zip(facts["bound_table"].rows, chances, run.trace.params[1:3], strict=True):
        q = n @ lam @ np.log(params.alpha / lengths)
        gap = weight @ np.log(lam[fits] / (chance / chance.sum(axis=1, keepdims=True))[fits])
        bound = q + weight @ np.log(y[fits] / lam[fits])
        assert row[1:] == approx([q, bound, gap, n @ np.log(chance.sum(axis=1))], abs=1e-7)
    assert eval(facts["chances"].replace("\xa0×\xa0", "*")) == approx(facts["chance"], rel=1e-3)


def test_the_numbers_of_motifs(monkeypatch):
    facts, run = facts_of(BY_HAND, monkeypatch), runs.run_of(BY_HAND)
    x = run.model.windows.sequences.codes.reshape(3, 6)

    def joint(p):
        """P(X_i | Z_ij = 1, p), letter by letter."""
        columns = [[k - j + 1 if j <= k < j + 3 else 0 for k in range(6)] for j in range(4)]
        return np.array([[p[column, letters].prod() for column in columns] for letters in x])

    old, new = (params.table() for params in run.trace.params[1:3])
    z = joint(old) / joint(old).sum(axis=1, keepdims=True)
    assert facts["joint"] == derivation.number(joint(old)[int(facts["i"]) - 1, int(facts["j"]) - 1])
    assert facts["log_l"] == approx(np.log(joint(old).mean(axis=1)).sum())
    for row, p in zip(facts["bound_table"].rows, (old, new), strict=True):
        q = (z * np.log(joint(p))).sum() + np.log(p).sum()
        gap = (z * np.log(z * joint(p).sum(axis=1, keepdims=True) / joint(p))).sum()
        objective = np.log(joint(p).mean(axis=1)).sum() + np.log(p).sum()
        assert row[1:] == approx([q, q - (z * np.log(4 * z)).sum(), gap, objective], abs=1e-7)
    assert [row[-1] for row in facts["slopes_table"].rows] == approx([3 + 4] * 4)
    assert facts["z_table"].rows[0] == ["ACAGCA", 0.029, 0.876, 0.007, 0.088]


def test_the_derivation_says_when_its_numbers_are_not_the_runs():
    assert "of your run" in worked(SMALL).parts[0].text
    assert "it has ZOOPS and both strands" in worked(sc.changed(SMALL, model="zoops", both_strands=True)).parts[0].text


def test_the_gap_in_the_picture_is_the_kl_divergence():
    drawing = climb().panels[0].drawing
    old, new = drawing.path[:-1], drawing.path[1:]  # with equal lengths, a shared read's λ is α
    divergence = READS[2] * (old * np.log(old / new) + (1 - old) * np.log((1 - old) / (1 - new)))
    assert list(map(float, drawing.gaps)) == approx(divergence, abs=0.01)
    assert (drawing.bounds <= drawing.likelihood + 0.011).all()
