"""How long it takes to grade a class in which each student has a variant of their own.

    python benchmarks/grading.py [--students 500]

The command's time is that of its whole process. The page's runs from choosing the file to seeing the scores. A third of
the exercises are answered with a slip, and a tenth at random. Each class should take under 5 s. Not for Windows.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

import numpy as np
from serving import chromium, server

from emcore.course.answers import written
from emcore.course.exercises import TOPICS, USUAL_TOPICS
from emcore.course.homework.sets import headings, in_order, variants
from emcore.io.spreadsheets import write_table


def answers(topics: Collection[str], students: int, seed: int) -> str:
    random, rows = np.random.default_rng(seed), []
    for number, variant in enumerate(variants(topics, students, seed), 1):
        rows.append(row := [f"student {number}", number])
        for task in variant.values():
            slipped = np.nan_to_num(task.slips[random.integers(len(task.slips))][1]) if task.slips else task.answer
            results = task.answer, slipped, random.random(len(task.blanks))
            row += written(task, results[random.choice(3, p=[0.57, 0.33, 0.1])], ".3f")
    return write_table(["student", "variant", *(name for topic in in_order(topics) for name in headings(topic))], rows)


def command_seconds(file: Path, seed: int) -> tuple[float, float]:
    """Its CPU time and its wall time."""
    command = [sys.executable, "-c", "from emcore.server.launcher import main; main()", "grade", str(file)]
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run([*command, "--seed", str(seed)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, time.perf_counter() - began


def page_seconds(file: Path, seed: int) -> float:
    with server() as (port, _), chromium() as page:
        page.goto(f"http://127.0.0.1:{port}/practice")
        page.get_by_text("Grades", exact=True).click()
        page.get_by_label("Seed", exact=True).fill(str(seed))
        page.keyboard.press("Enter")
        page.wait_for_timeout(3000)  # a lecturer looks for the file
        began = time.perf_counter()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text("Students graded:").wait_for(timeout=120_000)
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=500)
    students = parser.parse_args().students
    print("| Topics | Command, CPU | Command, wall | Page, wall |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for seed, topics in enumerate((USUAL_TOPICS, TOPICS), 2027):
            (file := Path(folder, "answers.csv")).write_text(answers(topics, students, seed), "utf-8")
            seconds = *command_seconds(file, seed), page_seconds(file, seed)
            print(f"| {len(topics)} | {' | '.join(f'{one:.1f} s' for one in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
