"""Exercises, and the judging of answers."""

import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from emcore import rnaseq
from emcore.course.answers import mark, read_number, written
from emcore.course.exercises import TOPICS, USUAL_TOPICS, exercise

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


@pytest.mark.parametrize("topic", USUAL_TOPICS)
def test_the_statement_gives_the_answer_and_the_solution_shows_it(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        weights = on_paper(topic, task)
        assert task.answer == pytest.approx(weights / weights.sum())
        shown = np.array(re.findall(r"<mo>=</mo>(?:<mrow[^>]*>)?<mn>([\d.]+)</mn>", task.solution), dtype=float)
        assert all(np.abs(shown - value).min() < 1e-4 for value in task.answer)
    assert len({exercise(topic, seed).statement for seed in SEEDS}) >= len(SEEDS) - 2


@pytest.mark.parametrize("topic", [*USUAL_TOPICS, "iteration"])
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


def test_a_small_share_in_place_of_zero_is_not_taken_for_a_percentage():
    assert mark(exercise("e-step", 47), ["0.02", "5/6", "1/6"]).advice == "Look again at λ for A."


def test_a_seed_keeps_its_exercise():
    assert exercise("e-step", 1).answer == pytest.approx(np.array([15, 40, 4]) / 59)


@pytest.mark.parametrize(
    "text", ["", "abc", "1/0", "0.1.2", "nan", "inf", "1e999", "2*3", "9" * 400, "**", "1½", "0.5²"]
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
    "text",
    [
        "0。5",
        "０．５",
        "０，５",
        "0｡5",
        "１／２",
        "５０％",
        "　。５　",
        "1÷2",
        "5e−1",
        "'1/2",
        '="1/2"',
        "0 1/2",
        "≈ 0.5",
        "¹⁄₂",
        "0.5" + "0" * 31,
    ],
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


@pytest.mark.parametrize("topic", [*USUAL_TOPICS, "iteration"])
def test_advice_on_how_to_write_an_answer_leads_to_the_right_one(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        assert "decimals" not in mark(task, [f"{value:.2f}" for value in task.answer.round(1)]).advice
        for off in (0, 0.6):
            texts = [f"{100 * value + off:.1f}" for value in task.answer]
            assert ("Add %" in mark(task, texts).advice) == (mark(task, [f"{t}%" for t in texts]).kind == "right")


def rows_of_reads(task, table):
    """y and the counts, from a statement's table of reads."""
    rows = tables(task)[table][1:]
    return np.array([[name in row[2] for name in "ABC"] for row in rows]), np.array([int(row[1]) for row in rows])


def test_a_whole_iteration_and_a_log_likelihood_are_the_engines():
    for seed, topic in product(SEEDS, ("iteration", "likelihood")):
        task = exercise(topic, seed)
        (y, counts), (lengths, alpha) = (
            rows_of_reads(task, 1),
            np.array([row[1:] for row in tables(task)[0][1:]], float),
        )
        run = rnaseq.trace(rnaseq.Problem.from_matrix(y, lengths, 1, counts), alpha, max_iter=1)
        assert task.answer == pytest.approx(run.params[1].alpha if topic == "iteration" else run.objective[:1])
        shown = np.array(
            re.findall(r"<mn>([−\d.]+)</mn>", task.solution.replace("−", "-").replace("<mn>-", "<mn>")), float
        )
        assert all(np.abs(shown - abs(value)).min() < 0.006 for value in task.answer)


def test_a_log_likelihood_needs_its_decimals_and_its_sign():
    for seed in SEEDS:
        task = exercise("likelihood", seed)
        [log_l] = task.answer
        assert {mark(task, [text]).kind for text in (f"{log_l:.2f}", f"−{-log_l:.3f}".replace(".", ","))} == {"right"}
        assert mark(task, [f"{log_l + 0.1:.2f}"]) == ("wrong", "Not yet", "Look again at log L.")
        assert "Minus sign" in mark(task, [f"{-log_l:.2f}"]).title
        assert all(slip.name in mark(task, [f"{value:.2f}"]).title for slip, [value] in task.slips)


def test_what_two_runs_show_is_what_the_converged_fit_finds():
    answers = set()
    for seed in SEEDS:
        task = exercise("result", seed)
        y, counts = rows_of_reads(task, 0)
        fit = rnaseq.fit(rnaseq.Problem.from_matrix(y, [100] * 3, 1, counts))
        ends = [float(row[-1].replace("−", "-")) for row in tables(task)[1][1:]]
        assert task.answer[0] == all(abs(end - fit.log_likelihood) < 0.06 for end in ends) == (ends[0] == ends[1])
        assert task.answer[1] == (not any(ridge.exact for ridge in fit.ridges))
        answers.add(tuple(task.answer))
    assert len(answers) == 4


def test_a_motif_beats_chance_only_far_above_its_own_shuffles():
    for seed in SEEDS:
        task = exercise("chance", seed)
        leads = [int(score) - max(map(int, others.split(","))) for _, score, others in tables(task)[0][1:]]
        assert [lead > 10 for lead in leads] == [lead >= 0 for lead in leads] == task.answer.astype(bool).tolist()


@pytest.mark.parametrize("topic", ["result", "chance"])
def test_yes_and_no_are_judged_with_their_slips(topic):
    for seed in SEEDS:
        task = exercise(topic, seed)
        assert mark(task, [("No.", "YES")[int(value)] for value in task.answer]).kind == "right"
        assert mark(task, ["perhaps"] * len(task.blanks)).kind == "unread"
        for slip, values in task.slips:
            assert slip.name in mark(task, written(task, np.where(np.isnan(values), task.answer, values))).title


@pytest.mark.parametrize("topic", TOPICS)
def test_each_blank_has_a_column(topic):
    assert {len(exercise(topic, seed).blanks) for seed in SEEDS} == {len(TOPICS[topic].columns)}
