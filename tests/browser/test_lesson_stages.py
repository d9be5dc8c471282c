"""A built-in lesson's stage shows nothing that has not been introduced, and every figure that the lesson quotes.

The script writes many of the stage's symbols and numbers, so these tests read them off the screen.
"""

import re
import unicodedata
from typing import NamedTuple

import pytest

from emcore.course import glossary, prose, site
from emcore.course.lesson_payload import questions_of
from emcore.course.lessons import course

LESSONS = dict(list(course().lessons.items())[:14])
QUESTIONS = [(slug, i) for slug, lesson in LESSONS.items() for i in range(len(lesson.questions))]
STEPS_READ = 7  # of each run, from where it waits; then its last
# The words with which a text introduces each panel.
PANELS = {
    "Split and count": "piles",
    "θ so far": r"curves of \$\\theta",
    "Split and pour": r"\*\*trough",
    "α: reads": r"curves follow each \$\\alpha",
    "ρ: molecules": "curves follow the two levels",
    "The climb": "solid curve",
    "log L": "curve follows log L",
    "Slide and stack": r"\*\*PWM",
    "Hold out and draw": r"\*\*Hold out",
    "Score": "curve follows the score",
    "Logo": r"\*\*logo",
    "Z in every sequence": r"\*\*map",
    "Objective": r"\*\*objective",
}
FIGURE = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?%?|\b[ACGT]{5,}\b")
ON_SCREEN = """player => {
  const seen = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest(".em-covered");
  const texts = [], walker = document.createTreeWalker(player, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const holder = walker.currentNode.parentElement;
    if (seen(holder) && !holder.closest(".xtick, .ytick, [data-shape^=column]")) texts.push(walker.currentNode.data);
  }
  const panels = [...player.querySelectorAll(".em-panel")].filter(seen);
  return [texts.join(" | "), Object.fromEntries(panels.map((one) =>
    [one.querySelector("strong").textContent, [one.dataset.panel, one.offsetWidth * one.offsetHeight]]))];
}"""


class Sight(NamedTuple):
    explained: bool  # whether the explanation is in view, or is needed to get here
    text: str
    panels: dict  # each title's ID and area


def sights_of(page, question):
    page.wait_for_selector("[data-drawn]")

    def look(explained):
        return Sight(explained, *page.locator(".em-player").evaluate(ON_SCREEN))

    sights = [look(False)]
    page.locator(".em-choice").first.click()
    for run in question.runs:
        if run.label:
            page.get_by_role("button", name=run.label, exact=True).click()
        last = len(run.player.steps) - 1
        for step in [*range(run.step, min(run.step + STEPS_READ, last)), last]:
            if last:
                page.get_by_role("slider", name="Step").fill(str(step))
            page.wait_for_selector(f'[data-drawn="{step}"]')
            is_uncovered = run.covered and step == run.until
            sights.append(look(bool(is_uncovered) or step > (run.until or run.step)))
    return sights


@pytest.fixture(scope="module")
def stages(browser, tmp_path_factory):
    """What is on the stage of each question, as a learner steps through its runs."""
    folder = site.export(tmp_path_factory.mktemp("site")).home.parent
    found = {}
    with browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce") as context:
        page = context.new_page()
        for slug, i in QUESTIONS:
            if i:
                page.get_by_role("button", name="Next question").click()
            else:
                page.goto((folder / site.PAGE.format(slug)).as_uri())
            found[slug, i] = sights_of(page, questions_of(LESSONS[slug])[i])
    return found


def read_before(slug, i, explained):
    """The course's Markdown, as far as a question's set-up or its explanation."""
    texts = [text for lesson, n in QUESTIONS[: QUESTIONS.index((slug, i)) + 1] for text in LESSONS[lesson].texts[n]]
    return " ".join(" ".join(texts if explained else texts[:-1]).split())


def letter_of(symbol):
    if symbol == r"\tilde{l}":
        return "l"
    return unicodedata.normalize("NFKC", re.sub("<.*?>", "", prose.line(f"${symbol}$")))


@pytest.mark.parametrize(("slug", "i"), QUESTIONS)
def test_nothing_is_shown_before_it_is_introduced(stages, slug, i):
    known_letters = {letter_of(symbol) for term in glossary.terms() for symbol in term.symbols}
    for explained, text, panels in stages[slug, i]:
        read = read_before(slug, i, explained)
        bold, formulas = " | ".join(re.findall(r"\*\*(.+?)\*\*", read)), " ".join(re.findall(r"\$+(.+?)\$+", read))
        assert set(re.findall("[Α-ω]", text)) <= known_letters
        for term in glossary.terms():
            pattern = "|".join(map(glossary.pattern_of, term.words))
            assert not re.search(pattern, text) or re.search(pattern, bold), term.words
            for symbol in term.symbols:
                if re.search(rf"(?<![\w'])(?<!log ){letter_of(symbol)}(?!\w)", text):
                    assert symbol in glossary.PIECE.findall(formulas), symbol
        for title in panels:
            assert re.search(PANELS[title], read), title


@pytest.mark.parametrize(("slug", "i"), QUESTIONS)
def test_the_mechanism_is_the_largest_panel(stages, slug, i):
    for sight in stages[slug, i]:
        assert max(sight.panels.values(), key=lambda panel: panel[1])[0] == "mechanism"


def value_of(figure):
    return float(figure.rstrip("%").replace(",", "")) / (100 if "%" in figure else 1)


def is_among(figure, shown):
    """A number may be quoted with fewer digits than the stage gives it."""
    if figure.isalpha():
        return figure in shown
    digits = len(figure.rstrip("%").partition(".")[2]) + 2 * ("%" in figure)
    room = 0.5 * 10**-digits if digits else 0
    return any(abs(value_of(one) - value_of(figure)) <= room for one in shown if not one.isalpha())


@pytest.mark.parametrize(("slug", "i"), QUESTIONS)
def test_every_quoted_figure_is_on_the_stage(stages, slug, i):
    """Small whole numbers are left to be counted. A sentence that the lesson wrote itself is no proof."""
    question, stage = LESSONS[slug].questions[i], " | ".join(sight.text for sight in stages[slug, i])
    own = [sentence for run in question.runs for _, sentence in run.sentences]
    for sentence in own:
        stage = stage.replace(sentence, "")
    sizes = [getattr(getattr(run.scenario, "data", None), name, "") for run in question.runs for name in ("t", "n")]
    shown = FIGURE.findall(" | ".join([stage, *(run.label for run in question.runs), *map(str, sizes)]))
    right = next(choice for choice in question.choices if choice.right)
    quoted = FIGURE.findall(
        " ".join([*LESSONS[slug].texts[i], question.ask, question.watch, right.text, right.why, *own])
    )
    quoted = [figure for figure in quoted if not (figure.isdecimal() and int(figure) <= 15)]
    assert [figure for figure in quoted if not is_among(figure, shown)] == []
