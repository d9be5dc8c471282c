"""The motif at the end of a run, in the formats that other programs read."""

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.errors import InputError
from emcore.io.spreadsheets import write_table
from emcore.language import tr
from emcore.motif.model import MotifModel, Trace, last_z
from emcore.motif.sequences import DNA, PROTEIN

SITE_COLUMNS = ("sequence", "forward_start_1based", "forward_end_inclusive", "strand", "site", "probability", "bits")


def to_meme(run: Trace) -> str:
    """The PWM and background in MEME's minimal format, to six decimals. `nsites` is the sites, and at least 1."""
    model, _, sites = _ending(run)
    params, alphabet = run.params[-1], model.windows.alphabet
    lines = ["MEME version 4", "", f"ALPHABET= {alphabet}", ""]
    if alphabet == DNA:  # the only one of MEME's standard alphabets that has two strands
        lines += ["strands: + -" if model.windows.both_strands else "strands: +", ""]
    lines += [
        "Background letter frequencies",
        " ".join(f"{letter} {p:.6f}" for letter, p in zip(alphabet, params.background, strict=True)),
        "",
        f"MOTIF {params.consensus(alphabet)} EMstep",
        f"letter-probability matrix: alength= {len(alphabet)} w= {len(params.pwm)} nsites= {_nsites(sites)}",
        *(" ".join(f"{p:.6f}" for p in column) for column in params.pwm),
    ]
    return "\n".join(lines) + "\n"


def to_jaspar(run: Trace) -> str:
    """The PWM times the number of sites, in whole counts. The JASPAR format spells U as T, and has no protein."""
    model, _, sites = _ending(run)
    if model.windows.alphabet == PROTEIN:
        raise InputError(tr("The JASPAR format holds only DNA and RNA motifs. Export this one in MEME's format."))
    params = run.params[-1]
    counts = _whole_counts(params.pwm, _nsites(sites)).T
    rows = (f"{letter} [ {' '.join(f'{n:5d}' for n in row)} ]" for letter, row in zip(DNA, counts, strict=True))
    return "\n".join([f">EMstep {params.consensus(model.windows.alphabet)}", *rows]) + "\n"


def sites_tsv(run: Trace) -> str:
    """One row a site. Positions count from 1 along the forward strand, and the word is read on the site's own."""
    model, z, sites = _ending(run)
    windows, bits = model.windows, model.log_ratios(run.params[-1]) / np.log(2)
    rows = []
    for window in sites.tolist():
        sequence, start, strand = windows.site(window)
        place = (windows.sequences.names[sequence], start + 1, start + windows.width, strand)
        rows.append((*place, windows.word(window), round(float(z[window]), 6), round(float(bits[window]), 4)))
    return write_table(SITE_COLUMNS, rows, sep="\t")


def _ending(run: Trace) -> tuple[MotifModel, Floats, Ints]:
    """The model, Z at the last step, and the windows that are sites."""
    assert isinstance(run.model, MotifModel)
    z = last_z(run)
    return run.model, z, run.model.site_model.chosen(z)


def _whole_counts(pwm: Floats, total: int) -> Ints:
    """(W, letters) `total` shared out in each column. What rounding down leaves goes to the largest remainders.

    >>> _whole_counts(np.array([[0.46, 0.27, 0.17, 0.10]]), 10)
    array([[4, 3, 2, 1]])
    """
    counts, remainders = np.divmod(pwm * total, 1)
    rank = np.argsort(-remainders, axis=1, kind="stable").argsort(axis=1)
    return (counts + (rank < total - counts.sum(axis=1, keepdims=True))).astype(int)


def _nsites(sites: Ints) -> int:
    """Readers multiply the PWM by this, so 0 would erase the motif."""
    return max(len(sites), 1)
