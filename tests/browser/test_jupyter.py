"""Two players in one notebook of a real JupyterLab, and figures that save as SVG."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

NOTEBOOK = Path(__file__).parents[2] / "docs" / "lab.ipynb"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def jupyter(tmp_path):
    shutil.copy(NOTEBOOK, tmp_path)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *flags, *offline]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/lab.ipynb?token=test"
        finally:
            server.terminate()


def test_two_players_in_one_notebook_step_apart(browser, jupyter):
    with browser.new_page(viewport={"width": 1366, "height": 4200}) as page:
        page.goto(jupyter)
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for(timeout=120_000)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.get_by_title("EMstep player")).to_have_count(2, timeout=90_000)
        reads, motifs = (page.get_by_title("EMstep player").nth(n).content_frame for n in range(2))
        for player, presses in ((reads, 3), (motifs, 2)):
            player.locator(".em-sentence").click()
            for _ in range(presses):
                page.keyboard.press("ArrowRight")
        for player, step, title in ((reads, 3, "Split and pour"), (motifs, 2, "Slide and stack")):
            expect(player.locator(f"[data-drawn='{step}'] [data-panel=mechanism]")).to_contain_text(title)
            expect(player.locator("[data-panel=hidden] .cartesianlayer")).to_be_attached()


@pytest.mark.parametrize("lab", ["rnaseq", "motif"])
def test_every_figure_saves_as_an_svg_that_needs_no_style_sheet(visit, lab):
    app = visit(reduced_motion="reduce").open(f"/{lab}").drawn().press("ArrowRight", "ArrowRight")
    panels = app.page.locator(".em-panel").all()
    assert len(panels) > 3
    for panel in panels:
        panel.hover()
        with app.page.expect_download() as saved:
            panel.get_by_role("button", name="save as SVG").click()
        assert saved.value.suggested_filename == f"{panel.get_attribute('data-panel')}.svg"
        markup = Path(saved.value.path()).read_text("utf-8")
        written = ["".join(text.itertext()) for text in ElementTree.fromstring(markup).iter(f"{SVG}text")]
        assert set(panel.locator(".em-plot text").all_text_contents()) <= set(written)
        assert "var(" not in markup and "color(" not in markup
