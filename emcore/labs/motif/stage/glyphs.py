"""The letters of a sequence logo, as polygons in the unit square, built from strokes and arcs."""

from functools import cache

import numpy as np

from emcore.arrays import Floats

STEM, BAR = 0.23, 0.17  # the thickness of upright and of level strokes


def stroke(foot: float, head: float, bottom: float = 0, top: float = 1, width: float = STEM) -> Floats:
    """A stroke whose left edge runs from x = foot to x = head."""
    return np.array([(foot, bottom), (foot + width, bottom), (head + width, top), (head, top)])


def bar(left: float, right: float, bottom: float) -> Floats:
    return stroke(left, left, bottom, bottom + BAR, right - left)


def arc(x: float, y: float, rx: float, ry: float, begin: float, end: float) -> Floats:
    """A thick arc of an ellipse, anticlockwise between two angles in degrees."""
    angles = np.radians(np.linspace(begin, end, 2 + int(end - begin) // 18))
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.concatenate([circle * (rx, ry), circle[::-1] * (rx - STEM, ry - BAR)]) + np.array([x, y])


@cache
def outline(letter: str) -> list[Floats]:
    """A letter's polygons, with a margin at each side. All run anticlockwise, so overlaps stay filled."""
    far, high, middle = 1 - STEM, 1 - BAR, 0.5 - BAR / 2
    left, right = stroke(0, 0), stroke(far, far)
    bowl = [left, bar(0, 0.61, high), bar(0, 0.61, 0.38), arc(0.6, 0.69, 0.4, 0.31, -90, 90)]
    polygons = {
        "A": [stroke(0, 0.375, width=0.25), stroke(0.75, 0.375, width=0.25), bar(0.25, 0.75, 0.2)],
        "C": [arc(0.53, 0.5, 0.53, 0.5, 32, 328)],
        "D": [left, bar(0, 0.46, 0), bar(0, 0.46, high), arc(0.45, 0.5, 0.55, 0.5, -90, 90)],
        "E": [left, bar(0, 1, 0), bar(0, 0.85, middle), bar(0, 1, high)],
        "F": [left, bar(0, 0.85, middle), bar(0, 1, high)],
        "G": [arc(0.5, 0.5, 0.5, 0.5, 32, 360), bar(0.5, 0.95, 0.5 - BAR)],
        "H": [left, right, bar(0, 1, middle)],
        "I": [stroke(far / 2, far / 2), bar(0.15, 0.85, 0), bar(0.15, 0.85, high)],
        "K": [left, stroke(0.1, 0.7, 0.4, 1, 0.3), stroke(0.7, 0.25, 0, 0.58, 0.3)],
        "L": [left, bar(0, 1, 0)],
        "M": [left, right, stroke(0.4, 0.08, 0.25, 1, 0.2), stroke(0.4, 0.72, 0.25, 1, 0.2)],
        "N": [left, right, stroke(0.74, 0, width=0.26)],
        "P": bowl,
        "Q": [arc(0.5, 0.53, 0.5, 0.47, 0, 360), stroke(0.75, 0.42, 0, 0.38, 0.25)],
        "R": [*bowl, stroke(0.73, 0.42, 0, 0.45, 0.27)],
        "S": [arc(0.5, 0.7075, 0.48, 0.2925, 15, 271), arc(0.5, 0.2925, 0.5, 0.2925, -165, 91)],
        "T": [stroke(far / 2, far / 2), bar(0, 1, high)],
        "U": [stroke(0, 0, 0.39), stroke(far, far, 0.39), arc(0.5, 0.4, 0.5, 0.4, 180, 360)],
        "V": [stroke(0.375, 0, width=0.25), stroke(0.375, 0.75, width=0.25)],
        "W": [stroke(foot, head, width=0.18) for foot, head in ((0.18, 0), (0.18, 0.41), (0.64, 0.41), (0.64, 0.82))],
        "Y": [stroke(far / 2, far / 2, 0, 0.46), stroke(far / 2, 0, 0.45), stroke(far / 2, far, 0.45)],
    }[letter]
    return [(polygon * (0.92, 0.98) + (0.04, 0.01)).round(3) for polygon in polygons]
