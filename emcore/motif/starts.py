"""Where a single run of EM begins."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from emcore import em
from emcore.arrays import Floats, Ints, normalised, stable_random
from emcore.errors import InputError
from emcore.language import tr
from emcore.motif.model import MotifModel, Params
from emcore.motif.sequences import RNA, encode
from emcore.motif.windows import Site, Windows
from emcore.progress import Progress, part

# The best-window start compares at most this many (start, window) pairs, which keeps it instant.
PAIRS = 8_000_000
WEIGHT = 0.5  # the probability that a starting word gives its own letter in each column


def word_pwm(codes: Ints, size: int, weight: float = WEIGHT) -> Floats:
    """(…, W) → (…, W, A): the word's letter gets `weight` in each column, and the others share the rest."""
    if not 1 / size < weight <= 1:
        raise InputError(tr("The weight of the word's letters must be above {least:g} and at most 1.", least=1 / size))
    return np.where(np.eye(size, dtype=bool)[codes], weight, (1 - weight) / (size - 1))


def word_codes(model: MotifModel, word: str) -> Ints:
    """A user's word, checked and encoded."""
    alphabet, width = model.windows.alphabet, model.windows.width
    word = "".join(word.split()).upper()
    if len(alphabet) == 4:
        word = word.replace(*(("T", "U") if alphabet == RNA else ("U", "T")))
    if len(word) != width or not set(word) <= set(alphabet):
        raise InputError(
            tr(
                "The starting word must be W = {width} letters from {alphabet}. Change the word or W.",
                width=width,
                alphabet=alphabet,
            )
        )
    return encode(word, alphabet)


def from_word(model: MotifModel, word: str, weight: float = WEIGHT) -> Params:
    """The start whose PWM gives each letter of a user's word the probability `weight`."""
    return model.start(word_pwm(word_codes(model, word), len(model.windows.alphabet), weight))


def from_sites(model: MotifModel, sites: Iterable[Site]) -> Params:
    """The start that an M-step counts from these sites, pseudocounts included, with the usual rate."""
    z = np.zeros(len(model.windows))
    z[site_windows(model.windows, sites)] = 1
    return replace(model.m_step(z), rate=model.site_model.starting_rate())


def site_windows(windows: Windows, sites: Iterable[Site]) -> Ints:
    """The windows at a user's sites, of which there must be at least one."""
    if not (sites := [Site(*site) for site in sites]):
        raise InputError(tr("Give at least one site to start from."))
    if not windows.both_strands and any(site.strand == "-" for site in sites):
        raise InputError(tr("A starting site is on the − strand. Search both strands, or leave that site out."))
    # The windows are in the order of sequence, start and strand, so one sorted number finds each.
    stride = max(int(windows.start.max()), *(site.start for site in sites)) + 1
    keys = (windows.sequence * stride + windows.start) * 2 + windows.reverse
    wanted = np.array([(site.sequence * stride + site.start) * 2 + (site.strand == "-") for site in sites])
    found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    for n in np.flatnonzero((keys[found] != wanted) | [site.start < 0 for site in sites]):
        windows.index(sites[n])  # says what is wrong with it
    return found


def first_sites(model: MotifModel, start: Params, chosen: Iterable[Site] = ()) -> Ints:
    """(t,) where Gibbs sampling begins: at each sequence's chosen site, or else its likeliest window under `start`."""
    windows, chosen = model.windows, list(chosen)
    sites = windows.best_by_sequence(model.log_ratios(start))
    if chosen:
        given = site_windows(windows, chosen)
        if len(set(windows.sequence[given])) < len(given):
            raise InputError(
                tr("Gibbs sampling keeps one site in each sequence, but a sequence has two. Leave one out.")
            )
        sites[np.searchsorted(windows.first, given, side="right") - 1] = given
    return sites


def bucket_pwm(model: MotifModel, members: Ints) -> Floats:
    """(W, A) the letter frequencies of some windows, given by index, with the background as a pseudocount."""
    windows = model.windows
    return normalised(
        np.eye(len(windows.alphabet))[windows.codes[members]].sum(axis=0) + model.background.without_sites
    )


def from_bucket(model: MotifModel, key: str) -> Params:
    """PROJECTION's start: the windows that match a key such as "A..GT.C", in which a dot is any letter."""
    codes = word_codes(model, key.replace(".", model.windows.alphabet[0]))
    columns = [k for k, letter in enumerate("".join(key.split())) if letter != "."]
    members = np.flatnonzero((model.windows.codes[:, columns] == codes[columns]).all(axis=1))
    if not members.size:
        raise InputError(tr("No window of these sequences falls in the starting bucket. Run PROJECTION again."))
    return model.start(bucket_pwm(model, members))


def at_random(model: MotifModel, seed: int) -> Params:
    """A start whose PWM columns are drawn uniformly from all distributions over the letters."""
    shape = (model.windows.width, len(model.windows.alphabet))
    return model.start(normalised(stable_random(seed).standard_exponential(shape)))


def windows_tried(windows: Windows) -> Ints:
    """The indices of the windows that `best_window` compares. On large data these are only the first ones."""
    return np.flatnonzero(windows.reverse == 0)[: max(PAIRS // len(windows), 8)]


def best_window(model: MotifModel, progress: Progress | None = None, weight: float = WEIGHT) -> int:
    """The window whose word has the highest objective after one soft iteration, with no cap or hard assignment."""
    model = replace(model, hard=False, cap=False)
    windows, tried, objectives = model.windows, windows_tried(model.windows), []
    blocks = np.array_split(tried, min(len(tried), 1 + len(tried) * len(windows) // 200_000))
    for done, block in enumerate(blocks):
        part(progress)(done / len(blocks))
        start = model.start(word_pwm(windows.codes[block], len(windows.alphabet), weight).astype(np.float32))
        objectives.append(model.objective(em.iterate(model, start).params))
    return int(tried[np.concatenate(objectives).argmax()])
