"""Transcript quantification: which transcript did each read come from?

Read `problem` (the data), `model` (the E- and M-step) and `likelihood` (why EM works), in that order. `solver` finds
the maximum quickly and says how far to trust it, and `io` reads and writes files.
"""

from emcore.rnaseq.alternatives import Shortcut, shortcuts
from emcore.rnaseq.io.compatibility_table import read_table
from emcore.rnaseq.io.example import ugt3a2
from emcore.rnaseq.io.export import quant_sf
from emcore.rnaseq.io.gtf import Annotation, read_gtf
from emcore.rnaseq.io.pseudoalignment import pseudoalign
from emcore.rnaseq.io.tool_output import read_run
from emcore.rnaseq.likelihood import log_likelihood, lower_bound
from emcore.rnaseq.model import IsoformModel, Params, Trace, to_alpha, to_rho, trace
from emcore.rnaseq.problem import Problem
from emcore.rnaseq.simulation import Simulation, simulate
from emcore.rnaseq.solver.estimate import Fit, fit
from emcore.rnaseq.solver.grouping import Group, group_of, groups
from emcore.rnaseq.solver.jump import with_jump
from emcore.rnaseq.solver.profiles import Intervals, intervals, profile
from emcore.rnaseq.solver.resampling import Bootstrap, bootstrap
from emcore.rnaseq.solver.ridges import Ridge
from emcore.rnaseq.solver.squarem import accelerated_path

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
    "with_jump",
]
