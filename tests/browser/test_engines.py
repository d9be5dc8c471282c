"""Both labs and a lesson step in all three browser engines. Selenium drives Firefox and WebKit."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from emcore import links
from emcore.presets import first_scenario

WATCH = """(window.faults = [], addEventListener("error", (event) => faults.push(event.message)),
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason))))"""
NOTICE = "ResizeObserver loop"  # browsers report it like an error when a layout takes a second frame
SEEN = """({
  sentence: document.querySelector(".em-sentence").textContent,
  shapes: [...document.querySelectorAll(".em-drawing :is(rect, path)")].map((shape) => shape.getBoundingClientRect())
    .filter((box) => box.width && box.height).map((box) => [box.x, box.y, box.width, box.height]),
  blank: [...document.querySelectorAll(".em-plot:not(.em-drawing)")]
    .filter((plot) => !plot.querySelector(".cartesianlayer")).length,
})"""
# A subscript x in a fraction: how far it drops and how wide it is, in widths of a full x.
SUBSCRIPT = """(() => {
  const math = document.querySelector(".em-math math");
  math.innerHTML = "<mfrac><mrow><msub><mi>x</mi><mtext>x</mtext></msub></mrow>"
    + "<mrow><mtext>x</mtext></mrow></mfrac>";
  const [letter, below, full] = [...math.querySelectorAll("mi, mtext")].map((one) => one.getBoundingClientRect());
  return [(below.bottom - letter.bottom) / full.width, below.width / full.width];
})()"""


class Engine(NamedTuple):
    open: object  # (address)
    value: object  # (JavaScript expression)
    forward: object  # presses →

    def until(self, expression):
        return WebDriverWait(self, 90, 0.1).until(lambda _: self.value(f"Boolean({expression})"), expression)

    def click(self, selector):
        self.until(f"document.querySelector({selector!r})")
        self.value(f"document.querySelector({selector!r}).click()")

    def at(self, step):
        """What is on the stage once a step has come to rest."""
        self.until(f"document.querySelector('[data-drawn=\"{step}\"] [data-moving=false]')")
        return self.value(SEEN)


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this browser's tests need {names[0]} on PATH")
    return path


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for service in ("captive-portal-service", "connectivity-service"):
        options.set_preference(f"network.{service}.enabled", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    path, screen = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            display = {"DISPLAY": f":{xvfb.stdout.readline().strip()}", "GDK_BACKEND": "x11"}
            service = webdriver.WebKitGTKService(path, env={**os.environ, **display})
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            xvfb.terminate()


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def engine(request, browser):
    if request.param == "chromium":
        with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
            yield Engine(page.goto, page.evaluate, lambda: page.keyboard.press("ArrowRight"))
        return
    with {"firefox": firefox, "webkit": webkit}[request.param]() as driver:
        driver.set_window_size(1366, 860)
        yield Engine(
            driver.get,
            lambda expression: driver.execute_script(f"return {expression}"),
            lambda: webdriver.ActionChains(driver).send_keys(webdriver.Keys.ARROW_RIGHT).perform(),
        )


@pytest.mark.parametrize("page", ["rnaseq", "motif", "learn"])
def test_it_steps(engine, url, page):
    engine.open(url)  # the menu then changes the page without a new document, so no error escapes the watch
    engine.value(WATCH)
    engine.click(f"[data-testid=stTopNavLink][href$='/{page}']")
    engine.until("document.querySelector('.em-player[data-drawn]')")
    first = int(engine.value("document.querySelector('.em-scrubber').value"))
    seen = [engine.at(first)]
    if page == "learn":
        engine.click(".em-choice")
    for step in (first + 1, first + 2):
        engine.forward()
        seen.append(engine.at(step))
        assert seen[-1]["sentence"] != seen[-2]["sentence"]
        assert len(seen[-1]["shapes"]) > 5 and seen[-1]["shapes"] != seen[-2]["shapes"]
        assert not seen[-1]["blank"]
    assert [fault for fault in engine.value("faults") if not fault.startswith(NOTICE)] == []


def test_a_lab_opens_from_its_address_and_sets_subscripts_in_our_font(engine, url):
    engine.open(f"{url}/rnaseq?s={links.to_link(first_scenario('rnaseq'))}&step=3")
    engine.at(3)
    engine.until("[...document.fonts].some((font) => /EMstep Math/.test(font.family) && font.status === 'loaded')")
    drop, size = engine.value(SUBSCRIPT)
    assert drop > 0.1 and 0.6 < size < 0.9
