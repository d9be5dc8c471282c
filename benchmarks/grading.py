"""How long it takes to grade a class in which each student has a variant of their own.

    python -m benchmarks.grading [--students 500]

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
import psutil

from benchmarks.serving import chromium, server
from emcore.course.answers import written
from emcore.course.exercises import TOPICS, USUAL_TOPICS
from emcore.course.homework.sets import headings, in_order, variants
from emcore.io.spreadsheets import write_table

SEED = 2027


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


def _cpu_seconds(process: psutil.Process) -> float:
    """Those of a server and of its workers, running or ended."""
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children()))


def page_seconds(file: Path, seed: int) -> tuple[float, float]:
    """The server's CPU time, and the wall time."""
    with server() as (port, process), chromium() as page:
        page.set_default_timeout(120_000)
        page.goto(f"http://127.0.0.1:{port}/practice")
        page.get_by_text("Grades", exact=True).click()
        page.get_by_label("Seed", exact=True).fill(str(seed))
        page.keyboard.press("Enter")
        page.wait_for_timeout(5000)  # a lecturer looks for the file
        before, began = _cpu_seconds(process), time.perf_counter()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text("Students graded:").wait_for()
        return _cpu_seconds(process) - before, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=500)
    students = parser.parse_args().students
    print("| Topics | Command, CPU | Command, wall | Page, CPU | Page, wall |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = {len(topics): Path(folder, f"{len(topics)}.csv") for topics in (USUAL_TOPICS, TOPICS)}
        for topics in (USUAL_TOPICS, TOPICS):
            files[len(topics)].write_text(answers(topics, students, SEED), "utf-8")
        # These go first, or a server that has ended would count among this process's children.
        commands = {count: command_seconds(file, SEED) for count, file in files.items()}
        for count, file in files.items():
            seconds = *commands[count], *page_seconds(file, SEED)
            print(f"| {count} | {' | '.join(f'{one:.1f} s' for one in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
