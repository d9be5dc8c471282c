"""A teacher's text stays as typed, and what plain YAML read rightly is read the same."""

import pytest
import yaml

from emcore import InputError
from emcore.course import lesson_yaml, lessons
from emcore.course.lesson_payload import questions_of

LESSON = """---
title: TITLE
summary: A line.
questions:
  - ask: Which?
    choices:
      - CHOICE
      - {text: other, why: Right., right: yes}
    watch: Step.
    runs:
      - scenario:
          lab: rnaseq
          data: {kind: matrix, names: [NAME, B], lengths: [149, 149], read_length: 50,
                 reads: [1, 2], fits: [10, 01], counts: [3, 1]}
---
# Setup
# Explanation
"""


def lesson(choice="{text: a, why: b}", title="Title", name="A", above=""):
    text = above + LESSON.replace("CHOICE", choice).replace("TITLE", title).replace("NAME", name)
    return lessons.parse("mine.md", text.encode())


@pytest.mark.parametrize(
    "text", ["3:1", "0.50", "010", "1e3", "1_000", "0x1F", ".inf", "Yes", "No", "off", "null", "~", "=", "2026-13-45"]
)
def test_what_looks_like_another_type_stays_text(text):
    for choice in (f"{{text: {text}, why: {text}}}", f"text: {text}\n        why: {text}"):
        made = lesson(choice, text, text)
        first, data = made.questions[0].choices[0], made.questions[0].runs[0].scenario.data
        assert made.title == first.text == first.why == data.names[0] == text
        assert data.fits == ("10", "01")


COMMANDS = "alpha beta theta rho lambda nu ne to xi pi mu sum epsilon varepsilon Lambda Pi times top rightarrow nabla"


@pytest.mark.parametrize(
    "latex",
    [
        *(f"$\\{name}$" for name in COMMANDS.split()),
        r"So $\frac{\alpha_{A}}{\tilde{l}}$, or $\text{a}\,\%\ \{x\}$ for \$5",
        r"$\left(\underbrace{a}\right)$",
        r"$\begin{matrix} a \\ b \end{matrix}$",
    ],
)
def test_latex_stays_as_typed_in_any_quotes(latex):
    for written in (latex, f"'{latex}'", f'"{latex}"', '"{}"'.format(latex.replace("\\", "\\\\"))):
        made = lesson(f"{{text: {written}, why: b}}", written)
        assert made.title == made.questions[0].choices[0].text == latex
    assert "<math" in questions_of(made)[0].choices[0].text


@pytest.mark.parametrize("why", ["No, that is the start.", "A, B, and C, right?", "1,000 reads, so 3:1", "Yes,no"])
def test_a_comma_stays_in_its_text(why):
    for choice in (f"{{text: a, why: {why}}}", f"{{why: {why}, text: a, right: no,}}"):
        assert lesson(choice).questions[0].choices[0].why == why


@pytest.mark.parametrize(
    "text",
    [
        r'ask: "$\\alpha$ is \"it\"\nand\tso \u03b1, $\u03b2$, \x41\ \_\/"',
        r'ask: "$$\nx = 1\n$$ costs $5\nor $6\ne.g."',
        'ask: "$a + \\\n  b$"',
        "a: {text: one\n  two\n\n  three, # a comment\n  why: b # another\n  , 'right': yes}",
        "a: &a {label: x, until: null}\nb: {<<: *a, cell: null, right: yes}\nc: {text: &t y, why: *t, <<: *a}",
        *(lessons.FRONT.match(path.read_text("utf-8"))[1] for path in sorted(lessons.FOLDER.glob("*.md"))[:12]),
    ],
    ids=lambda text: text[:24],
)
def test_what_plain_yaml_read_rightly_is_the_same(text):
    assert lesson_yaml.load(text) == yaml.safe_load(text)


def test_an_alias_is_text_only_where_text_belongs():
    assert lesson_yaml.load("label: &n 2\nuntil: *n") == {"label": "2", "until": 2}


@pytest.mark.parametrize(
    "choice",
    [
        "{text: a, why: No, because: it is}",
        "{text: [0, 1], why: b}",
        "{text: a, why: b, rihgt: true}",
        '{text: "a", b, why: c}',
        "{text: *bold*, why: b}",
        "{text: a, why: $x_{A$ {}",
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(choice):
    for above, line in (("", 7), ("\n\n", 9)):
        with pytest.raises(InputError, match=rf"line {line}\b") as refusal:
            lesson(choice, above=above)
        assert "in quotes" in str(refusal.value)
