"""The RNA-seq lab, as the app and the course see it."""

from emcore.labs.protocol import Card, Lab, LessonView, Page
from emcore.labs.rnaseq.adopted import adopted
from emcore.labs.rnaseq.practice.in_code import RnaSeqInCode
from emcore.labs.rnaseq.practice.topics import TOPICS
from emcore.labs.rnaseq.run import RnaSeqRun, reads_of, rnaseq_run
from emcore.labs.rnaseq.scenario import GeneRecipe, RealGene, RnaSeqScenario
from emcore.labs.rnaseq.stage.assembly import rnaseq_stage
from emcore.labs.rnaseq.stage.figures import shares_panel
from emcore.labs.rnaseq.stage.frames import frames_of
from emcore.labs.rnaseq.views import why
from emcore.language import phrase

__all__ = ["RNASEQ", "reads_of"]


def _is_heavy(scenario: RnaSeqScenario) -> bool:
    if isinstance(data := scenario.data, RealGene):
        return False
    return len(data.names) > 20 or (data.reads > 100_000 if isinstance(data, GeneRecipe) else len(data.counts) > 500)


RNASEQ: Lab[RnaSeqScenario, RnaSeqRun] = Lab(
    RnaSeqScenario,
    run=rnaseq_run,
    stage=rnaseq_stage,
    page=Page(
        title=phrase("RNA-seq lab"),
        module="emcore.labs.rnaseq.page.views",
        card=Card(
            question=phrase("Which transcript did each read come from?"),
            about=phrase("The EM inside kallisto and salmon, on five reads or on your own run."),
            button=phrase("Watch EM share out reads"),
        ),
        link_text=phrase("Open this in the RNA-seq lab"),
        offline_title=phrase("EM for RNA-seq"),
    ),
    is_heavy=_is_heavy,
    topics=TOPICS,
    in_code=RnaSeqInCode,
    adopt=adopted,
    lesson_panels=lambda run: [shares_panel(frames_of(run))],
    lesson_views={
        "climb": LessonView(
            draw=lambda run: why.climb(run) if len(run.problem.names) in (2, 3) else None,
            refusal=phrase("The view “climb” needs an RNA-seq scenario with two or three transcripts."),
            page_view="why",
        )
    },
)
