"""Jobs in real worker processes. Outside a running app, Streamlit's progress bar does nothing."""

import os
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest

from emcore import InputError, motif
from emcore.labs.motif.scenario import MotifScenario, Planting
from emcore.motif import experiment
from emcore.runs import run_of
from emcore.server import pool
from emcore.ui import jobs

ENDLESS = MotifScenario(data=Planting(t=2000, n=500, length=8, mutations=1, seed=0), width=8, tol=0, max_iter=1000)


def until(job, condition):
    for _ in range(2400):
        job.wait(0.05)
        if condition():
            return
    raise AssertionError("it never happened")


def nap(stack, name):
    """A job that takes no processor time and never ends: it waits for a second request."""
    return stack.enter_context(pool.watching(name, input))


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


def test_a_job_runs_elsewhere_and_its_worker_is_used_again(monkeypatch):
    monkeypatch.setattr(pool, "SHORT_SECONDS", 600)
    workers = [jobs.run("", os.getpid) for _ in range(pool.MOST_SHORT + 2)]
    assert os.getpid() not in workers and len(set(workers)) < len(workers)


def test_bad_input_comes_back_as_itself():
    with pytest.raises(InputError, match="Choose d below l"):
        jobs.run("", motif.plant, 5, 20, 4, 4)


def test_a_worker_that_dies_gives_a_sentence():
    with pytest.raises(InputError, match="The job stopped"):
        jobs.run("", os._exit, 1)
    assert jobs.run("", abs, -1) == 1


def test_leaving_a_stream_kills_its_worker():
    rows = jobs.stream("", experiment.run, samples=2)
    assert next(rows).label == "EM, one start"
    [job] = pool._jobs.values()
    process = job.worker.process
    rows.close()
    assert process.wait(10) and not pool._jobs


def test_a_run_reports_progress_and_ends_with_its_last_watcher():
    with pool.watching("run", run_of, ENDLESS) as job:
        with pool.watching("run", run_of, ENDLESS) as same:
            assert same is job
        until(job, lambda: job.done > 0.05)
        process = job.worker.process
        assert process.poll() is None
    assert process.wait(10)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes")
def test_a_long_job_drops_to_the_lowest_priority(stack):
    job = nap(stack, "nap")
    until(job, lambda: job.long)
    assert psutil.Process(job.worker.process.pid).nice() == 19
    assert jobs.run("", os.nice, 0) == max(10, os.nice(0))


def test_too_many_long_jobs_queue_but_never_block_a_short_one(stack, monkeypatch):
    monkeypatch.setattr(pool, "MOST_SHORT", 1)
    monkeypatch.setattr(pool, "MOST_LONG", 1)
    with ExitStack() as early:
        first, second = nap(early, "first"), nap(stack, "second")
        until(second, lambda: second.long)
        assert (first.place_in_queue(), second.place_in_queue()) == (0, 1)
        assert jobs.run("", abs, -1) == 1
    assert second.worker and not second.place_in_queue()


def test_a_burst_of_slow_runs_leaves_a_place_for_a_search(stack, monkeypatch):
    monkeypatch.setattr(pool, "SHORT_SECONDS", 600)
    burst = [stack.enter_context(pool.watching(str(n), input, slow=True)) for n in range(16)]
    assert jobs.run("", abs, -1) == 1
    assert sum(job.worker is not None for job in burst) == pool.MOST_SLOW


def test_long_jobs_keep_within_their_memory_but_one_always_runs(stack, monkeypatch):
    monkeypatch.setattr(pool, "LONG_BYTES", 1)
    first, second = nap(stack, "first"), nap(stack, "second")
    until(second, lambda: first.long and second.long)
    assert first.worker and not second.worker


def test_a_stream_that_starts_again_repeats_no_item(stack):
    job = stack.enter_context(pool.watching("rows", experiment.run, [(15, 4)], samples=2))
    with pool._changed:
        job.wait(120, 0)
        job.worker.kill()
    until(job, lambda: job.finished)
    assert [job.value(n).method for n in range(len(job.parcels))] == list(experiment.METHODS)


def test_a_download_is_made_in_a_worker_and_ends_with_its_tab(monkeypatch):
    assert jobs.for_download(os.getpid)() != os.getpid()
    monkeypatch.setattr(jobs, "get_script_run_ctx", lambda **_: SimpleNamespace(session_id="gone"))
    monkeypatch.setattr(jobs.runtime, "get_instance", lambda: SimpleNamespace(is_active_session=lambda _: False))
    with pytest.raises(InputError, match="has closed"):
        jobs.for_download(input)()
    assert not pool._jobs
