"""Exercises on the motif models."""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from emcore import motif
from emcore import scenario as sc
from emcore.arrays import Floats
from emcore.course import prose
from emcore.course.exercise_parts import Exercise, pick, plain, stated, tenths, tied, worked, working
from emcore.course.slips import Slip
from emcore.labs.motif.practice.slips import OFF_BY_ONE, SITES_IN_BACKGROUND, slipped_tables, slipped_zs
from emcore.labs.motif.run import motif_model, motif_run
from emcore.labs.motif.scenario import Letters, MotifScenario, PwmStart
from emcore.labs.motif.stage.formulas import pwm_sheet, z_sheet
from emcore.labs.motif.stage.scan import scores_of
from emcore.motif.sequences import DNA, decode
from emcore.player.formulas import MINUS, PLUS, bracketed, constant, equal, symbol

WIDTH = 3


def _motif_scenario(random: RandomState, count: int, **settings: object) -> MotifScenario:
    letters = [decode(random.randint(4, size=6, dtype=np.int32), DNA) for _ in range(count)]
    data = sc.make(Letters, names=[str(i + 1) for i in range(count)], letters=letters)
    return sc.make(MotifScenario, data=data, width=WIDTH, max_iter=1, **settings)


def z_row(random: RandomState) -> Exercise | None:
    pwm = np.array([tenths(random, 4) for _ in range(WIDTH)])
    [background] = pick(random, [(0.4, 0.1, 0.1, 0.4), (0.1, 0.4, 0.4, 0.1), (0.3, 0.2, 0.2, 0.3)], 1)
    run = motif_run(_motif_scenario(random, 1, start=sc.make(PwmStart, pwm=pwm.tolist(), background=background)))
    model, start, every = run.model, run.trace.params[0], np.arange(len(run.model.windows))
    if tied(z := model.e_step(start).hidden):
        return None
    rows = [[letter, *plain(row)] for letter, row in zip(DNA, np.vstack([pwm, background]).T, strict=True)]
    before = f"The sequence **{model.windows.sequences.letters[0]}** has exactly one site (OOPS), of width W = {WIDTH}."
    question = "**Do the E-step.** Find Z, the probability that the site starts at each position."
    hint = "For each window, multiply PWM / background over its three letters to get R. Then scale to sum to 1."
    words = "A window's R multiplies PWM over background for each of its letters. Z is R out of the sum of R."
    return Exercise(
        stated(before, [prose.table(["Letter", "Column 1", "Column 2", "Column 3", "Background"], rows)], question),
        tuple(f"Z at {j + 1}" for j in every),
        z,
        list(slipped_zs(model, start)),
        prose.blocks(hint),
        worked(sheet := z_sheet(run, every, scores_of(run, every)), list(sheet.cells), 1, words),
    )


class _GivenZ(NamedTuple):
    """Two sequences with a Z in round numbers, and the M-step that follows."""

    model: motif.MotifModel
    z: Floats
    table: Floats  # (A, 1 + W) the background, then the PWM
    counts: Floats  # (A, 1 + W)

    @classmethod
    def drawn(cls, random: RandomState) -> "_GivenZ":
        scenario = _motif_scenario(random, 2, pseudocount=pick(random, (0.5, 1.0, 2.0), 1)[0])
        model, _ = motif_model(scenario)
        while tied(rows := np.array([tenths(random, 4), tenths(random, 4)])):
            pass
        z = rows.ravel()

        site, elsewhere = model.counts(z)
        return cls(model, z, model.m_step(z).table().T, np.vstack([elsewhere, site]).T)

    def exercise(self, k: int, task: str, hint: str, counted: list[str], more: list[tuple[Slip, Floats]]) -> Exercise:
        """For column k, where column 0 is the background. `counted` works out each letter's n."""
        letters, rows = self.model.windows.sequences.letters, self.z.reshape(2, -1)
        given = [[sequence, *plain(row)] for sequence, row in zip(letters, rows, strict=True)]
        before = (
            f"Each sequence has one site of width W = {WIDTH}. An E-step gave Z, the probability that it starts at "
            f"each position. The pseudocount is β = {self.model.pseudocount:g} for each letter."
        )
        tables = [prose.table(["Sequence", *(f"Z at {j + 1}" for j in range(rows.shape[1]))], given)]
        sides = [(symbol("n", DNA[c], k), counted[c], constant(self.counts[c, k])) for c in range(4)]
        counts = [working(f"<math>{equal(*dict.fromkeys(line))}</math>") for line in sides]
        tables_of_slips = slipped_tables(self.model, self.z)
        wrong = [(slip, table[k]) for slip, table in tables_of_slips if not k or slip != SITES_IN_BACKGROUND]
        sheet = pwm_sheet(self.model, self.table[None], self.counts[None])
        then = worked(sheet, [f"p:{c}:{k}" for c in range(4)], 0, "Then add β to each, and divide.")
        return Exercise(
            stated(before, tables, f"**{task}** Find the probability of each letter."),
            tuple(f"p for {letter}" for letter in DNA),
            self.table[:, k],
            wrong + more,
            prose.blocks(f"{hint} Then add β to each of the four counts, and scale to sum to 1."),
            prose.blocks(f"First the expected counts, n. {hint}") + "".join(counts) + then,
        )


def _summed(values: Floats) -> str:
    return PLUS.join(map(constant, values)) or constant(0)


def pwm_column(random: RandomState) -> Exercise:
    given, k = _GivenZ.drawn(random), int(random.randint(WIDTH)) + 1
    pwm = given.model.m_step(given.z).pwm
    beside = [(OFF_BY_ONE, pwm[other - 1]) for other in (k - 1, k + 1) if 1 <= other <= WIDTH]
    hint = f"Each window gives its Z to the letter that it has in column {k}."
    counted = [_summed(given.z[given.model.windows.codes[:, k - 1] == c]) for c in range(4)]
    return given.exercise(k, f"Do the M-step for column {k} of the PWM.", hint, counted, beside)


def background(random: RandomState) -> Exercise:
    given = _GivenZ.drawn(random)
    site, totals = given.model.counts(given.z)[0], given.model.windows.letter_counts
    counted = [constant(n) + MINUS + bracketed(_summed(inside)) for n, inside in zip(totals, site.T, strict=True)]
    hint = "From a letter's count in both sequences, take away its Z-weighted counts in the three columns of a site."
    return given.exercise(0, "Do the M-step for the background.", hint, counted, [])
