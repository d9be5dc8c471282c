"""Lesson files as teachers write them, and the static site."""

import base64
import gzip
import re

import orjson
import pytest

from emcore import InputError, links
from emcore.course import glossary, lessons, prose, site
from emcore.course.lesson_payload import neighbours, questions_of
from emcore.paths import ROOT
from emcore.presets import presets

# The example in the teachers' guide.
GOOD = re.search(r"```markdown\n(.*?)```", (ROOT / "docs" / "lessons.md").read_text("utf-8"), re.DOTALL)[1]
SCENARIO = re.search(r"scenario:.*?(?=\n +until)", GOOD, re.DOTALL)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "FOLDER", tmp_path / "lessons")
    lessons.FOLDER.mkdir()
    (lessons.FOLDER / "01-good.md").write_text(GOOD, "utf-8")
    return lessons.FOLDER


def payload_in(page):
    packed = re.search(r'data-emstep="([^"]+)"', page.read_text("utf-8"))[1]
    return orjson.loads(gzip.decompress(base64.b64decode(packed)))


def test_a_lesson_saved_on_windows_reads_the_same(folder):
    (folder / "02-My Lesson.md").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-16"))
    found = lessons.course()
    assert list(found.lessons) == ["good", "my-lesson"] and not found.problems
    assert found.lessons["good"].texts == found.lessons["my-lesson"].texts
    assert [neighbours(found, slug)[0][:2] for slug in found.lessons] == [("Next", "my-lesson"), ("Previous", "good")]


def test_a_lab_address_is_a_scenario(folder):
    scenario = next(iter(presets("motif").values())).scenario
    address = f"scenario: http://localhost:8501/motif?s={links.to_link(scenario)}&step=3"
    (folder / "01-good.md").write_text(GOOD.replace(SCENARIO, address), "utf-8")
    assert lessons.course().lessons["good"].questions[0].runs[0].scenario == scenario


def test_an_edited_file_is_read_again(folder):
    before = lessons.course().lessons["good"].title
    (folder / "01-good.md").write_text(GOOD.replace(before, "Another title"), "utf-8")
    assert lessons.course().lessons["good"].title == "Another title"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("---\n", "", "between two lines of ---"),
        ("title: ", "title: a: ", "YAML is broken near line 2"),
        ("title:", "titel:", "At title: Field required"),
        ("right: true", "right: false", "questions > 1 > choices: Mark exactly one"),
        ("# Explanation", "# Why", "“# Explanation”"),
        ("until: 2", "until: null", "needs an “until”"),
        ("until: 2", "until: 9999", "at most this run's last step"),
        ("until: 2", "panels: [hidden logo]", "no panel “logo”"),
        ("until: 2", "panels: [hidden rho, rho hidden]", "rectangle"),
        ("until: 2", "panels: [hidden rho, rho]", "same number"),
        ("until: 2", "cell: lam", "no formula"),
        ("until: 2", "e_step_cell: lam", "no formula"),
        ("until: 2", "covered: [logo]", "which this run does not show"),
        ("until: 2", "without: [sentence]", "runs > 1 > without"),
        ("until: 2", "sentences: {99: Late.}", "names step 99"),
        ("until: 2", "until: 2\n        step: 2", "must be after step 2"),
        ("read_length: 50", "read_length: 5000", "longer than transcript"),
        (SCENARIO, "scenario: http://localhost:8501/motif?s=cut", "cut off"),
        (
            SCENARIO,
            "scenario: {lab: coins, heads: [5], flips: 9, start: [.4, .5]}\n        view: climb",
            "“climb” needs",
        ),
        ("# Setup\n", "# Setup\n\n$x^$ ", "not valid LaTeX"),
    ],
)
def test_a_faulty_lesson_is_named_and_the_others_go_on(folder, tmp_path, old, new, message):
    assert old in GOOD
    (folder / "02-bad.md").write_text(GOOD.replace(old, new, 1), "utf-8")
    [problem] = site.export(tmp_path / "site").problems
    assert "02-bad.md" in problem and message in problem
    assert [page.name for page in (tmp_path / "site").glob("lesson-*")] == ["lesson-good.html"]
    assert not payload_in(tmp_path / "site" / "lesson-good.html")["beside"]


def test_two_files_cannot_share_an_address(folder):
    (folder / "02-good.md").write_text(GOOD, "utf-8")
    assert "same name as 01-good.md" in lessons.course().problems[0]


@pytest.mark.parametrize("text", ["<script>x</script>", r"$\text{<script>x</script>}$", "$$a<script>$$"])
def test_markup_in_a_lesson_stays_text(text):
    assert "<script" not in prose.blocks(text)


def test_each_built_in_lesson_draws_and_its_terms_are_in_the_glossary():
    for lesson in lessons.course().lessons.values():
        for question in questions_of(lesson):
            assert "$" not in question.setup + question.explanation + question.ask + question.watch
    assert all(f"<strong>{term}</strong>" in glossary.glossary() for term in ("PWM", "E-step", "TPM", "ZOOPS"))


def test_a_run_can_leave_things_out_and_speak_for_itself(folder):
    fields = "\n        ".join(["without: [formula]", "sentences: {0: Look., end: Done.}", "e_step_cell: 'lam:1:1'"])
    (folder / "01-good.md").write_text(GOOD.replace("until: 2", fields), "utf-8")
    [run] = questions_of(lessons.course().lessons["good"])[0].runs
    steps = run.player.steps
    assert run.without == ("formula",) and (steps[0].sentence, steps[-1].sentence) == ("Look.", "Done.")
    assert [step.cell.split(":")[0] for step in steps[:3]] == ["lam", "lam", "share"] and steps[1].cell == "lam:1:1"


def test_the_first_release_s_lesson_files_draw():
    for lesson in lessons.course(ROOT / "tests" / "stored" / "lessons").lessons.values():
        assert all(run.player.panels for question in questions_of(lesson) for run in question.runs)


def explained(markdown):
    """The first words of the glossary's lines that a text points to, and whether Tab stops at each."""
    spans = re.findall(r'data-terms="([\d ]+)"( tabindex)?', prose.blocks(markdown, glossary.Marker()))
    names = [[*term.words, *term.symbols][0] for term in glossary.terms()]
    return [(" ".join(names[int(n)] for n in places.split()), bool(stop)) for places, stop in spans]


def test_terms_are_marked_wherever_they_stand():
    assert explained("**Reads** and a read, in a lower\tbound") == [
        ("Read", True),
        ("Read", False),
        ("Lower bound", True),
    ]
    assert explained(r"$\alpha_A / \tilde{l}$, $\text{Z}$, $l$") == [("Effective length \\alpha", True)]
    assert explained("oops, ready, `EM` and [EM](https://example.org)") == []
    assert "<b>" not in prose.blocks("EM <b> & read", glossary.Marker())


def test_every_row_of_the_glossary_can_be_pointed_at():
    assert len(glossary.terms()) == glossary.glossary().count("<td>") / 2
    for term in glossary.terms():
        for name in [*term.words, *(f"${symbol}$" for symbol in term.symbols)]:
            assert explained(name) == [([*term.words, *term.symbols][0], True)]


def test_the_site_links_to_the_labs_or_offers_files(folder, tmp_path):
    scenario = lessons.course().lessons["good"].questions[0].runs[0].scenario
    page = site.export(tmp_path / "site").home.with_name("lesson-good.html")
    assert links.from_file(base64.b64decode(payload_in(page)["labs"][0][0]["href"].split(",")[1]))[0] == scenario
    site.export(tmp_path / "site", "https://example.org/em/")
    assert payload_in(page)["labs"][0][0]["href"] == f"https://example.org/em/rnaseq?s={links.to_link(scenario)}"
    with pytest.raises(InputError, match="http"):
        site.export(tmp_path / "site", "example.org")


def test_an_export_touches_only_its_own_files(folder, tmp_path):
    target = tmp_path / "site"
    target.mkdir()
    for name in ("notes.txt", "index.html"):
        (target / name).write_text("mine")
    with pytest.raises(InputError, match=r"already has index\.html"):
        site.export(target)
    assert {path.read_text() for path in target.iterdir()} == {"mine"}
    (target / "index.html").rename(target / "lesson-mine.html")
    site.export(target)
    (folder / "01-good.md").rename(folder / "01-renamed.md")
    site.export(target)
    assert {page.name for page in target.glob("lesson-*")} == {"lesson-renamed.html", "lesson-mine.html"}
    assert (target / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match="cannot be written"):
        site.export(target / "notes.txt")
