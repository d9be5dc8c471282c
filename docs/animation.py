"""Make the README's animation from the labs' own stages: `python docs/animation.py`. It needs chromium on PATH."""

import io
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from emcore.labs.registry import LABS
from emcore.player import offline
from emcore.presets import presets_by_id
from emcore.runs import packed_stage

SCENES = ("rnaseq", "three-isoforms", 4), ("motif", "small-planted", 2)  # the lab, its example, and half-steps to show
FRAME, PAUSE = 90, 1100  # milliseconds: a frame of motion, and the rest after a step
# The player's clock moves only when it is told to, so the frames are the same on any machine.
CLOCK = "window.clock = 0; performance.now = () => window.clock"
TICK = "(by) => { window.clock += by; return new Promise(requestAnimationFrame) }"
MECHANISM_ALONE = """
h1, .em-controls > :not(.em-label), .em-formula, .em-notes, .em-panel:not([data-panel=mechanism]),
.em-panel > header :is(button, select) { display: none !important; }
body.em-static { font-family: Lato, Helvetica, Arial, sans-serif; }
.em-player { height: calc(100vh - 1.6em); min-height: 0; }
.em-stage { grid-template: "mechanism" 1fr / 1fr; }
"""


def _frames(page: Page, lab: str, example: str, steps: int) -> Iterator[tuple[bytes, int]]:
    """The pictures of one example's first steps, each with the milliseconds that it stays."""
    _, packed = packed_stage(presets_by_id(LABS[lab])[example].scenario)
    page.set_content(offline.page(lab, f"<style>{MECHANISM_ALONE}</style>{offline.holder(packed)}"))
    page.evaluate(CLOCK)
    page.wait_for_selector("[data-panel=mechanism][data-moving]")
    page.evaluate(TICK, 60_000)
    yield page.screenshot(), PAUSE
    for step in range(1, steps + 1):
        page.keyboard.press("ArrowRight")
        page.wait_for_selector("[data-panel=mechanism][data-moving=true]")
        moving = True
        while moving:
            page.evaluate(TICK, FRAME)
            moving = page.locator("[data-moving=true]").count() > 0
            yield page.screenshot(), FRAME if moving else PAUSE * (1 + (step == steps))


def main() -> None:
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("mechanism.webp")
    frames: list[tuple[bytes, int]] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for scene in SCENES:
            frames += _frames(browser.new_page(viewport={"width": 860, "height": 520}), *scene)
    first, *rest = (Image.open(io.BytesIO(picture)).convert("RGB") for picture, _ in frames)
    stays = [stay for _, stay in frames]
    first.save(target, save_all=True, append_images=rest, duration=stays, loop=0, quality=55, minimize_size=True)
    print(f"{target}: {len(frames)} frames, {target.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
