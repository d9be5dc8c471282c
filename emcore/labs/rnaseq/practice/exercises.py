"""Exercises on the steps of the isoform model."""

import numpy as np
from numpy.random import RandomState

from emcore import rnaseq
from emcore import scenario as sc
from emcore.arrays import Floats, normalised
from emcore.course import prose
from emcore.course.answers import NO, YES
from emcore.course.exercise_parts import Exercise, Text, for_each, pick, plain, stated, tenths, tied, worked, working
from emcore.course.slips import LOG_BASE, NOT_NORMALISED, WINNER, Slip
from emcore.labs.rnaseq.practice import slips
from emcore.labs.rnaseq.practice.on_paper import OnPaper
from emcore.labs.rnaseq.run import rnaseq_run
from emcore.labs.rnaseq.scenario import Matrix, RnaSeqScenario
from emcore.labs.rnaseq.stage.formulas import lambda_sheet, share_sheet
from emcore.labs.rnaseq.stage.frames import Frames, frames_of
from emcore.language import joined, phrase, tr, tr_in
from emcore.player.formulas import MINUS, PLUS, TIMES, added, constant, equal, fraction, symbol

NAMES = ("A", "B", "C")
LENGTHS = (100, 200, 250, 400, 500, 1000)
CLASSES = ("100", "010", "001", "110", "101", "011", "111")
GUESS = phrase("EM's present guess for three transcripts is α.")
E_WORDS = phrase("Each transcript that fits gets α / l̃, out of the sum of those.")
M_WORDS = phrase("Add up the fractions of reads that each transcript was given, and divide by all N reads.")

SUM_OUTSIDE = Slip(
    phrase("Logarithm taken too soon"), phrase("Add a read's terms first, and take the logarithm of their sum.")
)
BEST_ONLY = Slip(
    phrase("Only the likeliest transcript"),
    phrase("A read may come from any transcript that it fits, so add them all."),
)
COUNTS_LEFT_OUT_OF_LOG_L = slips.COUNTS_LEFT_OUT._replace(
    advice=phrase("Each row stands for several reads, so multiply its logarithm by their number.")
)
NO_SIGN = Slip(phrase("Minus sign left out"), phrase("A probability is under 1, so its logarithm is below 0."))


def _frames(reads: OnPaper, start: Floats, form: str = "alpha") -> Frames:
    """One iteration, as the lab shows it. With reads of one base, a length is its own effective length."""
    rows = {"reads": tuple("abcd"[: len(reads.fits)]), "fits": reads.fits, "counts": reads.counts.astype(int).tolist()}
    data = sc.make(Matrix, names=NAMES, lengths=reads.effective_lengths.astype(int).tolist(), read_length=1, **rows)
    return frames_of(rnaseq_run(sc.make(RnaSeqScenario, data=data, start=list(start), max_iter=1, form=form)))


def _transcripts(reads: OnPaper, *rows: list[str]) -> str:
    return prose.table([tr("Transcript"), *NAMES], [[tr("Effective length l̃"), *plain(reads.effective_lengths)], *rows])


def reads_table(reads: OnPaper) -> str:
    fitted = (", ".join(name for name, y in zip(NAMES, row, strict=True) if y == "1") for row in reads.fits)
    return prose.table(
        [tr("Row"), tr_in("how many", "Reads"), tr("They fit")], zip("abcd", plain(reads.counts), fitted, strict=False)
    )


def _guess_and_reads(reads: OnPaper, alpha: Floats, question: str) -> str:
    return stated(
        tr(GUESS), [_transcripts(reads, [tr("Share of reads α"), *plain(alpha)]), reads_table(reads)], question
    )


def _some_classes(random: RandomState) -> list[str]:
    """One class that fits a single transcript, and two that fit several."""
    return [*pick(random, CLASSES[:3], 1), *pick(random, CLASSES[3:], 2)]


def e_step(random: RandomState) -> Exercise | None:
    lengths, alpha, [fits] = pick(random, LENGTHS, 3), tenths(random, 3), pick(random, (*CLASSES[3:], "111", "111"), 1)
    reads = OnPaper(lengths, [fits, "111"], [1, 1])
    if tied(lam := reads.e_step(normalised(alpha)).hidden[0]):
        return None

    def write() -> Text:
        rows = (
            [tr("Share of reads α"), *plain(alpha)],
            [tr("Read a fits"), *(tr(YES) if fit == "1" else tr(NO) for fit in fits)],
        )
        question = tr("**Do the E-step for read a.** Find λ, the probability that it came from each transcript.")
        hint = tr(r"Work out $\alpha / \tilde{l}$ for each transcript that the read fits. Then scale to sum to 1.")
        return Text(
            stated(tr(GUESS), [_transcripts(reads, *rows)], question),
            prose.blocks(hint),
            worked(lambda_sheet(_frames(reads, alpha)), [f"lam:0:{k}" for k in range(3)], 1, tr(E_WORDS)),
        )

    wrong = [(slip, rows[0]) for slip, rows in slips.slipped_lambdas(reads, alpha).items()]
    return Exercise(for_each("λ", NAMES), lam, wrong, write)


def m_step(random: RandomState) -> Exercise | None:
    # From these ρ, any two transcripts share a read in a short decimal.
    lengths, [rho] = (
        pick(random, LENGTHS, 3),
        pick(random, [(1, 4, 16), (2, 3, 18), (1, 3, 7), (1, 3, 9), (1, 4, 6)], 1),
    )
    fits = _some_classes(random)
    counts = (tenths(random, 3) * pick(random, (10, 20, 40, 50), 1)).round()
    reads, start = OnPaper(lengths, fits, counts), np.multiply(pick(random, rho, 3), lengths)
    alpha = start / start.sum()
    lam = reads.e_step(alpha).hidden
    if np.abs(lam - lam.round(2)).max() > 1e-8:
        return None

    def write() -> Text:
        given = prose.table(
            [tr("Row"), tr_in("how many", "Reads"), *for_each("λ", NAMES)],
            [[name, *plain([count, *row])] for name, count, row in zip("abc", counts, lam, strict=True)],
        )
        before = tr("An E-step has shared out the reads. Each row stands for some reads that all have the same λ.")
        question = tr("**Do the M-step.** Find α, each transcript's share of the reads.")
        return Text(
            stated(before, [given, _transcripts(reads)], question),
            prose.blocks(
                tr("Multiply each λ by its row's reads and add down the column. Not every number given is needed.")
            ),
            worked(share_sheet(_frames(reads, start)), [f"share:0:{k}" for k in range(3)], 1, tr(M_WORDS)),
        )

    wrong = list(slips.slipped_alphas(reads, lam).items())
    # The M-step, in the engine's order of operations. An α of just 0.04 passes as fair or not by its last bit, so
    # any other order would give some seeds another exercise.
    per_total = counts / (reads.weights * alpha).sum(axis=1)
    answer = alpha * (reads.weights * per_total[:, None]).sum(axis=0) / counts.sum()
    return Exercise(for_each("α", NAMES), answer, wrong, write)


def conversion(random: RandomState) -> Exercise:
    lengths, known, to_rho = pick(random, LENGTHS, 3), tenths(random, 3), bool(random.randint(2))
    sizes = np.array(lengths, dtype=float)
    start = known if to_rho else rnaseq.to_alpha(known, sizes)
    if to_rho:
        given, want, question = tr("Share of reads α"), "ρ", tr("**Find ρ,** each one's share of the molecules.")
    else:
        given, want, question = tr("Share of molecules ρ"), "α", tr("**Find α,** each one's share of the reads.")

    def write() -> Text:
        reads, cells = OnPaper(lengths, ["111"], [1]), [f"share:{int(to_rho)}:{k}" for k in range(3)]
        sheet = share_sheet(_frames(reads, start, "alpha" if to_rho else "rho"))
        hint = tr("A molecule that is twice as long gives twice the reads. Convert each share, then scale to sum to 1.")
        return Text(
            stated(tr("A sample has three transcripts."), [_transcripts(reads, [given, *plain(known)])], question),
            prose.blocks(hint),
            worked(sheet, cells, 0, sheet.cells[cells[0]].words),
        )

    answer = rnaseq.to_rho(normalised(start), sizes) if to_rho else normalised(start)
    wrong = list((slips.slipped_rhos if to_rho else slips.slipped_conversions)(known, sizes).items())
    return Exercise(for_each(want, NAMES), answer, wrong, write)


def iteration(random: RandomState) -> Exercise | None:
    lengths, alpha = pick(random, LENGTHS, 3), tenths(random, 3)
    reads = OnPaper(lengths, _some_classes(random), pick(random, range(2, 13), 3))
    if tied(lam := reads.e_step(alpha).hidden):
        return None

    def write() -> Text:
        frames, question = (
            _frames(reads, alpha),
            tr("**Do one whole iteration of EM.** Find the new α. Keep three decimals on the way."),
        )
        e_words = joined([tr("E-step. Row a fits one transcript, so its λ is 1."), tr(E_WORDS)])
        m_words = joined([tr("M-step."), tr(M_WORDS)])
        shared = [f"lam:{f}:{k}" for f in (1, 2) for k in np.flatnonzero(lam[f])]
        return Text(
            _guess_and_reads(reads, alpha, question),
            prose.blocks(
                tr(r"First find each row's λ, from $\alpha / \tilde{l}$. Then count each transcript's reads.")
            ),
            worked(lambda_sheet(frames), shared, 1, e_words)
            + worked(share_sheet(frames), [f"share:0:{k}" for k in range(3)], 1, m_words),
        )

    lambdas = slips.slipped_lambdas(reads, alpha).items()
    # “Winner takes all” and “Not normalised” come from the M-step's slips below.
    wrong = {slip: reads.m_step(rows) for slip, rows in lambdas if slip not in (WINNER, NOT_NORMALISED)}
    wrong |= slips.slipped_alphas(reads, lam)
    blanks = tuple(tr("New α for {name}", name=name) for name in NAMES)
    return Exercise(blanks, reads.m_step(lam), list(wrong.items()), write)


def likelihood(random: RandomState) -> Exercise:
    lengths, alpha = pick(random, LENGTHS, 3), tenths(random, 3)
    reads = OnPaper(lengths, _some_classes(random), counts := pick(random, (1, 2, 3), 3))
    terms, log_l = reads.weights * alpha, reads.objective(alpha)
    totals = terms.sum(axis=1)

    def write() -> Text:
        def chance(f: int) -> str:
            each = added(np.flatnonzero(terms[f]), lambda k: fraction(constant(alpha[k]), constant(lengths[k])))
            return working(
                f'<math displaystyle="true">{equal(symbol("P", "abc"[f]), each, constant(totals[f]))}</math>'
            )

        logs = PLUS.join(f"{constant(n)}<mo>ln</mo>{symbol('P', row)}" for n, row in zip(counts, "abc", strict=True))
        values = (constant(n) + TIMES + constant(round(-np.log(p), 3)) for n, p in zip(counts, totals, strict=True))
        sums = equal("<mo>log</mo><mi>L</mi>", logs), equal("", MINUS + MINUS.join(values), constant(round(log_l, 2)))
        hint = tr(
            r"A read's probability P is the sum of $\alpha / \tilde{l}$ over the transcripts that it fits. "
            "Reads are independent, so their logarithms add up."
        )
        return Text(
            _guess_and_reads(
                reads, alpha, tr("**Find log L,** the natural logarithm of the probability of all these reads.")
            ),
            prose.blocks(hint),
            prose.blocks(tr("First the probability of one read from each row."))
            + "".join(map(chance, range(3)))
            + prose.blocks(tr("Add the logarithms, once for each read."))
            + "".join(working(f"<math>{line}</math>") for line in sums),
        )

    wrong = [
        (slips.LENGTH_LEFT_OUT, reads.objective(alpha * lengths)),
        (slips.LENGTH_MULTIPLIED, reads.objective(alpha * np.square(lengths))),
        (COUNTS_LEFT_OUT_OF_LOG_L, np.log(totals).sum()),
        (SUM_OUTSIDE, reads.counts @ np.log(np.where(terms > 0, terms, 1)).sum(axis=1)),
        (BEST_ONLY, reads.counts @ np.log(terms.max(axis=1))),
        (LOG_BASE, log_l / np.log(10)),
        (LOG_BASE, log_l / np.log(2)),
        (NO_SIGN, -log_l),
    ]
    return Exercise(("log L",), np.array([log_l]), [(slip, np.array([x])) for slip, x in wrong], write, "logarithm")
