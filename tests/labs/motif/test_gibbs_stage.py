"""What the stage says and draws of Gibbs sampling, against the trace."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import orjson
import pytest

from emcore import InputError, links, motif, runs
from emcore import scenario as sc
from emcore.labs.motif.adopted import adopted
from emcore.labs.motif.scenario import Letters, MotifScenario, Planting, RandomStart, RouteStart, SitesStart
from emcore.labs.motif.stage.assembly import fetched
from emcore.labs.registry import in_code
from emcore.player.payload import to_json

DATA = Planting(t=6, n=30, length=6, mutations=1, seed=3)
PLAIN = MotifScenario(data=DATA, width=6, gibbs=True, max_iter=20, start=RandomStart(), reveal=True)
CASES = {
    "plain": PLAIN,
    "both strands, in context": sc.changed(PLAIN, both_strands=True, order=1, repeats=True, erased=[(1, 5, 12)]),
    "many and long": sc.changed(PLAIN, data=sc.changed(DATA, t=45, n=1500), max_iter=100),
    "protein": sc.changed(PLAIN, data=sc.changed(DATA, alphabet="ACDEFGHIKLMNPQRSTVWY"), width=12),
    "ragged": sc.changed(
        PLAIN, data=Letters(names=("a", "<b>{0}", "c"), letters=("AC", "ACGTTA", "ACGNTTAGC")), width=3
    ),
    "chosen sites": sc.changed(PLAIN, start=SitesStart(sites=[(2, 4, "+")]), hold_background=True),
}


def numbers_in(sheet, cell, frame):
    return [float(n.text.replace("−", "-")) for n in ET.fromstring(sheet.filled(cell, frame)).iter("mn")]


@pytest.mark.parametrize("name", CASES)
def test_each_iteration_is_drawn_and_told_as_it_happened(name):
    run = runs.run_of(CASES[name])
    player, trace, windows = runs.stage(run), run.trace, run.model.windows
    drawing, (_, z_sheet) = player.panels[0].drawing, player.sheets
    assert not re.search("onverge|E-step|M-step|EM ", " ".join(step.sentence for step in player.steps))
    assert orjson.loads(to_json(player))["panels"][0]["drawing"]["kind"] == "gibbs"
    for n, draw in enumerate(drawing.draws, 1):
        held_out, scored, _ = (trace.hidden(step) for step in trace.steps[3 * n - 2 : 3 * n + 1])
        window, stack = trace.draws[n - 1], drawing.stacks[n]
        sequence, start, _ = windows.site(window)
        assert player.steps[3 * n - 2].sentence.startswith(f"{windows.sequences.names[sequence]} is held out")
        assert f"the window at {start + 1}" in player.steps[3 * n].sentence
        change = trace.objective[n] - trace.objective[n - 1]
        assert abs(change) < 0.1 or ("falls" if change < 0 else "rises") in player.steps[3 * n].sentence

        # The rows in view and the band add up to the counts, which leave out the held-out sequence.
        words = [drawing.windows[row].word for row, z in zip(stack.windows, stack.z, strict=True) if z]
        in_view = [[sum(word[k] == c for word in words) for c in windows.alphabet] for k in range(windows.width)]
        assert in_view + stack.rest_counts == pytest.approx(windows.count(held_out))
        assert drawing.windows[stack.windows[draw.row]].name[0].startswith(windows.sequences.names[sequence])

        strip, at = drawing.strips[draw.drawn[0]], draw.drawn[1]
        assert strip.letters[at : at + windows.width] == windows.word(window) == drawing.windows[draw.site].word
        ((begin, end, _),) = draw.pieces[draw.pieces[:, 2] == at]
        assert begin <= draw.u <= end and end - begin == pytest.approx(scored[window], abs=2e-4)

        ratio, total, z, *factors, product = numbers_in(z_sheet, "likeliest", n)
        assert ratio / total == pytest.approx(z, rel=2e-3) == scored[windows.sequence == sequence].max()
        assert windows.width > 8 or np.prod(factors[::2]) / np.prod(factors[1::2]) == pytest.approx(product, rel=5e-3)
        end, begin, z, _, u, _ = numbers_in(z_sheet, "drawn", n)
        assert begin <= u <= end and end - begin == pytest.approx(z, rel=5e-3) == scored[window]
    assert f"draw {trace.best} of" in player.steps[-1].sentence or not trace.best


def test_no_draws_and_no_pseudocounts_still_make_a_stage():
    for scenario in (sc.changed(PLAIN, max_iter=0), sc.changed(PLAIN, pseudocount=0)):
        run = runs.run_of(scenario)
        assert len(orjson.loads(to_json(runs.stage(run)))["steps"]) == 3 * scenario.max_iter + 2
        assert "each fewer than 5" in runs.stage(run).notes[-1]


def test_a_link_replays_the_run_that_python_makes():
    run = runs.run_of(links.from_link(links.to_link(sc.changed(PLAIN, seed=9))))
    trace = motif.gibbs(run.model.windows.sequences, 6, seed=9, draws=20)
    assert (run.trace.draws == trace.draws).all()
    assert runs.stage(adopted(trace)).steps[1:] == runs.stage(run).steps[1:]


def test_what_does_not_apply_to_gibbs_says_so():
    run = runs.run_of(PLAIN)
    assert "random draws" in in_code(run).unchecked() and fetched(run, "z:0:1", 2) is None
    with pytest.raises(InputError, match="another start"):
        runs.run_of(sc.changed(PLAIN, start=RouteStart(start="ACGTAC")))
