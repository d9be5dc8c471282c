"""Promising words for DNA and RNA: score every word of a few columns, then grow the best a letter or two at a time.

A piece of k letters is scored as part of a motif whose sites are within d of its consensus. A place with e
mismatches to the piece is r(e) times likelier to be a site than an average place is:

    r(e) = P(the other W − k letters have at most d − e mismatches) / P(W letters have at most d)
    score = Σ_sequences log(the odds of having no site + the mean of r over the sequence's places)
"""

import numpy as np
from numpy.polynomial.polynomial import polymul, polypow
from scipy import sparse

from emcore.arrays import Floats, Ints
from emcore.motif.search.by_words.mismatch_index import MismatchIndex
from emcore.motif.search.by_words.words import distinct, within
from emcore.motif.site_models import SiteModel
from emcore.progress import Progress, part

GAP = 4  # a column of a piece that has no letter yet
AT_ONCE = 2  # gaps that are filled together, which halves the look-ups and drops no piece in between
AT_EITHER_END = np.array([*((c, GAP) for c in range(4)), *((GAP, c) for c in range(4))], dtype=np.uint8)
WIDEST = 13  # past this many letters, or fewer of a short motif, scores are reliable and the beam narrows
NARROWING = 0.8  # n letters later, the share of the beam that is left is this to the power of n²
FEWEST = 24  # pieces in the narrowest beam
REVISING = 2000  # the narrowest beam whose pieces are revised before their last letter
COUNTED = 0.012  # only the nearest places are looked at: at most this share of all
STRETCH = 256  # in TCM, stretches of this many letters take the place of sequences


class Grower:
    """Grows words whose sites are within `mutations` of them, in the text of an index."""

    def __init__(self, text: MismatchIndex, site_model: SiteModel, mutations: int) -> None:
        self.text, self.mutations, self.windows = text, mutations, site_model.windows
        self.width = self.windows.width
        self.no_site = 0.02 if site_model.always_a_site else 1.0  # the odds of a sequence having none
        sequences = self.windows.sequences
        group = np.repeat(np.arange(len(sequences)), np.diff(sequences.offsets) + 1)
        group = np.append(np.arange(len(group)) // STRETCH if site_model.many_per_sequence else group, 0)
        self.group = np.concatenate([group, np.roll(group, 1)[::-1]][: 1 + self.windows.both_strands]).astype(np.int32)
        self.groups = int(group.max()) + 1

    def grow(self, columns: Ints, beam: int, progress: Progress) -> Ints:
        """(B, W) words, best first, grown from the `beam` best of all words in `columns`, which begin with 0."""
        words = self.best_pieces(columns, beam)
        lengths = [len(columns)]
        while lengths[-1] < self.width:
            lengths.append(lengths[-1] + _step(max(words.shape[1] - lengths[-1], 0)))
        narrowed = NARROWING ** np.maximum(np.array(lengths) - min(WIDEST, self.width // 2 + 4), 0) ** 2
        beams = np.maximum(beam * narrowed, max(beam // 100, FEWEST)).astype(int)
        done = np.append(0, beams.cumsum()) / beams.sum()
        for i, kept in enumerate(beams[1:]):
            if beam >= REVISING and words.shape[1] == self.width - 1 and GAP not in words[0]:
                words = self._revised(words[: beam // (4 * self.width)], part(progress, done[i], done[i]))
            words = self._extended(words, kept, part(progress, done[i], done[i + 1]))
        return words

    def _revised(self, pieces: Ints, progress: Progress) -> Ints:
        """The pieces and their best changes of one letter, since a much mutated column is often grown wrong."""
        columns = np.arange(pieces.shape[1])
        erased = (distinct(np.where(columns == column, GAP, pieces)) for column in columns)
        return distinct(np.concatenate([pieces, *(self._extended(e, len(pieces) // 8 + 1, progress) for e in erased)]))

    def ratios(self, length: int) -> Floats:
        """r(e) for e = 0 … length."""
        return within(self.width - length, self.mutations - np.arange(length + 1)) / within(self.width, self.mutations)

    @property
    def places(self) -> float:
        """m: the mean number of windows in a sequence, or in TCM in a stretch."""
        return len(self.windows) / self.groups

    def best_pieces(self, columns: Ints, count: int) -> Ints:
        """The best of all 4^k pieces, by the simpler score Σ_places log(1 + r / m).

        That is a convolution of the text's word counts, which the Hadamard transform turns into a product.
        """
        length, index = len(columns), np.zeros(len(self.text), dtype=np.int32)
        for column in columns.tolist():
            index = 4 * index + self.text.letters_ahead(column) % 4
        counts = np.zeros(4**length, dtype=np.float32)
        np.add.at(counts, index, self.text.rarity(columns))
        # The transform of a function of e depends only on j, the number of an index's digits that are not 0.
        # It weights each e by the coefficient of z^e in (1 + 3z)^(k − j) (1 − z)^j.
        weights = [polymul(polypow([1, 3], length - j), polypow([1, -1], j)) for j in range(length + 1)]
        gains = (weights @ np.log1p(self.ratios(length) / self.places)).astype(np.float32)
        gains[0] = 0  # it adds the same to every piece, and would only cost precision
        front, back = (np.count_nonzero(_every_word(n), axis=1) for n in (length // 2, (length + 1) // 2))
        spectrum, spare = _hadamard(counts, np.empty_like(counts), length)
        gains[np.arange(length // 2 + 1)[:, None] + back].take(front, 0, spare.reshape(len(front), -1), "clip")
        spectrum *= spare
        best = _highest(_hadamard(spectrum, spare, length)[0], count)
        pieces = np.full((len(best), columns[-1] + 1), GAP, dtype=np.uint8)
        pieces[:, columns] = _base_4_digits(best, length)
        return pieces

    def _extended(self, pieces: Ints, count: int, progress: Progress) -> Ints:
        """The best of the pieces that have more letters: in their first two gaps, or else one at either end."""
        text, span, known = self.text, pieces.shape[1], np.flatnonzero(pieces[0] != GAP)
        length, gaps = len(known), np.flatnonzero(pieces[0] == GAP)[:AT_ONCE]
        columns, choices = (gaps, _every_word(len(gaps))) if len(gaps) else (np.array([-1, span]), AT_EITHER_END)
        most = min(self.mutations, int(np.sum(within(length, np.arange(1, length)) <= COUNTED)))

        # What a place adds to each longer piece depends only on e and on its own letters in the new columns.
        own, is_new = np.indices([5] * len(columns)).reshape(len(columns), -1, 1), choices.T[:, None] != GAP
        e = np.arange(most + 1)[:, None, None] + (is_new & (own != choices.T[:, None])).sum(axis=0)
        table = self.ratios(length + _step(len(gaps)))[e] * np.where(is_new, text.letter_rarity[own], 1).prod(axis=0)
        table = table.reshape(-1, len(choices)) / self.places
        table = table.astype(np.float32 if table.max() < 1e12 else float)  # the faster type, if it cannot overflow
        context = sum(5**i * text.letters_ahead(column) for i, column in enumerate(columns[::-1].tolist()))
        # The places that are not looked at add their average.
        far = np.diff(within(length, np.arange(most, length + 1))) @ self.ratios(length)[most + 1 :]
        floor, rarity, scores = np.float32(self.no_site + far), text.rarity(known), []
        for hits in text.hits(pieces, most, progress):
            row = hits.word.astype(np.int32) * self.groups + self.group.take(hits.at)
            case = hits.mismatches * np.int32(5 ** len(columns)) + np.take(context, hits.at)
            sums = sparse.coo_array((rarity.take(hits.at), (row, case)), (hits.words * self.groups, len(table))) @ table
            scores.append(np.ones(self.groups, np.float32) @ np.log(sums + floor).reshape(hits.words, self.groups, -1))

        # A piece can be reached from both of its ends, so twice as many are taken as are wanted.
        best = _highest(np.concatenate(scores).ravel(), count if len(gaps) else 2 * count)
        grown, letters = pieces[best // len(choices)], choices[best % len(choices)]
        if len(gaps):
            grown[:, gaps] = letters
            return grown
        grown = np.hstack([letters[:, :1], grown, letters[:, 1:]])
        return distinct(np.where(letters[:, :1] == GAP, grown[:, 1:], grown[:, :-1]))[:count]


def _step(gaps: int) -> int:
    """How many letters a piece with so many gaps gains at once."""
    return min(gaps, AT_ONCE) or 1


def _highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, best first."""
    # The maxima of groups of 16 are quicker to rank, and at least `count` scores reach the cut that they give.
    some = scores.reshape(16, -1).max(axis=0) if len(scores) % 16 == 0 and len(scores) > 64 * count else scores
    cut = np.partition(some, -count)[-count] if count < len(some) else -np.inf
    top = np.flatnonzero(scores >= cut)
    return top[np.argsort(-scores[top], kind="stable")[:count]]


def _every_word(length: int) -> Ints:
    """(4^length, length), in order."""
    return _base_4_digits(np.arange(4**length), length)


def _base_4_digits(index: Ints, length: int) -> Ints:
    """(B,) → (B, length): the digits in base 4."""
    return (index[:, None] >> 2 * np.arange(length)[::-1] & 3).astype(np.uint8)


def _hadamard(values: Floats, spare: Floats, length: int) -> tuple[Floats, Floats]:
    """The transform of 4^length values, two digits at a time. It overwrites both arrays, and returns its own first."""
    for done in range(0, length, 2):
        index = np.arange(4 ** min(length - done, 2))
        signs = 1 - 2 * (np.bitwise_count(index[:, None] & index) % 2).astype(np.float32)
        np.matmul(values.reshape(len(index), -1).T, signs, out=spare.reshape(-1, len(index)))
        values, spare = spare, values
    return values, spare
