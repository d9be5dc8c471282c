"""A lab is one package and one registration, and the rest of EMstep knows no lab by name."""

import ast
import re
import subprocess
import sys

import pytest

from emcore import InputError
from emcore.course.exercises import TOPICS
from emcore.course.homework.sets import set_code, variants
from emcore.labs.registry import LABS, parse
from emcore.paths import ROOT
from emcore.presets import first_scenario, presets, presets_by_id

# A process of its own, because labs are registered before anything else is imported.
WITH_A_THIRD_LAB = """
import sys

from emcore.labs.registry import LABS
from tests.ui.tiny_lab.lab import LOST

others = dict(LABS)
LABS.clear()
LABS.update({LOST.name: LOST, **others})  # even in first place

from emcore import links, presets, runs
from emcore.course import exercises, lesson_payload, lessons
from emcore.course.homework import files, report, sets

assert "streamlit" not in sys.modules
scenario = presets.presets("lost")["Half of the flips are lost"].scenario
assert links.from_link(links.to_link(scenario)) == scenario
assert abs(runs.run_of(scenario).trace.params[-1] - 0.75) < 1e-5

showing = lessons.Showing(scenario=scenario.model_dump(), panels=["objective"])
assert lesson_payload.player_of(showing).steps[2].sentence == "θ is 0.625."
assert lesson_payload.lab_link(showing).href == f"lost?s={links.to_link(scenario)}"

new, *earlier = exercises.TOPICS
made = files.homework([new], 2, 7).files
assert "flips were lost" in made["sheets.html"]
assert [row["score"] for row in report.report(made["key.csv"].encode(), 7).rows] == [1, 1]
print(sets.set_code(sets.variants(earlier, 3, 7)))

from streamlit.testing.v1 import AppTest

app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
assert "How did the lost flips land?" in [header.value for header in app.header]
next(button for button in app.button if button.label == "Watch EM fill them in").click().run()
assert not app.exception and not app.error, app.exception
assert (app.title[0].value, app.number_input[0].value, app.selectbox[0].value) == ("Lost flips", 4, "half-lost")
"""


def test_a_third_lab_needs_only_its_registration_and_changes_no_homework():
    done = subprocess.run([sys.executable, "-c", WITH_A_THIRD_LAB], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == set_code(variants(list(TOPICS), 3, 7))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def sources(*patterns):
    return {path.relative_to(ROOT).as_posix(): path for pattern in patterns for path in ROOT.glob(pattern)}


def test_only_the_registry_imports_from_a_labs_package():
    crossings = [
        (file, name)
        for file, path in sources("app.py", "pages/*.py", "emcore/**/*.py").items()
        for name in imports_of(path)
        for lab in LABS
        if f"{name}.".startswith(f"emcore.labs.{lab}.") and not file.startswith(f"emcore/labs/{lab}/")
    ]
    assert {file for file, _ in crossings} == {"emcore/labs/registry.py"}
    assert all(re.fullmatch(r"emcore\.labs\.\w+\.lab\.\w+", name) for _, name in crossings)


def test_the_shared_code_names_no_lab_and_imports_no_model():
    shared = sources("app.py", "pages/*.py", "emcore/course/**/*.py", "emcore/ui/**/*.py")
    shared |= sources(*(f"emcore/{name}.py" for name in ("runs", "links", "presets", "scenario", "labs/protocol")))
    del shared["emcore/ui/pages/paper.py"]  # the paper is about motifs
    for file, path in shared.items():
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        assert not {node.value for node in nodes if isinstance(node, ast.Constant)} & set(LABS), file
        assert not [name for name in imports_of(path) if set(name.split(".")) & set(LABS)], file


def test_ids_are_not_shared():
    assert len(TOPICS) == sum(len(lab.topics) for lab in LABS.values())
    for name, lab in LABS.items():
        assert len(presets_by_id(lab)) == len(presets(name))
        assert (lab.page is None) != (lab.onward is None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lab": "coins"}, "Its “lab” must be one of these: rnaseq, motif."),
        ({"data": {"kind": "dice"}}, "Its “kind” must be one of these: planted, letters, example."),
        ({"data": {}}, "It needs a “kind”."),
        ({"start": 3}, "It must be a group of named fields."),
    ],
)
def test_a_wrong_lab_or_kind_gets_plain_words(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse(first_scenario("motif").model_dump() | change)
