"""A running app and a Chromium page on it. Every page is watched for script errors and for requests to other hosts."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from emcore import links

ROOT = Path(__file__).parents[2]
expect.set_options(timeout=30_000)


@contextmanager
def serving(*flags, command=(sys.executable, "-m", "streamlit", "run", "app.py"), base="", cwd=ROOT, port=None):
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}{base}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    server = subprocess.Popen([*command, f"--server.port={port}", "--server.headless=true", *flags], cwd=cwd)
    try:
        for _ in range(600):
            assert server.poll() is None, "the server did not start"
            try:
                direct.open(f"{url}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.1)
        yield url
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="session")
def url(browser):
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        launched = playwright.chromium.launch(executable_path=path, args=flags)
        yield launched
        launched.close()


class App:
    """A page, with the few actions that most tests need."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.scrubber = page.get_by_role("slider", name="Step", exact=True)
        self.sentence = page.locator(".em-sentence")
        self.formula = page.locator(".em-formula")

    def open(self, path):
        self.page.goto(self.url + path)
        expect(self.page.locator("h1").first).to_be_visible()
        return self.settle()

    def settle(self):
        """Wait until the server has answered."""
        self.page.wait_for_timeout(300)
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_be_attached(timeout=90_000)
        self.page.wait_for_timeout(200)
        expect(self.page.locator(":is(.emstep-root, .em-panel)[aria-busy=true], [data-stale=true]")).to_have_count(0)
        return self

    def drawn(self, step=None):
        expect(self.page.locator("[data-drawn]" if step is None else f'[data-drawn="{step}"]')).to_be_visible()
        return self

    def reaches(self, step):
        """Wait until a player that is playing has come this far."""
        self.page.wait_for_function("step => document.querySelector('[data-drawn]')?.dataset.drawn >= step", arg=step)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.drawn(self.scrubber.input_value())

    def click(self, text):
        self.page.get_by_text(text, exact=True).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.scroll_into_view_if_needed()  # first, because scrolling closes an open list
        self.page.wait_for_timeout(150)
        box.click()
        self.page.get_by_role("option", name=option).click()
        return self.settle()

    def fill(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.blur()
        return self.settle()

    def scenario(self):
        """The scenario in the address."""
        return links.from_link(re.search(r"[?&]s=([^&]+)", self.settle().page.url)[1])

    def table_cell(self, table, row, column):
        """Click a cell of a sidebar table. Those are canvases, so this goes by position."""
        canvas = self.page.get_by_test_id("stSidebar").locator("canvas[data-testid=data-grid-canvas]").nth(table)
        canvas.scroll_into_view_if_needed()
        box = canvas.bounding_box()
        self.page.mouse.click(box["x"] + column, box["y"] + 33 + 28 * (row + 0.5), delay=60)
        return self.settle()

    def reload(self):
        self.settle().page.reload()
        expect(self.page.locator("h1").first).to_be_visible()
        return self.settle()

    def download(self, label):
        """The file that a button in a lab's menu gives."""
        if not self.page.get_by_role("button", name=label).is_visible():
            self.click("Save or open")
        with self.page.expect_download() as saved:
            self.page.get_by_role("button", name=label).click()
        return Path(saved.value.path())


@pytest.fixture
def visit(browser, url):
    """Makes Apps, each a user of their own. Its keywords are those of Playwright's new_context."""
    contexts, faults = [], []

    def elsewhere(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            faults.append(request.url)

    def new(address=url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", elsewhere)
        return App(page, address)

    yield new
    crashes = sum(page.get_by_test_id("stException").count() for context in contexts for page in context.pages)
    for context in contexts:
        context.close()
    assert not faults
    assert not crashes


@pytest.fixture
def app(visit):
    return visit()
