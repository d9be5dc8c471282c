"""A class on one server, on loopback. Each student speaks Streamlit's own protocol, as a browser would.

python -m benchmarks.classroom [--only CASE]

The cases are join, class, memory, and each thing in TROUBLES that one student can do to the others.
Stepping sends the server nothing (tests/browser checks that), so it adds no traffic here.
"""

import argparse
import asyncio
import gzip
import http.client
import random
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.serving import chromium, server
from benchmarks.transcriptome import simulate_transcriptome
from emcore import links, rnaseq
from emcore import scenario as sc
from emcore.labs.motif.scenario import MotifScenario, Planting
from emcore.presets import presets
from emcore.scenario import Scenario

SMALL = presets("motif")["A small planted motif"].scenario
GENE = presets("rnaseq")["A gene with three isoforms"].scenario
REAL = presets("rnaseq")["A real gene: UGT3A2"].scenario
HARDEST = MotifScenario(data=Planting(t=20, n=600, length=18, mutations=7, seed=0), width=18)  # no stage can settle it


class Student:
    def __init__(self, port: int, scenario: Scenario, seed: int | None = None, view: str = "steps") -> None:
        self.port, self.lab, self.view = port, scenario.lab, view
        self.link = links.to_link(
            scenario if seed is None else sc.changed(scenario, data=sc.changed(sc.data_of(scenario), seed=seed))
        )
        self.widgets: dict[str, str] = {}
        self.downloads: dict[str, str] = {}
        self.page, self.session, self.errors, self.drawn, self.queued = "", "", 0, 0, False

    async def connect(self) -> None:
        self.socket = await connect(
            f"ws://127.0.0.1:{self.port}/_stcore/stream", max_size=None, proxy=None, open_timeout=60, ping_interval=None
        )

    async def join(self) -> None:
        await self.connect()
        await self.rerun()

    async def rerun(
        self, numbers: dict[str, int] | None = None, button: str = "", others: Mapping[str, Any] | None = None
    ) -> float:
        """Seconds until the page is whole again. `others` gives more widgets' states, by their labels."""
        began, request, drawn = time.perf_counter(), BackMsg(), 0
        state = request.rerun_script
        state.query_string, state.page_name, state.page_script_hash = (
            f"s={self.link}&view={self.view}",
            self.lab,
            self.page,
        )
        for label, value in (numbers or {}).items():
            state.widget_states.widgets.add(id=self.widgets[label], double_value=value)
        for label, fields in (others or {}).items():
            state.widget_states.widgets.add(id=self.widgets[label], **fields)
        if button:
            state.widget_states.widgets.add(id=self.widgets[button], trigger_value=True)
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element, popover = message.delta.new_element, message.delta.add_block.popover
            kind = element.WhichOneof("type")
            if kind in ("number_input", "text_input", "button", "file_uploader"):
                self.widgets[getattr(element, kind).label] = getattr(element, kind).id
            self.widgets[popover.label] = popover.id
            self.downloads[element.download_button.label] = element.download_button.deferred_file_id
            self.page = message.navigation.page_script_hash or self.page
            self.session = message.new_session.initialize.session_id or self.session
            self.errors += kind in ("exception", "alert")
            self.queued |= "queue" in element.progress.text
            drawn = hash(element.bidi_component.json) if '"payload"' in element.bidi_component.json else drawn
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                # There must be a trace, and each change of a number must bring a new one.
                self.errors += self.view == "steps" and (not drawn or (bool(numbers) and drawn == self.drawn))
                self.drawn = drawn
                return time.perf_counter() - began

    async def ask(self, answer: str, **request: Any) -> Any:
        await self.socket.send(BackMsg(**request).SerializeToString())
        while not (message := ForwardMsg.FromString(await self.socket.recv(decode=False))).HasField(answer):
            pass
        return getattr(message, answer)

    def http(self, method: str, path: str, **more: Any) -> bytes:
        with requests.Session() as browser:
            browser.trust_env, address = False, f"http://127.0.0.1:{self.port}"
            token = str(browser.get(f"{address}/_stcore/health").cookies["_streamlit_xsrf"])
            response = browser.request(method, address + path, headers={"X-Xsrftoken": token}, timeout=120, **more)
            response.raise_for_status()
            return response.content

    async def load(self, files: Mapping[str, bytes]) -> None:
        """Upload a salmon run, and press Load."""
        request = {"request_id": "upload", "file_names": list(files), "session_id": self.session}
        places, uploaded = (await self.ask("file_urls_response", file_urls_request=request)).file_urls, []
        for (name, content), place in zip(files.items(), places, strict=True):
            await asyncio.to_thread(self.http, "PUT", place.upload_url, files={"file": (name, content)})
            uploaded.append({"name": name, "size": len(content), "file_id": place.file_id, "file_urls": place})
        chosen = {
            "Its counts file and its class files": {"file_uploader_state_value": {"uploaded_file_info": uploaded}}
        }
        await self.rerun(others=chosen)
        await self.rerun(button="Load", others=chosen)

    async def download(self, label: str) -> bytes:
        """The file in the menu whose label begins so."""
        await self.rerun(others={"Save or open": {"bool_value": True}})
        [file] = [file for name, file in self.downloads.items() if name.startswith(label)]
        request = {"request_id": "download", "session_id": self.session, "deferred_file": {"file_id": file}}
        answer = await self.ask("backend_operation_response", backend_operation_request=request)
        return await asyncio.to_thread(self.http, "GET", answer.deferred_file.url)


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


async def changes(students: Sequence[Student], seconds: float) -> list[float]:
    """How long each waited, when everyone changes their seed at a moment of their own within these seconds."""

    async def change(student: Student) -> float:
        await asyncio.sleep(random.uniform(0, seconds))
        return await student.rerun({"Seed": random.randrange(10**9)})

    return await asyncio.gather(*map(change, students))


async def lesson(students: Sequence[Student], process: psutil.Process) -> tuple[float, str]:
    """Half a minute of a class, in which everyone makes one change."""
    waits, sizes = asyncio.create_task(changes(students, 30)), []
    while not waits.done():
        sizes.append(megabytes(process))
        await asyncio.sleep(0.25)
    p95 = float(np.quantile(waits.result(), 0.95))
    return p95, f"p95 of a change {p95:.2f} s, {max(sizes):.0f} MB at most, {sum(s.errors for s in students)} errors"


async def still_working(process: psutil.Process) -> int:
    """How many workers are busy, 2 s from now."""
    await asyncio.sleep(2)
    children, busy = process.children(), 0
    for wait in (0.5, 0):  # a process's first reading only starts its clock
        for child in children:
            with suppress(psutil.Error):
                busy += child.cpu_percent() > 5
        await asyncio.sleep(wait)
    return busy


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
    working = await still_working(process)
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


def planted(t: int, n: int, length: int = 8, mutations: int = 1, **settings: Any) -> MotifScenario:
    data = Planting(t=t, n=n, length=length, mutations=mutations, seed=0)
    return MotifScenario(data=data, **{"width": length, **settings})


@cache
def large_run() -> tuple[dict[str, bytes], str]:
    """The files of a salmon run with 200,000 transcripts, and the name of one in its giant group."""
    problem = simulate_transcriptome()
    fit, group, weights = rnaseq.fit(problem), rnaseq.groups(problem), problem.weights
    rows = zip(np.split(weights.indices, weights.indptr[1:-1]), problem.counts, strict=True)
    classes = ("\t".join(map(str, [len(members), *members.tolist(), int(count)])) for members, count in rows)
    text = "\n".join([str(len(problem.names)), str(len(problem.counts)), *problem.names, *classes, ""])
    files = {"quant.sf": rnaseq.quant_sf(fit).encode(), "eq_classes.txt.gz": gzip.compress(text.encode(), 5)}
    return files, problem.names[(fit.counts * (group == np.bincount(group).argmax())).argmax()]


async def running(students: Sequence[Student]) -> str:
    """Each opens a run, and then one with another seed, for as long as the case lasts."""

    async def work(student: Student) -> None:
        await student.rerun()
        for _ in range(100):
            await student.rerun({"Seed": random.randrange(10**9)})

    await asyncio.gather(*map(work, students))
    return ""


async def opening(students: Sequence[Student]) -> str:
    return f"the last has its run after {max(await asyncio.gather(*(s.rerun() for s in students))):.0f} s"


async def projecting(students: Sequence[Student]) -> str:
    [student] = students
    await student.rerun()
    return f"it takes {await student.rerun(button='Run PROJECTION'):.1f} s"


async def loading(students: Sequence[Student]) -> str:
    async def load(student: Student) -> None:
        await student.rerun()
        await student.load(large_run()[0])

    began = time.perf_counter()
    await asyncio.gather(*map(load, students))
    loaded = sum("Search for a transcript" in student.widgets for student in students)
    return f"{loaded} have it after {time.perf_counter() - began:.0f} s"


async def downloading(students: Sequence[Student]) -> str:
    await loading(students)
    [student] = students
    await student.rerun(others={"Search for a transcript": {"string_value": large_run()[1]}})
    began = time.perf_counter()
    size = len(await student.download("Every iteration"))
    return f"{size / 1e6:.0f} MB in {time.perf_counter() - began:.1f} s"


Act = Callable[[Sequence[Student]], Awaitable[str]]
ENDLESS: dict[str, Any] = {"tol": 0, "max_iter": 1000}
# By name: its row's title, how many students do it, their scenario, and what they do.
TROUBLES: dict[str, tuple[str, int, Scenario, Act]] = {
    "hard": ("60 × 150, TCM, hard, ε = 0", 1, planted(60, 150, model="tcm", hard=True, **ENDLESS), running),
    "narrow": ("100 × 1,000 at W = 1", 1, planted(100, 1000, width=1, model="tcm", **ENDLESS), running),
    "cached": ("Sixteen runs of 200 × 600", 16, planted(200, 600), opening),
    "huge": ("Two tabs at 10,000 × 500, ε = 0", 2, planted(10_000, 500, **ENDLESS), running),
    "projection": ("PROJECTION at t = 100", 1, planted(100, 600, 15, 4), projecting),
    "upload": ("Thirty load one run of 200,000 transcripts", 30, REAL, loading),
    "download": ("“Every iteration” on its giant group", 1, REAL, downloading),
}
ROUND = 6  # seconds in which 20 students each make a change, which is the pace of 100 in a lesson


async def trouble(port: int, process: psutil.Process, name: str, others: Sequence[Student], calm: float) -> None:
    """What the others see while it goes on: to its end, or for two rounds if it has none."""
    title, count, scenario, act = TROUBLES[name]
    view = "search&tab=projection" if act is projecting else "steps"
    students = [Student(port, scenario, None if scenario is REAL else n, view) for n in range(count)]
    sizes, waits, searches = [], [], []

    async def weigh() -> None:
        while True:
            sizes.append((process.memory_info().rss / 1e6, megabytes(process)))
            await asyncio.sleep(0.05)

    async def search() -> float:
        searcher = Student(port, SMALL, random.randrange(10**9))
        await asyncio.sleep(ROUND / 3)
        await searcher.join()
        seconds = await searcher.rerun(button="Find the motif")
        await searcher.socket.close()
        return np.inf if searcher.errors else seconds

    await asyncio.gather(*(student.connect() for student in students))
    acting, weighing = asyncio.ensure_future(act(students)), asyncio.create_task(weigh())
    for _ in range(2 if act is running else 40):
        waited, searched = await asyncio.gather(changes(others, ROUND), search())
        waits += waited
        searches.append(searched)
        if acting.done():
            break
    outcome = acting.result() if acting.done() else "still going"
    acting.cancel()
    weighing.cancel()
    await asyncio.gather(*(student.socket.close() for student in students))
    p95, (alone, together) = np.quantile(waits, 0.95), np.max(sizes, axis=0)
    print(
        f"| {title} | {outcome}; others' p95 {p95:.2f} s, {p95 / calm:.1f} × the calm; "
        f"a small search is done in {max(searches):.1f} s; server {alone:.0f} MB, {together:.0f} MB with workers; "
        f"{sum(s.errors for s in (*students, *others))} errors; "
        f"{await still_working(process)} workers busy 2 s after the tabs close |",
        flush=True,
    )


async def troubles(port: int, process: psutil.Process, names: Sequence[str]) -> None:
    """One after another on one server, so that each finds what the earlier ones left in its memory."""
    if {"upload", "download"} & set(names):
        large_run()
    others = [Student(port, (SMALL, GENE)[n % 2], n) for n in range(20)]
    for student in others:
        await student.join()
    calm = float(np.quantile([*await changes(others, ROUND), *await changes(others, ROUND)], 0.95))
    print(f"| A calm class | p95 of a change {calm:.2f} s |", flush=True)
    for name in names:
        await trouble(port, process, name, others, calm)


def main() -> None:
    cases: dict[str, Callable[..., Awaitable[None]]] = {
        "join": lambda port, _: joining(port, page_files(port)),
        "class": whole_class,
        "memory": memory,
        "troubles": partial(troubles, names=list(TROUBLES)),
    }
    singly = {name: partial(troubles, names=[name]) for name in TROUBLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*cases, *singly])
    only = parser.parse_args().only
    random.seed(0)
    print("| Case | Result |\n|---|---|")
    for case in [(cases | singly)[only]] if only else cases.values():
        with server() as (port, process):
            asyncio.run(asyncio.wait_for(case(port, process), 600))


if __name__ == "__main__":
    main()
