import pytest

from emcore import InputError
from emcore.motif import experiment


def test_the_command_saves_a_row_for_each_method(monkeypatch, tmp_path):
    monkeypatch.setattr(experiment, "CASES", [(16, 2)])
    monkeypatch.setattr(experiment, "N", 100)
    experiment.main(["--samples", "2", "--seed", "4", "--output", str(tmp_path / "paper.json")])
    saved = experiment.saved(tmp_path / "paper.json")
    rows = {row.method: row for row in saved.rows}
    assert (saved.seed, saved.samples, list(rows)) == (4, 2, list(experiment.METHODS))
    assert rows["search"].performance == rows["projection"].performance == rows["oracle"].performance == 1
    assert all(row.seconds > 0 for row in saved.rows)


def test_the_saved_results_cover_huangs_cases():
    expected = [(*case, method) for case in experiment.CASES for method in experiment.METHODS]
    assert [(row.length, row.mutations, row.method) for row in experiment.saved().rows] == expected


@pytest.mark.parametrize(("case", "samples"), [((15, 4), 1), ((8, 8), 2), ((101, 2), 2), ((20, 12), 2)])
def test_a_case_that_cannot_run_is_refused_at_once(case, samples):
    with pytest.raises(InputError):
        next(experiment.run([(15, 4), case], samples))
