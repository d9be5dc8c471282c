"""The files of a homework set."""

import hashlib
import html
import io
import re
import zipfile
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from emcore import InputError
from emcore.course.answers import written
from emcore.course.exercises import TOPICS, USUAL_TOPICS
from emcore.course.homework import moodle
from emcore.course.homework.files import homework, zipped_homework
from emcore.course.homework.sets import set_code, variants
from emcore.course.slips import Slip
from emcore.server import launcher


def digest(topics, count):
    tasks = [task for seed in (0, 77, 2**32 - 1) for row in variants(topics, count, seed) for task in row.values()]
    cells = "".join(
        f"{re.findall('<t[hd].*?>(.*?)<', task.statement)}{written(task, task.answer, '.6f')}" for task in tasks
    )
    return hashlib.sha256(cells.encode()).hexdigest()[:16]


def test_seeds_keep_their_exercises():
    """The first release wrote the first digest. Never write either again."""
    assert digest(USUAL_TOPICS, 40) == "7c8a295cf0e3ad40"
    assert digest(["iteration", "likelihood", "result", "chance"], 10) == "a289f3b55414d741"


def test_an_exercise_is_the_same_whatever_else_is_set():
    everything = variants(TOPICS, 5, 987654)
    for topic in TOPICS:
        assert variants([topic], 3, 987654)[2][topic].statement == everything[2][topic].statement


def test_the_download_and_the_command_give_the_same_five_files(tmp_path):
    code, archive = zipped_homework(USUAL_TOPICS, 2, 77)
    launcher.main(["homework", str(tmp_path), "--seed", "77", "--variants", "2"])
    with zipfile.ZipFile(io.BytesIO(archive)) as unpacked:
        files = {name: unpacked.read(name) for name in unpacked.namelist()}
    assert files == {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert set(files) == {"sheets.html", "key.html", "key.csv", "answers.csv", "moodle.xml"}
    assert files["key.html"].count(f"set {code}, variant".encode()) == 2
    header, *rows = files["answers.csv"].decode().splitlines()
    assert header.startswith("student,variant,e-step A,") and rows == [f",{n}{',' * 21}" for n in (1, 2)]


def test_the_command_overwrites_no_answers(tmp_path, capsys):
    command = ["homework", str(tmp_path), "--seed", "77", "--variants", "1", "--topics", "z,chance"]
    launcher.main(command)
    launcher.main(command)
    (tmp_path / "answers.csv").write_text("filled in")
    with pytest.raises(SystemExit):
        launcher.main(command)
    assert "already has answers.csv" in capsys.readouterr().err
    assert (tmp_path / "answers.csv").read_text() == "filled in"


@pytest.mark.parametrize(("topics", "pages"), [(["z"], 1), (USUAL_TOPICS, 2), (TOPICS, 4)])
def test_every_page_has_its_variant(topics, pages):
    made = homework(topics, 2, 77)
    leaves = made.files["sheets.html"].split('<div class="em-leaf">')[1:]
    assert [re.search(rf"set {made.code}, variant (\d)", leaf)[1] for leaf in leaves] == ["1"] * pages + ["2"] * pages


def test_the_code_tells_sets_apart_by_their_questions_alone():
    settings = [(["z"], 2, 77), (["z"], 2, 78), (["z"], 3, 77), (["z", "pwm"], 2, 77)]
    assert len({homework(*chosen).code for chosen in settings}) == len(settings)
    questions = [{"z": SimpleNamespace(statement=row["z"].statement)} for row in variants(["z"], 2, 77)]
    assert set_code(questions) == homework(["z"], 2, 77).code


def test_the_answers_and_the_seed_stay_in_the_key():
    files, drawn = homework(["z", "e-step"], 3, 987654).files, variants(["z", "e-step"], 3, 987654)
    sheets, key = files["sheets.html"], files["key.html"]
    assert [name for name, text in files.items() if "987654" in text] == ["key.html"] and "<math" not in sheets
    assert len({task.statement for variant in drawn for task in variant.values()}) == 6
    assert all(task.statement in sheets and task.solution in key for variant in drawn for task in variant.values())


@pytest.mark.parametrize("arguments", [([], 1, 1), (["z"], 0, 1), (["z"], 10**6, 1), (["z"], 1, -1), (["?"], 1, 1)])
def test_impossible_homework_is_refused(arguments):
    with pytest.raises(InputError):
        homework(*arguments)


def in_moodle(blank, response):
    """Whether a response is right, and its feedback: those of the first option that matches."""
    for option in blank.split("~"):
        mark, value, tolerance, feedback = re.fullmatch(r"(=|%0%)([^:#]+)(?::([^#]+))?(?:#(.*))?", option).groups("")
        if abs(float(response) - float(value)) <= float(tolerance) if tolerance else response == value:
            return mark == "=", html.unescape(feedback)
    return False, ""


def test_moodle_accepts_each_answer_and_names_each_slip():
    drawn, bank = variants(TOPICS, 8, 77), homework(TOPICS, 8, 77).files["moodle.xml"]
    questions = list(ElementTree.fromstring(bank.encode()))
    assert bank.startswith("<?xml") and [one.get("type") for one in questions] == (["category"] + ["cloze"] * 8) * len(
        TOPICS
    )
    tasks = [variant[topic] for topic in TOPICS for variant in drawn]
    for task, question in zip(tasks, (one for one in questions if one.get("type") == "cloze"), strict=True):
        blanks = re.findall(r"\{1:(?:NUMERICAL|MULTICHOICE):(.*?)\}", question.findtext("questiontext/text"))
        assert all(in_moodle(*pair)[0] for pair in zip(blanks, written(task, task.answer, ".2f"), strict=True))
        for slip, values in task.slips:
            typed = written(task, np.where(np.isnan(values), task.answer, values))
            assert any(slip.advice in in_moodle(*pair)[1] for pair in zip(blanks, typed, strict=True)), slip


def test_feedback_cannot_end_a_moodle_blank():
    feedback = moodle._feedback([Slip("a}~b", "<c> \\")])
    assert not set(feedback) & set("}~\\<") and html.unescape(feedback).endswith("a}~b. <c> \\")
