"""The rows of benchmarks.motif that are about real DNA: sets with a known motif, and DNA with none."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.motif_tools import ABSENT, Answer, meme, met, ours, streme
from emcore import motif
from emcore.arrays import Floats, normalised
from emcore.motif import Sequences
from emcore.motif.sequences import DNA, decode

MEME_WIDTH = 12
DRAWN = 40  # sequences in a set that is drawn from a larger one
LARGE = 60  # sequences in a set that is large enough to draw from


class Known(NamedTuple):
    name: str
    sequences: Sequences
    pwms: list[Floats]  # any of them is right; none for DNA without a motif


def known_sets(folder: Path) -> list[Known]:
    """Each NAME in the folder's answers.json, with its "pwms", is a file NAME.fa."""
    answers = json.loads((folder / "answers.json").read_text())
    return [
        Known(name, motif.read_sequences(folder / f"{name}.fa"), [np.array(pwm) for pwm in about.get("pwms", [])])
        for name, about in answers.items()
    ]


def is_known(pwm: Floats, reference: Floats) -> bool:
    """Whether, at some offset on either strand, six or more columns of half a bit correlate by 0.8 on average."""

    def standardised(columns: Floats) -> Floats:
        centred = columns - columns.mean(axis=1, keepdims=True)
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)

    informative = 2 + (reference * np.log2(reference + 1e-12)).sum(axis=1) >= 0.5
    for strand in (pwm, pwm[::-1, ::-1]):
        correlations = np.where(informative[:, None], standardised(reference) @ standardised(strand).T, np.nan)
        for offset in range(-len(reference), len(pwm)):
            pairs = correlations.diagonal(offset)
            if np.isfinite(pairs).sum() >= 6 and np.nanmean(pairs) >= 0.8:
                return True
    return False


def known_row(title: str, sets: list[Known], least: float | None, seed: int) -> tuple[str, ...]:
    """`least` is the share of the sets in which the known motif must come first."""
    mine = [ours(one.sequences, None, "zoops", True, None, seed) for one in sets]
    memes = list(filter(None, (meme(one.sequences, MEME_WIDTH, "zoops", True) for one in sets)))
    stremes = list(filter(None, (streme(one.sequences) for one in sets)))

    def right(answers: list[Answer]) -> list[bool]:
        return [any(is_known(a.pwm, pwm) for pwm in one.pwms) for a, one in zip(answers, sets, strict=True)]

    def seconds(answers: list[Answer]) -> float:
        return sum(answer.seconds for answer in answers) / len(sets)

    hits = right(mine)
    missed = [(one.name, answer) for one, answer, hit in zip(sets, mine, hits, strict=True) if not hit]
    vouched = sum(answer.beats_chance for _, answer in missed)
    slower = (
        f"; slower than MEME on {sum(a.seconds > b.seconds for a, b in zip(mine, memes, strict=True))}" if memes else ""
    )
    return (
        f"{len(sets)} {title}, no width",
        f"known motif in {sum(hits)}; wrong but beats chance in {vouched}{slower}; misses "
        + (", ".join(f"{name} ({answer.consensus})" for name, answer in missed) or "none"),
        (f"{sum(right(memes))}" if memes else ABSENT) + (f" (STREME {sum(right(stremes))})" if stremes else ""),
        f"{seconds(mine):.3f}",
        (f"{seconds(memes):.3f}" if memes else ABSENT) + (f" (STREME {seconds(stremes):.3f})" if stremes else ""),
        (f"≥ {least:.0%} known, " if least else "") + "≤ 1 in 25 wrong, ≤ MEME's time",
        met(
            sum(hits) / len(sets) >= (least or 0),
            25 * vouched <= max(len(sets), 25),
            seconds(mine) <= seconds(memes) if memes else None,
        ),
    )


def drawn(one: Known, random: np.random.Generator) -> Known:
    letters = (one.sequences.letters[i] for i in random.permutation(len(one.sequences))[:DRAWN])
    return one._replace(sequences=Sequences.of(letters))


def chain(order: int, random: np.random.Generator) -> Sequences:
    """Sequences of a random size, from a random Markov chain that is anything from nearly uniform to lopsided."""
    t, n = random.choice([20, 50, 100]), random.choice([60, 100, 200])
    steps = normalised(random.gamma(random.choice([3, 10, 50]), size=(4,) * (order + 1))).cumsum(axis=-1)
    codes = random.integers(4, size=(n + 20, t))
    for i in range(order, len(codes)):
        codes[i] = (random.random((t, 1)) > steps[tuple(codes[i - order : i])][:, :3]).sum(axis=1)
    return Sequences.of(decode(row, DNA) for row in codes[20:].T)


def no_motif_row(title: str, sets: list[Sequences], most: float, seed: int) -> tuple[str, ...]:
    """Every set is searched with no width and at W = 8. `most` is the share of searches that may beat chance."""
    answers = [ours(sequences, width, "zoops", True, None, seed) for sequences in sets for width in (None, 8)]
    vouched = sum(answer.beats_chance for answer in answers)
    seconds = np.mean([answer.seconds for answer in answers])
    outcome = f"beats chance in {vouched} of {len(answers)} searches"
    return title, outcome, ABSENT, f"{seconds:.3f}", ABSENT, f"≤ {most:.0%}", met(vouched <= most * len(answers))


def peak_rows(folder: Path, draws: int, random: np.random.Generator) -> Iterator[tuple[str, ...]]:
    sets, seed = known_sets(folder), int(random.integers(2**32))
    yield known_row("real sets", [one for one in sets if one.pwms], 20 / 22, seed)
    large = [one for one in sets if len(one.sequences) >= LARGE]
    fresh = [drawn(one, random) for one in large if one.pwms for _ in range(draws)]
    yield known_row(f"draws of {DRAWN} sequences from the large sets", fresh, None, seed)
    for one in large:
        if not one.pwms:
            parts = [drawn(one, random).sequences for _ in range(draws)]
            yield no_motif_row(f"{one.name}, whole and {draws} draws", [one.sequences, *parts], 0, seed)


def chain_rows(instances: int, random: np.random.Generator) -> Iterator[tuple[str, ...]]:
    for order in (1, 2):
        chains = [chain(order, random) for _ in range(instances)]
        yield no_motif_row(f"{instances} Markov chains of order {order}", chains, 0.05, int(random.integers(2**32)))
