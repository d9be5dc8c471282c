"""The fast word scores against their definitions."""

from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from emcore import motif
from emcore.motif import MotifModel, Sequences, Windows
from emcore.motif.search.by_words.growing import GAP, Grower
from emcore.motif.search.by_words.mismatch_index import MismatchIndex
from emcore.motif.search.by_words.words import within
from emcore.motif.search.evidence import NEARLY_ALL, Evidence
from emcore.motif.sequences import DNA, PROTEIN, encode
from emcore.progress import part

QUIET = part(None)
PLANTED = motif.plant(6, 40, 9, 1, both_strands=True)
MODEL = MotifModel(Windows.of(PLANTED.sequences, 9, both_strands=True), fit_background=False)


def test_hits_are_the_windows_within_d():
    windows = Windows.of(Sequences.of([*PLANTED.sequences.letters, "ACGNACGTACGTA", "AC"]), 9, both_strands=True)
    text, words = MismatchIndex(MotifModel(windows)), windows.codes[::50].copy()
    words[:, 5] = GAP
    (hits,) = text.hits(words, 4, QUIET)
    table = np.full((len(words), len(text)), 5)
    table[hits.word, hits.at] = hits.mismatches
    plain = ((words[:, None] != windows.codes) & (words[:, None] != GAP)).sum(axis=-1)
    assert (table[:, text.places(windows)] == np.minimum(plain, 5)).all()
    assert set(np.flatnonzero(text.rarity(np.arange(9)))) == set(text.places(windows))


@pytest.mark.parametrize(("width", "most"), [(1, 0), (4, 3), (11, 4), (17, 8), (40, 26)])
@pytest.mark.parametrize(("count", "alphabet"), [(1, DNA), (400, DNA), (400, PROTEIN)])
def test_mismatches_are_counted_at_any_width_for_few_words_or_many(width, most, count, alphabet):
    planted = motif.plant(5, 300, 9, 1, alphabet=alphabet)
    windows = Windows.of(Sequences.of([*planted.sequences.letters, "A" * 200], alphabet), width)
    text, words = MismatchIndex(MotifModel(windows)), windows.codes[::-4][:count]
    (hits,) = text.hits(words, most, QUIET)
    table = np.full((len(words), len(text)), most + 1)
    table[hits.word, hits.at] = hits.mismatches
    plain = (words[:, None] != windows.codes).sum(axis=-1)
    assert len(hits.at) == np.count_nonzero(table <= most)
    assert (table[:, text.places(windows)] == np.minimum(plain, most + 1)).all()


@pytest.mark.parametrize("columns", [[0, 1, 4, 5, 7], [0, 1, 2, 4, 5], [0, 1, 2, 3, 4]], ids=["gaps", "a gap", "ends"])
def test_pieces_grow_into_the_planted_word(columns):
    words = Grower(MismatchIndex(MODEL), MODEL.site_model, 1).grow(np.array(columns), 200, QUIET)
    word = encode(PLANTED.consensus, DNA)
    assert words[0].tolist() in (word.tolist(), (3 - word[::-1]).tolist())


def test_the_transform_ranks_every_piece_by_its_score():
    grower, columns = Grower(MismatchIndex(MODEL), MODEL.site_model, 1), np.array([0, 1, 3, 4, 6])
    places = sliding_window_view(np.append(grower.text.letters, grower.text.letters[:6]), 7)[:, columns]
    places = places[(places < 4).all(axis=1)]
    gain = np.log1p(grower.ratios(5) / grower.places)

    def scores(pieces):
        return gain[(pieces[:, None] != places).sum(axis=-1)].sum(axis=-1)

    every = np.sort(scores(np.array(list(product(range(4), repeat=5)))))
    assert scores(grower.best_pieces(columns, 20)[:, columns]) == pytest.approx(every[::-1][:20], rel=1e-4)


def test_the_evidence_of_a_word_is_its_likelihood_ratio_less_its_price():
    word, windows = encode(PLANTED.consensus, DNA), MODEL.windows
    mean_ratio = ((windows.codes != word).sum(axis=1) <= 1).reshape(6, -1).mean(axis=1) / within(9, 1)
    expected = np.log(1 - NEARLY_ALL + NEARLY_ALL * mean_ratio).sum() - 9 * np.log(4)
    assert Evidence(MODEL, 1).best_word(word[None], QUIET).evidence == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("shift", [-3, 2])
def test_the_polish_moves_a_shifted_word_back(shift):
    planted = motif.plant(20, 100, 20, 3)
    word = encode(planted.consensus, DNA)
    evidence = Evidence(MotifModel(Windows.of(planted.sequences, 20)))
    best = evidence.polished(np.roll(word, shift)[None], QUIET)
    assert (best.codes.tolist(), best.mutations) == (word.tolist(), 3)
