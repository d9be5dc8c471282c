"""The motif searches, from a scenario to the scenarios that show their winning runs."""

from typing import Any

from emcore import motif
from emcore import scenario as sc
from emcore.labs.motif.run import (
    as_searched,
    context_of,
    given_background,
    motif_model,
    motif_run,
    replaying,
    route_of,
    sequences_of,
)
from emcore.labs.motif.scenario import BestWindow, Chosen, MotifScenario, RouteStart
from emcore.labs.motif.views.figures import bucket_panels
from emcore.labs.motif.views.ranking import Listed, listed
from emcore.player.panel import Panel
from emcore.progress import Progress

LISTED = 3  # motifs
# The setting behind each choice that can be left to the search, and a value that stands in for it meanwhile.
OPEN: dict[str, dict[str, Any]] = {
    "width": {"width": 1},
    "model": {"model": "oops"},
    "strands": {"both_strands": False},
}


def question(scenario: MotifScenario, mutations: int | None) -> MotifScenario:
    """All that a search depends on, so that a scenario and its winning runs ask the same question.

    A given d counts changes in a word of W letters, and so fixes W.
    """
    fixed = () if mutations is None else ("width",)
    left_open = tuple(choice for choice in OPEN if choice in scenario.left_open and choice not in fixed)
    unused: dict[str, Any] = {"erased": (), "select_sites": False, "start": BestWindow()}
    unused |= {"order": 0, "repeats": False} if scenario.background_is_open else {}
    for choice in left_open:
        unused |= OPEN[choice]
    return sc.changed(as_searched(scenario), left_open=left_open, logo="bits", reveal=False, **unused)


def _options(scenario: MotifScenario) -> dict[str, Any]:
    """The keywords that `discover` and `projection` share."""
    searched = as_searched(scenario)
    sequences = sequences_of(searched.data)[0]
    return searched.model_dump(include={"width", "model", "both_strands", "pseudocount", "max_iter", "tol"}) | {
        "sequences": sequences,
        "context": context_of(searched),
        "background": given_background(searched, sequences),
        "fit_background": searched.fit_background and not searched.hold_background,
    }


def _arguments(asked: MotifScenario, mutations: int | None, progress: Progress) -> dict[str, Any]:
    """The keywords of `discover` for a `question`."""
    given = _options(asked) | {"mutations": mutations, "progress": progress}
    given |= {"context": None} if asked.background_is_open else {}
    return given | {name: None for choice in asked.left_open for name in OPEN[choice]}


def _chosen(asked: MotifScenario) -> tuple[Chosen, ...]:
    return (*asked.left_open, "background") if asked.background_is_open else asked.left_open


def find(asked: MotifScenario, mutations: int | None, progress: Progress) -> MotifScenario:
    found = motif.discover(**_arguments(asked, mutations, progress))
    return replaying(asked, found, _chosen(asked))


def find_all(asked: MotifScenario, mutations: int | None, progress: Progress) -> list[Listed]:
    motifs = motif.discover_all(count=LISTED, **_arguments(asked, mutations, progress))
    return [listed(found, replaying(asked, found, _chosen(asked))) for found in motifs]


def shuffles(winner: MotifScenario, mutations: int | None, progress: Progress) -> tuple[float, ...]:
    """The evidence that a search under a winning run's model finds in shuffles of the letters."""
    assert isinstance(winner.start, RouteStart)
    found = motif.Found(motif_run(winner).trace, route_of(winner.start), 0)
    return motif.chance_check(found, mutations, progress=progress).shuffled


def project(scenario: MotifScenario, mutations: int, k: int, s: int, m: int, progress: Progress) -> MotifScenario:
    found = motif.projection(mutations=mutations, k=k, s=s, m=m, progress=progress, **_options(scenario))
    return replaying(scenario, found)


def trial_picture(scenario: MotifScenario, k: int, s: int, number: int) -> list[Panel]:
    model, known = motif_model(scenario)
    return bucket_panels(motif.projection_trial(model.windows, k, 0, number), s, known if scenario.reveal else None)


def many_starts(scenario: MotifScenario, starts: int, progress: Progress) -> list[tuple[motif.Optimum, str]]:
    """Each optimum, highest first, and whether it is right, shifted or wrong ("" where the sites are not known)."""
    model, known = motif_model(scenario)
    optima = motif.local_optima(model, starts, 0, scenario.max_iter, scenario.tol, progress=progress)
    return [(optimum, _judged(known, optimum.best) if known else "") for optimum in optima]


def _judged(known: motif.Planted, ending: motif.Ending) -> str:
    """The planted consensus is right even where look-alikes have taken the place of most of its sites."""
    return "right" if ending.consensus == known.consensus else motif.judge(known, ending.sites, len(ending.pwm))
