"""What users of the first release hold: links, addresses, lesson files and programs.

That release wrote every value in stored/. Never write them again from newer code.
"""

from inspect import signature
from pathlib import Path
from pkgutil import resolve_name

import orjson
import pytest

from emcore import links, motif, presets, rnaseq, runs
from emcore.course.exercises import exercise
from emcore.course.lessons import course

STORED = Path(__file__).parent / "stored"

# Under `emcore.`, each with the parameters that the manual or a snippet showed.
NAMES = """
InputError paths.ASSETS arrays.stable_random coins.trace presets.presets
em.Model em.Expectation em.Adjustment em.Trace.moved em.run(max_iter,tol)
links.VERSION links.to_file links.from_file links.from_link runs.run_of runs.reads_of runs.sequences_of
rnaseq.Problem.from_matrix(y,lengths,read_length,counts,names) rnaseq.read_table(source) rnaseq.read_run
rnaseq.simulate(names,exon_lengths,has_exon,copies,read_length,n_reads,seed) rnaseq.pseudoalign(transcripts,reads)
rnaseq.trace(problem,start,max_iter,tol) rnaseq.fit(problem) rnaseq.groups(problem) rnaseq.group_of(problem,name)
rnaseq.bootstrap(problem,replicates,level,seed) rnaseq.shortcuts(problem) rnaseq.quant_sf(fit) rnaseq.ugt3a2
rnaseq.log_likelihood(problem,alpha) rnaseq.lower_bound(problem,old,alpha) rnaseq.accelerated_path(problem,start)
rnaseq.read_gtf(source) rnaseq.Annotation.gene(names)
motif.read_sequences(source) motif.Sequences.of(alphabet) motif.Params(pwm,background) motif.performance
motif.plant(t,n,length,mutations,seed,consensus,share,copies,both_strands,at_content,alphabet)
motif.trace(sequences,start,model,pseudocount,max_iter,tol,both_strands,fit_background,hard,cap)
motif.discover(sequences,width,model,both_strands,mutations,seed,pseudocount,progress)
motif.Windows.of(width,both_strands) motif.MotifModel(kind,pseudocount,fit_background,hard,cap)
motif.Route(start,shifts,polish,mutations) motif.replay(max_iter,tol)
motif.starts.from_word motif.starts.at_random(seed) motif.to_meme motif.to_jaspar motif.sites_tsv
motif.chance_check(mutations,seed,shuffles) motif.chance_motifs motif.local_optima(model,starts,seed)
motif.judge(planted,sites,width) motif.projection(sequences,width,mutations,k,s,m) motif.trials_needed
motif.projection_trial(windows,k,seed,number) motif.experiment.run motif.experiment.main
""".split()  # noqa: SIM905


def stored(name):
    return orjson.loads((STORED / f"{name}-1.json").read_bytes())


def about(row):
    return row["about"]


def assert_ends_as_released(trace, released):
    """Plain EM must end where it did. A jump to the maximum may follow it, as a step of its own."""
    end = trace.steps[released["steps"] - 1]
    assert [step.name for step in trace.steps[released["steps"] :]] in ([], ["Jump to the maximum"])
    last = -1 if end is trace.steps[-1] else -2
    final = trace.params[last].alpha if isinstance(trace.params[last], rnaseq.Params) else trace.params[last].pwm
    assert trace.objective[last] == pytest.approx(released["objective"], rel=1e-7)
    assert final.ravel() == pytest.approx(released["final"], abs=1e-6)


@pytest.mark.parametrize("released", stored("endings"), ids=about)
def test_a_link_ends_on_the_same_numbers(released):
    assert_ends_as_released(runs.run_of(links.from_link(released["link"])).trace, released)


@pytest.mark.parametrize("released", [row for row in stored("endings") if "snippet" in row], ids=about)
def test_a_snippet_ends_on_the_same_numbers(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scenario.json").write_bytes(links.to_file(links.from_link(released["link"])))
    exec(released["snippet"], variables := {})
    assert_ends_as_released(variables["run"], released)


def test_the_examples_of_the_manual_run(monkeypatch):
    monkeypatch.chdir(STORED.parents[1])
    exec((STORED / "manual-1.txt").read_text("utf-8"), {"__name__": "builtins"})


@pytest.mark.parametrize("shown", NAMES)
def test_a_name_that_was_shown_exists(shown):
    name, _, parameters = shown.rstrip(")").partition("(")
    thing = resolve_name(f"emcore.{name}")
    assert not parameters or set(parameters.split(",")) <= set(signature(thing).parameters)


def test_results_have_the_fields_that_were_shown():
    problem = rnaseq.Problem.from_matrix([[1, 1]], [100, 100], 1, counts=[10])
    fit, run = rnaseq.fit(problem), rnaseq.trace(problem)
    planted = motif.plant(4, 12, 4, 0, seed=1)
    found = motif.discover(planted.sequences, 4)
    shown = [
        (problem, "names effective_lengths tool unmatched"),
        (fit, "names alpha rho counts log_likelihood converged ridges notices undecided unchecked inflated ranges"),
        (fit.ridges[0], "counts alpha rho identical"),
        (run, "params objective steps hidden stop converged iterations model"),
        (run.steps[1], "kind name iteration"),
        (run.params[0], "alpha rho"),
        (rnaseq.simulate(["A"], [100], [[1]], [1], 50, 5), "problem rho"),
        (planted, "sequences consensus sites"),
        (planted.sequences, "names letters alphabet notices"),
        (found, "consensus pwm sites score trace notices model route"),
        (found.model, "windows checked"),
        (found.sites[0], "sequence start strand"),
        (found.trace.params[0], "pwm background rate"),
        (motif.chance_check(found.model, None, 0, shuffles=2), "verdict"),
    ]
    assert [field for result, fields in shown for field in fields.split() if not hasattr(result, field)] == []


@pytest.mark.parametrize("released", stored("presets"), ids=lambda row: row["title"])
def test_a_preset_is_found_by_its_title(released):
    """A preset's settings may be improved, since a link holds its own. Its data stays."""
    assert presets.presets(released["lab"])[released["title"]].scenario.data == links.from_link(released["link"]).data


@pytest.mark.parametrize("released", stored("exercises"), ids=lambda row: f"{row['topic']} {row['exercise']}")
def test_a_practice_address_has_the_same_answer(released):
    assert exercise(released["topic"], released["exercise"]).answer == pytest.approx(released["answer"])


@pytest.mark.parametrize("released", stored("lessons"), ids=lambda row: row["lesson"])
def test_a_lesson_address_opens_the_same_lesson(released):
    lesson = course().lessons[released["lesson"]]
    assert lesson.title == released["title"]
    assert [[choice.right for choice in one.choices].index(True) for one in lesson.questions] == released["right"]


def test_lesson_files_open():
    lessons, problems = course(STORED / "lessons")
    assert (list(lessons), problems) == (["coins", "one-iteration", "pseudocounts", "three-to-one"], [])
    run = runs.run_of(lessons["three-to-one"].questions[0].runs[0].scenario)
    assert run.trace.params[1].alpha == pytest.approx([0.75, 0.25])
