"""Endless seeded exercises, small enough for paper. Their worked solutions are the player's own formulas."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from emcore import em, motif, rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, stable_random
from emcore.figures import motif_frames, rnaseq_frames
from emcore.motif.sequences import DNA, decode
from emcore.runs import MotifRun, motif_model, motif_run, rnaseq_run
from emcore.teach import prose, slips
from emcore.teach.formulas import MINUS, PLUS, Sheet, bracketed, constant, equal, symbol
from emcore.teach.motif import pwm_sheet, z_sheet
from emcore.teach.rnaseq import lambda_sheet, share_sheet
from emcore.teach.slips import Slip

NAMES = ("A", "B", "C")
LENGTHS = (100, 200, 250, 400, 500, 1000)
CLASSES = ("100", "010", "001", "110", "101", "011", "111")
WIDTH = 3
APART = 0.025  # two results that differ by this much in some box cannot round to the same numbers
SMALLEST = 0.04  # of the answers that are not 0, so that two decimals say something


@dataclass(frozen=True, eq=False)
class Exercise:
    statement: str  # HTML
    blanks: tuple[str, ...]  # what is asked for
    answer: Floats
    slips: list[tuple[Slip, Floats]]  # what each slip would give
    hint: str  # HTML
    solution: str  # HTML


def pick(random: RandomState, values: Iterable, count: int) -> list:
    """Some of the values, all different, in random order."""
    values = list(values)
    return [values[i] for i in random.permutation(len(values))[:count]]


def tenths(random: RandomState, parts: int) -> Floats:
    """Shares that are whole tenths, none of them 0."""
    return np.diff([0, *sorted(pick(random, range(1, 10), parts - 1)), 10]) / 10


def tied(values: Floats) -> bool:
    """Whether “winner takes all” would have a choice of winners in some row."""
    return bool((np.diff(np.sort(values)[..., -2:]) < 1e-9).any())


def plain(values: Iterable[float]) -> list[str]:
    return [f"{value:.4g}" for value in values]


def stated(before: str, tables: Iterable[str], after: str) -> str:
    return f'{prose.blocks(before)}<div class="em-tables">{"".join(tables)}</div>{prose.blocks(after)}'


def working(math: str) -> str:
    return f'<div class="em-working" tabindex="0" role="group" aria-label="Formula">{math}</div>'


def worked(sheet: Sheet, cells: list[str], frame: int, words: str = "") -> str:
    lines = "".join(working(sheet.filled(cell, frame)) for cell in cells)
    return f"<p>{html.escape(words)}</p>{lines}"


def read_frames(
    lengths: list[int], fits: list[str], counts: list[int], start: Floats, form: str = "alpha"
) -> rnaseq_frames.Frames:
    """One iteration on three transcripts. With reads of one base, a length is its own effective length."""
    reads = {"reads": tuple("abcd"[: len(fits)]), "fits": fits, "counts": counts}
    data = sc.make(sc.Matrix, names=NAMES, lengths=lengths, read_length=1, **reads)
    return rnaseq_frames.frames_of(rnaseq_run(sc.make(sc.RnaSeq, data=data, start=list(start), max_iter=1, form=form)))


def transcripts(lengths: list[int], *rows: list[str]) -> str:
    return prose.table(["Transcript", *NAMES], [["Effective length l̃", *lengths], *rows])


def e_step(random: RandomState) -> Exercise | None:
    lengths, alpha, [fits] = pick(random, LENGTHS, 3), tenths(random, 3), pick(random, (*CLASSES[3:], "111", "111"), 1)
    frames = read_frames(lengths, [fits, "111"], [1, 1], alpha)
    if tied(frames.lam[1, 0]):
        return None
    rows = ["Share of reads α", *plain(alpha)], ["Read a fits", *("yes" if fit == "1" else "no" for fit in fits)]
    question = "**Do the E-step for read a.** Find λ, the probability that it came from each transcript."
    words = "Each transcript that fits gets α / l̃, out of the sum of those."
    return Exercise(
        stated("EM's present guess for three transcripts is α.", [transcripts(lengths, *rows)], question),
        tuple(f"λ for {name}" for name in NAMES),
        frames.lam[1, 0],
        [(slip, lam.toarray()[0]) for slip, lam in slips.slipped_lambdas(frames.run.problem, alpha).items()],
        prose.blocks(r"Work out $\alpha / \tilde{l}$ for each transcript that the read fits. Then scale to sum to 1."),
        worked(lambda_sheet(frames), [f"lam:0:{k}" for k in range(3)], 1, words),
    )


def m_step(random: RandomState) -> Exercise | None:
    # From these ρ, any two transcripts share a read in a short decimal.
    lengths, [rho] = (
        pick(random, LENGTHS, 3),
        pick(random, [(1, 4, 16), (2, 3, 18), (1, 3, 7), (1, 3, 9), (1, 4, 6)], 1),
    )
    fits = [*pick(random, CLASSES[:3], 1), *pick(random, CLASSES[3:], 2)]
    counts = (tenths(random, 3) * pick(random, (10, 20, 40, 50), 1)).round().astype(int).tolist()
    frames = read_frames(lengths, fits, counts, np.multiply(pick(random, rho, 3), lengths))
    lam, problem = frames.lam[1], frames.run.problem
    if not np.allclose(lam, lam.round(2)):
        return None
    given = prose.table(
        ["Row", "Reads", *(f"λ for {name}" for name in NAMES)],
        [[name, count, *plain(row)] for name, count, row in zip("abc", counts, lam, strict=True)],
    )
    before = "An E-step has shared out the reads. Each row stands for some reads that all have the same λ."
    words = "Add up the fractions of reads that each transcript was given, and divide by all N reads."
    matrix = frames.run.trace.model.e_step(frames.run.trace.params[0]).hidden.matrix()
    return Exercise(
        stated(
            before, [given, transcripts(lengths)], "**Do the M-step.** Find α, each transcript's share of the reads."
        ),
        tuple(f"α for {name}" for name in NAMES),
        frames.alpha[1],
        list(slips.slipped_alphas(problem, matrix).items()),
        prose.blocks("Multiply each λ by its row's reads and add down the column. Not every number given is needed."),
        worked(share_sheet(frames), [f"share:0:{k}" for k in range(3)], 1, words),
    )


def conversion(random: RandomState) -> Exercise:
    lengths, known, to_rho = pick(random, LENGTHS, 3), tenths(random, 3), bool(random.randint(2))
    sizes = np.array(lengths, dtype=float)
    start = known if to_rho else rnaseq.to_alpha(known, sizes)
    frames = read_frames(lengths, ["111"], [1], start, "alpha" if to_rho else "rho")
    (have, of), (want, wanted_of) = [("ρ", "molecules"), ("α", "reads")][:: -1 if to_rho else 1]
    sheet, cells = share_sheet(frames), [f"share:{int(to_rho)}:{k}" for k in range(3)]
    table = transcripts(lengths, [f"Share of {of} {have}", *plain(known)])
    return Exercise(
        stated("A sample has three transcripts.", [table], f"**Find {want},** each one's share of the {wanted_of}."),
        tuple(f"{want} for {name}" for name in NAMES),
        (frames.rho if to_rho else frames.alpha)[0],
        list((slips.slipped_rhos if to_rho else slips.slipped_conversions)(known, sizes).items()),
        prose.blocks(
            "A molecule that is twice as long gives twice the reads. Convert each share, then scale to sum to 1."
        ),
        worked(sheet, cells, 0, sheet.cells[cells[0]].words),
    )


def motif_scenario(random: RandomState, count: int, **settings: object) -> sc.Motif:
    letters = [decode(random.randint(4, size=6, dtype=np.int32), DNA) for _ in range(count)]
    data = sc.make(sc.Letters, names=[str(i + 1) for i in range(count)], letters=letters)
    return sc.make(sc.Motif, data=data, width=WIDTH, max_iter=1, **settings)


def z_row(random: RandomState) -> Exercise | None:
    pwm = np.array([tenths(random, 4) for _ in range(WIDTH)])
    [background] = pick(random, [(0.4, 0.1, 0.1, 0.4), (0.1, 0.4, 0.4, 0.1), (0.3, 0.2, 0.2, 0.3)], 1)
    run = motif_run(motif_scenario(random, 1, start=sc.make(sc.PwmStart, pwm=pwm.tolist(), background=background)))
    model, start, cells = run.model, run.trace.params[0], {str(j): j for j in range(len(run.model.windows))}
    if tied(z := model.e_step(start).hidden):
        return None
    rows = [[letter, *plain(row)] for letter, row in zip(DNA, np.vstack([pwm, background]).T, strict=True)]
    before = f"The sequence **{model.windows.sequences.letters[0]}** has exactly one site (OOPS), of width W = {WIDTH}."
    question = "**Do the E-step.** Find Z, the probability that the site starts at each position."
    hint = "For each window, multiply PWM / background over its three letters to get R. Then scale to sum to 1."
    words = "A window's R multiplies PWM over background for each of its letters. Z is R out of the sum of R."
    return Exercise(
        stated(before, [prose.table(["Letter", "Column 1", "Column 2", "Column 3", "Background"], rows)], question),
        tuple(f"Z at {j + 1}" for j in cells.values()),
        z,
        list(slips.slipped_zs(model, start)),
        prose.blocks(hint),
        worked(z_sheet(run, cells), list(cells), 1, words),
    )


class GivenZ(NamedTuple):
    """Two sequences with a Z in round numbers, and the M-step that follows."""

    model: motif.MotifModel
    z: Floats
    frames: motif_frames.Frames

    @classmethod
    def drawn(cls, random: RandomState) -> "GivenZ":
        scenario = motif_scenario(random, 2, pseudocount=pick(random, (0.5, 1.0, 2.0), 1)[0])
        model, _ = motif_model(scenario)
        while tied(rows := np.array([tenths(random, 4), tenths(random, 4)])):
            pass
        z = rows.ravel()

        class Given(motif.MotifModel):
            def e_step(self, params: motif.Params) -> em.Expectation[Floats]:
                return em.Expectation(z, 0.0)

        trace = em.run(Given(model.windows, "oops", model.pseudocount), model.m_step(z), 1, 0)
        return cls(model, z, motif_frames.frames_of(MotifRun(scenario, model, trace, None)))

    def exercise(self, k: int, wanted: str, hint: str, counted: list[str], more: list[tuple[Slip, Floats]]) -> Exercise:
        """For column k, where column 0 is the background. `counted` works out each letter's n."""
        letters, rows = self.model.windows.sequences.letters, self.z.reshape(2, -1)
        given = [[sequence, *plain(row)] for sequence, row in zip(letters, rows, strict=True)]
        before = (
            f"Each sequence has one site of width W = {WIDTH}. An E-step gave Z, the probability that it starts at "
            f"each position. The pseudocount is β = {self.model.pseudocount:g} for each letter."
        )
        tables = [prose.table(["Sequence", *(f"Z at {j + 1}" for j in range(rows.shape[1]))], given)]
        sides = [(symbol("n", DNA[c], k), counted[c], constant(self.frames.counts[1, c, k])) for c in range(4)]
        counts = [working(f"<math>{equal(*dict.fromkeys(line))}</math>") for line in sides]
        tables_of_slips = slips.slipped_tables(self.model, self.z)
        wrong = [(slip, table[k]) for slip, table in tables_of_slips if not k or slip != slips.SITES_IN_BACKGROUND]
        then = worked(pwm_sheet(self.frames), [f"p:{c}:{k}" for c in range(4)], 1, "Then add β to each, and divide.")
        return Exercise(
            stated(before, tables, f"**Do the M-step for {wanted}.** Find the probability of each letter."),
            tuple(f"p for {letter}" for letter in DNA),
            self.frames.table[1, :, k],
            wrong + more,
            prose.blocks(f"{hint} Then add β to each of the four counts, and scale to sum to 1."),
            prose.blocks(f"First the expected counts, n. {hint}") + "".join(counts) + then,
        )


def summed(values: Floats) -> str:
    return PLUS.join(map(constant, values)) or constant(0)


def pwm_column(random: RandomState) -> Exercise:
    given, k = GivenZ.drawn(random), int(random.randint(WIDTH)) + 1
    pwm = given.model.m_step(given.z).pwm
    beside = [(slips.OFF_BY_ONE, pwm[other - 1]) for other in (k - 1, k + 1) if 1 <= other <= WIDTH]
    hint = f"Each window gives its Z to the letter that it has in column {k}."
    counted = [summed(given.z[given.model.windows.codes[:, k - 1] == c]) for c in range(4)]
    return given.exercise(k, f"column {k} of the PWM", hint, counted, beside)


def background(random: RandomState) -> Exercise:
    given = GivenZ.drawn(random)
    site, totals = given.model.counts(given.z)[0], given.model.windows.letter_counts
    counted = [constant(n) + MINUS + bracketed(summed(inside)) for n, inside in zip(totals, site.T, strict=True)]
    hint = "From a letter's count in both sequences, take away its Z-weighted counts in the three columns of a site."
    return given.exercise(0, "the background", hint, counted, [])


class Topic(NamedTuple):
    title: str
    draw: Callable[[RandomState], Exercise | None]


TOPICS = {
    "e-step": Topic("RNA-seq: an E-step", e_step),
    "m-step": Topic("RNA-seq: an M-step", m_step),
    "shares": Topic("RNA-seq: α and ρ", conversion),
    "z": Topic("Motifs: a row of Z", z_row),
    "pwm": Topic("Motifs: a PWM column", pwm_column),
    "background": Topic("Motifs: the background", background),
}


def is_fair(exercise: Exercise) -> bool:
    """Whether the answer and the results of the slips can all be told apart, even when rounded."""
    results = [exercise.answer, *(result for _, result in exercise.slips)]
    distinct = all((np.abs(a - b) > APART * np.maximum(a, 1)).any() for a, b in combinations(results, 2))
    return distinct and bool((exercise.answer[exercise.answer > 0] >= SMALLEST).all())


@lru_cache(maxsize=512)
def exercise(topic: str, seed: int) -> Exercise:
    random = stable_random(seed + 10**6 * list(TOPICS).index(topic))  # so that topics do not share their data
    while not ((drawn := TOPICS[topic].draw(random)) and is_fair(drawn)):
        pass
    return drawn
