"""Exercises on the steps of the motif models."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from emcore import motif
from emcore import scenario as sc
from emcore.arrays import Floats, normalised
from emcore.course import prose
from emcore.course.exercise_parts import (
    Exercise,
    Text,
    for_each,
    pick,
    plain,
    stated,
    tenths,
    tied,
    too_small,
    worked,
    working,
)
from emcore.course.slips import Slip
from emcore.labs.motif.practice.on_paper import LENGTH, WIDTH, PaperWindows
from emcore.labs.motif.practice.slips import OFF_BY_ONE, SITES_IN_BACKGROUND, slipped_tables, slipped_zs
from emcore.labs.motif.run import motif_run
from emcore.labs.motif.scenario import Letters, MotifScenario, PwmStart
from emcore.labs.motif.stage.formulas import pwm_sheet, z_sheet
from emcore.labs.motif.stage.scan import scores_of
from emcore.language import joined, tr
from emcore.motif.sequences import DNA, decode
from emcore.player.formulas import MINUS, PLUS, bracketed, constant, equal, symbol


def _model(random: RandomState, count: int, pseudocount: float = 1.0) -> motif.MotifModel:
    """OOPS on some random sequences of six letters."""
    letters = [decode(random.randint(4, size=LENGTH, dtype=np.int32), DNA) for _ in range(count)]
    return motif.MotifModel(
        PaperWindows(motif.Sequences.of(letters), WIDTH, both_strands=False), pseudocount=pseudocount
    )


def _z_labels(count: int) -> tuple[str, ...]:
    return tuple(tr("Z at {position}", position=j + 1) for j in range(count))


def z_row(random: RandomState) -> Exercise | None:
    pwm = np.array([tenths(random, 4) for _ in range(WIDTH)])
    [background] = pick(random, [(0.4, 0.1, 0.1, 0.4), (0.1, 0.4, 0.4, 0.1), (0.3, 0.2, 0.2, 0.3)], 1)
    model = _model(random, 1)
    start, [letters] = motif.Params(normalised(pwm), normalised(np.array(background))), model.windows.sequences.letters
    if tied(z := model.posterior(start)[0]) or too_small(z):
        return None

    def write() -> Text:
        data, given = (
            sc.make(Letters, names=["1"], letters=[letters]),
            sc.make(PwmStart, pwm=pwm.tolist(), background=background),
        )
        run, every = (
            motif_run(sc.make(MotifScenario, data=data, width=WIDTH, max_iter=1, start=given)),
            np.arange(len(z)),
        )
        rows = [[letter, *plain(row)] for letter, row in zip(DNA, np.vstack([pwm, background]).T, strict=True)]
        header = [tr("Letter"), *(tr("Column {k}", k=k + 1) for k in range(WIDTH)), tr("Background")]
        before = tr(
            "The sequence **{letters}** has exactly one site (OOPS), of width W = {width}.",
            letters=letters,
            width=WIDTH,
        )
        question = tr("**Do the E-step.** Find Z, the probability that the site starts at each position.")
        hint = tr("For each window, multiply PWM / background over its three letters to get R. Then scale to sum to 1.")
        words = tr("A window's R multiplies PWM over background for each of its letters. Z is R out of the sum of R.")
        return Text(
            stated(before, [prose.table(header, rows)], question),
            prose.blocks(hint),
            worked(sheet := z_sheet(run, every, scores_of(run, every)), list(sheet.cells), 1, words),
        )

    return Exercise(_z_labels(len(z)), z, list(slipped_zs(model, start)), write)


class _GivenZ(NamedTuple):
    """Two sequences with a Z in round numbers, and the M-step that follows."""

    model: motif.MotifModel
    z: Floats
    table: Floats  # (A, 1 + W) the background, then the PWM

    @classmethod
    def drawn(cls, random: RandomState) -> "_GivenZ":
        model = _model(random, 2, pseudocount=pick(random, (0.5, 1.0, 2.0), 1)[0])
        while tied(rows := np.array([tenths(random, 4), tenths(random, 4)])):
            pass
        return cls(model, rows.ravel(), model.m_step(rows.ravel()).table().T)

    def exercise(self, k: int, write: Callable[[], Text], more: list[tuple[Slip, Floats]]) -> Exercise:
        """For column k, where column 0 is the background."""
        tables_of_slips = slipped_tables(self.model, self.z)
        wrong = [(slip, table[k]) for slip, table in tables_of_slips if not k or slip != SITES_IN_BACKGROUND]
        return Exercise(for_each("p", DNA), self.table[:, k], wrong + more, write)

    def text(self, k: int, question: str, hint: str, counted: list[str]) -> Text:
        """`counted` works out each letter's n."""
        letters, rows = self.model.windows.sequences.letters, self.z.reshape(2, -1)
        given = [[sequence, *plain(row)] for sequence, row in zip(letters, rows, strict=True)]
        before = tr(
            "Each sequence has one site of width W = {width}. An E-step gave Z, the probability that it starts at "
            "each position. The pseudocount is β = {beta:g} for each letter.",
            width=WIDTH,
            beta=self.model.pseudocount,
        )
        tables = [prose.table([tr("Sequence"), *_z_labels(rows.shape[1])], given)]
        site, elsewhere = self.model.counts(self.z)
        counts = np.vstack([elsewhere, site]).T
        sides = [(symbol("n", DNA[c], k), counted[c], constant(counts[c, k])) for c in range(4)]
        sums = [working(f"<math>{equal(*dict.fromkeys(line))}</math>") for line in sides]
        sheet = pwm_sheet(self.model, self.table[None], counts[None])
        then = worked(sheet, [f"p:{c}:{k}" for c in range(4)], 0, tr("Then add β to each, and divide."))
        return Text(
            stated(before, tables, question),
            prose.blocks(joined([hint, tr("Then add β to each of the four counts, and scale to sum to 1.")])),
            prose.blocks(joined([tr("First the expected counts, n."), hint])) + "".join(sums) + then,
        )


def _summed(values: Floats) -> str:
    return PLUS.join(map(constant, values)) or constant(0)


def pwm_column(random: RandomState) -> Exercise:
    given, k = _GivenZ.drawn(random), int(random.randint(WIDTH)) + 1

    def write() -> Text:
        hint = tr("Each window gives its Z to the letter that it has in column {k}.", k=k)
        counted = [_summed(given.z[given.model.windows.codes[:, k - 1] == c]) for c in range(4)]
        question = tr("**Do the M-step for column {k} of the PWM.** Find the probability of each letter.", k=k)
        return given.text(k, question, hint, counted)

    beside = [(OFF_BY_ONE, given.table[:, other]) for other in (k - 1, k + 1) if 1 <= other <= WIDTH]
    return given.exercise(k, write, beside)


def background(random: RandomState) -> Exercise:
    given = _GivenZ.drawn(random)

    def write() -> Text:
        site, totals = given.model.counts(given.z)[0], given.model.windows.letter_counts
        counted = [constant(n) + MINUS + bracketed(_summed(inside)) for n, inside in zip(totals, site.T, strict=True)]
        hint = tr(
            "From a letter's count in both sequences, take away its Z-weighted counts in the three columns of a site."
        )
        question = tr("**Do the M-step for the background.** Find the probability of each letter.")
        return given.text(0, question, hint, counted)

    return given.exercise(0, write, [])
