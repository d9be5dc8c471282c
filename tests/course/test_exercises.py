"""Exercises, the judging of answers, and homework."""

import hashlib
import io
import re
import zipfile
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from emcore import InputError
from emcore.course.answers import mark, read_number
from emcore.course.exercises import TOPICS, exercise
from emcore.course.homework import homework, set_code, variants

SEEDS = range(1, 41)
STYLES = [
    "{:.2f}".format,
    "{:.5f}".format,
    "{:.0%}".format,
    lambda x: f"{x:.3f}".replace(".", ","),
    lambda x: f"{100 * x:.1f} %",
    lambda x: str(Fraction(x).limit_denominator(10**6)),
]


def tables(task):
    """The statement's tables, as a learner reads them."""
    return [
        [re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row) for row in re.findall("<tr>(.*?)</tr>", table)]
        for table in re.findall("<table.*?</table>", task.statement)
    ]


def on_paper(topic, task):
    """The answer from the statement alone, before it is scaled to sum to 1."""
    rows = tables(task)[0][1:]
    cells = np.array([[{"yes": 1, "no": 0}.get(cell, cell) for cell in row[1:]] for row in rows], dtype=float)
    if topic == "e-step":
        return cells[2] * cells[1] / cells[0]
    if topic == "m-step":
        return cells[:, 0] @ cells[:, 1:]
    if topic == "shares":
        return cells[1] / cells[0] if "α" in rows[1][0] else cells[1] * cells[0]
    if topic == "z":
        codes = ["ACGT".index(letter) for letter in re.search("[ACGT]{6}", task.statement)[0]]
        return np.array(
            [np.prod([cells[c, k] / cells[c, 3] for k, c in enumerate(codes[j : j + 3])]) for j in range(4)]
        )
    counts = dict.fromkeys("ACGT", float(re.search(r"β = ([\d.]+)", task.statement)[1]))
    for (letters, *_), z in zip(rows, cells, strict=True):
        for j in range(4):
            if topic == "pwm":
                counts[letters[j + int(re.search(r"column (\d)", task.statement)[1]) - 1]] += z[j]
            else:
                for letter in letters[:j] + letters[j + 3 :]:
                    counts[letter] += z[j]
    return np.array(list(counts.values()))


@pytest.mark.parametrize("topic", TOPICS)
def test_the_statement_gives_the_answer_and_the_solution_shows_it(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        weights = on_paper(topic, task)
        assert task.answer == pytest.approx(weights / weights.sum())
        shown = np.array(re.findall(r"<mo>=</mo>(?:<mrow[^>]*>)?<mn>([\d.]+)</mn>", task.solution), dtype=float)
        assert all(np.abs(shown - value).min() < 1e-4 for value in task.answer)
    assert len({exercise(topic, seed).statement for seed in SEEDS}) >= len(SEEDS) - 2


@pytest.mark.parametrize("topic", TOPICS)
def test_answers_and_slips_are_recognised_however_they_are_written(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        for style in STYLES:
            assert mark(task, list(map(style, task.answer))).kind == "right"
        for slip, values in task.slips:
            for style in STYLES if values.max() > 0.05 else ["{:.2g}".format]:
                verdict = mark(task, list(map(style, values)))
                assert verdict.kind == "slip" and slip.name in verdict.title, (seed, slip, values)


def test_slips_give_what_a_learner_would_get():
    task = exercise("e-step", 1)
    lengths, alpha, fits = (row[1:] for row in tables(task)[0][1:])
    lengths, terms = np.array(lengths, dtype=float), np.array(alpha, dtype=float) * (np.array(fits) == "yes")
    assert {slip.name: pytest.approx(values) for slip, values in task.slips} == {
        "Length left out": terms / terms.sum(),
        "Length multiplied": terms * lengths / (terms @ lengths),
        "Winner takes all": np.eye(3)[task.answer.argmax()],
        "Not normalised": terms / lengths,
    }
    names = {slip.name for topic in TOPICS for slip, _ in exercise(topic, 1).slips}
    assert {"Pseudocount forgotten", "Window off by one", "Sites left in the background"} <= names


def test_a_seed_keeps_its_exercise():
    assert exercise("e-step", 1).answer == pytest.approx(np.array([15, 40, 4]) / 59)


@pytest.mark.parametrize(
    "text", ["", "abc", "1/0", "0.1.2", "-0.5", "nan", "inf", "1e999", "2*3", "9" * 400, "**", "1½", "0.5²"]
)
def test_what_is_no_number_is_not_judged(text):
    assert read_number(text) is None
    assert mark(exercise("e-step", 1), [text, "0.68", "0.07"]).kind == "unread"


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["0.3", "0.7", "0.1"], "rounded too far"),
        (["25", "68", "7"], "Add % to λ for A, λ for B and λ for C."),
        (["25%", "68", "0.07"], "Add % to λ for B."),
        (["2500%", "6800%", "700%"], "add up to 100"),
        (["25.9", "67.8", "6.8"], "Look again"),
        (["-0.25", "0.68", "0.07"], "λ for A has a minus sign"),
        (["0.25", "0.61", "0.14"], "Look again at λ for B and λ for C"),
        (["0.259", "0.678", "0.068"], "Look again at λ for A"),
        (["0", "0", "0"], "add up to 0"),
    ],
)
def test_other_wrong_answers_get_a_pointer(texts, words):
    verdict = mark(exercise("e-step", 1), texts)
    assert verdict.kind != "right" and words in f"{verdict.title} {verdict.advice}"


@pytest.mark.parametrize(
    "text", ["0。5", "０．５", "０，５", "0｡5", "１／２", "５０％", "　。５　", "1÷2", "5e−1", "¹⁄₂", "0.5" + "0" * 31]
)
def test_a_half_from_any_keyboard(text):
    assert read_number(text).value == 0.5


@pytest.mark.parametrize(
    "texts", [["0.60", "0.20", "0.20"], ["3/5", "1/5", "1/5"], ["60%", "20%", "20%"], ["0.6", "0.2", "0.20"]]
)
def test_more_decimals_are_asked_only_of_those_who_gave_too_few(texts):
    task = exercise("m-step", 1)
    assert task.answer == pytest.approx([0.6, 0.16, 0.24])
    assert mark(task, texts) == ("wrong", "Not yet", "Look again at α for B and α for C.")
    assert mark(task, ["0.6", "0.16", "0.2"]).advice == "Give at least two decimals, or a fraction, for α for C."


@pytest.mark.parametrize("topic", TOPICS)
def test_advice_on_how_to_write_an_answer_leads_to_the_right_one(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        assert "decimals" not in mark(task, [f"{value:.2f}" for value in task.answer.round(1)]).advice
        for off in (0, 0.6):
            texts = [f"{100 * value + off:.1f}" for value in task.answer]
            assert ("Add %" in mark(task, texts).advice) == (mark(task, [f"{t}%" for t in texts]).kind == "right")


def test_released_homework_seeds_keep_their_exercises():
    tasks = [task for seed in (0, 77, 2**32 - 1) for row in variants(list(TOPICS), 3, seed) for task in row.values()]
    text = "".join(f"{tables(task)}{[f'{value:.6f}' for value in task.answer]}" for task in tasks)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "783ae836d55e10c0"


def test_one_archive_holds_sheets_and_key_with_the_code_on_every_variant():
    made = homework(["z", "e-step"], 3, 77)
    with zipfile.ZipFile(io.BytesIO(made.archive())) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files == {f"sheets-{made.code}.html": made.sheets, f"key-{made.code}.html": made.key}
    assert all(text.count(f"set {made.code}, variant") == 3 for text in files.values())


def test_the_code_tells_sets_apart_by_their_questions_alone():
    settings = [(["z"], 2, 77), (["z"], 2, 78), (["z"], 3, 77), (["z", "pwm"], 2, 77)]
    assert len({homework(*chosen).code for chosen in settings}) == len(settings)
    questions = [{"z": SimpleNamespace(statement=row["z"].statement)} for row in variants(["z"], 2, 77)]
    assert set_code(questions) == homework(["z"], 2, 77).code


def test_homework_keeps_the_answers_and_the_seed_in_the_key():
    sheets, key, _ = made = homework(["z", "e-step"], 3, 987654)
    assert made == homework(["z", "e-step"], 3, 987654) != homework(["z", "e-step"], 3, 1)
    assert sheets.count("<article>") == key.count("<article>") == 3
    assert "987654" not in sheets and "<math" not in sheets and "Seed 987654. Whoever has the seed" in key
    drawn = variants(["z", "e-step"], 3, 987654)
    assert len({task.statement for variant in drawn for task in variant.values()}) == 6
    assert all(task.statement in sheets and task.solution in key for variant in drawn for task in variant.values())
    assert variants(list(TOPICS), 5, 987654)[2]["z"].statement == drawn[2]["z"].statement


@pytest.mark.parametrize("arguments", [([], 1, 1), (["z"], 0, 1), (["z"], 10**6, 1), (["z"], 1, -1), (["?"], 1, 1)])
def test_impossible_homework_is_refused(arguments):
    with pytest.raises(InputError):
        homework(*arguments)
