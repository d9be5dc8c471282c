"""Each lesson's runs do what its text says. Every decimal number in a lesson must be claimed by its test.

tests/browser/test_lesson_stages.py checks that each is also on the stage.
"""

import re

import numpy as np
import pytest

from emcore import coins, motif, rnaseq
from emcore import scenario as sc
from emcore.course.lessons import course
from emcore.labs.motif.scenario import WindowStart
from emcore.labs.motif.stage.logo import heights
from emcore.paths import ASSETS
from emcore.runs import run_of

DECIMAL = re.compile(r"\d[\d,]*\.\d+")


class Reader:
    def __init__(self, slug):
        self.lesson = course().lessons[slug]
        parts = [text for pair in self.lesson.texts for text in pair]
        for question in self.lesson.questions:
            parts += [question.ask, question.watch, *(f"{choice.text} {choice.why}" for choice in question.choices)]
            parts += [sentence for run in question.runs for _, sentence in run.sentences]
        self.text = " ".join(" ".join(parts).split()).replace("−", "-")
        self.unclaimed = set(DECIMAL.findall(self.text))

    def runs(self, question=0):
        return [run_of(run.scenario) for run in self.lesson.questions[question].runs]

    def says(self, *phrases):
        for phrase in phrases:
            assert re.search(rf"(?<![\d.]){re.escape(phrase)}(?!\d)", self.text), phrase
            self.unclaimed -= set(DECIMAL.findall(phrase))

    def answer(self, question=0):
        return next(choice.text for choice in self.lesson.questions[question].choices if choice.right)


@pytest.fixture
def lesson(request):
    reader = Reader(request.node.name.removeprefix("test_").replace("_", "-"))
    yield reader
    assert not reader.unclaimed


def z_at(run, step=-1):
    return run.trace.hidden(run.trace.steps[step])


def sites(run):
    return run.model.site_model.sites(z_at(run))


def score(run):
    return motif.performance(run.known.sites, len(run.known.consensus), sites(run), run.scenario.width)


def consensus(run):
    return run.trace.params[-1].consensus("ACGT")


def bits(params):
    return heights(params.pwm, "bits")[0].sum(axis=1)


def test_every_lesson_has_a_test():
    assert not course().problems
    assert len(course().lessons) >= 12
    for slug in list(course().lessons)[:14]:
        assert f"test_{slug.replace('-', '_')}" in globals()


def test_coins(lesson):
    trace = coins.trace(**lesson.lesson.questions[0].runs[0].scenario.model_dump(exclude={"lab"}))
    model, (start, first), last = trace.model, trace.params[:2], trace.params[-1]
    lam, (a, b) = trace.hidden(trace.steps[1]), model.chances(start)[1]
    heads, tails = model.counts(lam)[1]
    assert round(a / b) == 4 and round(1 / lam[1, 1]) == 5 and list(model.heads[[1, 3]]) == [9, 4]
    lesson.says(
        f"{start[0]:.2f} for A and {start[1]:.2f} for B",
        f"**{lam[1, 0]:.2f} goes to A**",
        f"B takes {lam[3, 1]:.2f}",
        f"{heads:.1f} heads and {tails:.1f} tails",
        rf"\theta_B = {first[1]:.2f}$. In the same way A rises to {first[0]:.2f}",
        f"flatten at {last[0]:.2f} and {last[1]:.2f}",
        f"falls to {model.m_step(lam.round())[1]:.2f}",
    )
    assert lesson.answer(0).startswith("Most of it for A") and 0.5 < lam[1, 0] < 1
    assert lesson.answer(1) == f"It rises to {first[1]:.2f}" and trace.converged


def test_reads_and_molecules(lesson):
    [run] = lesson.runs()
    start, after, again = run.trace.params
    assert list(run.problem.effective_lengths) == [100, 400] and start.rho == pytest.approx([0.5, 0.5])
    assert run.scenario.reveal and after.rho == pytest.approx(run.truth) and again.rho == pytest.approx(run.truth)
    lesson.says(f"= {after.alpha[0]:.2f}$ for each", "= {:.2f}$, against {:.2f}".format(*after.rho))
    assert lesson.answer() == f"{after.rho[0]:.0%}"


def test_one_iteration(lesson):
    [run] = lesson.runs()
    alphas = np.array([params.alpha for params in run.trace.params])
    share = z_at(run, 3).matrix()[2, 0]
    assert alphas[1] == pytest.approx(np.array([7, 4, 4]) / 15) and lesson.answer(0) == "7/15"
    assert share == pytest.approx(7 / 11) and lesson.answer(1) == f"{share:.0%}"
    lesson.says(
        f"make {5 * alphas[1, 0]:.2f} of the 5 reads",
        "stands at {:.2f}, and the other two at {:.2f}".format(*alphas[1]),
        f"4/15}} = {share:.2f}",
        "goes on to {:.2f}, then {:.2f}, and settles at {:.2f}".format(*alphas[[2, 3, -1], 0]),
    )


def test_unique_reads(lesson):
    [run], [climb] = lesson.runs(0), lesson.runs(1)
    _, first, *_, last = (params.alpha[0] for params in run.trace.params)
    assert lesson.answer(0) == f"{last:.2f}" == "0.75"
    assert 60 * z_at(run).matrix().toarray()[2] == pytest.approx([45, 15], abs=0.05)
    lesson.says(f"{first:.2f} That splits", f"{(30 + 60) / 100:.2f} That gives", f"= {last:.2f}$")
    lesson.says(f"= {climb.trace.params[0].alpha[0]}$: the dot")
    assert lesson.answer(1) == "No, never" and (np.diff(climb.trace.objective) > 0).all()
    for i, (old, new) in enumerate(zip(climb.trace.params, climb.trace.params[1:], strict=False)):
        assert rnaseq.lower_bound(climb.problem, old.alpha, old.alpha) == pytest.approx(climb.trace.objective[i])
        top = rnaseq.lower_bound(climb.problem, old.alpha, new.alpha)
        assert climb.trace.objective[i] <= top <= climb.trace.objective[i + 1]


def test_no_read_of_its_own(lesson):
    true, ignored = (run.trace.params[-1] for run in lesson.runs())
    assert lesson.answer() == f"{true.rho[0]:.0%}" and ignored.alpha[0] < 1e-3
    lesson.says(rf"\alpha_A = {true.alpha[0]:.2f}", rf"\rho_A = {true.rho[0]:.2f}")


def test_small_steps(lesson):
    loose, tight = lesson.runs()
    stop, best = loose.trace.params[-1].alpha[0], rnaseq.fit(loose.problem).alpha[0]
    assert loose.trace.converged and loose.trace.iterations == 1 and lesson.answer().endswith(f"near {stop:.2f}")
    assert (stop - 0.5) / (best - 0.5) == pytest.approx(0.01, rel=1e-3)
    lesson.says(
        f"to {stop:.4f}",
        f"Within {loose.scenario.tol} of {best:.2f}",
        f"near {int(100 * (0.5 + best) / 2) / 100}",
        f"near {stop:.2f}",
        f"ε = {tight.scenario.tol:f}",
        f"takes {tight.trace.iterations} iterations, and reaches {tight.trace.params[-1].alpha[0]:.2f}",
    )


def test_undecided(lesson):
    runs = lesson.runs()
    rhos = np.array([run.trace.params[-1].rho for run in runs])
    [height] = {f"{run.trace.objective[-1]:,.3f}" for run in runs} | {
        f"{rnaseq.fit(runs[0].problem).log_likelihood:,.3f}"
    }
    lesson.says("ends at {:.2f}, {:.2f} or {:.2f}".format(*rhos[:, 0]), f"log L is {height}")
    assert rhos[:, 0] + rhos[:, 1] == pytest.approx(0.5, abs=1e-3)
    assert rhos[:, 0] + rhos[:, 2] == pytest.approx(0.5, abs=1e-3)
    assert lesson.answer().endswith("all equally good")


def test_pwm(lesson):
    [aligned], [hidden] = lesson.runs(0), lesson.runs(1)
    counted = aligned.trace.params[1]
    assert lesson.answer(0) == f"Column {bits(counted).argmin() + 1}" and consensus(aligned) == "TATAAT"
    assert bits(counted)[[1, 5]] == pytest.approx(2) and counted.pwm[0, 3] == pytest.approx(0.8)
    assert counted.pwm[2] == pytest.approx([0.1, 0.1, 0.1, 0.7])
    true = list(map(hidden.model.windows.index, hidden.known.sites))
    z = np.array([z_at(hidden, step)[true] for step in (1, 3, 5)])
    lesson.says("grows from {:.2f} to {:.2f}, and then to {:.2f}".format(*z[:, 0]))
    assert z[0].max() < 0.5 and consensus(hidden) == "TATAAT" and score(hidden) == 1


def test_local_optima(lesson):
    [late], [shifted] = lesson.runs(0), lesson.runs(1)
    first = late.known.sites[0]
    assert late.model.windows.word(late.model.windows.index(first) + 2) == late.scenario.start.word
    assert sum(found.start == true.start + 2 for found, true in zip(sites(late), late.known.sites, strict=True)) >= 9
    assert bits(late.trace.params[-1])[6:].max() < bits(late.trace.params[-1])[:6].min() / 2
    shift = shifted.trace.steps[lesson.lesson.questions[1].runs[0].step + 1]
    before, after, end = shifted.trace.objective[[shift.params - 1, shift.params, -1]]
    assert shift.name == "Shift" and after < before == late.trace.objective[-1] < end and score(shifted) == 1
    lesson.says(
        f"hides **{late.known.consensus}**",
        f"ends at {consensus(late)}",
        f"flattened at {before:.1f}",
        f"climbs on to {end:.1f}",
        f"objective to {after:.1f}",
        f"all of {consensus(shifted)}",
    )


def test_pseudocounts(lesson):
    (zero, one), [sharp] = lesson.runs(0), lesson.runs(1)
    variant = zero.model.windows.index(motif.Site(4, 3))
    assert zero.model.windows.word(variant) == "TACAAT"
    assert max(params.pwm[2, 1] for params in zero.trace.params) < 1e-200 and z_at(zero)[variant] < 1e-200
    assert z_at(one, 3)[variant] > 0.9 and z_at(one)[variant] > 0.9
    start, first = sharp.trace.params[:2]
    objective = sharp.trace.objective[:2]
    plain = objective - [sharp.model.prior(params) for params in (start, first)]
    assert lesson.answer(1) == "It falls" and plain[1] < plain[0] and objective[1] > objective[0]
    lesson.says(
        f"lifts that cell to {one.trace.params[1].pwm[2, 1]:.2f}",
        f"flatten the {start.pwm.max():.2f} to {first.pwm.max():.2f}",
        "falls from {:.1f} to {:.1f}".format(*plain),
        "rises, from {:.1f} to {:.1f}".format(*objective),
    )


def test_background(lesson):
    uniform, fitted = lesson.runs()
    assert set(consensus(uniform)) == {"A", "T"} and fitted.scenario.data.at_content == 4 / 5
    assert fitted.trace.params[1].background[[0, 3]] == pytest.approx(0.4, abs=0.03)
    lesson.says(
        f"copy of **{uniform.known.consensus}**",
        f"with {uniform.trace.params[-1].background[0]} for each",
        f"ends at {consensus(uniform)}, and its overlap with the true sites is {score(uniform):.2f}",
        "about 0.4 for A and for T",
        f"overlap reaches {score(fitted):.2f}",
    )


def test_repeats(lesson):
    plain, knowing = lesson.runs()
    assert plain.scenario.start == knowing.scenario.start and plain.trace.converged and knowing.trace.converged
    assert consensus(plain).count("T") >= 10 and "CAAAGTCCA" in consensus(knowing)
    lesson.says(f"ends on {consensus(plain)}", f"EM finds {consensus(knowing)}", f"converged on {consensus(knowing)}")
    found = motif.discover(motif.read_sequences(ASSETS / "examples" / "hnf4a.fa"), 12, "zoops", True)
    assert re.search("CAAAGTCC|GGACTTTG", found.consensus) and found.verdict == "beats chance"
    assert set(plain.scenario.data.letters) <= set(found.model.windows.sequences.letters)


def test_always_something(lesson):
    (noise, weak), (oops, zoops, tcm), (four, five) = map(lesson.runs, range(3))
    assert not noise.known.sites and noise.trace.converged and weak.trace.objective[-1] <= noise.trace.objective[-1]
    lesson.says(f"They spell {consensus(noise)}")
    assert bits(weak.trace.params[-1]).sum() == pytest.approx(bits(noise.trace.params[-1]).sum(), abs=0.1)

    real = set(oops.known.sites)
    assert [(len(sites(run)), len(real & set(sites(run)))) for run in (oops, zoops, tcm)] == [(10, 6), (6, 6), (12, 12)]
    assert lesson.answer(1) == "10" and all(run.trace.converged for run in (oops, zoops, tcm))
    lesson.says(rf"\gamma = {zoops.trace.params[-1].rate:.1f}")

    assert four.scenario.start.word == four.known.consensus == five.known.consensus and score(five) < 0.2
    assert motif.chance_motifs(20, 600, 15, 4) < 1e-9 and 2 < motif.chance_motifs(20, 600, 15, 5) < 5
    lesson.says(f"ends at {score(four):.2f} for (15,4), but at {score(five):.2f} for (15,5)")


def test_gibbs(lesson):
    (hard, soft), [gibbs], [whole] = map(lesson.runs, range(3))
    start, trace, windows = hard.scenario.start.word, gibbs.trace, gibbs.model.windows
    assert hard.scenario.data == Reader("local-optima").runs()[0].scenario.data and whole.scenario == gibbs.scenario
    assert sc.changed(hard.scenario, hard=False) == soft.scenario
    assert sc.changed(soft.scenario, gibbs=True, max_iter=300) == gibbs.scenario
    at = windows.sequences.letters[0].index(start)
    assert abs(at - hard.known.sites[0].start) >= 8 and sum(map(str.__ne__, start, consensus(hard))) == 1
    assert consensus(soft)[3:] == soft.known.consensus[:5] and score(soft) > score(hard)
    lesson.says(
        f"after {hard.trace.iterations} iterations on {consensus(hard)}, one letter from its start",
        f"with an overlap of {score(hard):.2f}",
        f"to {consensus(soft)}, with an overlap of {score(soft):.2f}",
    )

    z, drawn = z_at(gibbs, 8), trace.draws[2]
    assert sum(params.consensus("ACGT")[3:] == "ATCAG" for params in trace.params[: trace.best]) > trace.best / 3
    lesson.says(
        f"window of seq3 has {z[windows.sequence == 2].max():.0%}",
        f"window at {windows.start[drawn] + 1}, whose chance was {z[drawn]:.0%}",
        "falls from {:.1f} to {:.1f}".format(*trace.objective[2:4]),
        f"draw {trace.best} reaches {trace.objective[-1]:.1f}: all of {consensus(gibbs)}",
        f"with an overlap of {score(gibbs):.2f}",
    )

    starts = [WindowStart(start=j) for j in range(windows.per_sequence[0])]
    right = [sum(score(run_of(sc.changed(run.scenario, start=s))) == 1 for s in starts) for run in (hard, soft, gibbs)]
    assert (len(starts), right[0]) == (33, 1)
    lesson.says(f"soft EM {right[1]} times and Gibbs sampling {right[2]} times")
