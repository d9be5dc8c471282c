"""Exercises and homework have the same numbers in every language, and either language grades the other's."""

import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from emcore import speaking
from emcore.course.answers import mark, written
from emcore.course.exercises import TOPICS, exercise
from emcore.course.homework.files import homework
from emcore.course.homework.report import report
from emcore.course.homework.sets import headings
from emcore.server import launcher

SEED, OUT_OF = 77, sum(len(headings(topic)) for topic in TOPICS)


def english_in(markup):
    """The words that a reader sees, apart from symbols and the headings that are printed under a sheet's blanks."""
    text = re.sub(r"<style>.*?</style>|<small>[a-z].*?</small>|<[^>]*>|&\w+;", " ", markup, flags=re.DOTALL)
    return set(re.findall("[A-Za-z][a-z]{2,}", text)) - {"log", "seq"}


@pytest.fixture(scope="module")
def made():
    english = homework(TOPICS, 3, SEED)
    with speaking("zh"):
        return {"en": english, "zh": homework(TOPICS, 3, SEED)}


@pytest.mark.parametrize("topic", TOPICS)
def test_an_exercise_has_the_same_numbers_in_chinese_words(topic):
    for number in range(1, 5):
        english = exercise(topic, number)
        with speaking("zh"):
            task = exercise(topic, number)
            slipped = [np.where(np.isnan(values), task.answer, values) for _, values in task.slips]
            verdicts = [mark(task, written(task, values)) for values in (task.answer, 0 * task.answer, *slipped)]
        assert task.answer.tolist() == english.answer.tolist()
        assert re.findall(r"<td>([\d.]+)<", task.statement) == re.findall(r"<td>([\d.]+)<", english.statement)
        said = [task.statement, task.hint, task.solution, *task.blanks, *(v.title + v.advice for v in verdicts)]
        assert english_in(" ".join(said)) == set() and english_in(english.statement)
        assert "**" not in task.statement + task.solution


def test_a_set_has_the_same_code_and_tables_in_both_languages(made):
    assert made["zh"].code == made["en"].code
    assert all(made["zh"].files[name] == made["en"].files[name] for name in ("key.csv", "answers.csv"))


def test_the_sheets_the_key_and_the_bank_are_in_chinese(made):
    files = made["zh"].files
    for name in ("sheets.html", "key.html"):
        assert '<html lang="zh">' in files[name] and english_in(files[name]) == set()
    bank = ElementTree.fromstring(files["moodle.xml"].encode())
    texts = [text.text for text in bank.findall("question[@type='cloze']/*[@format='html']/text")]
    assert all(text.startswith('<div lang="zh">') for text in texts) and english_in("".join(texts)) == set()
    assert set(re.findall(r"MULTICHOICE:(?:=|%0%)(.).*?~(?:=|%0%)(.)", files["moodle.xml"])) == {("是", "否")}


@pytest.mark.parametrize("grader", ["en", "zh"])
@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("是", "否"), ("是的。", "不是。"), ("对", "错"), ("Ｙ", "Ｎ")])
def test_word_answers_are_graded_in_either_language(made, grader, yes, no):
    def answered(words):
        return re.sub("yes|no", lambda word: words[word[0]], made["zh"].files["key.csv"]).encode()

    with speaking(grader):
        right = report(answered({"yes": yes, "no": no}), SEED)
        swapped = report(answered({"yes": no, "no": yes}), SEED)
    assert [row["score"] for row in right.rows] == [OUT_OF] * 3 and not right.warnings
    assert [row["score"] for row in swapped.rows] == [OUT_OF - 5] * 3


def test_a_chinese_form_is_read(made):
    answers = next(csv.DictReader(io.StringIO(made["zh"].files["key.csv"])))
    columns = headings("e-step")
    table = [
        [
            "序号",
            "提交答卷时间",
            "1、您的姓名：",
            "2、试卷编号variant",
            *(f"请填写{heading}的值" for heading in columns),
        ],
        ["1", "2027/1/5 9:00:00", "学生甲", "１号", *(answers[heading] for heading in columns)],
        ["2", "2027/1/4 9:00:00", "学生甲", "试卷编号 1", "0.9", "0.9", "0.9"],
        ["", "", "平均分", "", "1", "1", "1"],
    ]
    graded = report("\n".join(map(",".join, table)).encode(), SEED)
    assert [(row["student"], row["variant"], row["score"]) for row in graded.rows] == [("学生甲", 1, 3)]


def test_the_commands_take_a_language(tmp_path, capsys):
    launcher.main(["homework", str(tmp_path), "--seed", "77", "--variants", "2", "--lang", "zh"])
    assert "已把作业" in capsys.readouterr().out and "姓名" in (tmp_path / "sheets.html").read_text("utf-8")
    printed = []
    for code in ("en", "zh"):
        launcher.main(["grade", str(tmp_path / "key.csv"), "--seed", "77", "--lang", code])
        printed.append(capsys.readouterr())
    assert printed[1].out == f"\ufeff{printed[0].out}"
    assert "Students graded: 2." in printed[0].err and "已为 2 名学生评分" in printed[1].err
    launcher.main(["export", str(tmp_path / "site"), "--lang", "zh"])
    assert '<html lang="zh">' in (tmp_path / "site" / "practice.html").read_text("utf-8")
