"""Jobs in real worker processes. Outside a running app, Streamlit's progress bar does nothing."""

import os
import time

import pytest

from emcore import InputError, motif
from emcore.motif import experiment
from emcore.ui import jobs


def test_a_job_runs_elsewhere_and_its_worker_is_used_again():
    assert os.getpid() != jobs.run("", os.getpid) == jobs.run("", os.getpid)


@pytest.mark.skipif(not hasattr(os, "nice"), reason="Windows has priority classes")
def test_a_worker_has_the_lowest_priority():
    assert jobs.run("", os.nice, 0) == 19


def test_bad_input_comes_back_as_itself():
    with pytest.raises(InputError, match="Choose d below l"):
        jobs.run("", motif.plant, 5, 20, 4, 4)
    assert not jobs.line


def test_leaving_a_job_kills_its_worker():
    jobs.run("", os.getpid)
    process, rows = jobs.idle[-1].process, jobs.stream("", experiment.run, samples=2)
    assert next(rows).method == "EM, one start"
    rows.close()
    assert process.wait(10) and not jobs.line


def test_a_job_waits_for_its_turn(monkeypatch):
    monkeypatch.setattr(jobs, "line", [object() for _ in range(jobs.WORKERS + 1)])
    monkeypatch.setattr(time, "sleep", lambda _: jobs.line.pop(0))
    assert jobs.run("", abs, -1) == 1
    assert len(jobs.line) == jobs.WORKERS - 1


def test_a_worker_that_dies_gives_a_sentence():
    with pytest.raises(InputError, match="The job stopped"):
        jobs.run("", os._exit, 1)
    assert jobs.run("", abs, -1) == 1
