"""Promising words for DNA and RNA: score every short word, then grow the best a letter at a time.

A piece of k letters is scored as part of a motif whose sites are within d of its consensus. A place with e
mismatches to the piece is r(e) times likelier to be a site than an average place is:

    r(e) = P(the other W − k letters have at most d − e mismatches) / P(W letters have at most d)
    score = Σ_places log(1 + r(e) / m),  with m windows in a sequence
"""

import numpy as np
from numpy.polynomial.polynomial import polymul, polypow

from emcore.arrays import Floats, Ints
from emcore.motif.progress import Progress, part
from emcore.motif.text import Text
from emcore.motif.words import distinct, within

NARROWING = 0.7  # a longer piece tells more, so fewer need be kept
FEWEST = 24
COUNTED = 0.012  # only the nearest places are counted: at most this share of all


def grow(text: Text, mutations: int, length: int, beam: int, progress: Progress) -> Ints:
    """(B, W) words, best first, grown from the `beam` best of all words of `length` letters."""
    width = text.windows.width
    words = best_short_words(text, mutations, min(length, width), beam)
    beams = np.maximum(beam * NARROWING ** np.arange(width - words.shape[1] + 1), min(beam, FEWEST)).astype(int)
    done = np.append(0, beams.cumsum()) / beams.sum()
    for i, kept in enumerate(beams[1:]):
        words = longer(text, mutations, words, kept, part(progress, done[i], done[i + 1]))
    return words


def odds(text: Text, mutations: int, length: int) -> Floats:
    """r(e) / m for e = 0 … length."""
    windows = text.windows
    rest = within(windows.width - length, mutations - np.arange(length + 1))
    return (rest / within(windows.width, mutations) / windows.per_sequence.mean()).astype(np.float32)


def highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, best first."""
    cut = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    top = np.flatnonzero(scores >= cut)
    return top[np.argsort(-scores[top], kind="stable")[:count]]


def best_short_words(text: Text, mutations: int, length: int, count: int) -> Ints:
    """All 4^length scores are one convolution of the text's word counts, which a Hadamard transform makes a product."""
    index = np.zeros(len(text), dtype=np.int32)
    for k in range(length):
        index = 4 * index + np.roll(text.letters, -k) % 4
    counts = np.zeros(4**length, dtype=np.float32)
    np.add.at(counts, index, text.rarity(length))
    # The transform of a function of e depends only on j, the number of an index's digits that are not 0.
    # It weights each e by the coefficient of z^e in (1 + 3z)^(length − j) (1 − z)^j.
    weights = [polymul(polypow([1, 3], length - j), polypow([1, -1], j)) for j in range(length + 1)]
    gains = (weights @ np.log1p(odds(text, mutations, length))).astype(np.float32)
    front, back = (np.count_nonzero(spelled(np.arange(4**n), n), axis=1) for n in (length // 2, (length + 1) // 2))
    spectrum = hadamard(counts, length).reshape(len(front), len(back))
    spectrum *= gains[np.arange(length // 2 + 1)[:, None] + back][front]
    return spelled(highest(hadamard(spectrum, length), count), length)


def spelled(index: Ints, length: int) -> Ints:
    """(B,) → (B, length): the digits in base 4."""
    return (index[:, None] >> 2 * np.arange(length)[::-1] & 3).astype(np.uint8)


def hadamard(values: Floats, length: int) -> Floats:
    """The transform of 4^length values, two digits at a time."""
    for done in range(0, length, 2):
        index = np.arange(4 ** min(length - done, 2))
        signs = 1 - 2 * (np.bitwise_count(index[:, None] & index) % 2).astype(np.float32)
        values = values.reshape(len(index), -1).T @ signs
    return values.ravel()


def longer(text: Text, mutations: int, words: Ints, count: int, progress: Progress) -> Ints:
    """The best of the words that have one more letter, on either side."""
    length = words.shape[1]
    ratio, rarity = odds(text, mutations, length + 1), text.rarity(length + 1)
    most = min(mutations, int(np.sum(within(length, np.arange(1, length)) <= COUNTED)))
    sides = [(np.roll(text.letters, 1) % 4, np.roll(rarity, 1)), (np.roll(text.letters, -length) % 4, rarity)]
    scores = []
    for hits in text.hits(words, most, progress):
        same, other, both = ratio.take(hits.mismatches), ratio[1:].take(hits.mismatches), []
        for letter, weights in sides:
            weight, cell = weights.take(hits.at), 4 * hits.word + letter.take(hits.at)
            match, mismatch = (
                np.bincount(cell, np.log1p(weight * r), 4 * hits.words).reshape(-1, 4) for r in (same, other)
            )
            both.append(match - mismatch + mismatch.sum(axis=1, keepdims=True))
        scores.append(np.hstack(both))
    parent, choice = np.divmod(highest(np.concatenate(scores).ravel(), 2 * count), 8)
    grown = np.column_stack([words[parent], (choice % 4).astype(np.uint8)])
    return distinct(np.where(choice[:, None] < 4, np.roll(grown, 1, axis=1), grown))[:count]
