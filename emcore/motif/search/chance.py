"""Would sequences without a motif have given as good an answer?"""

from dataclasses import dataclass, replace

import numpy as np

from emcore import limits
from emcore.arrays import stable_random
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.model import MotifModel
from emcore.motif.search.by_words.words import check_mutations, within
from emcore.motif.search.cautions import Verdict, verdict_of
from emcore.motif.search.discovery import search
from emcore.motif.search.route import AnsweredModel, Found, check_model, found_by
from emcore.motif.sequences import Sequences
from emcore.motif.validation import is_integer_between
from emcore.motif.windows import Windows
from emcore.progress import Progress, part


@dataclass(frozen=True)
class Chance:
    """A motif's evidence, beside that of the best motif in each shuffle of its sequences."""

    score: float  # as Found.evidence
    shuffled: tuple[float, ...]
    found: Found | None = None  # the motif that was judged

    @property
    def verdict(self) -> Verdict:
        """That of the motif. The shuffles show what chance reaches, and have no vote."""
        return verdict_of(self.score)


def chance_check(
    model: MotifModel | Found,
    mutations: int | None = None,
    seed: int = 0,
    shuffles: int = 5,
    progress: Progress | None = None,
) -> Chance:
    """The evidence of a motif, and of what a search under its model finds in shuffles of its sequences.

    Given a Found or its `.model`, it judges that answer. Under any other model it searches first: see `.found`.
    `mutations` and `seed` are as in `discover`.
    """
    found, model = (model, model.model) if isinstance(model, Found) else (None, model)
    check_model(model)
    if not is_integer_between(shuffles, 1, limits.SHUFFLES):
        raise InputError(tr("The number of shuffles must be a whole number from 1 to {most}.", most=limits.SHUFFLES))
    real, random = model.windows, stable_random(seed)
    if mutations is not None:
        check_mutations(mutations, real.width)

    def searched(windows: Windows, i: int) -> Found:
        soft, widths = replace(model, windows=windows, hard=False, cap=True), range(real.width, real.width + 1)
        answer = search(soft, widths, mutations, seed, part(progress, i / (shuffles + 1), (i + 1) / (shuffles + 1)))
        return found_by(answer.model, answer.route, answer.evidence)

    if not found and isinstance(model, AnsweredModel) and model.answer:
        found = found_by(model, **model.answer)
    found = found or searched(real, 0)
    mixed = (Windows.of(shuffled(real.sequences, random), real.width, real.both_strands) for _ in range(shuffles))
    scores = tuple(searched(windows, i).evidence for i, windows in enumerate(mixed, 1))
    part(progress)(1)
    return Chance(found.evidence, scores, found)


def shuffled(sequences: Sequences, random: np.random.RandomState) -> Sequences:
    """Each sequence's own letters in random order. Unknown letters stay, so the windows are in the same places."""
    letters = np.array(list("".join(sequences.letters)))
    known = sequences.codes < len(sequences.alphabet)
    pieces = np.split(letters, sequences.offsets[1:-1])
    for piece, movable in zip(pieces, np.split(known, sequences.offsets[1:-1]), strict=True):
        piece[movable] = random.permutation(piece[movable])
    return replace(sequences, letters=tuple("".join(piece.tolist()) for piece in pieces))


def chance_motifs(t: int, n: int, length: int, mutations: int, size: int = 4) -> float:
    """How many words are expected to be within d of a window in all t random sequences: 4^l (1 − (1 − q)^(n−l+1))^t.

    >>> round(chance_motifs(20, 600, 13, 4), 1)
    5.2
    """
    if not (t >= 1 and 1 <= length <= n):
        raise InputError(tr("t and l must be at least 1, and l at most n."))
    check_mutations(mutations, length)
    with np.errstate(divide="ignore", over="ignore"):
        somewhere = -np.expm1((n - length + 1) * np.log1p(-within(length, mutations, size)))
        return float(np.exp(length * np.log(size) + t * np.log(somewhere)))
