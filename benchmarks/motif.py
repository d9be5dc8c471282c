"""Motif discovery beside the oracle and MEME, in CPU time on one core. Prints a Markdown table.

    python -m benchmarks.motif [--only given hard width real pwm chip] [--instances N] [--seed N]

It uses the `meme` on PATH, if there is one. Without --seed every run plants new instances.
"""

import argparse
import re
import resource
import secrets
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from threadpoolctl import threadpool_limits

from emcore import motif
from emcore.arrays import Floats, normalised
from emcore.motif import Sequences, Site
from emcore.motif.sequences import DNA, decode
from emcore.paths import ASSETS


class Planted(NamedTuple):
    group: str
    length: int
    mutations: int
    instances: int
    accuracy: float  # the least share of the oracle's performance
    time: float  # the most, as a multiple of MEME's


class Sampled(NamedTuple):
    """Sites drawn from a PWM whose columns differ in weight, as those of real motifs do."""

    model: str
    t: int
    n: int
    width: int
    bits: float  # in the whole motif; a little more than it takes to point out a site, so the motif is weak
    share: float = 1.0
    copies: int = 1
    both: bool = False
    at_content: float = 0.5


SAMPLED = (
    Sampled("oops", 20, 100, 8, 9),
    Sampled("oops", 10, 500, 16, 19, both=True),
    Sampled("oops", 30, 200, 12, 12, both=True, at_content=0.7),
    Sampled("zoops", 200, 50, 6, 8.5, share=0.5),
    Sampled("zoops", 30, 100, 10, 12, share=0.6),
    Sampled("zoops", 60, 100, 12, 15, share=0.3, both=True, at_content=0.65),
    Sampled("zoops", 20, 300, 20, 19, share=0.7, both=True),
    Sampled("zoops", 50, 100, 8, 9, share=0.9, at_content=0.35),
    Sampled("zoops", 50, 200, 14, 13, share=0.5),
    Sampled("tcm", 10, 200, 10, 12, copies=2),
    Sampled("tcm", 20, 150, 14, 14, share=0.5, copies=3, both=True, at_content=0.65),
    Sampled("tcm", 40, 100, 8, 11, share=0.7),
)
EASY = ((15, 4), (18, 5), (21, 6), (24, 7))
PLANTED = (
    *(Planted("given", *case, 50, 0.98, 0.5) for case in EASY),
    Planted("given", 12, 3, 50, 0.98, 1),
    *(Planted("hard", *case, 20, 0.95, 12) for case in ((14, 4), (16, 5), (18, 6))),
    *(Planted("width", *case, 50, 0.90, 0.5) for case in EASY),
)
REAL = (
    ("lexa", 20, "oops", True),
    ("crp", 22, "oops", True),
    ("splice-donors", 9, "oops", False),
    ("shine-dalgarno", 6, "zoops", False),
)
GROUPS = ("given", "hard", "width", "real", "pwm", "chip")
HEADER = ("Case", "EMstep", "MEME", "EMstep (s)", "MEME (s)", "Target", "Met")
NO_MEME = "–"


class Answer(NamedTuple):
    consensus: str
    sites: tuple[Site, ...]
    seconds: float


def ours(sequences: Sequences, width: int, model: str, both: bool, mutations: int | None, seed: int) -> Answer:
    with threadpool_limits(1):
        began = time.process_time()
        found = motif.discover(sequences, width, model, both, mutations, seed)
        return Answer(found.consensus, found.sites, time.process_time() - began)


def meme(sequences: Sequences, width: int, model: str, both: bool) -> Answer | None:
    if not shutil.which("meme"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.fa")
        path.write_text("".join(f">s{i}\n{letters}\n" for i, letters in enumerate(sequences.letters)))
        command = ["meme", str(path), "-dna", "-mod", model.replace("tcm", "anr"), "-w", str(width), "-text"]
        command += ["-nostatus", "-brief", str(len(sequences)), *["-revcomp"] * both]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    table = report.split("sites sorted by position p-value")[1].split("block diagrams")[0]
    rows = re.findall(r"^s(\d+) +([+-]?) +(\d+) +\S+e", table, re.MULTILINE)
    sites = tuple(Site(int(i), int(start) - 1, strand or "+") for i, strand, start in rows)
    matrix = np.loadtxt(report.split("letter-probability matrix")[1].splitlines()[1 : width + 1])
    consensus = "".join("ACGT"[c] for c in matrix.argmax(axis=1))
    return Answer(consensus, sites, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def verdict(*checks: bool | None) -> str:
    """None is a check that needs MEME, when there is none."""
    return "**no**" if False in checks else "needs MEME" if None in checks else "yes"


def planted_row(case: Planted, instances: int, random: np.random.Generator) -> tuple[str, ...]:
    length, given = case.length, case.group != "width"
    results, peer = [], []
    for data_seed, seed in random.integers(2**32, size=(instances, 2)).tolist():
        planted = motif.plant(20, 600, length, case.mutations, data_seed)
        answer = ours(planted.sequences, length, "oops", False, case.mutations if given else None, seed)
        scores = [motif.performance(planted.sites, length, s, length) for s in (answer.sites, motif.oracle(planted))]
        results.append((*scores, answer.seconds))
        if other := meme(planted.sequences, length, "oops", False):
            peer.append((motif.performance(planted.sites, length, other.sites, length), other.seconds))
    score, oracle, seconds = np.mean(results, axis=0).tolist()
    peer_score, peer_seconds = np.mean(peer, axis=0).tolist() if peer else (0, 0)
    return (
        f"({length},{case.mutations}), {'d given' if given else 'width only'}, {instances} instances",
        f"{score / oracle:.1%} of the oracle's {oracle:.3f}",
        f"{peer_score / oracle:.1%}" if peer else NO_MEME,
        f"{seconds:.3f}",
        f"{peer_seconds:.3f}" if peer else NO_MEME,
        f"≥ {case.accuracy:.0%}, ≤ {case.time:g} × MEME",
        verdict(score >= case.accuracy * oracle, seconds <= case.time * peer_seconds if peer else None),
    )


def sample(case: Sampled, random: np.random.Generator) -> tuple[Sequences, list[Site]]:
    background = np.array([case.at_content, 1 - case.at_content, 1 - case.at_content, case.at_content]) / 2
    liking = random.dirichlet([0.5] * 4, case.width)

    def pwm(power: float) -> Floats:
        return 0.98 * normalised(background * (liking / liking.max(axis=1, keepdims=True)) ** power) + 0.02 * background

    columns = pwm(brentq(lambda power: (pwm(power) * np.log2(pwm(power) / background)).sum() - case.bits, 0, 1000))
    places = motif.plant(
        case.t, case.n, case.width, 0, int(random.integers(2**32)),
        share=case.share, copies=case.copies, both_strands=case.both,
    ).sites  # fmt: skip
    codes = random.choice(4, (case.t, case.n), p=background)
    for site in places:
        word = random.multinomial(1, columns).argmax(axis=1)
        codes[site.sequence, site.start : site.start + case.width] = word if site.strand == "+" else 3 - word[::-1]
    return Sequences.of(decode(row, DNA) for row in codes), list(places)


def sampled_row(case: Sampled, instances: int, random: np.random.Generator) -> tuple[str, ...]:
    """Level with MEME means no more than two standard errors behind it on the same instances."""
    results = []
    for seed in random.integers(2**32, size=instances).tolist():
        sequences, sites = sample(case, random)
        task = sequences, case.width, case.model, case.both
        answers = filter(None, (ours(*task, None, seed), meme(*task)))
        results.append([(motif.performance(sites, case.width, a.sites, case.width), a.seconds) for a in answers])
    (score, seconds), *peer = np.mean(results, axis=0).tolist()
    lead = np.array(results)[:, 0, 0] - np.array(results)[:, -1, 0]
    error = float(lead.std() / np.sqrt(max(instances - 1, 1)))
    return (
        f"PWM of {case.bits:g} bits, W = {case.width}, {case.model.upper()}, {case.t} × {case.n}, "
        f"{case.copies} in {case.share:.0%}{', both strands' * case.both}, A+T {case.at_content:.0%}, "
        f"{instances} instances",
        f"performance {score:.3f}",
        f"{peer[0][0]:.3f} (lead {lead.mean():+.3f} ± {error:.3f})" if peer else NO_MEME,
        f"{seconds:.3f}",
        f"{peer[0][1]:.3f}" if peer else NO_MEME,
        "level with MEME",
        verdict(bool(lead.mean() >= -2 * error) if peer else None),
    )


def real_row(name: str, width: int, model: str, both: bool, seed: int) -> tuple[str, ...]:
    """The motif counts as MEME's if more than half of MEME's sites are ours at one shift."""
    path = ASSETS / "examples" / f"{name}.fa"
    sequences = motif.read_sequences(path)
    known = [int(start) - 1 for start in re.findall(r"site=(\d+)", path.read_text())]
    answer, other = ours(sequences, width, model, both, None, seed), meme(sequences, width, model, both)

    def hits(sites: tuple[Site, ...]) -> int:
        return sum(abs(site.start - known[site.sequence]) <= width / 2 for site in sites) if known else 0

    def described(result: Answer) -> str:
        return result.consensus + (f", {hits(result.sites)} of {len(known)} known sites" if known else "")

    same = other and motif.judge(motif.Planted(sequences, other.consensus, other.sites), answer.sites, width) != "wrong"
    return (
        f"{name}, {model.upper()}, W = {width}",
        described(answer),
        described(other) if other else NO_MEME,
        f"{answer.seconds:.3f}",
        f"{other.seconds:.3f}" if other else NO_MEME,
        "MEME's motif, its known sites less one, ≤ 0.5 s",
        verdict(answer.seconds <= 0.5, same, other and hits(answer.sites) >= hits(other.sites) - 1),
    )


def ours_with_memory(sequences: Sequences, seed: int) -> tuple[Answer, float]:
    """Run in a process of its own, whose peak in MB comes back too."""
    return ours(sequences, 10, "zoops", True, None, seed), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def chip_row(data_seed: int, seed: int) -> tuple[str, ...]:
    planted = motif.plant(1000, 500, 10, 1, data_seed, share=0.4, both_strands=True)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        answer, megabytes = pool.submit(ours_with_memory, planted.sequences, seed).result()
    other = meme(planted.sequences, 10, "zoops", True)

    def finds(result: Answer) -> bool:
        return planted.consensus in (result.consensus, result.consensus[::-1].translate(str.maketrans("ACGT", "TGCA")))

    def described(result: Answer) -> str:
        score = motif.performance(planted.sites, 10, result.sites, 10)
        return f"{'finds' if finds(result) else 'misses'} the consensus, performance {score:.2f}"

    return (
        "1,000 × 500, ZOOPS, both strands, (10,1) in 40%",
        f"{described(answer)}, {megabytes:.0f} MB",
        described(other) if other else NO_MEME,
        f"{answer.seconds:.2f}",
        f"{other.seconds:.2f}" if other else NO_MEME,
        "finds it, ≤ 0.25 × MEME, under 1 GB",
        verdict(finds(answer), megabytes < 1000, other and answer.seconds <= other.seconds / 4),
    )


def rows(groups: list[str], instances: int | None, seed: int) -> Iterator[tuple[str, ...]]:
    for i, case in enumerate(PLANTED):
        if case.group in groups:
            yield planted_row(case, instances or case.instances, np.random.default_rng([seed, i]))
    if "real" in groups:
        yield from (real_row(*case, seed) for case in REAL)
    if "pwm" in groups:
        for i, sampled in enumerate(SAMPLED, len(PLANTED)):
            yield sampled_row(sampled, instances or 20, np.random.default_rng([seed, i]))
    if "chip" in groups:
        yield chip_row(*np.random.default_rng(seed).integers(2**32, size=2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description="Motif discovery beside the oracle and MEME.")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="the groups of rows to run")
    parser.add_argument("--instances", type=int, help="for each planted row; 50 by default, and 20 for hard and pwm")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**32))
    options = parser.parse_args()
    print(f"Seed {options.seed}.", *([] if shutil.which("meme") else ["There is no `meme` on PATH to compare with."]))
    print(f"\n| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    for row in rows(options.only, options.instances, options.seed):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
