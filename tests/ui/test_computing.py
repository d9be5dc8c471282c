"""What the server works out itself, what it keeps, and how large that gets."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from emcore import em, runs
from emcore import scenario as sc
from emcore.course.code_check import iterations
from emcore.labs.motif.stage import figures
from emcore.labs.motif.stage.frames import frames_of
from emcore.labs.registry import in_code, parse
from emcore.presets import first_scenario, presets
from emcore.runs import packed_stage
from emcore.server import parcels
from emcore.server.cache import ByteCache
from emcore.ui import computing, jobs
from emcore.ui.workbench import Shown

LAB = SimpleNamespace(kept=lambda name, inputs, compute: compute())
SMALL = presets("motif")["A small planted motif"].scenario
HARD = sc.changed(SMALL, model="tcm", hard=True, tol=0, max_iter=60)


@pytest.fixture
def sent(monkeypatch):
    """The calls that went to a worker, with nothing kept beforehand."""
    calls, wrapped = [], jobs.wrapped
    monkeypatch.setattr(computing, "_kept", ByteCache(computing.KEPT_BYTES))
    monkeypatch.setattr(jobs, "wrapped", lambda *args, **more: calls.append(args[2:]) or wrapped(*args, **more))
    return calls


@pytest.mark.parametrize("scenario", [sc.changed(first_scenario(lab), max_iter=77) for lab in ("motif", "rnaseq")])
def test_a_run_that_is_out_of_time_goes_to_a_worker_and_comes_out_the_same(scenario, sent, monkeypatch):
    monkeypatch.setattr(computing, "SERVER_SECONDS", 600)
    here = computing.prepared(LAB, scenario).packed
    assert not sent
    monkeypatch.setattr(computing, "SERVER_SECONDS", 0)
    monkeypatch.setattr(computing, "_kept", ByteCache(computing.KEPT_BYTES))
    assert computing.prepared(LAB, scenario).packed == computing.prepared(LAB, scenario).packed == here
    assert sent == [(parcels.one_by_one, packed_stage, scenario)]
    assert computing.prepared(LAB, scenario).run().scenario == scenario


def test_the_examples_never_wait_for_a_worker(sent, monkeypatch):
    monkeypatch.setattr(computing, "SERVER_SECONDS", 0)
    assert computing.prepared(LAB, SMALL).run().scenario == SMALL and not sent


def test_a_class_that_opens_one_run_at_once_has_it_made_once(sent, monkeypatch):
    made = []
    monkeypatch.setattr(computing, "packed_stage", lambda scenario: made.append(scenario) or packed_stage(scenario))
    with ThreadPoolExecutor(8) as threads:
        opened = list(threads.map(lambda _: computing.prepared(LAB, SMALL).run(), range(8)))
    assert made == [SMALL] and len(set(map(id, opened))) == 1


def test_the_player_needs_no_run_unwrapped(sent, monkeypatch):
    monkeypatch.setattr(parcels, "unwrap", lambda _: pytest.fail("the run was unwrapped"))
    assert Shown(LAB, SMALL).packed == packed_stage(SMALL)[1]


def test_arrays_that_differ_have_different_digests():
    table = np.arange(6.0).reshape(2, 3)
    arrays = [table, table + 1, table.T, table.reshape(3, 2), table[:, ::2], table.astype(int)]
    assert len(set(map(parcels.digest, arrays))) == 6 and parcels.digest(table) == parcels.digest(table.copy())


def test_a_view_is_worked_out_once_for_all_who_have_its_scenario(sent):
    rebuilt = parse(SMALL.model_dump())
    assert computing.worked_out(LAB, SMALL, os.getpid) == computing.worked_out(LAB, rebuilt, os.getpid) != os.getpid()
    assert len(sent) == 1
    computing.worked_out(LAB, HARD, os.getpid)
    assert len(sent) == 2


def test_many_windows_are_heavy_however_narrow():
    assert computing.is_heavy(sc.changed(SMALL, data=sc.changed(SMALL.data, t=100, n=1000), width=1))


def test_an_unwrapped_run_builds_its_windows_only_when_they_are_read():
    run = runs.run_of(sc.changed(SMALL, both_strands=True))
    copy = parcels.unwrap(parcels.wrap(run))
    ours, theirs = copy.model.windows, run.model.windows
    assert (len(ours), ours.width, len(ours.first)) == (len(theirs), theirs.width, len(theirs.first))
    assert copy.consensus == run.consensus and "_table" not in vars(ours)
    assert np.array_equal(copy.trace.hidden(copy.trace.steps[-1]), run.trace.hidden(run.trace.steps[-1]))


@pytest.mark.parametrize("scenario", [HARD, sc.changed(first_scenario("rnaseq"), tol=0, max_iter=60, jump=True)])
def test_progress_rises_with_every_iteration(scenario):
    reported = []
    packed_stage(scenario, reported.append)
    assert reported == pytest.approx(sorted(reported)) and 0.9 <= reported[-1] <= 1
    assert len({done for done in reported if done <= 0.5}) >= 60


def test_the_loop_counts_its_iterations():
    trace, counted = runs.run_of(SMALL).trace, []
    em.run(trace.model, trace.params[0], 3, 0, counted.append).resumed(2, 0, counted.append)
    assert counted == [1, 2, 3, 1, 2]


def test_going_on_from_the_step_before_gives_the_same_hidden_variables():
    trace = runs.run_of(sc.changed(HARD, max_iter=4, select_sites=True)).trace
    for step, z in zip(trace.steps, trace.each_hidden(trace.steps), strict=True):
        assert np.array_equal(z, trace.hidden(step))


def test_a_picture_of_z_that_repeats_travels_once():
    frames = frames_of(runs.run_of(HARD))
    patch = figures.z_panel(frames).patches[0]
    assert len(patch.frames) < len(patch.at) / 4
    for shot, at in zip(frames.snapshots, patch.at[1:], strict=True):
        drawn = np.nan_to_num(np.array(patch.frames[at], dtype=float), nan=-1000)
        assert np.abs(drawn - 1000 * shot.pooled).max() < 0.501


def test_a_giant_download_keeps_every_iteration_and_says_how_many_transcripts(monkeypatch):
    run = runs.run_of(presets("rnaseq")["A gene with three isoforms"].scenario)
    whole = iterations.iterations_csv(run)
    assert (iterations.download_csv(run), in_code(run).download_label()) == (whole, "Every iteration (CSV)")
    monkeypatch.setattr("emcore.labs.rnaseq.practice.in_code.MOST_NUMBERS", 4 * len(run.trace.params))
    table, full = (
        {column[0]: column for column in zip(*(line.split(",") for line in text.splitlines()), strict=True)}
        for text in (iterations.download_csv(run), whole)
    )
    assert len(table) == 2 + 2 * 2 + 1 and table.items() <= full.items()
    assert "2 of the 3 transcripts" in in_code(run).download_label()
