"""The code check of many files at once."""

import io
import zipfile

import pytest

from emcore import InputError, limits
from emcore.course.code_check import whole_class
from emcore.course.code_check.diagnosis import check
from emcore.course.code_check.iterations import iterations_csv
from emcore.presets import first_scenario
from emcore.runs import run_of

RUN = run_of(first_scenario("rnaseq"))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_each_file_gets_the_report_that_it_would_get_alone():
    right, stuck = iterations_csv(RUN).encode(), b"iteration,alpha_A\n0,0.333333\n1,0.333333\n"
    inside = {"1/em.csv": stuck, "2/em.csv": b"%PDF-1.4", "2/": "", "__MACOSX/._em.csv": "x", "2/.DS_Store": "x"}
    files = whole_class.check_all(RUN, [("em.csv", right), ("class.ZIP", zipped(inside))])
    assert [file.report for file in files] == [check(RUN, right), check(RUN, stuck), None]
    assert [tuple(whole_class.row(file).values())[:3] for file in files] == [
        ("em.csv", "agrees", ""),
        ("1/em.csv", "differs", "Stuck at the start"),
        ("2/em.csv", "unreadable", ""),
    ]
    assert whole_class.summary(files) == "Files that agree: 1 of 3. Commonest slips: Stuck at the start (1)."


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (b"PK", "damaged"),
        (zipped({}), "no files"),
        (zipped({f"{n}": "" for n in range(limits.CHECKED_FILES + 1)}), "at most"),
    ],
    ids=["damaged", "empty", "too many"],
)
def test_a_bad_archive_is_refused(archive, words):
    with pytest.raises(InputError, match=words):
        whole_class.check_all(RUN, [("class.zip", archive)])
