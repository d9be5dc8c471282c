"""The numbers of an RNA-seq run that the stage shows, read from its trace once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.labs.rnaseq.run import RnaSeqRun
from emcore.language import tr
from emcore.player.figures import setting_steps
from emcore.player.panel import COLOURS, width_of
from emcore.rnaseq.model import responsibilities, to_rho

MOST_CLASSES = 12  # up to this many classes are all drawn
MOST_OF_MANY_CLASSES = 7  # classes drawn when there are more than MOST_CLASSES
MOST_OF_MANY = 6  # transcripts drawn when there are more than colours


@dataclass(frozen=True, eq=False)
class Frames:
    """K drawn transcripts and F drawn classes. Frame i is iteration i's, and a jump adds a last one.

    In frame 0, before any E-step, λ is NaN.
    """

    run: RnaSeqRun
    transcripts: Ints  # (K,) columns of the problem
    classes: Ints  # (F,) rows of the problem
    names: list[str]  # (K,)
    tags: list[str]  # (K,) the names if they are short, or else letters
    class_names: list[str]  # (F,) as the user named them, or else the tags that each fits
    classes_are_named: bool
    weights: Floats  # (F, K)
    alpha: Floats  # (frames, K)
    rho: Floats  # (frames, K)
    lam: Floats  # (frames, F, K)
    totals: Floats  # (frames, F) λ's denominators
    per_place: Floats  # (frames,) Σ α_k / l̃_k over all transcripts, ρ's denominator

    @property
    def colours(self) -> tuple[str, ...]:
        return COLOURS[: len(self.names)]

    @property
    def y(self) -> Floats:
        """(F, K) how well each class fits each transcript."""
        return self.weights * self.run.problem.effective_lengths[self.transcripts]

    @property
    def focus(self) -> int | None:
        """The place among the drawn transcripts of the one that was searched for."""
        return next(iter(np.flatnonzero(self.transcripts == self.run.focus).tolist()), None)

    @property
    def class_labels(self) -> list[str]:
        classes = zip(self.class_names, self.run.problem.counts[self.classes].tolist(), strict=True)
        if not self.classes_are_named:
            return [tr("{n:,.6g} on {fits}", n=n, fits=fits) for fits, n in classes]
        shortened = ((name if len(name) < 12 else f"{name[:11]}…", n) for name, n in classes)
        return [name if n == 1 else tr("{name}: {n:,.6g} reads", name=name, n=n) for name, n in shortened]

    @property
    def whole(self) -> bool:
        return self.weights.shape == self.run.problem.weights.shape


def largest(values: Floats, most: int) -> Ints:
    """The indices of the largest values, in their own order."""
    return np.sort(np.argsort(-values, kind="stable")[:most])


def drawn_part(run: RnaSeqRun) -> tuple[Ints, Ints]:
    """The transcripts and classes to draw: the one searched for, its rivals for reads, then the largest."""
    problem, alpha = run.problem, run.trace.params[-1].alpha
    focus = np.arange(len(alpha)) == run.focus
    its_reads = problem.counts * (problem.weights @ focus > 0)
    taken = responsibilities(replace(problem, counts=its_reads), alpha).counts()
    rival = problem.weights_by_transcript @ its_reads > 0
    # A rival outranks any other transcript, since α is at most 1.
    priority = np.where(focus, np.inf, np.where(rival, 2 + taken, alpha))
    transcripts = largest(priority, len(COLOURS) if len(alpha) <= len(COLOURS) else MOST_OF_MANY)
    touching = np.flatnonzero(np.diff(problem.weights[:, transcripts].indptr))
    weight = problem.counts + problem.n_reads * (its_reads > 0)
    most = MOST_CLASSES if len(touching) <= MOST_CLASSES else MOST_OF_MANY_CLASSES
    return transcripts, touching[largest(weight[touching], most)]


def tags_of(names: Sequence[str]) -> list[str]:
    """What stands for each drawn transcript in a figure: the names if all are short, or else letters."""
    unused = [letter for letter in ascii_uppercase if letter not in names]
    return list(names) if max(map(width_of, names)) <= 4 else unused[: len(names)]


def frames_of(run: RnaSeqRun) -> Frames:
    problem, trace = run.problem, run.trace
    transcripts, classes = drawn_part(run)
    part = problem.part(classes, transcripts)
    weights = part.weights.toarray()

    lam = np.full((len(trace.params), *weights.shape), np.nan)
    totals = np.full(lam.shape[:2], np.nan)
    for frame, step in enumerate(setting_steps(trace), 1):
        if (hidden := trace.hidden(step)) is not None:
            drawn = hidden._replace(problem=part, alpha=hidden.alpha[transcripts], totals=hidden.totals[classes])
            lam[frame], totals[frame] = drawn.matrix().toarray(), drawn.totals

    tags = tags_of(part.names)
    class_names = list(part.class_names)
    # Classes that are named after their transcripts, as in A+B, go by the tags.
    named = not set("+".join(class_names).split("+")) <= {*problem.names, ""}
    if not named:
        elsewhere = np.diff(problem.weights.indptr)[classes] > np.count_nonzero(weights, axis=1)
        class_names = [
            ", ".join([tags[k] for k in np.flatnonzero(row)] + (["…"] if more else []))
            for row, more in zip(weights, elsewhere, strict=True)
        ]
    alpha = np.array([params.alpha for params in trace.params])
    rho, per_place = to_rho(alpha, problem.effective_lengths), alpha @ (1 / problem.effective_lengths)
    return Frames(
        *(run, transcripts, classes, list(part.names), tags, class_names, named, weights),
        *(alpha[:, transcripts], rho[:, transcripts], lam, totals, per_place),
    )
