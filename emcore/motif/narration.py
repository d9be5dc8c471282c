"""What a motif run says to its reader. The numerics pass in facts, and get whole sentences."""

from collections.abc import Iterable

from emcore.errors import listed
from emcore.language import joined, phrase, tr, trn

CAP = phrase("Sites cannot overlap, so Z is scaled down wherever W neighbouring windows sum to more than 1.")
HARD = phrase("The likeliest windows get Z = 1 and all others 0, which throws the uncertainty away.")
NO_SITES = phrase("No window is likely to be a site of the motif found. Try another width, or OOPS.")


def shift(columns: int) -> str:
    """The note of a move to the right, or to the left if `columns` is negative."""
    if columns > 0:
        return trn(
            "EM cannot slide a motif sideways, so the search moves it {n} column to the right "
            "and lets EM go on from there.",
            "EM cannot slide a motif sideways, so the search moves it {n} columns to the right "
            "and lets EM go on from there.",
            columns,
        )
    return trn(
        "EM cannot slide a motif sideways, so the search moves it {n} column to the left and lets EM go on from there.",
        "EM cannot slide a motif sideways, so the search moves it {n} columns to the left "
        "and lets EM go on from there.",
        -columns,
    )


def site_selection(kept: int) -> str:
    """The note of a site selection that kept this many windows."""
    return tr(
        "In EM each window helps to make the PWM that judges it, which lets look-alikes in. Here each likely window "
        "is judged by the others alone, which keeps {kept:,} as sites.",
        kept=kept,
    )


def search_polish(word: str, d: int, always_a_site: bool) -> str:
    """The note of a search's last move, to the sites of a word."""
    why = tr("A free PWM also fits chance look-alikes, so the search takes its best-scoring word, {word}.", word=word)
    return joined([why, _polish_rule(d, always_a_site)])


def projection_polish(word: str, d: int, always_a_site: bool, near: int, t: int) -> str:
    """The note of PROJECTION's last move, to a word that is within d of a window in `near` of t sequences."""
    if near == t:
        outcome = tr("PROJECTION found {word}, which is within d = {d} of a window in every sequence.", word=word, d=d)
    elif always_a_site:
        outcome = tr(
            "PROJECTION failed: its best word, {word}, is within d = {d} in only {near} of {t} sequences.",
            word=word,
            d=d,
            near=near,
            t=t,
        )
    else:
        outcome = tr(
            "PROJECTION's best word, {word}, is within d = {d} of a window in {near} of {t} sequences.",
            word=word,
            d=d,
            near=near,
            t=t,
        )
    return joined([outcome, _polish_rule(d, always_a_site)])


def _polish_rule(d: int, always_a_site: bool) -> str:
    if always_a_site:
        return tr("Each sequence's nearest window becomes its site.")
    return tr("Only windows within d = {d} of it become sites.", d=d)


def left_out(names: Iterable[str], width: int) -> str:
    """The notice about sequences that have no window."""
    return tr("Left out, for lack of {width} known letters in a row: {names}.", width=width, names=listed(names))


def may_be_chance(evidence: float, needed: float) -> str:
    """The notice about a motif whose evidence is no more than `needed`."""
    shown = f"{evidence:,.1f}".replace("-", "−")
    return tr(
        "The motif that this run ends on may be chance. Its evidence is {evidence}, "
        "and it takes more than {needed:g} to stand out from the background.",
        evidence=shown,
        needed=needed,
    )


def only_a_repeat(unit: str) -> str:
    """The notice about a motif that repeats a short unit."""
    if len(unit) == 1:
        return tr("The motif found is only a poly-{unit} repeat. Such runs are common in real sequences.", unit=unit)
    return tr("The motif found is only a {repeat} repeat. Such runs are common in real sequences.", repeat=unit * 2)


def only_two_letters(first: str, second: str) -> str:
    """The notice about a long motif of two kinds of letter."""
    return tr(
        "The motif found is only a ragged repeat of {first} and {second}. Such runs are common in real sequences.",
        first=first,
        second=second,
    )
