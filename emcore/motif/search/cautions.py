"""What a reader must know before trusting the motif that a run ends on."""

from typing import Literal, cast

import numpy as np

from emcore.language import tr
from emcore.motif import narration
from emcore.motif.background import INDEPENDENT, Context, best_context
from emcore.motif.model import MotifModel, Trace, last_z
from emcore.motif.search import batch
from emcore.motif.search.evidence import Evidence
from emcore.motif.sequences import encode
from emcore.progress import part

STANDS_OUT = 3.0  # evidence that random letters reach in at most one data set in e³ = 20
Verdict = Literal["beats chance", "too close to call", "no better than chance"]


def verdict_of(evidence: float) -> Verdict:
    """The one rule by which every motif is judged."""
    return "beats chance" if evidence > STANDS_OUT else "too close to call" if evidence > 0 else "no better than chance"


def evidence_of(run: Trace, consensus: str, mutations: int | None = None) -> float:
    """The evidence for a run's last motif, as a free PWM or as the word `consensus`, whichever has more.

    It is measured against the background that suits the sequences best, whichever one the run used, and any
    doubt goes to the richer background. `mutations` is a radius d to try for the word, beside the usual radii.
    """
    model, silent = cast(MotifModel, run.model), part(None)
    windows, word = model.windows, encode(consensus, model.windows.alphabet)[None]

    def under(context: Context) -> float:
        evidence = Evidence(MotifModel(windows, model.kind, model.pseudocount, context=context))
        if mutations is not None:
            evidence.radii = np.arange(max(evidence.radii[-1], mutations) + 1)
        return max(evidence.of_motif(batch.of_one(run.params[-1]), silent), evidence.best_word(word, silent).evidence)

    context, lead = best_context(windows.sequences, windows.both_strands, generous=True)
    if context.independent or is_repeat(consensus):
        return under(context)
    # In short sequences the motif itself can make the letters look dependent. Then it explains that lead too.
    return max(under(context), under(INDEPENDENT) - lead)


def is_repeat(consensus: str) -> bool:
    """Whether a consensus repeats a short unit, or is a long run of two letters in any order.

    >>> is_repeat("GGAGGAGAAAAG"), is_repeat("TATAAT"), is_repeat("ATATGTATATAT")
    (True, False, False)
    """
    return bool(repeat_unit(consensus)) or (len(consensus) >= 10 and len(set(consensus)) == 2)


def repeat_unit(consensus: str) -> str:
    """The unit of up to four letters that a consensus repeats at least three times, if there is one.

    In ten letters or more, a fifth may differ. But a letter that is foreign to a longer unit marks a motif of its own.

    >>> [repeat_unit(word) for word in ("GAGGGAGGGGGG", "GAGAGAG", "CAGCAGCAG", "TATAAT", "AATAAA", "ATATGTATATAT")]
    ['G', 'GA', 'CAG', '', '', '']
    """
    length = len(consensus)
    for period in range(1, min(length // 3, 4) + 1 if length > 4 else 0):
        phases = [consensus[i::period] for i in range(period)]
        unit = "".join(max(phase, key=phase.count) for phase in phases)
        may_differ = (
            length // 5 if length >= max(10, 4 * period) and (period == 1 or set(consensus) == set(unit)) else 0
        )
        if sum(map(str.count, phases, unit)) >= length - may_differ:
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
    elif is_repeat(consensus):
        notices.append(narration.only_two_letters(*sorted(set(consensus))))
    if not model.site_model.chosen(last_z(run)).size:
        notices.append(tr(narration.NO_SITES))
    return tuple(notices)
