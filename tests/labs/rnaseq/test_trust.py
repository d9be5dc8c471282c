from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from emcore import rnaseq, runs
from emcore import scenario as sc
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.run import reads_of
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario, UploadedGroup
from emcore.labs.rnaseq.views import trust, why
from emcore.player.payload import to_json
from emcore.presets import presets

HOXC = Path(__file__).parents[2] / "rnaseq" / "hoxc"
KNOWN = {title: p.scenario for title, p in presets("rnaseq").items() if reads_of(p.scenario.data).truth is not None}


def table_run(fits, counts, lengths, truth=None):
    names, reads = "ABC"[: len(lengths)], "abc"[: len(fits)]
    shape = {"names": tuple(names), "reads": tuple(reads), "read_length": 50}
    data = Matrix(**shape, lengths=lengths, fits=fits, counts=counts, truth=truth)
    return runs.run_of(RnaSeqScenario(data=data, reveal=True))


def upload(folder):
    files = {path.name: path.read_bytes() for path in (HOXC / folder).rglob("*") if path.is_file()}
    return uploads.load("run", files, None, lambda done: None)


@pytest.mark.parametrize("title", KNOWN)
def test_a_hidden_truth_appears_nowhere(title):
    run = runs.run_of(sc.changed(KNOWN[title], reveal=False))
    found = trust.trust(run)
    assert "tru" not in f"{found.table} {trust.figures(found, found.first)}".lower().replace(": true", "")
    shortcuts = why.shortcuts(run)[0].panels
    assert shortcuts[0].table.rows[0] == "EM" and "truth is hidden" in shortcuts[1].title
    assert b"wrong" not in to_json(shortcuts)


def test_a_shown_truth_is_inside_the_axes_even_far_from_the_interval():
    run = table_run(("10", "01"), (10, 990), (149, 149), truth=(9, 1))
    found = trust.trust(run)
    assert found.table["True mean reads"] == ["100.0", "900.0"]
    assert found.table["True TPM"] == ["100,000", "900,000"]
    for panel in trust.figures(found, found.first)[0].panels:
        [marks] = [trace for trace in panel.figure["data"] if trace.get("name") == "truth"]
        for along in "xy":
            low, high = sorted(panel.figure["layout"][f"{along}axis"]["range"])
            assert (low < marks[along]).all() and (marks[along] < high).all()
    assert why.shortcuts(run)[0].panels[0].table.rows[0] == "The truth"


@pytest.mark.parametrize(
    ("fits", "counts", "words"),
    [
        (("10", "11"), (0, 100), "rule out no count"),
        (("10", "11"), (0, 1000), "missing by chance"),
        (("10", "01"), (3, 4), "so few reads"),
        (("10", "11"), (5, 1000), "they form the interval"),
    ],
)
def test_the_sentence_fits_the_curve(fits, counts, words):
    found = trust.trust(table_run(fits, counts, (2049, 2029)))
    assert words in trust.figures(found, 0)[1]


def test_the_first_profile_is_the_least_certain():
    assert trust.trust(table_run(("100", "010", "001"), (500, 4, 300), (99, 99, 99))).first == 1


def test_one_transcript_with_every_read_has_no_profile():
    found = trust.trust(table_run(("1",), (7,), (99,)))
    assert found.first is None and len(trust.figures(found, None)[0].panels) == 1


@pytest.mark.parametrize(("most", "words"), [(0, "too long"), (1, "1 of the 4")])
def test_a_large_group_puts_the_searched_transcript_first(monkeypatch, most, words):
    monkeypatch.setattr(trust, "affordable", lambda *_, **__: most)
    whole = upload("kallisto_bus")
    data = next(group for group in map(whole.group, whole.matches("")[::-1]) if len(group.names) == 4)
    found = trust.trust(runs.run_of(RnaSeqScenario(data=data)))
    assert found.choices == [data.focus] * most and np.isfinite(found.ends[:, 0]).sum() == most
    assert any(words in notice for notice in [*found.notices, *found.footnotes])


def test_a_group_too_large_for_tpm_intervals_still_has_the_searched_counts():
    """A chain of 2,500 transcripts, in which each has 40 reads of its own and shares 20 with the next."""
    size, k = 2500, np.arange(2500)
    members = [*k, *np.column_stack([k[:-1], k[1:]]).ravel()]
    lengths = {"names": [f"t{i}" for i in k], "lengths": [500] * size, "effective_lengths": [400] * size}
    classes = {"sizes": [1] * size + [2] * (size - 1), "counts": [40] * size + [20] * (size - 1), "members": members}
    found = trust.trust(runs.run_of(RnaSeqScenario(data=sc.make(UploadedGroup, **lengths, **classes, focus=1200))))
    assert (found.first, found.notices) == (1200, ()) and "95% interval of TPM" not in found.table
    # Transcripts far along the chain hardly matter, so a short stretch of it has the same interval.
    stretch = found.best.problem.part(np.r_[1190:1211, size + 1190 : size + 1210], np.arange(1190, 1211))
    expected = rnaseq.intervals(replace(stretch, total_is_fixed=False), ["t1200"]).counts[0]
    assert found.ends[1200] == pytest.approx(expected, abs=0.02)
    said = trust.figures(found, 1200)[1]
    assert "they form the interval" in said and "A dot without an interval is uncertain too" in said


@pytest.mark.parametrize(("tol", "finished"), [(1e-6, True), (0, False)])
def test_accelerated_em_is_not_said_to_have_finished_when_it_ran_out_of_updates(tol, finished):
    scenario = table_run(("10", "01", "11"), (30, 10, 60), (149, 149)).scenario
    _, updates, said_finished = why.speed(runs.run_of(sc.changed(scenario, tol=tol, max_iter=60)))
    assert (said_finished, updates < 60) == (finished, finished)


def test_a_tool_that_agrees_needs_no_excuse():
    whole = upload("kallisto_bus")
    found = trust.trust(runs.run_of(RnaSeqScenario(data=whole.group(whole.matches("243056")[0]))))
    assert (found.table["95% interval"], found.notices, found.footnotes) == (["30.4 to 56.2"], (), [])


def test_an_upload_knows_its_own_groups():
    kallisto, salmon = upload("kallisto_bus"), upload("salmon_plain")
    for k in kallisto.matches(""):
        assert kallisto.holds(kallisto.group(k)) and not salmon.holds(kallisto.group(k))
