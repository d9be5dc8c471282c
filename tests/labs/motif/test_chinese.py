"""The motif lab in Chinese: what is read is translated, and what programs read is not."""

import re

import pytest
from streamlit.testing.v1 import AppTest

import emcore
from emcore import links, motif
from emcore import scenario as sc
from emcore.labs.motif.run import letters_of, motif_run, replaying
from emcore.labs.motif.scenario import MotifScenario, Planting
from emcore.labs.motif.stage.assembly import motif_stage

PLANTED = motif.plant(8, 30, 8, 0, seed=1)
SMALL = MotifScenario(data=Planting(t=5, n=20, length=6, mutations=1, seed=1), width=6, max_iter=6, reveal=True)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"model": "tcm", "hard": True, "select_sites": True, "both_strands": True},
        {"model": "zoops", "order": 1, "erased": ((0, 2, 5),)},
        {"gibbs": True},
    ],
)
def test_the_stage_has_no_english_left(change):
    with emcore.speaking("zh"):
        stage = motif_stage(motif_run(sc.changed(SMALL, **change)))
    said = [step.sentence for step in stage.steps]
    said += [text for panel in stage.panels for text in (panel.title, panel.hint, *(panel.readout or ()))]
    said += [formula.words for sheet in stage.sheets for formula in sheet.cells.values()]
    said += map(str, stage.panels[0].drawing.words.values())
    assert {word for text in said for word in re.findall("[A-Za-z][a-z]+", text)} <= {"Gibbs", "log", "seq"}


def test_files_and_verdicts_are_the_same_in_every_language():
    def results():
        found = motif.discover(PLANTED.sequences, 8)
        files = [export(found.trace) for export in (motif.to_meme, motif.to_jaspar, motif.sites_tsv)]
        return found.verdict, [step.name for step in found.trace.steps], files

    english = results()
    with emcore.speaking("zh"):
        assert results() == english


def test_a_winning_run_stays_when_its_letters_are_read_in_another_language():
    fasta = "".join(f">twin\n{letters}\n" for letters in PLANTED.sequences.letters)
    with emcore.speaking("zh"):
        sequences = motif.read_sequences(fasta.encode())
    winner = replaying(MotifScenario(data=letters_of(sequences), width=8), motif.discover(sequences, 8))
    app = AppTest.from_string("from emcore.labs.motif.page import views\nviews.show()", default_timeout=60)
    app.query_params["s"] = links.to_link(winner)
    app.run().text_area[0].set_value(fasta).run()
    shown = app.session_state["lab motif"].results["link"][0]
    assert shown.start == winner.start and str(shown.data.notices[0]).startswith("Sequences with a duplicate name")
