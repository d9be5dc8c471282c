"""Where exons, and the reads on them, go in a small picture of a gene."""

from collections.abc import Callable, Sequence

import numpy as np

from emcore.rnaseq.simulation import Blocks

INTRON = 0.035  # every gap between exons is drawn this share of the exons' total length
Span = tuple[float, float]  # across the picture, from 0 to 1


def placing(exons: Sequence[Blocks]) -> Callable[[tuple[int, int]], Span]:
    """From a stretch of the gene to its ends in the picture, from 0 to 1. Introns shrink, or open, to one width."""
    stretches: list[list[int]] = []
    for begin, end in sorted({block for blocks in exons for block in blocks}):
        if stretches and begin < stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([begin, end])
    begins, ends = np.array(stretches).T
    widths = (ends - begins) / (ends - begins).sum()
    gap = min(INTRON, 0.5 / len(widths))
    lefts, total = np.cumsum([0, *(widths + gap)]), 1 + gap * (len(widths) - 1)

    def place(block: tuple[int, int]) -> Span:
        s = np.searchsorted(begins, block[0], side="right") - 1
        left, right = (lefts[s] + (np.array(block) - begins[s]) / (ends[s] - begins[s]) * widths[s]) / total
        return round(float(left), 4), round(float(right), 4)

    return place
