"""A real group is shown from the side of the transcript that was searched for, however few its reads."""

from pathlib import Path

import pytest

from emcore import runs
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.views import why

SALMON = Path(__file__).parents[2] / "rnaseq" / "hoxc" / "salmon_default"


def test_every_sentence_names_the_transcript_that_was_searched_for():
    files = {path.name: path.read_bytes() for path in SALMON.rglob("*") if path.is_file()}
    whole = uploads.load("run", files, None, lambda _: None)
    groups = [whole.group(k) for k in whole.matches("") if whole.has_reads(k)]
    shared = [group for group in groups if len(group.names) > 1]
    assert len(shared) > 5
    for group in shared:
        steps = runs.stage(runs.run_of(RnaSeqScenario(data=group, jump=True))).steps
        assert [step.sentence for step in steps[1:] if group.names[group.focus] not in step.sentence] == []


def test_a_tiny_part_of_a_large_group_is_still_readable():
    """The six that share reads with the first transcript have 18 of 60,018."""
    names, lengths = [f"ENST{k:04}" for k in range(12)], [500] * 12
    classes = {"sizes": [6] + [1] * 12, "members": [*range(6), *range(12)], "counts": [6] + [2] * 6 + [10_000] * 6}
    group = UploadedGroup(names=names, lengths=lengths, effective_lengths=lengths, **classes)
    run = runs.run_of(RnaSeqScenario(data=group))
    lam = next(panel for panel in runs.stage(run).panels if panel.id == "hidden")
    assert lam.patches[1].frames[-1][-1] == ["<b>3.00</b>"] * 6
    bars = why.shortcuts(run)[0].panels[0].figure
    assert bars["layout"]["xaxis"]["range"] == pytest.approx([0, 18 / 60_018], rel=0.01)
    assert bars["data"][0]["text"][0] == "A 0.00005"
