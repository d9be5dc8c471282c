"""The code check of many files at once."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from emcore import limits
from emcore.course.code_check.diagnosis import Report, check
from emcore.course.code_check.reference import Reference
from emcore.errors import InputError
from emcore.io.archives import unzipped
from emcore.labs.protocol import Run
from emcore.language import joined, phrase, tr, tr_in
from emcore.progress import Progress, part

DOUBTS = {
    "only the start": phrase("Only the start was compared."),
    "empty rows": phrase("Some rows have no numbers."),
    "nothing moves": phrase("These cells do not test EM."),
    "too few digits": phrase("Too few digits to tell."),
}


class Checked(NamedTuple):
    name: str
    report: Report | None
    refusal: str = ""  # why there is no report


def check_all(run: Run, files: Sequence[tuple[str, bytes]], progress: Progress | None = None) -> list[Checked]:
    """Each named file, and each file in a .zip. One that cannot be read does not stop the others."""
    tables = list(islice(unzipped(files, limits.CHECKED_FILES), limits.CHECKED_FILES + 1))
    limits.check_so_far(len(tables), limits.CHECKED_FILES, tr_in("counted", "files"))
    if not tables:
        raise InputError(tr("The archive has no files in it. Choose another."))
    checked, reference = list[Checked](), cache(partial(Reference, run))
    for name, data in tables:
        part(progress)(len(checked) / len(tables))
        try:
            checked.append(Checked(name, check(run, data, reference)))
        except InputError as error:
            checked.append(Checked(name, None, str(error)))
    return checked


def row(file: Checked) -> dict[str, object]:
    """A file's line in the table of results, under headings that are the same in every language."""
    if (report := file.report) is None:
        result, why = tr("unreadable"), file.refusal
    elif found := report.difference:
        result = tr("differs")
        why = tr("First at iteration {iteration}, in {column}.", iteration=found.iteration, column=found.column)
    elif report.doubt:
        result, why = tr("cannot tell"), tr(DOUBTS[report.doubt])
    else:
        result = tr("agrees")
        why = tr("Rows compared: {rows:,}. Columns: {columns:,}.", rows=report.rows, columns=len(report.columns))
    slip = report and report.difference and report.difference.slip
    return {"file": file.name, "result": result, "likely slip": tr(slip.name) if slip else "", "detail": why}


def summary(files: Sequence[Checked]) -> str:
    slips = Counter(row(file)["likely slip"] for file in files)
    del slips[""]
    passed = sum(bool(file.report and file.report.passed) for file in files)
    agreeing = tr("Files that agree: {n:,} of {total:,}.", n=passed, total=len(files))
    commonest = tr_in("between the items of a list", "; ").join(
        tr("{slip} ({details})", slip=name, details=count) for name, count in slips.most_common(3)
    )
    return joined([agreeing, tr("Commonest slips: {slips}.", slips=commonest)]) if slips else agreeing
