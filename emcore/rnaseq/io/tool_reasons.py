"""Why the counts of salmon or kallisto can differ from ours.

A reason is stored in links and scenario files, so it is written in English, and translated when it is shown.
"""

import re

from emcore.language import joined, phrase, tr

STOPS_EARLY = phrase("{tool} stops once no count moves by more than 1% in an iteration, which is short of the maximum.")
USED_BAYES = phrase("It used variational Bayes in place of EM, which pushes small counts towards 0.")
MAY_USE_BAYES = phrase(
    "Unless run with --useEM, it uses variational Bayes in place of EM, which pushes small counts towards 0."
)
HIDES_WEIGHTS = phrase(
    "It can also weigh each read by how well it aligns, and writes those weights only with --dumpEqWeights."
)
DROPS_READS = phrase(
    "Its estimates add up to {theirs} reads, and the classes hold {ours}: kallisto quant also drops matches "
    "on the wrong strand or, without --single-overhang, too near the end of a transcript."
)


def translated(reason: str) -> str:
    """A stored reason in the present language. Sentences other than those above stay as they are."""
    for message in STOPS_EARLY, USED_BAYES, MAY_USE_BAYES, HIDES_WEIGHTS, DROPS_READS:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[A-Za-z0-9,]+)", re.escape(message))
        if found := re.search(pattern, reason):
            reason = reason.replace(found[0], tr(message, **found.groupdict()))
    return joined([reason])
