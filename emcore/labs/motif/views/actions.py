"""The motif searches, from a scenario to the scenario that shows their winning run."""

from emcore import motif
from emcore.labs.motif.run import as_searched, motif_model, replaying, sequences_of
from emcore.labs.motif.scenario import MotifScenario
from emcore.labs.motif.views.figures import bucket_panels
from emcore.player.panel import Panel
from emcore.progress import Progress


def soft(scenario: MotifScenario) -> MotifScenario:
    """The searches use soft assignment, and TCM's cap."""
    return as_searched(scenario)


def _options(scenario: MotifScenario) -> dict:
    return as_searched(scenario).model_dump(
        include={"both_strands", "pseudocount", "fit_background", "max_iter", "tol"}
    )


def winning_run(scenario: MotifScenario, found: motif.Found) -> MotifScenario:
    return replaying(scenario, found)


def find(scenario: MotifScenario, mutations: int | None, progress: Progress) -> MotifScenario:
    sequences = sequences_of(scenario.data)[0]
    found = motif.discover(
        sequences,
        scenario.width,
        scenario.model,
        mutations=mutations,
        context=motif.Context(),
        progress=progress,
        **_options(scenario),
    )
    return winning_run(scenario, found)


def project(scenario: MotifScenario, mutations: int, k: int, s: int, m: int, progress: Progress) -> MotifScenario:
    sequences = sequences_of(scenario.data)[0]
    found = motif.projection(
        sequences, scenario.width, mutations, k, s, m, model=scenario.model, progress=progress, **_options(scenario)
    )
    return winning_run(scenario, found)


def trial_picture(scenario: MotifScenario, k: int, s: int, number: int) -> list[Panel]:
    model, known = motif_model(scenario)
    return bucket_panels(motif.projection_trial(model.windows, k, 0, number), s, known if scenario.reveal else None)


def against_chance(scenario: MotifScenario, mutations: int | None, progress: Progress) -> motif.Chance:
    return motif.chance_check(motif_model(soft(scenario))[0], mutations, progress=progress)


def many_starts(scenario: MotifScenario, starts: int, progress: Progress) -> list[tuple[motif.Optimum, str]]:
    """Each optimum, highest first, and whether it is right, shifted or wrong ("" where the sites are not known)."""
    model, known = motif_model(scenario)
    optima = motif.local_optima(model, starts, 0, scenario.max_iter, scenario.tol, progress=progress)
    return [(optimum, _judged(known, optimum.best) if known else "") for optimum in optima]


def _judged(known: motif.Planted, ending: motif.Ending) -> str:
    """The planted consensus is right even where look-alikes have taken the place of most of its sites."""
    return "right" if ending.consensus == known.consensus else motif.judge(known, ending.sites, len(ending.pwm))
