"""The player's scripts as single files, and pages that need no server."""

import base64
import html
from functools import cache
from importlib.resources import files

from emcore import language
from emcore.paths import ASSETS
from emcore.player.payload import packed_bytes, to_json


def _joined(suffix: str) -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted((ASSETS / "player").glob(f"*.{suffix}")))


def _font_face() -> str:
    """The maths font as a rule that needs no other file. Its licence must go wherever it does."""
    font = base64.b64encode((ASSETS / "fonts" / "math.woff2").read_bytes()).decode()
    licence = (ASSETS / "fonts" / "OFL.txt").read_text("utf-8")
    return f'/* {licence} */\n@font-face {{ font-family: "EMstep Math"; src: url(data:font/woff2;base64,{font}); }}\n'


@cache
def bundle() -> dict[str, str]:
    """The files that a page with a player loads, by name."""
    return {
        "player.css": _font_face() + _joined("css"),
        "player.js": f'(() => {{\n"use strict";\n{_joined("js")}}})();\n',
        "plotly.js": (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    }


@cache
def _packed_plotly() -> str:
    """Under half of its size, which matters in a notebook: every player there holds a copy."""
    return packed_bytes(bundle()["plotly.js"].encode(), level=6)


def holder(packed: str, step: int = 0, cell: str = "") -> str:
    """An element that `page` turns into the view of a packed payload."""
    return f'<div data-emstep="{packed}" data-step="{step}" data-cell="{html.escape(cell)}"></div>'


def page(title: str, body: str, inline: bool = True) -> str:
    """A whole HTML page around trusted markup. Unless `inline`, the files of `bundle` must lie beside it.

    A page with no title is for a frame inside another page.
    """
    words = to_json(language.script_words()).decode().replace("<", "\\u003c")
    heading = f"<h1>{html.escape(title)}</h1>" if title else ""
    if inline:
        style = f"<style>{bundle()['player.css']}</style>"
        plotly = f'<script id="em-plotly" type="text/plain">{_packed_plotly()}</script>'
        scripts = f"{plotly}<script>{bundle()['player.js']}</script>"
    else:
        style = '<link rel="stylesheet" href="player.css">'
        scripts = '<script src="player.js"></script>'  # which fetches plotly.js if a panel needs it
    return f"""<!doctype html>
<html lang="{language.current()}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(f"{title} · EMstep" if title else "EMstep")}</title>
{style}
</head>
<body class="em-static emstep">
<main>
{heading}
{body}
</main>
{scripts}
<script>Object.assign(EMstep.translations, {words}); EMstep.mountAll()</script>
</body>
</html>
"""
