"""What the stage says of a search's winning run: its verdict, and what the search chose."""

from emcore.errors import listed
from emcore.labs.motif.run import MotifRun
from emcore.labs.motif.scenario import RouteStart
from emcore.motif.search.cautions import STANDS_OUT

STRANDS = {False: "one strand", True: "both strands"}
BACKGROUNDS = {  # by whether it has a Markov order, and whether it has repeats
    (True, False): "a background of order {order}",
    (True, True): "a background of order {order} with repeats",
    (False, True): "a background with repeats",
}


def _choices(run: MotifRun) -> list[str]:
    scenario = run.scenario
    said = {
        "width": f"W = {scenario.width}",
        "model": scenario.model.upper(),
        "strands": STRANDS[scenario.both_strands] if run.model.windows.alphabet == "ACGT" else None,
    }
    background = BACKGROUNDS.get((scenario.order > 0, scenario.repeats), "").format(order=scenario.order)
    return list(filter(None, [*(said[choice] for choice in scenario.left_open), background]))


def search_notes(run: MotifRun, evidence: float) -> list[str]:
    """At most one note. A motif that does not beat chance has a caution of its own."""
    start = run.scenario.start
    if not isinstance(start, RouteStart):
        return []
    said = [f"The result beats chance (evidence {evidence:,.1f})."] if evidence > STANDS_OUT else []
    if "." not in start.start and (
        choices := _choices(run)
    ):  # a start with dots is PROJECTION's, which chooses nothing
        said.append(f"The search chose {listed(choices)}.")
    return [" ".join(said)] if said else []
