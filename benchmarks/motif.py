"""Motif discovery beside the oracle, MEME and STREME, in CPU time on one core. Prints a Markdown table.

    python -m benchmarks.motif [PEAKS] [--only GROUP …] [--instances N] [--seed N]

It uses the `meme` and `streme` on PATH, if there are any. Without --seed every run plants new instances.
"""

import argparse
import re
import resource
import secrets
import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from benchmarks.motif_genomic import chain_rows, peak_rows
from benchmarks.motif_tools import ABSENT, Answer, meme, met, ours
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
    time: float | None  # the most, as a multiple of MEME's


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
    *(Planted("free", *case, 30, 0.90, None) for case in EASY),
)
REAL = (
    ("lexa", 20, "oops", True),
    ("crp", 22, "oops", True),
    ("splice-donors", 9, "oops", False),
    ("shine-dalgarno", 6, "zoops", False),
)
GROUPS = ("peaks", "chains", "given", "hard", "width", "free", "nothing", "real", "pwm", "chip")
TOLD = {"given": "d given", "hard": "d given", "width": "width only", "free": "no width"}
HEADER = ("Case", "EMstep", "MEME", "EMstep (s)", "MEME (s)", "Target", "Met")


def planted_row(case: Planted, instances: int, random: np.random.Generator) -> tuple[str, ...]:
    length, width = case.length, None if case.group == "free" else case.length
    mutations = case.mutations if case.group in ("given", "hard") else None
    results, peer = [], []
    for data_seed, seed in random.integers(2**32, size=(instances, 2)).tolist():
        planted = motif.plant(20, 600, length, case.mutations, data_seed)
        answer = ours(planted.sequences, width, "oops", False, mutations, seed)
        score = motif.performance(planted.sites, length, answer.sites, len(answer.consensus))
        results.append((score, motif.performance(planted.sites, length, motif.oracle(planted), length), answer.seconds))
        if width and (other := meme(planted.sequences, width, "oops", False)):
            peer.append((motif.performance(planted.sites, length, other.sites, length), other.seconds))
    score, oracle, seconds = np.mean(results, axis=0).tolist()
    peer_score, peer_seconds = np.mean(peer, axis=0).tolist() if peer else (0, 0)
    return (
        f"({length},{case.mutations}), {TOLD[case.group]}, {instances} instances",
        f"{score / oracle:.1%} of the oracle's {oracle:.3f}",
        f"{peer_score / oracle:.1%}" if peer else ABSENT,
        f"{seconds:.3f}",
        f"{peer_seconds:.3f}" if peer else ABSENT,
        f"≥ {case.accuracy:.0%}" + (f", ≤ {case.time:g} × MEME" if case.time else ""),
        met(score >= case.accuracy * oracle, not case.time or (seconds <= case.time * peer_seconds if peer else None)),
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


def sampled_row(case: Sampled, instances: int, random: np.random.Generator) -> tuple[tuple[str, ...], Floats]:
    """The row, and the lead over MEME on each instance. Level means no more than two standard errors behind."""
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
        f"{peer[0][0]:.3f} (lead {lead.mean():+.3f} ± {error:.3f})" if peer else ABSENT,
        f"{seconds:.3f}",
        f"{peer[0][1]:.3f}" if peer else ABSENT,
        "level with MEME",
        met(bool(lead.mean() >= -2 * error) if peer else None),
    ), lead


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
        described(other) if other else ABSENT,
        f"{answer.seconds:.3f}",
        f"{other.seconds:.3f}" if other else ABSENT,
        "MEME's motif, its known sites less one, ≤ 0.5 s",
        met(answer.seconds <= 0.5, same, other and hits(answer.sites) >= hits(other.sites) - 1),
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
        described(other) if other else ABSENT,
        f"{answer.seconds:.2f}",
        f"{other.seconds:.2f}" if other else ABSENT,
        "finds it, ≤ 0.25 × MEME, under 1 GB",
        met(finds(answer), megabytes < 1000, other and answer.seconds <= other.seconds / 4),
    )


def nothing_row(instances: int, random: np.random.Generator) -> tuple[str, ...]:
    """The slowest search there is: a d is given, and no word has it."""
    seeds = random.integers(2**32, size=(instances, 2)).tolist()
    noise = [(motif.plant(20, 600, 18, 6, data_seed, share=0).sequences, seed) for data_seed, seed in seeds]
    slowest = max(ours(sequences, 18, "oops", False, 6, seed).seconds for sequences, seed in noise)
    case = f"(18,6) given and nothing planted, slowest of {instances}"
    return case, ABSENT, ABSENT, f"{slowest:.2f}", ABSENT, "≤ 5 s", met(slowest <= 5)


def sampled_rows(instances: int, seed: int) -> Iterator[tuple[str, ...]]:
    """A row for each case, and one for their mean."""
    leads = []
    for i, case in enumerate(SAMPLED, len(PLANTED)):
        row, lead = sampled_row(case, instances, np.random.default_rng([seed, i]))
        leads.append(lead)
        yield row
    if shutil.which("meme"):
        mean, error = np.mean(leads), np.sqrt(np.var(leads, axis=1).sum() / max(instances - 1, 1)) / len(leads)
        yield "All PWM rows", f"lead {mean:+.3f} ± {error:.3f}", *[ABSENT] * 3, "ahead of MEME", met(bool(mean > 0))


def rows(groups: list[str], instances: int | None, seed: int, peaks: Path | None) -> Iterator[tuple[str, ...]]:
    def random(group: str) -> np.random.Generator:
        return np.random.default_rng([seed, 100 + GROUPS.index(group)])

    if "peaks" in groups and peaks:
        yield from peak_rows(peaks, instances or 5, random("peaks"))
    if "chains" in groups:
        yield from chain_rows(instances or 20, random("chains"))
    for i, case in enumerate(PLANTED):
        if case.group in groups:
            yield planted_row(case, instances or case.instances, np.random.default_rng([seed, i]))
    if "nothing" in groups:
        yield nothing_row(instances or 3, random("nothing"))
    if "real" in groups:
        yield from (real_row(*case, seed) for case in REAL)
    if "pwm" in groups:
        yield from sampled_rows(instances or 20, seed)
    if "chip" in groups:
        yield chip_row(*random("chip").integers(2**32, size=2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description="Motif discovery beside the oracle, MEME and STREME.")
    parser.add_argument("peaks", nargs="?", type=Path, help="a folder of real sets: see docs/benchmarks.md")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="the groups of rows to run")
    parser.add_argument("--instances", type=int, help="for each simulated row, and draws from each large real set")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**32))
    options = parser.parse_args()
    print(f"Seed {options.seed}.", *([] if shutil.which("meme") else ["There is no `meme` on PATH to compare with."]))
    print(f"\n| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    for row in rows(options.only, options.instances, options.seed, options.peaks):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
