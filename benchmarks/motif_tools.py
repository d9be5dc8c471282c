"""EMstep, MEME and STREME behind one interface, each timed in CPU seconds on one core."""

import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from emcore import motif
from emcore.arrays import Floats
from emcore.motif import Sequences, Site

ABSENT = "–"  # in the place of a figure of a peer that is not on PATH


class Answer(NamedTuple):
    consensus: str
    pwm: Floats
    sites: tuple[Site, ...]
    seconds: float
    beats_chance: bool = False  # by EMstep's verdict


def ours(sequences: Sequences, width: int | None, model: str, both: bool, mutations: int | None, seed: int) -> Answer:
    """The time includes the verdict."""
    with threadpool_limits(1):
        began = time.process_time()
        found = motif.discover(sequences, width, model, both, mutations, seed)
        sites, beats_chance = found.sites, found.verdict == "beats chance"
        return Answer(found.consensus, found.pwm, sites, time.process_time() - began, beats_chance)


def meme(sequences: Sequences, width: int, model: str, both: bool) -> Answer | None:
    if not shutil.which("meme"):
        return None
    options = ["-dna", "-mod", model.replace("tcm", "anr"), "-w", str(width), "-text", "-nostatus"]
    report, seconds = _run(["meme"], sequences, [*options, "-brief", str(len(sequences)), *["-revcomp"] * both])
    table = report.split("sites sorted by position p-value")[1].split("block diagrams")[0]
    rows = re.findall(r"^s(\d+) +([+-]?) +(\d+) +\S+e", table, re.MULTILINE)
    return _answer(report, tuple(Site(int(i), int(start) - 1, strand or "+") for i, strand, start in rows), seconds)


def streme(sequences: Sequences) -> Answer | None:
    """Its first motif, on both strands and at a width of its own choice. It reports no sites."""
    if not shutil.which("streme"):
        return None
    report, seconds = _run(["streme", "--p"], sequences, ["--dna", "--text", "--nmotifs", "1", "--verbosity", "1"])
    return _answer(report, (), seconds)


def _run(before: list[str], sequences: Sequences, after: list[str]) -> tuple[str, float]:
    """What a command prints, with the sequences' file among its arguments, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.fa")
        path.write_text("".join(f">s{i}\n{letters}\n" for i, letters in enumerate(sequences.letters)))
        began = resource.getrusage(resource.RUSAGE_CHILDREN)
        report = subprocess.run([*before, str(path), *after], capture_output=True, text=True, check=True).stdout
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return report, ended.ru_utime + ended.ru_stime - began.ru_utime - began.ru_stime


def _answer(report: str, sites: tuple[Site, ...], seconds: float) -> Answer:
    heading, *lines = report.split("letter-probability matrix")[1].splitlines()
    pwm = np.loadtxt(lines[: int(heading.split("w=")[1].split()[0])], ndmin=2)
    return Answer("".join("ACGT"[c] for c in pwm.argmax(axis=1)), pwm, sites, seconds)


def met(*checks: bool | None) -> str:
    """Whether a row meets its target. None is a check that needs MEME, when there is none."""
    return "**no**" if False in checks else "needs MEME" if None in checks else "yes"
