"""What all pages share keeps its structure and its numbers in another language."""

import re

import pytest

import emcore
from emcore import language
from emcore.io.spreadsheets import read_cells
from emcore.labs.motif.scenario import Letters, MotifScenario
from emcore.maths import wording
from emcore.maths.algorithm import algorithm
from emcore.player.panel import label
from emcore.presets import first_scenario
from emcore.scenario import changed
from emcore.ui.workbench import fingerprint

OTHERS = language.offered()[1:]


@pytest.mark.parametrize("code", OTHERS)
@pytest.mark.parametrize("name", ["algorithm", "motif", "rnaseq"])
def test_a_derivation_keeps_its_facts_places_and_equations(code, name):
    def skeleton(text):
        between = [re.sub(r"\\text\{.*?\}", "", piece) for piece in wording.BETWEEN.findall(text)]
        return between, set(re.findall("«.*?»", text))

    assert wording.text_of(name) == wording.english(name)
    with emcore.speaking(code):
        translated = wording.text_of(name)
    assert translated != wording.english(name) and skeleton(translated) == skeleton(wording.english(name))


@pytest.mark.parametrize("code", OTHERS)
def test_the_same_lines_of_the_algorithm_light_up(code):
    english = algorithm()
    with emcore.speaking(code):
        other = algorithm()
    lit = [re.findall(r'<(\w+) data-step="(\w*)"', one.general + one.models) for one in (english, other)]
    assert lit[0] == lit[1] and ("dl", "E") in lit[0] and "the guess" not in other.models
    assert other.player.panels[0].drawing.words.keys() == english.player.panels[0].drawing.words.keys()


def test_the_language_of_a_notice_does_not_make_another_run():
    def made(letters, notice):
        return fingerprint(MotifScenario(data=Letters(names=("a",), letters=(letters,), notices=(notice,)), width=2))

    assert made("ACGT", "Gaps were removed.") == made("ACGT", "已去掉空位。") != made("ACGA", "已去掉空位。")


@pytest.mark.parametrize(
    ("value", "english", "chinese"),
    [(-1, "It must be at least 0.", "它不能小于 0。"), ("many", "It must be a whole number.", "它必须是整数。")],
)
def test_a_fault_in_a_scenario_is_told_in_either_language(value, english, chinese):
    for code, ending in ("en", english), ("zh", chinese):
        with emcore.speaking(code), pytest.raises(emcore.InputError, match=f"“max_iter”.*{ending}$"):
            changed(first_scenario("rnaseq"), max_iter=value)


def test_a_cell_is_named_in_chinese_and_stays_text():
    with (
        emcore.speaking("zh"),
        pytest.raises(emcore.InputError, match=r"第 2 行、\{A\} 列的“1,200”有歧义.*1200 或 1\.2000"),
    ):
        read_cells(b"read;{A}\na;1,200").numbers([1])


def test_a_chinese_name_is_cut_to_the_room_of_a_latin_one():
    assert [label(name, 6) for name in ("abcdef", "abcdefg", "转录本", "转录本甲")] == [
        "abcdef",
        "abcde…",
        "转录本",
        "转录…",
    ]
