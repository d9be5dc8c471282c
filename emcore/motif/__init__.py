"""Motif discovery: where in each sequence is the shared word?"""

from emcore.motif.background import Context
from emcore.motif.io.export import sites_tsv, to_jaspar, to_meme
from emcore.motif.io.matrices import read_background, read_pwm
from emcore.motif.io.reading import read_sequences
from emcore.motif.model import MotifModel, Params, Trace, trace
from emcore.motif.planting import Planted, oracle, performance, plant
from emcore.motif.sampling import GibbsTrace, gibbs
from emcore.motif.search.chance import Chance, chance_check, chance_motifs
from emcore.motif.search.discovery import discover, discover_all
from emcore.motif.search.optima import Ending, Optimum, judge, local_optima
from emcore.motif.search.projection import Trial, bucket_size_needed, projection, projection_trial, trials_needed
from emcore.motif.search.route import Found, Route, replay, with_site_selection
from emcore.motif.sequences import Sequences
from emcore.motif.windows import Site, Windows

__all__ = [
    "Chance",
    "Context",
    "Ending",
    "Found",
    "GibbsTrace",
    "MotifModel",
    "Optimum",
    "Params",
    "Planted",
    "Route",
    "Sequences",
    "Site",
    "Trace",
    "Trial",
    "Windows",
    "bucket_size_needed",
    "chance_check",
    "chance_motifs",
    "discover",
    "discover_all",
    "gibbs",
    "judge",
    "local_optima",
    "oracle",
    "performance",
    "plant",
    "projection",
    "projection_trial",
    "read_background",
    "read_pwm",
    "read_sequences",
    "replay",
    "sites_tsv",
    "to_jaspar",
    "to_meme",
    "trace",
    "trials_needed",
    "with_site_selection",
]
