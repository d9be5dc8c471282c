"""The motif lab, as the app and the course see it."""

from dataclasses import replace

from emcore.labs.motif.adopted import adopted
from emcore.labs.motif.practice.in_code import MotifInCode
from emcore.labs.motif.practice.topics import TOPICS
from emcore.labs.motif.run import MotifRun, motif_run, sequences_of
from emcore.labs.motif.scenario import Letters, MotifScenario, Planting
from emcore.labs.motif.stage.assembly import motif_stage
from emcore.labs.motif.stage.figures import pwm_panel
from emcore.labs.motif.stage.frames import frames_of
from emcore.labs.motif.stage.zeros import log_likelihoods
from emcore.labs.protocol import Card, Lab, Page
from emcore.language import phrase, tr
from emcore.player.figures import objective_panel
from emcore.player.panel import Panel

__all__ = ["MOTIF", "sequences_of"]


def _is_heavy(scenario: MotifScenario) -> bool:
    match data := scenario.data:
        case Planting():
            letters, kinds = data.t * data.n, len(data.alphabet)
        case Letters():
            letters, kinds = sum(map(len, data.letters)), len(data.alphabet)
        case _:
            letters, kinds = 30_000 if data.name in ("gata1", "hnf4a") else 4000, 4  # at most
    windows = letters * (1 + scenario.both_strands)
    return windows > 10_000 or windows * scenario.width * kinds > 2_000_000 or scenario.width * kinds > 200


def _likelihood_panel(run: MotifRun) -> Panel:
    plain = log_likelihoods(run)
    hint = tr("The log-likelihood alone, without the pseudocounts' prior. It can fall.")
    return replace(objective_panel(replace(run.trace, objective=plain), "log L", hint), id="likelihood")


MOTIF: Lab[MotifScenario, MotifRun] = Lab(
    MotifScenario,
    run=motif_run,
    stage=motif_stage,
    page=Page(
        title=phrase("Motif lab"),
        module="emcore.labs.motif.page.views",
        card=Card(
            question=phrase("Where is the word that every sequence hides?"),
            about=phrase("The EM inside MEME, on a planted motif or on real binding sites."),
            button=phrase("Watch EM find a motif"),
        ),
        link_text=phrase("Open this in the motif lab"),
        offline_title=phrase("EM for motifs"),
    ),
    is_heavy=_is_heavy,
    topics=TOPICS,
    in_code=MotifInCode,
    adopt=adopted,
    lesson_panels=lambda run: [] if run.scenario.gibbs else [pwm_panel(frames_of(run)), _likelihood_panel(run)],
)
