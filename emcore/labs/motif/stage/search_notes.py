"""What the stage says of a search's winning run: its verdict, and what the search chose."""

from emcore.errors import listed
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import RouteStart
from emcore.language import joined, phrase, tr
from emcore.motif.search.cautions import STANDS_OUT

STRANDS = {False: phrase("one strand"), True: phrase("both strands")}
BACKGROUNDS = {  # by whether it has a Markov order, and whether it has repeats
    (False, False): "",
    (True, False): phrase("a background of order {order}"),
    (True, True): phrase("a background of order {order} with repeats"),
    (False, True): phrase("a background with repeats"),
}


def _choices(run: MotifRun, start: RouteStart) -> list[str]:
    scenario = run.scenario
    said = {
        "width": f"W = {scenario.width}",
        "model": scenario.model.upper(),
        "strands": tr(STRANDS[scenario.both_strands]) if run.model.windows.alphabet == "ACGT" else None,
        "background": tr(BACKGROUNDS[scenario.order > 0, scenario.repeats], order=scenario.order),
    }
    return list(filter(None, (said[choice] for choice in start.chosen)))


def search_notes(run: MotifRun, evidence: float) -> list[str]:
    """At most one note. A motif that does not beat chance has a caution of its own."""
    start = run.scenario.start
    if not isinstance(start, RouteStart):
        return []
    said = []
    if evidence > STANDS_OUT:
        said.append(tr("The result beats chance (evidence {evidence:,.1f}).", evidence=evidence))
    if choices := _choices(run, start):
        said.append(tr("The search chose {choices}.", choices=listed(choices)))
    return [joined(said)] if said else []
