"""Motif discovery: where in each sequence is the shared word?"""

from emcore.motif.export import sites_tsv, to_jaspar, to_meme
from emcore.motif.model import MotifModel, Params, Trace, trace
from emcore.motif.planting import Planted, performance, plant
from emcore.motif.reading import read_sequences
from emcore.motif.sequences import Sequences
from emcore.motif.windows import Site, Windows

__all__ = [
    "MotifModel",
    "Params",
    "Planted",
    "Sequences",
    "Site",
    "Trace",
    "Windows",
    "performance",
    "plant",
    "read_sequences",
    "sites_tsv",
    "to_jaspar",
    "to_meme",
    "trace",
]
