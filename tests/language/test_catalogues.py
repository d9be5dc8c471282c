"""Every language has every message, none that is out of date, and the same fields and figures as the English."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import emcore
from emcore import language, motif
from emcore.course import lessons
from emcore.errors import listed
from emcore.language import extraction
from emcore.language.extraction import forms
from emcore.server import parcels, pool

OTHERS = language.offered()[1:]
UPDATE = "Run `python -m emcore.language CODE`, and translate what it adds."
FIELD, FORMULA = re.compile(r"\{[^{}]*\}"), re.compile(r"\$\$.*?\$\$|\$.*?\$", re.DOTALL)
FIGURE = re.compile(r"\d+\.\d+|(?<![A-Za-z])[ACGT]{5,}(?![A-Za-z])")


@pytest.fixture(scope="module")
def templates():
    return extraction.templates()


def messages(catalogue):
    return {(one.context, one.id): one for one in catalogue if one.id}


def pairs(code, name):
    """Each English message's general form, with each form of its translation."""
    found = messages(language.catalogue(code, name)).values()
    return [(forms(one.id)[-1], said) for one in found for said in forms(one.string) if said]


def missing_and_stale(template, catalogue):
    """A lesson with no translation at all is a teacher's own, in one language, and lacks nothing."""
    wanted, known = messages(template), messages(catalogue)
    translated = {key for key, one in known.items() if all(forms(one.string)) and not one.fuzzy}
    teachers = lessons.course().lessons.keys() - {context for context, _ in translated}
    return {key for key in wanted.keys() - translated if key[0] not in teachers}, known.keys() - wanted.keys()


@pytest.mark.parametrize("code", OTHERS)
@pytest.mark.parametrize("name", ["messages.po", "player.po", "course.po"])
def test_no_translation_is_missing_or_stale(templates, code, name):
    missing, stale = missing_and_stale(templates[name], language.catalogue(code, name))
    assert missing == set(), UPDATE
    assert stale == set(), UPDATE


def test_a_teachers_lesson_needs_no_translation_but_an_edited_one_does(tmp_path, monkeypatch):
    for path in lessons.FOLDER.glob("*.md"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.setattr(lessons, "FOLDER", tmp_path)
    edited = (tmp_path / "01-coins.md").read_text("utf-8").replace("title: Two coins", "title: Coins")
    for name in ("01-coins.md", "99-mine.md"):
        (tmp_path / name).write_text(edited, "utf-8")
    faults = missing_and_stale(extraction.templates()["course.po"], language.catalogue("zh", "course*.po"))
    assert [{key for key in keys if key[0] in ("coins", "mine")} for keys in faults] == [
        {("coins", "Coins")},
        {("coins", "Two coins")},
    ]


@pytest.mark.parametrize("code", OTHERS)
def test_a_translation_has_the_fields_of_its_message(code):
    every = [*pairs(code, "messages.po"), *pairs(code, "player.po")]
    assert [pair for pair in every if set(FIELD.findall(pair[0])) != set(FIELD.findall(pair[1]))] == []


@pytest.mark.parametrize("code", OTHERS)
def test_the_course_quotes_the_same_figures_and_formulas(code):
    def facts(text):
        formulas = (re.sub(r"\\text\{.*?\}|\s", "", formula) for formula in FORMULA.findall(text))
        return Counter(FIGURE.findall(text)), set(formulas)

    assert [pair for pair in pairs(code, "course.po") if facts(pair[0]) != facts(pair[1])] == []


def refusal():
    with pytest.raises(emcore.InputError) as raised:
        motif.plant(5, 10, 20, 0, seed=1)
    return str(raised.value)


def test_python_speaks_english_unless_asked():
    english = refusal()
    with emcore.speaking("zh"), ThreadPoolExecutor() as threads:
        chinese = refusal()
        assert threads.submit(refusal).result() == english
        assert threads.submit(language.bound(refusal)).result() == chinese
    assert refusal() == english and re.search("[a-z]{3}", english) and not re.search("[a-z]{3}", chinese)
    with pytest.raises(emcore.InputError, match="no language “xx”"), emcore.speaking("xx"):
        pass


def test_one_call_in_two_languages_is_two_jobs():
    def answer(code):
        with emcore.speaking(code), pool.watching(parcels.digest(language.tr, "Home"), language.tr, "Home") as job:
            while not job.finished:
                job.wait(0.1)
            return job.value(0)

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(answer, ["en", "zh"])) == ["Home", "首页"]


def test_another_language_is_files_only(tmp_path, monkeypatch):
    (tmp_path / "de_AT").mkdir()
    (tmp_path / "de_AT" / "messages.po").write_text('msgid "Home"\nmsgstr "Start"\n')
    monkeypatch.setattr(language, "FOLDER", tmp_path)
    monkeypatch.setattr(language, "offered", language.offered.__wrapped__)
    with language.speaking(language.closest(["de-AT"])):
        assert [language.tr("Home"), language.tr("Learn")] == ["Start", "Learn"]


def test_chinese_has_a_space_beside_latin_letters_and_none_beside_its_own():
    with emcore.speaking("zh"):
        assert [listed(names, 2) for names in ("AB", ["OOPS", "单链"], "ABCD")] == [
            "A 和 B",
            "OOPS 和单链",
            "A、B 和另外 2 个",
        ]
