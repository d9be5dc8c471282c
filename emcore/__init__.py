"""Expectation-maximisation for transcript quantification and motif discovery."""

from emcore import motif, rnaseq
from emcore.errors import InputError

__all__ = ["InputError", "motif", "rnaseq"]
