"""A class on one server, on loopback. Each student speaks Streamlit's own protocol, as a browser would.

python -m benchmarks.classroom [--only join|class|memory]

Stepping sends the server nothing (tests/browser checks that), so it adds no traffic here.
"""

import argparse
import asyncio
import http.client
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.serving import chromium, server
from emcore import links
from emcore import scenario as sc
from emcore.presets import presets

SMALL = presets("motif")["A small planted motif"].scenario
GENE = presets("rnaseq")["A gene with three isoforms"].scenario
HARDEST = sc.Motif(data=sc.Planting(t=20, n=600, length=18, mutations=7, seed=0), width=18)  # no stage can settle it


class Student:
    def __init__(self, port: int, scenario: sc.Scenario, seed: int, view: str = "steps") -> None:
        self.port, self.lab, self.view = port, scenario.lab, view
        self.link = links.to_link(sc.changed(scenario, data=sc.changed(scenario.data, seed=seed)))
        self.widgets: dict[str, str] = {}
        self.page, self.errors, self.drawn, self.queued = "", 0, 0, False

    async def join(self) -> None:
        self.socket = await connect(
            f"ws://127.0.0.1:{self.port}/_stcore/stream", max_size=None, proxy=None, open_timeout=60
        )
        await self.rerun()

    async def rerun(self, numbers: dict[str, int] | None = None, button: str = "") -> float:
        """Seconds until the page is whole again."""
        began, request, drawn = time.perf_counter(), BackMsg(), 0
        state = request.rerun_script
        state.query_string, state.page_name, state.page_script_hash = (
            f"s={self.link}&view={self.view}",
            self.lab,
            self.page,
        )
        for label, value in (numbers or {}).items():
            state.widget_states.widgets.add(id=self.widgets[label], double_value=value)
        if button:
            state.widget_states.widgets.add(id=self.widgets[button], trigger_value=True)
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            if kind in ("number_input", "button"):
                self.widgets[getattr(element, kind).label] = getattr(element, kind).id
            self.page = message.navigation.page_script_hash or self.page
            self.errors += kind in ("exception", "alert")
            self.queued |= "queue" in element.progress.text
            drawn = hash(element.bidi_component.json) if '"payload"' in element.bidi_component.json else drawn
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self.errors += self.view == "steps" and drawn in (0, self.drawn)  # each change must bring a new trace
                self.drawn = drawn
                return time.perf_counter() - began


def megabytes(process: psutil.Process) -> float:
    """The server and its workers."""
    total = 0
    for member in (process, *process.children()):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def page_files(port: int) -> list[str]:
    """Everything that a browser with an empty cache fetches before its first figure."""
    with chromium() as page:
        fetched: list[str] = []
        page.on("response", lambda response: fetched.append(response.url) if response.ok else None)
        page.goto(f"http://127.0.0.1:{port}/motif")
        page.wait_for_selector("[data-drawn]")
    return [urlsplit(url).path for url in fetched if url.startswith("http")]


async def joining(port: int, files: Sequence[str]) -> None:
    def fetch() -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        for path in files:
            connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            connection.getresponse().read()

    async def arrive(student: Student, cold: bool) -> float:
        if cold:
            await asyncio.get_running_loop().run_in_executor(threads, fetch)
        await student.join()
        return time.perf_counter() - began

    with ThreadPoolExecutor(30) as threads:
        for cold in (True, False):
            students = [Student(port, (SMALL, GENE)[n % 2], 100 * cold + n) for n in range(30)]
            began = time.perf_counter()
            slowest = max(await asyncio.gather(*(arrive(student, cold) for student in students)))
            cache = f"empty browser caches ({len(files)} files each)" if cold else "the app's files cached"
            errors = sum(student.errors for student in students)
            print(f"| 30 join at once, {cache} | the last has a trace after {slowest:.1f} s, {errors} errors |")
            await asyncio.gather(*(student.socket.close() for student in students))


async def lesson(students: Sequence[Student], process: psutil.Process, rounds: int = 2) -> tuple[float, str]:
    """Everyone changes their seed every 30 s, each at a moment of their own."""

    async def work(student: Student, delay: float) -> None:
        for n in range(rounds):
            await asyncio.sleep(began + delay + 30 * n - time.perf_counter())
            waits.append(await student.rerun({"Seed": random.randrange(10**9)}))
            sizes.append(megabytes(process))

    waits: list[float] = []
    sizes: list[float] = []
    began = time.perf_counter()
    await asyncio.gather(*(work(student, random.uniform(0, 30)) for student in students))
    p95 = float(np.quantile(waits, 0.95))
    return p95, f"p95 of a change {p95:.2f} s, {max(sizes):.0f} MB at most, {sum(s.errors for s in students)} errors"


async def whole_class(port: int, process: psutil.Process) -> None:
    students = [Student(port, (SMALL, GENE)[n % 2], n) for n in range(100)]
    for student in students:
        await student.join()
    calm, words = await lesson(students, process)
    print(f"| 100 students | {words} |", flush=True)

    async def keep_searching(student: Student) -> None:
        for _ in range(100):
            await student.rerun({"Changes in each site, d": 7}, "Check against chance")
            await student.rerun({"Seed": random.randrange(10**9)})

    searchers = [Student(port, HARDEST, n, "search") for n in range(5)]
    for student in searchers:
        await student.join()
    searches = [asyncio.create_task(keep_searching(student)) for student in searchers]
    busy, words = await lesson(students, process)
    queued = sum(student.queued for student in searchers)
    print(f"| The same while 5 search | {words}; {busy / calm:.1f} × the calm p95; {queued} saw the queue |")
    for task, student in zip(searches, searchers, strict=True):
        task.cancel()
        await student.socket.close()
    await asyncio.sleep(2)
    working = sum(child.cpu_percent(0.5) > 5 for child in process.children())
    print(f"| 2 s after those 5 close their tabs | {working} searches still run |")


async def memory(port: int, process: psutil.Process) -> None:
    students, sizes = [Student(port, (SMALL, GENE)[n % 2], n) for n in range(10)], []
    for student in students:
        await student.join()
    for n in range(2000):
        await students[n % 10].rerun({"Seed": 10**6 + n})
        sizes += [f"{megabytes(process):.0f}"] * (n % 400 == 399)
    print(
        f"| 2,000 scenario changes | {', '.join(sizes)} MB after each 400, {sum(s.errors for s in students)} errors |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["join", "class", "memory"])
    only = parser.parse_args().only
    random.seed(0)
    print("| Case | Result |\n|---|---|")
    for part in [only] if only else ["join", "class", "memory"]:
        with server() as (port, process):
            job = (
                joining(port, page_files(port))
                if part == "join"
                else (whole_class if part == "class" else memory)(port, process)
            )
            asyncio.run(asyncio.wait_for(job, 600))


if __name__ == "__main__":
    main()
