"""Transcript quantification: which transcript did each read come from?"""

from emcore.rnaseq.gene import Simulation, simulate
from emcore.rnaseq.model import IsoformModel, Params, Trace, to_alpha, to_rho, trace
from emcore.rnaseq.problem import Problem

__all__ = ["IsoformModel", "Params", "Problem", "Simulation", "Trace", "simulate", "to_alpha", "to_rho", "trace"]
