"""The pages in Chromium: key to paint beside a button-and-rerun page, a changed setting, and a cold start.

python -m benchmarks.player
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import psutil
from playwright.sync_api import Page

from benchmarks.serving import chromium, server
from emcore import links
from emcore.presets import presets

STEPS = 40
# From a key to the end of the frame that shows the last change in any figure. A frame in which a figure is missing,
# empty or faded counts as flicker.
WATCH = """() => {
  const plots = () => [...document.querySelectorAll(".js-plotly-plot")];
  const whole = (plot) => plot.querySelector(".cartesianlayer .trace, .hm image") &&
    getComputedStyle(plot.closest("[data-stale]")).opacity === "1";
  const count = plots().length, watch = (window.watch = {});
  const pressed = (event) => Object.assign(watch, { key: event.timeStamp, painted: 0, flicker: false });
  window.addEventListener("keydown", pressed, true);
  let changed = false;
  const shown = (node) => node.isConnected && node.closest?.(".js-plotly-plot");
  new MutationObserver((records) => (changed ||= records.some((r) => [r.target, ...r.addedNodes].some(shown))))
    .observe(document.body, { subtree: true, childList: true, attributes: true });
  const channel = new MessageChannel();
  channel.port1.onmessage = () => {
    if (changed) watch.painted = performance.now();
    changed = false;
    watch.flicker ||= plots().filter(whole).length < count;
  };
  const frame = () => (channel.port2.postMessage(0), requestAnimationFrame(frame));
  frame();
}"""
FIGURES = "[...document.querySelectorAll('.js-plotly-plot')].map(({data, layout}) => ({data, layout}))"


def pressed(page: Page, key: str, quiet: int = 350) -> tuple[float, bool]:
    """Milliseconds from a key to its paint, and whether anything flickered."""
    page.keyboard.press(key)
    page.wait_for_function(f"watch.painted && performance.now() > watch.painted + {quiet}", polling=100)
    return page.evaluate("[watch.painted - watch.key, watch.flicker]")


def opened(page: Page, address: str) -> None:
    page.goto(address)
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .cartesianlayer').length >= 4")
    page.wait_for_timeout(1500)
    page.evaluate(WATCH)


def stepped(page: Page, steps: int, figures: list | None = None) -> tuple[float, int]:
    results = []
    for _ in range(steps):
        results.append(pressed(page, "ArrowRight"))
        if figures is not None:
            figures.append(json.loads(page.evaluate(f"JSON.stringify({FIGURES})")))
    return median(ms for ms, _ in results), sum(flicker for _, flicker in results)


def changed(page: Page, process: psutil.Process, label: str, values: range) -> str:
    times, cpu = [], []
    for value in values:
        page.get_by_label(label, exact=True).fill(str(value))
        before = sum(process.cpu_times()[:2])
        times.append(pressed(page, "Enter", 600)[0])
        cpu.append(1000 * (sum(process.cpu_times()[:2]) - before))
    return f"{median(times):.0f} ms to paint, {mean(cpu):.0f} ms of server CPU"


def main() -> None:
    def address(lab: str, title: str) -> str:
        return f"http://127.0.0.1:{port}/{lab}?s={links.to_link(presets(lab)[title].scenario)}"

    print("| Case | Result |\n|---|---|")
    with chromium() as page, tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        with server() as (port, process):
            page.goto(f"http://127.0.0.1:{port}/rnaseq")
            page.wait_for_selector("[data-drawn]")
            print(f"| Cold start: command to first figure | {time.perf_counter() - began:.1f} s |")
            for lab, title, steps, setting in [
                ("rnaseq", "Pachter's five reads", 20, "Read length"),
                ("rnaseq", "Slow is not finished", 20, "Read length"),
                ("motif", "A small planted motif", 16, "Seed"),
                ("motif", "The (15,4) challenge", STEPS, "Seed"),
            ]:
                opened(page, address(lab, title))
                figures = [json.loads(page.evaluate(f"JSON.stringify({FIGURES})"))]
                ours, flickers = stepped(page, steps, figures)
                print(f"| {title}: key to paint | {ours:.0f} ms, {flickers} of {steps} steps flicker |")
                jumps = median(pressed(page, key)[0] for key in ["End", "Home"] * 4)
                print(f"| {title}: a jump to either end | {jumps:.0f} ms |")
                print(f"| {title}: a changed setting | {changed(page, process, setting, range(11, 21))} |", flush=True)
        (file := Path(folder) / "figures.json").write_text(json.dumps(figures))
        with server(Path(__file__).with_name("rerun_page.py"), str(file)) as (port, _):
            opened(page, f"http://127.0.0.1:{port}")
            plain, flickers = stepped(page, STEPS)
        print(f"| {title}: key to paint, button and rerun | {plain:.0f} ms, {flickers} of {STEPS} steps flicker |")
        print(f"| {title}: ours over button and rerun | {ours / plain:.2f} |")


if __name__ == "__main__":
    main()
