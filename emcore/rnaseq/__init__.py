"""Transcript quantification: which transcript did each read come from?"""

from emcore.rnaseq.annotation import Annotation, read_gtf
from emcore.rnaseq.estimate import Fit, fit
from emcore.rnaseq.example import ugt3a2
from emcore.rnaseq.export import quant_sf
from emcore.rnaseq.gene import Simulation, simulate
from emcore.rnaseq.groups import Group, group_of, groups
from emcore.rnaseq.kmers import pseudoalign
from emcore.rnaseq.likelihood import accelerated_path, log_likelihood, lower_bound
from emcore.rnaseq.model import IsoformModel, Params, Trace, to_alpha, to_rho, trace
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.profiles import Intervals, intervals, profile
from emcore.rnaseq.resampling import Bootstrap, bootstrap
from emcore.rnaseq.ridges import Ridge
from emcore.rnaseq.runs import read_run
from emcore.rnaseq.shortcuts import Shortcut, shortcuts
from emcore.rnaseq.table import read_table

__all__ = [
    "Annotation",
    "Bootstrap",
    "Fit",
    "Group",
    "Intervals",
    "IsoformModel",
    "Params",
    "Problem",
    "Ridge",
    "Shortcut",
    "Simulation",
    "Trace",
    "accelerated_path",
    "bootstrap",
    "fit",
    "group_of",
    "groups",
    "intervals",
    "log_likelihood",
    "lower_bound",
    "profile",
    "pseudoalign",
    "quant_sf",
    "read_gtf",
    "read_run",
    "read_table",
    "shortcuts",
    "simulate",
    "to_alpha",
    "to_rho",
    "trace",
    "ugt3a2",
]
