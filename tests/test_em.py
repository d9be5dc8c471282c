"""The loop and its trace, on a model that halves its distance from 1."""

import dataclasses
import subprocess
import sys

import pytest

from emcore import InputError, em


class Halving(em.Model):
    def __init__(self, *adjustments):
        self.extra = adjustments

    @property
    def adjustments(self):
        return self.extra

    def e_step(self, params):
        return em.Expectation(1 - params, -abs(1 - params))

    def m_step(self, hidden):
        return 1 - hidden / 2

    def change(self, old, new):
        return abs(new - old)


def test_a_trace_says_why_it_stopped():
    assert (run := em.run(Halving(), 0.0, 50, 0.2)).params == (0, 0.5, 0.75, 0.875)
    assert (run.stop, run.iterations) == ("converged", 3)
    assert not em.run(Halving(), 0.0, 2, 0.2).converged
    assert em.run(Halving(), 1.0, 5, 0).iterations == 5


def test_a_run_can_stop_on_log_l_which_leaves_out_the_prior():
    class WithPrior(Halving):
        def prior(self, params):
            return 0.9 * params

    # The objective rises by 1/2, 1/4, 1/8, …, of which a tenth is log L's.
    run = em.run(WithPrior(), 0.0, 50, 0.02, until="likelihood")
    assert (run.stop, run.iterations) == ("converged", 3)
    assert em.run(Halving(), 0.0, 50, 0.02, until="likelihood").iterations == 6
    assert run.moved("Jump", "", 0.0).resumed(50, 0.02).iterations == 6


def test_a_run_can_make_just_so_many_iterations():
    run = em.run(Halving(), 1.0, 4, 0.2, until="iterations")
    assert (run.iterations, run.converged) == (4, False)
    with pytest.raises(InputError, match="stopping rule"):
        em.run(Halving(), 1.0, 4, 0.2, until="log L")


def test_every_half_step_is_kept_and_named():
    run = em.run(Halving(em.Adjustment("Shrink", "", lambda hidden: hidden / 2)), 0.0, 1, 0)
    run = run.moved("Jump", "", 0.5).resumed(1, 0)
    names = ["Start", "E-step", "Shrink", "M-step", "Jump", "E-step", "Shrink", "M-step"]
    assert [step.name for step in run.steps] == names
    assert [run.hidden(step) for step in run.steps] == [None, 1, 0.5, 0.5, None, 0.5, 0.25, 0.25]
    assert run.objective.tolist() == [-1, -0.25, -0.5, -0.125]


def test_a_trace_cannot_be_changed():
    run = em.run(Halving(), 0.0, 1, 0)
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.stop = "converged"
    with pytest.raises(ValueError, match="read-only"):
        run.objective[0] = 0


@pytest.mark.parametrize(("max_iter", "tol"), [(-1, 0), (1, float("nan")), (10**9, 0)])
def test_bad_stopping_rules(max_iter, tol):
    with pytest.raises(InputError):
        em.run(Halving(), 0.0, max_iter, tol)


def test_only_the_ui_imports_streamlit():
    code = (
        "import sys, emcore, emcore.labs.rnaseq.views.why, emcore.player.offline, emcore.links\n"
        "sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
