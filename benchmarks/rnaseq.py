"""Quantification beside kallisto and salmon, on one core. Prints a Markdown table.

    python -m benchmarks.rnaseq [DATA] [--only real|unspliced|transcriptome|large]

Each folder of DATA that holds transcripts (*.fa* or *.fasta*) and single-end reads (*.fastq*) is one data set.
Each salmon run in DATA/spliced is fitted as it is.
Every measurement runs in a process of its own. Times are CPU time, and memory is that process's peak.
"""

import argparse
import gzip
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import io
from threadpoolctl import threadpool_limits

from benchmarks.transcriptome import simulate_transcriptome
from benchmarks.unspliced import simulate_unspliced
from emcore import rnaseq
from emcore.arrays import Floats, normalised
from emcore.io.records import read_records

SALMON = {
    "salmon_plain": "--dumpEq --hardFilter --noSingleFragProb --rangeFactorizationBins 0",
    "salmon_weights": "--dumpEqWeights",
}
# A child inherits its parent's peak memory, so a peer is started by a small Python of its own.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Measured(NamedTuple):
    result: Any
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def peer(folder: Path, command: str, *paths: Path) -> Measured:
    """Run a tool; the result is its log."""
    arguments = [sys.executable, "-S", "-c", LAUNCHER, *command.split(), *map(str, paths)]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return Measured(done.stderr, *map(float, done.stdout.split()))


def timed(function: Callable[..., Any], *arguments: Any) -> Measured:
    with threadpool_limits(1):
        start = time.process_time()
        result = function(*arguments)
        seconds = time.process_time() - start
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Measured(result, seconds, int(peak) / 1024)


def ours(function: Callable[..., Any], *arguments: Any) -> Measured:
    """One cold call, with the imports that it sets off."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(timed, function, *arguments).result()


def row(case: str, mine: object, theirs: object = "", target: str = "", met: bool | None = None) -> None:
    print(f"| {case} | {mine} | {theirs} | {target} | { {True: 'yes', False: '**no**', None: ''}[met] } |", flush=True)


def installed(tool: str, case: str) -> bool:
    if not (found := shutil.which(tool)):
        row(case, "not compared", f"{tool} is not installed")
    return bool(found)


def peer_likelihood(problem: rnaseq.Problem, counts: Floats) -> float:
    return float(rnaseq.log_likelihood(problem, normalised(counts)))


def compare_run(case: str, folder: Path, updates: int) -> None:
    problem = rnaseq.read_run(folder)
    assert problem.tool
    plain = rnaseq.trace(problem, max_iter=updates, tol=0).params[-1].alpha * problem.n_reads
    gap = np.abs(plain - problem.tool.counts).max()
    row(f"{case}: plain EM", f"at most {gap:.4f} reads apart", f"{updates} updates", "within 0.1 read", gap <= 0.1)
    fit, theirs = ours(rnaseq.fit, problem), peer_likelihood(problem, problem.tool.counts)
    mine = fit.result.log_likelihood
    row(f"{case}: `fit`", f"log L {mine:.5f}; {fit}", f"log L {theirs:.5f}", "log L no lower", mine >= theirs)


def compare_pseudoalign(case: str, transcripts: Path, reads: Path, length: int, scratch: Path) -> str:
    """Returns kallisto's log, or nothing without kallisto."""
    mine = ours(rnaseq.pseudoalign, transcripts, reads)
    mapped = mine.result.n_reads
    if not shutil.which("kallisto"):
        row(f"{case}: `pseudoalign`", f"{mapped:,.0f} mapped; {mine}", "kallisto is not installed")
        return ""
    index = peer(scratch, "kallisto index -i k.idx", transcripts)
    options = f"-i k.idx -o kallisto --single -l {length} -s 0.001"
    quant = peer(scratch, f"kallisto quant {options} --single-overhang --plaintext", reads)
    theirs = int(re.findall(r"([\d,]+) reads pseudoaligned", quant.result)[0].replace(",", ""))
    both = Measured(None, index.seconds + quant.seconds, max(index.megabytes, quant.megabytes))
    close = abs(mapped / theirs - 1) <= 0.002
    row(f"{case}: `pseudoalign`", f"{mapped:,.0f} mapped", f"{theirs:,} mapped", "within 0.2%", close)
    # On a tiny set the time is only what Python takes to import its readers, so there is no target.
    target = ("no slower", mine.seconds <= both.seconds) if both.seconds > 0.5 else ("", None)
    row(f"{case}: `pseudoalign`", f"{mine} ({both.seconds / mine.seconds:.1f} ×)", f"index + quant {both}", *target)
    return quant.result


def data_sets(data: Path | None) -> list[tuple[str, Path, Path, int]]:
    """Each set's name, transcripts, reads and read length."""
    found = []
    for folder in sorted(data.resolve().iterdir()) if data else ():
        reads = sorted(folder.glob("*.fastq*"))
        transcripts = sorted({*folder.glob("*.fa*")} - {*reads})
        if reads and transcripts:
            found.append((folder.name, transcripts[0], reads[0], len(read_records(reads[0]).letters[0])))
    if not found:
        row("Real data", "not measured: give a folder of data sets")
    return found


def real(data: Path | None, scratch: Path) -> None:
    for name, transcripts, reads, length in data_sets(data):
        if log := compare_pseudoalign(name, transcripts, reads, length, scratch):
            peer(scratch, "kallisto bus -i k.idx -o kallisto", reads)
            rounds = int(re.findall(r"ran for ([\d,]+) rounds", log)[0].replace(",", ""))
            compare_run(f"{name}, kallisto", scratch / "kallisto", rounds + 1)
        if installed("salmon", f"{name}, salmon"):
            peer(scratch, "salmon --no-version-check index -p 1 --keepDuplicates -i s.idx -t", transcripts)
            for run, options in SALMON.items():
                common = f"-p 1 -i s.idx -l U --fldMean {length} --fldSD 1 --sigDigits 8 --useEM --initUniform"
                log = peer(scratch, f"salmon --no-version-check quant {common} {options} -o {run} -r", reads).result
                compare_run(f"{name}, {run}", scratch / run, int(re.findall(r"iteration = (\d+)", log)[-1]))


def write_kallisto(problem: rnaseq.Problem, folder: Path) -> None:
    """The problem as kallisto pseudo --batch leaves it, with an index of names and lengths alone (kallisto 0.48)."""
    size, rows = len(problem.names), problem.weights.tolil().rows
    names = b"".join(struct.pack("<Q", len(name)) + name.encode() for name in problem.names)
    index = struct.pack("<Qii", 10, 31, size) + problem.lengths.astype("<i4").tobytes() + bytes(16) + names + bytes(8)
    (folder / "index").write_bytes(index)
    classes = dict.fromkeys(map(str, range(size)), 0)  # kallisto's first K classes are the transcripts themselves
    classes.update((",".join(map(str, members)), int(n)) for members, n in zip(rows, problem.counts, strict=True))
    (folder / "matrix.ec").write_text("".join(f"{i}\t{members}\n" for i, members in enumerate(classes)))
    cells = [f"1\t{i}\t{n}\n" for i, n in enumerate(classes.values(), 1) if n]
    for name, lines in ("matrix.tcc.mtx", cells), ("one.mtx", cells[:1]):
        head = f"%%MatrixMarket matrix coordinate real general\n1\t{len(classes)}\t{len(lines)}\n"
        (folder / name).write_text(head + "".join(lines))


def notices(fit: rnaseq.Fit) -> tuple[str, ...]:
    return fit.notices


def steepest_slope(fit: rnaseq.Fit) -> float:
    """The most that log L can gain for each read that moves, which is 0 at the maximum."""
    weights, reads = fit.problem.weights[fit.problem.counts > 0], fit.problem.counts[fit.problem.counts > 0]
    slope = (reads / (weights @ fit.counts)) @ weights
    return float(slope.max() - slope[fit.counts > 0].min())


def unspliced(data: Path | None, _: Path) -> None:
    runs = sorted(data.glob("spliced/*/quant.sf")) if data else []
    problems = {f"spliced, {run.parent.name}": rnaseq.read_run(run.parent) for run in runs}
    for name, problem in (problems | {"Simulated unspliced transcripts": simulate_unspliced()}).items():
        mine = ours(rnaseq.fit, problem)
        fit, met = mine.result, mine.result.converged and mine.seconds < 5
        row(f"{name}: `fit`", f"{mine}, steepest slope {steepest_slope(fit):.0e}", "", "converged within 5 s", met)
        row("The same: ridges and notices", f"{ours(notices, fit)}, {fit.undecided.sum():,} transcripts named")


def transcriptome(_: Path | None, scratch: Path) -> None:
    problem = simulate_transcriptome()
    giant = np.bincount(rnaseq.groups(problem)).max()
    case = f"{len(problem.names):,} transcripts, {len(problem.counts):,} classes, largest group {giant:,}: `fit`"
    mine = ours(rnaseq.fit, problem)
    fit = mine.result
    row(case, f"{mine}, {'' if fit.converged else 'not '}converged", "", "under 1 GB", mine.megabytes < 1000)
    write_kallisto(problem, scratch)
    if installed("kallisto", "The same"):
        command = "kallisto quant-tcc -i index -e matrix.ec -l 50 -s 0.001 -o tcc"
        loading, full = peer(scratch, f"{command} one.mtx"), peer(scratch, f"{command} matrix.tcc.mtx")
        phase = full._replace(seconds=full.seconds - loading.seconds)
        ratio = phase.seconds / mine.seconds
        row("The same: speed", f"{ratio:.1f} × faster", f"EM phase of quant-tcc {phase}", "≥ 8 ×", ratio >= 8)
        theirs = peer_likelihood(problem, io.mmread(scratch / "tcc/matrix.abundance.mtx").toarray()[0])
        row("The same: log L", f"{fit.log_likelihood:.2f}", f"{theirs:.2f}", "no lower", fit.log_likelihood >= theirs)
    row("The same: ridges and notices", ours(notices, fit))
    row("The same: `quant_sf`", ours(rnaseq.quant_sf, fit))
    columns = zip(problem.names, problem.lengths, problem.effective_lengths, fit.counts, 1e6 * fit.rho, strict=True)
    lines = ("{}\t{:g}\t{:g}\t{:g}\t{:g}\n".format(*cells) for cells in columns)
    (scratch / "abundance.tsv").write_text("target_id\tlength\teff_length\test_counts\ttpm\n" + "".join(lines))
    row("The same: `read_run`", ours(rnaseq.read_run, scratch))


def large(data: Path | None, scratch: Path) -> None:
    for name, transcripts, reads, length in sorted(data_sets(data), key=lambda one: one[2].stat().st_size)[-1:]:
        repeated, content = scratch / "reads.fastq.gz", reads.read_bytes()
        repeated.write_bytes(10 * (content if reads.suffix == ".gz" else gzip.compress(content)))
        compare_pseudoalign(f"{name}, reads × 10", transcripts, repeated, length, scratch)


def main() -> None:
    parts = {part.__name__: part for part in (real, unspliced, transcriptome, large)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", help="a folder of data sets")
    parser.add_argument("--only", choices=parts, help="one part of the table")
    options = parser.parse_args()
    print("| Case | EMstep | Peer | Target | Met |\n|---|---|---|---|---|")
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
