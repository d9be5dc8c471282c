"""A class's answers, as forms and spreadsheets save them."""

import csv
import io
from datetime import datetime
from fractions import Fraction

import numpy as np
import pytest
from openpyxl import Workbook

from emcore import InputError
from emcore.course.exercises import TOPICS
from emcore.course.homework.files import homework
from emcore.course.homework.report import report
from emcore.course.homework.sets import variants
from emcore.server import launcher

SEED, SET = 77, ["e-step", "z"]


@pytest.fixture
def table():
    """Six students with everything right: a header, then rows of student, variant and seven answers."""
    return list(csv.reader(io.StringIO(homework(SET, 6, SEED).files["key.csv"])))


def saved(rows, delimiter=",", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def column(graded, name="score"):
    return [row[name] for row in graded.rows]


@pytest.mark.parametrize("topics", [list(TOPICS), *([topic] for topic in TOPICS)], ids="+".join)
def test_the_key_gets_full_marks_whatever_was_set(topics, tmp_path, capsys):
    homework(topics, 3, SEED).write(tmp_path)
    launcher.main(["grade", str(tmp_path / "key.csv"), "--seed", str(SEED)])
    printed = capsys.readouterr()
    blanks = str(sum(len(TOPICS[topic].columns) for topic in topics))
    rows = [
        (row["score"], row["out_of"], row["slips"], row["notes"]) for row in csv.DictReader(io.StringIO(printed.out))
    ]
    assert rows == [(blanks, blanks, "", "")] * 3 and "Warning" not in printed.err


@pytest.mark.parametrize(
    "style",
    [
        lambda x: f"{x:.3f}".replace(".", ","),
        lambda x: f"{100 * x:.1f}\u00a0%".replace(".", ","),
        lambda x: f"'{Fraction(x).limit_denominator(5000)}",
        "{:.2E}".format,
    ],
)
@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_numbers_as_people_write_them(table, style, delimiter, encoding):
    rows = [table[0], *([*row[:2], *(style(float(x)) for x in row[2:])] for row in table[1:])]
    graded = report(saved([["Homework 1"], [], *(row[::-1] for row in rows)], delimiter, encoding), SEED)
    assert column(graded) == [7] * 6 and not graded.warnings


def test_a_google_quiz(table):
    header = ["Timestamp", "Username", "Total score", "Your name", "Which variant do you have?"]
    header += [
        f"{n}. {name} (see the sheet){end}"
        for n, name in enumerate(table[0][2:])
        for end in ("", " [Score]", " [Feedback]")
    ]
    rows = [
        ["2027/01/04 1:38:01 PM EST", f"{row[1]}@example.org", "0 / 7", row[0], f"Variant {row[1]}"]
        + [cell for x in row[2:] for cell in (x, "-- / 1", "")]
        for row in table[1:]
    ]
    graded = report(saved([header, *rows]), SEED)
    assert column(graded) == [7] * 6 and column(graded, "student")[0] == "key 1" and not graded.warnings


def test_a_microsoft_form_in_which_excel_made_a_date(table):
    book, (header, *rows) = Workbook(), table
    book.active.append(["ID", "Completion time", "Email", "Name", *(x for h in header for x in (h, f"Points - {h}"))])
    for n, row in enumerate(rows):
        cells = [row[0], int(row[1]), datetime(2027, 3, 4) if n == 1 else float(row[2]), *map(float, row[3:])]
        book.active.append([n, datetime(2027, 1, 4), "anonymous", None, *(x for cell in cells for x in (cell, 0))])
    book.save(file := io.BytesIO())
    graded = report(file.getvalue(), SEED)
    assert column(graded) == [7, 6, 7, 7, 7, 7]
    assert 'e-step A: "2027-03-04 00:00:00" (a fraction that a spreadsheet turned' in graded.rows[1]["unreadable"]


@pytest.mark.parametrize("text", ["about a half", "04-Mar", "Apr-59", "46085", "#DIV/0!", "0.2 or 0.3", "1/0"])
def test_an_unreadable_answer_is_marked_and_costs_one_point(table, text):
    table[2][3] = text
    graded = report(saved(table), SEED)
    assert column(graded) == [7, 6, 7, 7, 7, 7] and f'e-step B: "{text}"' in graded.rows[1]["unreadable"]
    assert "key 2 needs a look" in graded.warnings[0]


def test_percentages_without_their_sign_are_not_silently_wrong(table):
    table[1][5:] = [f"{100 * float(x):.1f}" for x in table[1][5:]]
    assert report(saved(table), SEED).rows[0]["unreadable"].count("right if it is a percentage") == 4


def test_slips_are_named_and_counted(table):
    for row, variant, slip in zip(table[1:], variants(SET, 3, SEED), (0, 0, 1), strict=False):
        row[2:5] = variant["e-step"].slips[slip][1].round(3)
    graded = report(saved(table), SEED)
    assert column(graded, "slips")[1:4] == ["e-step: Length left out", "e-step: Length multiplied", ""]
    assert [slip[:2] for slip in graded.slips] == [(2, "Length left out"), (1, "Length multiplied")]


@pytest.mark.parametrize(
    ("times", "score"),
    [
        (["", ""], 0),
        (["1/4/2027 14:00", "1/4/2027 9:30"], 7),
        (["2027-02-01", "2027-01-03"], 7),
        (["2/1/27", "1/3/27"], 0),
    ],
)
def test_the_latest_submission_counts(table, times, score):
    rows = [[*table[0], "Timestamp"], [*table[1], times[0]], [" KEY  1", 1, *[""] * 7, times[1]]]
    [row] = report(saved(rows), SEED).rows
    assert row["score"] == score and "Repeated submission" in row["notes"] and f"scored {7 - score}." in row["notes"]


def test_namesakes_and_rows_without_names_stay_apart(table):
    for row, name in zip(table[1:], ["=Li", "=Li", "", ""], strict=False):
        row[0] = name
    graded = report(saved(table), SEED)
    assert column(graded, "student")[:4] == ["=Li", "=Li", "row 4", "row 5"] and column(graded) == [7] * 6
    assert "Another row has this name" in graded.rows[0]["notes"] and "\n'=Li," in graded.csv()


def test_a_mistyped_variant_is_caught(table):
    table[1][1], table[2][1], table[3][1], table[6][1] = "4", "", "9999", "six"
    graded = report(saved(table), SEED)
    assert "fit variant 1." in graded.rows[0]["notes"]
    assert column(graded)[1:] == [None, None, 7, 7, None] and "Not graded" in graded.rows[5]["notes"]


def test_a_row_that_decimal_commas_split_is_not_graded(table):
    lines = [",".join(row) for row in table]
    lines[2] = lines[2].replace(".", ",")
    lines[3] = ",".join([*table[3][:5], "", "", "", ""]).replace(".", ",")
    lines[4] += ","
    graded = report("\n".join(lines).encode(), SEED)
    assert column(graded) == [7, None, None, 7, 7, 7] and "decimal comma" in graded.rows[1]["notes"]


@pytest.mark.parametrize(("topics", "count"), [(SET, 6), (["likelihood"], 20), (list(TOPICS), 2)])
def test_another_seeds_answers_are_refused(topics, count, tmp_path, capsys):
    homework(topics, count, SEED).write(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        launcher.main(["grade", str(tmp_path / "key.csv"), "--seed", str(SEED + 1)])
    printed = capsys.readouterr()
    assert stopped.value.code == 1 and not printed.out and f"do not belong to seed {SEED + 1}" in printed.err


def test_one_lucky_exercise_that_many_students_share_does_not_vouch_for_a_seed(table):
    other = list(csv.reader(io.StringIO(homework(SET, 6, SEED + 1).files["key.csv"])))
    other[1][2:5] = table[1][2:5]
    rows = [[f"{row[0]} {n}", *row[1:]] for row in other[1:] for n in range(30)]
    with pytest.raises(InputError, match="do not belong"):
        report(saved([table[0], *rows]), SEED)


@pytest.mark.parametrize(("topics", "count"), [(list(TOPICS), 1), (["result", "chance"], 20)])
def test_a_seed_that_the_answers_cannot_settle_is_doubted_in_every_row(topics, count):
    graded = report(homework(topics, count, SEED).files["key.csv"].encode(), SEED + 1)
    assert "may be the wrong seed" in graded.warnings[0]
    assert all("wrong seed" in notes for notes in column(graded, "notes"))


def test_a_class_that_did_badly_is_graded():
    header, *rows = csv.reader(io.StringIO(homework(SET, 100, SEED).files["key.csv"]))
    random = np.random.RandomState(0)
    for row in rows[7:]:
        row[2:] = np.hstack([random.dirichlet([2] * 3), random.dirichlet([2] * 4)]).round(3)
    graded = report(saved([header, *rows]), SEED)
    assert column(graded)[:7] == [7] * 7 and not graded.warnings
    guesses = [[*row[:2], *[0.33] * 3, *[0.25] * 4] for row in rows]
    assert len(report(saved([header, *guesses]), SEED).rows) == 100


def test_columns_that_were_swapped_or_never_set_are_named(table):
    swapped = [[*table[0][:5], *table[0][5:][::-1]], *table[1:]]
    assert "Nobody has z right" in report(saved(swapped), SEED).warnings[0]
    extra = [[*table[0], "likelihood"], *table[1:]]
    assert "Nobody answered likelihood" in report(saved(extra), SEED).warnings[0]
    assert column(report(saved(extra), SEED, ["z"]), "out_of") == [4] * 6


@pytest.mark.parametrize(
    ("place", "heading", "words"),
    [(1, "sheet", "no column “variant”"), (3, "second", "no column “e-step B”"), (0, "z 1", "More than one column")],
)
def test_a_heading_in_doubt_is_refused(table, place, heading, words):
    table[0][place] = heading
    with pytest.raises(InputError, match=words):
        report(saved(table), SEED)


def test_a_table_without_answers_is_refused():
    with pytest.raises(InputError, match="no answers yet"):
        report(homework(SET, 3, SEED).files["answers.csv"].encode(), SEED)
    with pytest.raises(InputError, match="no column of answers"):
        report(b"student,variant,Q1\na,1,0.5", SEED)


def test_a_class_that_all_made_a_known_slip_does_not_blame_the_seed(table):
    for row, variant in zip(table[1:], variants(SET, 6, SEED), strict=True):
        row[2:5] = variant["e-step"].slips[0][1].round(3)
    graded = report(saved(row[:5] for row in table), SEED)
    assert not graded.warnings and graded.slips[0][:2] == (6, "Length left out")


def test_comments_without_a_heading_and_row_names_from_r_move_nothing(table):
    commented = [[*table[0], ""], *([*row, "late"] for row in table[1:])]
    from_r = [
        [name.replace(" ", ".").replace("-", ".") for name in table[0]],
        *([n, *row] for n, row in enumerate(table[1:])),
    ]
    assert column(report(saved(commented), SEED)) == column(report(saved(from_r), SEED)) == [7] * 6


def test_a_total_is_no_student(table):
    graded = report(saved([*table, ["Total", 21, *[1.5] * 7]]), SEED)
    assert column(graded) == [7] * 6 and "Row 8, “Total”, was not taken for a student." in graded.notices
