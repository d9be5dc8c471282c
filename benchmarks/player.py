"""The player's speed in Chromium, on both labs' defaults, 20 × 600 letters and a real group. It takes three minutes.

python -m benchmarks.player [RUN] [--only keys|frames|visit|settings]

RUN is a folder that salmon or kallisto wrote, and the real group is its largest. The default has HOXC genes.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.serving import chromium, server
from emcore import links, rnaseq
from emcore.course.lessons import course
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.paths import ROOT
from emcore.presets import first_scenario, presets
from emcore.scenario import Scenario

STEPS = 10
SLOW_LINE = {"offline": False, "latency": 20, "downloadThroughput": 5e6 / 8, "uploadThroughput": 1e6 / 8}
STOPWATCHES = Path(__file__).with_suffix(".js")
FIGURES = "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')].map(({data, layout}) => ({data, layout})))"


class Case(NamedTuple):
    name: str
    scenario: Scenario
    setting: str  # the label of a number to change
    folded_in: str = ""  # the heading that hides it


class Bench(NamedTuple):
    page: Page
    address: str
    process: psutil.Process
    cases: list[Case]


def cases(run: Path) -> list[Case]:
    files = {path.name: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    whole = uploads.load("run", files, None, lambda _: None)
    assert isinstance(whole, uploads.Transcriptome)
    groups = rnaseq.groups(whole.fit.problem)
    group = whole.group(int(np.argmax(np.bincount(groups)[groups])))
    real = f"A real group, {len(group.names)} transcripts and {len(group.counts)} classes"
    return [
        Case("RNA-seq default", first_scenario("rnaseq"), "Read length"),
        Case("Motif default", first_scenario("motif"), "Seed"),
        Case("Motif, 20 × 600", presets("motif")["The (15,4) challenge"].scenario, "Seed"),
        Case(real, RnaSeqScenario(data=group), "Iteration limit", "Start and stop"),
    ]


def _settle(page: Page) -> None:
    page.wait_for_selector(".js-plotly-plot .cartesianlayer", state="attached")
    page.wait_for_selector("[data-test-script-state=notRunning]", state="attached")
    page.wait_for_function("!document.querySelector('[data-moving=true]')")
    page.wait_for_timeout(500)
    page.add_script_tag(path=STOPWATCHES)


def _open(bench: Bench, scenario: Scenario) -> Page:
    """A lab at its first step. The scenario goes as a file, since a real group can be too large for a link."""
    page = bench.page
    page.goto(f"{bench.address}/{scenario.lab}?s={links.to_link(first_scenario(scenario.lab))}")
    page.wait_for_selector("[data-drawn]")
    page.get_by_text("Save or open", exact=True).first.click()
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "scenario.json").write_bytes(links.to_file(scenario, 1))
        page.locator("input[type=file]").last.set_input_files(file)
        page.wait_for_selector("[data-drawn='1']")
    page.locator("h1").click()
    page.keyboard.press("Home")
    page.wait_for_selector("[data-drawn='0']")
    _settle(page)
    return page


def _pressed(page: Page, key: str, quiet: int = 350) -> tuple[float, bool]:
    """Milliseconds from a key to the right numbers, and whether a figure was missing or faded on the way."""
    page.keyboard.press(key)
    page.wait_for_function(f"watch.painted && performance.now() > watch.painted + {quiet}", polling=100)
    return page.evaluate("[watch.painted - watch.key, watch.flicker]")


def _stepped(page: Page) -> tuple[float, int, str]:
    """The median milliseconds a step, how many steps flickered, and every step's figures as JSON."""
    page.evaluate("void watchNumbers()")
    results, figures = [], [page.evaluate(FIGURES)]
    for _ in range(STEPS):
        results.append(_pressed(page, "ArrowRight"))
        figures.append(page.evaluate(FIGURES))
    return median(ms for ms, _ in results), sum(flicker for _, flicker in results), f"[{','.join(figures)}]"


def keys(bench: Bench) -> Iterator[str]:
    yield "| Key to correct numbers | A step | A jump | A plain page's step | Ratio | Steps that flicker |"
    with tempfile.TemporaryDirectory() as folder, server(STOPWATCHES.with_name("rerun_page.py"), folder) as (port, _):
        for number, case in enumerate(bench.cases):
            ours, flickers, figures = _stepped(page := _open(bench, case.scenario))
            jump = median(_pressed(page, key)[0] for key in ["End", "Home"] * 2)
            (Path(folder) / f"{number}.json").write_text(figures)
            page.goto(f"http://127.0.0.1:{port}/?case={number}")
            _settle(page)
            plain = _stepped(page)[0]
            yield f"| {case.name} | {ours:.0f} ms | {jump:.0f} ms | {plain:.0f} ms | {ours / plain:.2f} | {flickers} |"


def frames(bench: Bench) -> Iterator[str]:
    yield "| Frames, of the screen's rate | Motion | Scrubbing | A held key | Figures catch up in |"
    for case in bench.cases:
        page = _open(bench, case.scenario)
        idle, *busy = (page.evaluate(f"activities.{name}()") for name in ("idle", "motion", "scrubbing", "held"))
        rates = (one["frames"] / one["lasted"] * idle["lasted"] / idle["frames"] for one in busy)
        behind = max(one.get("behind", 0) for one in busy)
        yield f"| {case.name} | {' | '.join(f'{rate:.2f}' for rate in rates)} | {behind:.0f} ms |"


def _first_visit(page: Page, address: str) -> str:
    """Bytes count headers and the websocket's messages."""
    line, sizes = page.context.new_cdp_session(page), []
    line.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda message: sizes.append(len(message))))
    line.send("Network.enable")
    line.send("Network.emulateNetworkConditions", SLOW_LINE)
    page.goto(address, wait_until="commit")
    picture, whole = (
        page.wait_for_function(f"document.querySelector('{selector}') && performance.now()").json_value() / 1000
        for selector in (".em-drawing [data-shape], .cartesianlayer", "[data-drawn]")
    )
    page.wait_for_load_state("networkidle")
    return f"{sum(sizes) / 1e6:.2f} MB | {picture:.1f} s | {whole:.1f} s"


def visit(bench: Bench) -> Iterator[str]:
    yield "| First visit, at 5 Mbit/s | Received | A picture | Every figure |"
    browser, lessons = bench.page.context.browser, course()
    assert browser
    for slug in ("coins", "one-iteration", "pwm", "gibbs", "always-something"):  # the last is the largest
        address = f"{bench.address}/learn?lesson={slug}"
        bench.page.goto(address)  # the server has shown the lesson before, as it has in a class
        bench.page.wait_for_selector("[data-drawn]")
        bench.page.goto("about:blank")
        with browser.new_page(viewport=bench.page.viewport_size) as newcomer:
            yield f"| {lessons.heading(slug)} | {_first_visit(newcomer, address)} |"


def settings(bench: Bench) -> Iterator[str]:
    yield "| A changed setting | To the new figures | Server CPU, with its workers |"
    for case in bench.cases:
        page, times, cpu = _open(bench, case.scenario), [], []
        page.evaluate("void watchNumbers()")
        if case.folded_in:
            page.get_by_text(case.folded_in, exact=True).click()
        field = page.get_by_label(case.setting, exact=True)
        first = min(int(field.input_value()), 100)  # a higher limit of iterations would leave the run as it is
        for change in range(1, 8):
            field.fill(str(first + change))
            processes = [bench.process, *bench.process.children()]
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            times.append(_pressed(page, "Enter", 500)[0])
            cpu.append(1000 * (sum(sum(process.cpu_times()[:2]) for process in processes) - before))
        yield f"| {case.name} | {median(times):.0f} ms | {mean(cpu):.0f} ms |"


def main() -> None:
    parts = {part.__name__: part for part in (keys, frames, visit, settings)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, nargs="?", default=ROOT / "tests" / "rnaseq" / "hoxc" / "salmon_plain")
    parser.add_argument("--only", choices=parts, help="one table")
    options = parser.parse_args()
    every = cases(options.run)
    with chromium() as page:
        began = time.perf_counter()
        with server() as (port, process):
            bench = Bench(page, f"http://127.0.0.1:{port}", process, every)
            page.goto(f"{bench.address}/rnaseq")
            page.wait_for_selector("[data-drawn]")
            print(f"From the start command to the first figure: {time.perf_counter() - began:.1f} s")
            for name in [options.only] if options.only else parts:
                rows = parts[name](bench)
                print(f"\n{(head := next(rows))}\n{'|---' * (head.count('|') - 1)}|")
                for row in rows:
                    print(row, flush=True)


if __name__ == "__main__":
    main()
