"""Exercises on the isoform model."""

import numpy as np
from numpy.random import RandomState

from emcore import rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats
from emcore.course import prose
from emcore.course.exercise_parts import Exercise, pick, plain, stated, tenths, tied, worked
from emcore.labs.rnaseq.practice.slips import slipped_alphas, slipped_conversions, slipped_lambdas, slipped_rhos
from emcore.labs.rnaseq.run import rnaseq_run
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario
from emcore.labs.rnaseq.stage import frames as rnaseq_frames
from emcore.labs.rnaseq.stage.formulas import lambda_sheet, share_sheet

NAMES = ("A", "B", "C")
LENGTHS = (100, 200, 250, 400, 500, 1000)
CLASSES = ("100", "010", "001", "110", "101", "011", "111")


def _read_frames(
    lengths: list[int], fits: list[str], counts: list[int], start: Floats, form: str = "alpha"
) -> rnaseq_frames.Frames:
    """One iteration on three transcripts. With reads of one base, a length is its own effective length."""
    reads = {"reads": tuple("abcd"[: len(fits)]), "fits": fits, "counts": counts}
    data = sc.make(Matrix, names=NAMES, lengths=lengths, read_length=1, **reads)
    return rnaseq_frames.frames_of(
        rnaseq_run(sc.make(RnaSeqScenario, data=data, start=list(start), max_iter=1, form=form))
    )


def _transcripts(lengths: list[int], *rows: list[str]) -> str:
    return prose.table(["Transcript", *NAMES], [["Effective length l̃", *lengths], *rows])


def e_step(random: RandomState) -> Exercise | None:
    lengths, alpha, [fits] = pick(random, LENGTHS, 3), tenths(random, 3), pick(random, (*CLASSES[3:], "111", "111"), 1)
    frames = _read_frames(lengths, [fits, "111"], [1, 1], alpha)
    if tied(frames.lam[1, 0]):
        return None
    rows = ["Share of reads α", *plain(alpha)], ["Read a fits", *("yes" if fit == "1" else "no" for fit in fits)]
    question = "**Do the E-step for read a.** Find λ, the probability that it came from each transcript."
    words = "Each transcript that fits gets α / l̃, out of the sum of those."
    return Exercise(
        stated("EM's present guess for three transcripts is α.", [_transcripts(lengths, *rows)], question),
        tuple(f"λ for {name}" for name in NAMES),
        frames.lam[1, 0],
        [(slip, lam.toarray()[0]) for slip, lam in slipped_lambdas(frames.run.problem, alpha).items()],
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
    frames = _read_frames(lengths, fits, counts, np.multiply(pick(random, rho, 3), lengths))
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
            before, [given, _transcripts(lengths)], "**Do the M-step.** Find α, each transcript's share of the reads."
        ),
        tuple(f"α for {name}" for name in NAMES),
        frames.alpha[1],
        list(slipped_alphas(problem, matrix).items()),
        prose.blocks("Multiply each λ by its row's reads and add down the column. Not every number given is needed."),
        worked(share_sheet(frames), [f"share:0:{k}" for k in range(3)], 1, words),
    )


def conversion(random: RandomState) -> Exercise:
    lengths, known, to_rho = pick(random, LENGTHS, 3), tenths(random, 3), bool(random.randint(2))
    sizes = np.array(lengths, dtype=float)
    start = known if to_rho else rnaseq.to_alpha(known, sizes)
    frames = _read_frames(lengths, ["111"], [1], start, "alpha" if to_rho else "rho")
    if to_rho:
        given, want, question = "Share of reads α", "ρ", "**Find ρ,** each one's share of the molecules."
    else:
        given, want, question = "Share of molecules ρ", "α", "**Find α,** each one's share of the reads."
    sheet, cells = share_sheet(frames), [f"share:{int(to_rho)}:{k}" for k in range(3)]
    table = _transcripts(lengths, [given, *plain(known)])
    return Exercise(
        stated("A sample has three transcripts.", [table], question),
        tuple(f"{want} for {name}" for name in NAMES),
        (frames.rho if to_rho else frames.alpha)[0],
        list((slipped_rhos if to_rho else slipped_conversions)(known, sizes).items()),
        prose.blocks(
            "A molecule that is twice as long gives twice the reads. Convert each share, then scale to sum to 1."
        ),
        worked(sheet, cells, 0, sheet.cells[cells[0]].words),
    )
