"""The five files of a homework set."""

import io
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from emcore.course.answers import written
from emcore.course.homework import moodle, printed
from emcore.course.homework.sets import headings, set_code, variants
from emcore.errors import InputError, listed
from emcore.io.spreadsheets import write_table
from emcore.language import tr
from emcore.progress import Progress, part


class Homework(NamedTuple):
    code: str  # printed on the sheets and on the key
    files: dict[str, str]  # by name

    def write(self, folder: Path) -> None:
        """Refuses to change a file that is there, which may be another set's key or hold a class's answers."""
        contents = {folder / name: text.encode() for name, text in self.files.items()}
        if others := [path.name for path, data in contents.items() if path.exists() and path.read_bytes() != data]:
            raise InputError(
                tr(
                    "{folder} already has {files}, with other contents. Use a new folder.",
                    folder=folder,
                    files=listed(others),
                )
            )
        folder.mkdir(parents=True, exist_ok=True)
        for path, data in contents.items():
            path.write_bytes(data)


def homework(topics: Collection[str], count: int, seed: int, progress: Progress | None = None) -> Homework:
    """`count` variants, each with an exercise on each topic. The seed is in key.html alone."""
    drawn, key_rows = variants(topics, count, seed), []
    for number, variant in enumerate(drawn, 1):
        key_rows.append(
            [f"key {number}", number, *(x for task in variant.values() for x in written(task, task.answer))]
        )
        for task in variant.values():
            _ = task.statement  # writing the text takes most of the time
        part(progress)(number / count)
    code, columns = set_code(drawn), [heading for topic in drawn[0] for heading in headings(topic)]
    header, empty_rows = ["student", "variant", *columns], (["", n, *[""] * len(columns)] for n in range(1, count + 1))
    files = {
        "sheets.html": printed.sheets(drawn, code),
        "key.html": printed.key(drawn, code, seed),
        "key.csv": write_table(header, key_rows),
        "answers.csv": write_table(header, empty_rows),
        "moodle.xml": moodle.question_bank(drawn, code),
    }
    return Homework(code, files)


def zipped_homework(
    topics: Collection[str], count: int, seed: int, progress: Progress | None = None
) -> tuple[str, bytes]:
    """A set's code, and a ZIP file of its files."""
    made, packed = homework(topics, count, seed, progress), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in made.files.items():
            archive.writestr(name, text)
    return made.code, packed.getvalue()
