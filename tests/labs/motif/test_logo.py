import xml.etree.ElementTree as ET

import numpy as np
import pytest

from emcore.labs.motif.stage import logo
from emcore.labs.motif.stage.glyphs import outline
from emcore.motif.sequences import DNA, PROTEIN
from emcore.player.panel import rounded

PWM = np.array([[1, 0, 0, 0], [0.25, 0.25, 0.25, 0.25], [0, 0.5, 0.5, 0], [0.1, 0.2, 0.6, 0.1]])


def test_a_column_is_as_tall_as_its_information():
    assert logo.heights(PWM, "bits")[0].sum(axis=1) == pytest.approx([2, 0, 1, 0.429], abs=1e-3)


def test_the_likeliest_letter_is_on_top():
    assert logo.boxes(PWM)[3].tolist() == [[0, 0.1], [0.2, 0.4], [0.4, 1], [0.1, 0.2]]


def test_the_svg_has_a_path_for_each_letter_with_a_height():
    assert len(ET.fromstring(logo.logo_svg(PWM, DNA)).findall("{*}path[@transform]")) == 1 + 0 + 2 + 4


@pytest.mark.parametrize("letter", PROTEIN + "U")
def test_glyphs_fill_their_box_and_run_one_way(letter):
    points = np.concatenate(outline(letter))
    assert 0 <= points.min() < 0.05 and 0.95 < points.max() <= 1
    for x, y in (polygon.T for polygon in outline(letter)):
        assert x @ np.roll(y, -1) > y @ np.roll(x, -1)


def test_rounded_numbers_print_short():
    values = rounded([1 / 3, 2970.54, 123456789, 1.23456e-40, 9.87654e60, 0]).tolist()
    assert list(map(repr, values)) == ["0.3333", "2970.5", "123500000.0", "1.235e-40", "9.877e+60", "0.0"]
