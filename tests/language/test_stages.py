"""Every example's stage is in Chinese throughout, and has the numbers of the English one."""

import json

import pytest

import emcore
from emcore import runs
from emcore.player.payload import to_json
from emcore.presets import presets
from tests.language.leftovers import english_in

EXAMPLES = {preset.id: preset.scenario for lab in ("rnaseq", "motif") for preset in presets(lab).values()}
READ = {"sentence", "label", "name", "title", "hint", "readout", "notes", "words", "remarks", "corner", "text"}


def texts(value, is_read=False):
    if isinstance(value, dict):
        return [text for key, part in value.items() for text in texts(part, key in READ or (is_read and key != "font"))]
    if isinstance(value, list):
        return [text for part in value for text in texts(part, is_read)]
    return [value] if is_read and isinstance(value, str) else []


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_english_is_left_on_a_stage(name):
    with emcore.speaking("zh"):
        run = runs.run_of(EXAMPLES[name])
        said = texts(json.loads(to_json(runs.stage(run))))
    names = " ".join(run.written.names) if hasattr(run, "written") else ""  # of genes, which a figure may cut short
    assert len(said) > 20 and [word for word in english_in(" ".join(set(said))) if word not in names] == []
    assert run.trace.objective.tolist() == runs.run_of(EXAMPLES[name]).trace.objective.tolist()
