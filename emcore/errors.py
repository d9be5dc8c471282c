"""The error that bad input raises."""

from collections.abc import Iterable, Sequence

from emcore.language import filled, plural, tr, tr_in


class InputError(ValueError):
    """Input that cannot be used. The message is plain text that says what to change."""


class NothingToShow(InputError):
    """Input that is right, but leaves nothing to work out. The message is a plain fact."""


def naming(names: Sequence[str], one: str, several: str, **values: object) -> str:
    """The whole message that suits the number of names, with them in place of {} and `values` in their fields.

    >>> naming(["a", "b"], "Read {} fits nothing.", "Reads {} fit nothing.")
    'Reads a and b fit nothing.'
    """
    return filled(plural(one, several, len(names)), listed(names), **values)


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names as a message lists them.

    >>> listed("ABC"), listed("ABCD", most=2)
    ('A, B and C', 'A, B and 2 more')
    """
    shown = list(names)
    if len(shown) > most:
        shown[most:] = [tr("{n:,} more", n=len(shown) - most)]
    if len(shown) < 2:
        return "".join(shown)
    return tr("{others} and {last}", others=tr_in("between the items of a list", ", ").join(shown[:-1]), last=shown[-1])
