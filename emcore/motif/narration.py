"""What a motif run says to its reader. The numerics pass in facts, and get whole sentences."""

from collections.abc import Iterable
from gettext import ngettext

from emcore.errors import listed

CAP = "Sites cannot overlap, so Z is scaled down wherever W neighbouring windows sum to more than 1."
HARD = "The likeliest windows get Z = 1 and all others 0, which throws the uncertainty away."
NO_SITES = "No window is likely to be a site of the motif found. Try another width, or OOPS."


def shift(columns: int) -> str:
    """The note of a move to the right, or to the left if `columns` is negative."""
    if columns > 0:
        return ngettext(
            "EM cannot slide a motif sideways, so the search moves it {} column to the right "
            "and lets EM go on from there.",
            "EM cannot slide a motif sideways, so the search moves it {} columns to the right "
            "and lets EM go on from there.",
            columns,
        ).format(columns)
    return ngettext(
        "EM cannot slide a motif sideways, so the search moves it {} column to the left and lets EM go on from there.",
        "EM cannot slide a motif sideways, so the search moves it {} columns to the left and lets EM go on from there.",
        -columns,
    ).format(-columns)


def site_selection(kept: int) -> str:
    """The note of a site selection that kept this many windows."""
    return (
        "In EM each window helps to make the PWM that judges it, which lets look-alikes in. Here each likely window "
        f"is judged by the others alone, which keeps {kept:,} as sites."
    )


def search_polish(word: str, d: int, always_a_site: bool) -> str:
    """The note of a search's last move, to the sites of a word."""
    why = f"A free PWM also fits chance look-alikes, so the search takes its best-scoring word, {word}."
    return f"{why} {_polish_rule(d, always_a_site)}"


def projection_polish(word: str, d: int, always_a_site: bool, near: int, t: int) -> str:
    """The note of PROJECTION's last move, to a word that is within d of a window in `near` of t sequences."""
    if near == t:
        outcome = f"PROJECTION found {word}, which is within d = {d} of a window in every sequence."
    elif always_a_site:
        outcome = f"PROJECTION failed: its best word, {word}, is within d = {d} in only {near} of {t} sequences."
    else:
        outcome = f"PROJECTION's best word, {word}, is within d = {d} of a window in {near} of {t} sequences."
    return f"{outcome} {_polish_rule(d, always_a_site)}"


def _polish_rule(d: int, always_a_site: bool) -> str:
    if always_a_site:
        return "Each sequence's nearest window becomes its site."
    return f"Only windows within d = {d} of it become sites."


def left_out(names: Iterable[str], width: int) -> str:
    """The notice about sequences that have no window."""
    return f"Left out, for lack of {width} known letters in a row: {listed(names)}."


def may_be_chance(evidence: float, needed: float) -> str:
    """The notice about a motif whose evidence is no more than `needed`."""
    shown = f"{evidence:,.1f}".replace("-", "−")
    return (
        f"The motif that this run ends on may be chance. Its evidence is {shown}, "
        f"and it takes more than {needed:g} to stand out from the background."
    )


def only_a_repeat(unit: str) -> str:
    """The notice about a motif that repeats a short unit."""
    if len(unit) == 1:
        return f"The motif found is only a poly-{unit} repeat. Such runs are common in real sequences."
    return f"The motif found is only a {unit * 2} repeat. Such runs are common in real sequences."


def only_two_letters(first: str, second: str) -> str:
    """The notice about a long motif of two kinds of letter."""
    return f"The motif found is only a ragged repeat of {first} and {second}. Such runs are common in real sequences."
