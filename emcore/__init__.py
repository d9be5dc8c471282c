"""Expectation-maximisation for transcript quantification and motif discovery."""

from typing import TYPE_CHECKING

from emcore import motif, rnaseq
from emcore.errors import InputError
from emcore.language import speaking

if TYPE_CHECKING:
    from emcore.notebook import show

__all__ = ["InputError", "motif", "rnaseq", "show", "speaking"]


def __getattr__(name: str) -> object:
    """`show` brings in every lab's stage, which a program that only computes should not wait for."""
    if name != "show":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from emcore.notebook import show

    return show
