"""The manual's examples run, and its links lead somewhere."""

import re
from collections import defaultdict
from inspect import signature
from pathlib import Path

import pytest

from emcore import motif, rnaseq

ROOT = Path(__file__).parents[1]
FUNCTIONS = defaultdict(list, from_matrix=[rnaseq.Problem.from_matrix])
for package in (motif, rnaseq):
    for name in package.__all__:
        FUNCTIONS[name].append(getattr(package, name))


def read(page):
    return " ".join((ROOT / "docs" / page).read_text("utf-8").split())


@pytest.mark.parametrize("name", ["python.md", "architecture.md"])
def test_the_examples_run(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.DOTALL)
    assert any("assert" in block for block in blocks)
    exec("\n".join(blocks), {"__name__": "builtins"})


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["python.md", "search.md", "quantification.md"])
def test_a_documented_call_takes_the_keywords_shown(page):
    calls = re.findall(r"`(?:motif\.|rnaseq\.|Problem\.)?(\w+)\((\w+(?:=[^,)]+)?(?:, \w+(?:=[^,)]+)?)*)\)`", read(page))
    known = [(name, shown) for name, shown in calls if name in FUNCTIONS]
    assert known
    for name, shown in known:
        keywords = {part.partition("=")[0] for part in shown.split(", ")}
        assert any(keywords <= set(signature(function).parameters) for function in FUNCTIONS[name]), name
