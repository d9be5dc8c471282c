"""What a reader must know before trusting the motif that a run ends on."""

from dataclasses import replace
from typing import cast

import numpy as np

from emcore.motif import batch, narration
from emcore.motif.model import MotifModel, Trace, last_z
from emcore.motif.search.evidence import Evidence
from emcore.motif.sequences import encode
from emcore.progress import part

STANDS_OUT = 3.0  # evidence that random letters reach in at most one data set in e³ = 20


def evidence_of(run: Trace, consensus: str, mutations: int | None = None) -> float:
    """The evidence for a run's last motif, as a free PWM or as the word `consensus`, whichever has more.

    `mutations` is a radius d to try for the word, beside the radii that a search tries when d is not given.
    """
    model, silent = replace(cast(MotifModel, run.model), hard=False, cap=True), part(None)
    evidence, word = Evidence(model), encode(consensus, model.windows.alphabet)[None]
    if mutations is not None:
        evidence.radii = np.arange(max(evidence.radii[-1], mutations) + 1)
    return max(evidence.of_motif(batch.of_one(run.params[-1]), silent), evidence.best_word(word, silent).evidence)


def repeat_unit(consensus: str) -> str:
    """The one or two letters whose repeat makes up nine tenths of a consensus, if there are such.

    >>> repeat_unit("AAAAAAGAAAAA"), repeat_unit("GAGAGAG"), repeat_unit("TATAAT")
    ('A', 'GA', '')
    """
    for period in (1, 2):
        phases = [consensus[i::period] for i in range(period)]
        unit = "".join(max(phase, key=phase.count, default="") for phase in phases)
        if sum(map(str.count, phases, unit)) >= max(0.9 * len(consensus), 3 + period):
            return unit
    return ""


def cautions(
    run: Trace, word: str = "", mutations: int | None = None, evidence: float | None = None
) -> tuple[str, ...]:
    """Notices about a run's last motif. If it ends on a polish, `word` and `mutations` are those of its route.

    Give its `evidence` if that is known already.
    """
    model = cast(MotifModel, run.model)
    consensus, notices = word or run.params[-1].consensus(model.windows.alphabet), list(model.windows.notices)
    if evidence is None:
        evidence = evidence_of(run, consensus, mutations if word else None)
    if evidence <= STANDS_OUT:
        notices.append(narration.may_be_chance(evidence, STANDS_OUT))
    if unit := repeat_unit(consensus):
        notices.append(narration.only_a_repeat(unit))
    if not model.site_model.chosen(last_z(run)).size:
        notices.append(narration.NO_SITES)
    return tuple(notices)
