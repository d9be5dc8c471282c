"""The lessons, the glossary and the site in Chinese."""

import base64
import gzip
import html
import re

import orjson
import pytest

from emcore import speaking
from emcore.course import glossary, lessons, prose, site
from emcore.course.lesson_payload import questions_of
from emcore.language import WIDE, catalogue

ENGLISH_PROSE = re.compile(r"[a-z]{2,} [a-z]{2,}")
MINE = """---
title: 三比一
summary: 一句话。
questions:
  - ask: $\\alpha_A$是多少？
    choices:
      - {text: 一半, why: 不对，这是初始值。}
      - {text: 四分之三, why: 对。, right: true}
    watch: 走一个**E步**。
    runs:
      - scenario: {lab: coins, heads: [5, 9], flips: 10, start: [0.6, 0.5]}
        sentences: {0: "先看{这里}。"}
---
# Setup
**注意：**三条读
段只匹配A。
# Explanation
Just count the reads.
"""


@pytest.fixture(autouse=True)
def chinese():
    with speaking("zh"):
        yield


def texts_of(lesson):
    found = []
    lesson.reworded(lambda text: found.append(text) or text)
    return found


def explained(markdown):
    """Each marked stretch of a text, with the English name of the term that it points to."""
    spans = re.findall(r'data-terms="(\d+)"[^>]*>([^<]+)', prose.blocks(markdown, glossary.Marker()))
    with speaking("en"):
        return [(text, glossary.terms()[int(n)].words[0]) for n, text in spans]


def test_a_translated_lesson_has_the_same_scenarios_answers_and_identity():
    translated = lessons.course().lessons
    with speaking("en"):
        written = lessons.course().lessons
    assert (written["coins"].title, translated["coins"].title) == ("Two coins", "两枚硬币")
    for slug, lesson in written.items():
        assert translated[slug].reworded(lambda _: "x") == lesson.reworded(lambda _: "x")


def test_the_built_in_lessons_are_chinese_throughout_and_their_markup_renders():
    contexts = {message.context for message in catalogue("zh", "course*.po") if message.string}
    translated = [lesson for slug, lesson in lessons.course().lessons.items() if slug in contexts]
    assert len(translated) >= 14
    for lesson in translated:
        for text in texts_of(lesson):
            shown = html.unescape(re.sub("<math.*?</math>|<em>.*?</em>|<.*?>|（.*?）", "", prose.blocks(text)))
            assert not ENGLISH_PROSE.search(shown) and not re.search("[*$]", shown), text


def test_a_lesson_names_its_runs_as_their_buttons_do():
    with speaking("en"):
        written = lessons.course().lessons
    for slug, lesson in lessons.course().lessons.items():
        for old, new, (_, was), (_, now) in zip(
            written[slug].questions, lesson.questions, written[slug].texts, lesson.texts, strict=True
        ):
            for english, run in zip(old.runs, new.runs, strict=True):
                assert f"**{english.label}**" not in was or f"**{run.label}**" in now


@pytest.mark.parametrize("code", ["en", "zh"])
def test_a_teachers_lesson_shows_as_written_in_either_language(code):
    with speaking(code):
        [question] = questions_of(lessons.parse("mine.md", MINE.encode("gb18030" if code == "en" else "utf-8")))
    assert re.sub("</?span.*?>", "", question.setup) == "<p><strong>注意：</strong>三条读段只匹配A。</p>\n"
    assert "<math" in question.ask and question.choices[0].why.endswith("这是初始值。")
    assert question.runs[0].player.steps[0].sentence == "先看{这里}。"
    assert ">reads</span>" in question.explanation


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("甲\n乙，\nEM\n（丙）", "甲乙，EM（丙）"),
        ("**甲**\n**乙**\n“丙”", "<strong>甲</strong><strong>乙</strong>“丙”"),
        ("用\nEM\n算", "用\nEM\n算"),
        ("甲**（乙）**丙，**丁。**E", "甲<strong>（乙）</strong>丙，<strong>丁。</strong>E"),
        ("甲 * 乙 * 丙，甲_乙_丙", "甲 * 乙 * 丙，甲_乙_丙"),
        ("“a”\n“b” **c.**d", "“a”\n“b” **c.**d"),
    ],
)
def test_chinese_needs_no_spaces_and_gains_none(markdown, expected):
    assert prose.line(markdown) == expected


def test_terms_are_found_without_spaces_and_the_longest_wins():
    assert explained("用EM的E步求似然脊上读段类的似然，而非MEME或EMstep") == [
        ("EM", "EM"),
        ("E步", "E-step"),
        ("似然脊", "Ridge"),
        ("读段类", "Class"),
        ("似然", "Likelihood"),
    ]


def test_each_row_of_the_glossary_is_chinese_and_gives_its_english_once():
    with speaking("en"):
        written = glossary.terms()
    assert len(written) == glossary.glossary().count("<td>") / 2
    for english, term in zip(written, glossary.terms(), strict=True):
        assert term.symbols == english.symbols and re.search(WIDE, term.line)
        assert all(explained(word) == [(word, english.words[0])] for word in term.words)
        if term.words and re.search(WIDE, term.words[0]) and "(l,d)" not in term.words[0]:
            assert term.line.lower().count(f"（{english.words[0].lower()}）") == 1


def test_the_site_is_chinese_and_its_links_to_the_app_keep_that(tmp_path, monkeypatch):
    (tmp_path / "01-coins.md").write_bytes((lessons.FOLDER / "01-coins.md").read_bytes())
    monkeypatch.setattr(lessons, "FOLDER", tmp_path)
    home = site.export(tmp_path / "site", "https://example.org").home
    assert all(text in home.read_text("utf-8") for text in ('<html lang="zh">', "两枚硬币", "全部课程"))
    packed = re.search(r'data-emstep="([^"]+)"', home.with_name("lesson-coins.html").read_text("utf-8"))[1]
    [link], _ = orjson.loads(gzip.decompress(base64.b64decode(packed)))["labs"]
    assert re.fullmatch(r"https://example.org/rnaseq\?s=[\w-]+&lang=zh", link["href"])
