"""A language changes the lab's words, and neither its data nor what it can read."""

import re
from pathlib import Path

import pytest

from emcore import InputError, rnaseq, runs, speaking
from emcore.labs.rnaseq import uploads
from emcore.labs.rnaseq.lab import RNASEQ
from emcore.labs.rnaseq.scenario import RnaSeqScenario
from emcore.labs.rnaseq.views import trust, why
from emcore.presets import presets_by_id
from emcore.rnaseq.io import tool_reasons

HOXC = Path(__file__).parents[2] / "rnaseq" / "hoxc"
ENGLISH_WORD = re.compile(r"(?<![\w.-])(?!log|salmon|kallisto|quant)[a-z]{3,}", re.ASCII)


def files_of(run):
    return {path.name: path.read_bytes() for path in (HOXC / run).rglob("*") if path.is_file()}


def first_group(files):
    whole = uploads.load("run", files, None, lambda _: None)
    return whole.group(whole.matches("")[0])


@pytest.mark.parametrize("run", ["salmon_default", "salmon_plain", "kallisto_bus"])
def test_a_group_is_stored_alike_in_both_languages_and_explained_in_the_readers(run):
    group = first_group(files_of(run))
    assert tool_reasons.translated(group.tool.reason) == group.tool.reason
    with speaking("zh"):
        assert first_group(files_of(run)) == group
        footnote = trust.trust(runs.run_of(RnaSeqScenario(data=group))).footnotes[-1]
    assert group.tool.name in footnote and not ENGLISH_WORD.search(footnote)


def test_a_translated_reason_keeps_its_figures_and_any_other_sentence():
    reason = tool_reasons.DROPS_READS.format(theirs="9,109", ours="9,268")
    with speaking("zh"):
        said = tool_reasons.translated(f"{reason} My {{own}} note.")
    assert "合计 9,109 条读段，而读段类共有 9,268 条" in said and said.endswith("。My {own} note.")


@pytest.mark.parametrize("name", presets_by_id(RNASEQ))
def test_an_example_is_told_wholly_in_chinese(name):
    with speaking("zh"):
        run = runs.run_of(presets_by_id(RNASEQ)[name].scenario)
        stage, methods = runs.stage(run), why.shortcuts(run)[1]
    texts = [*(step.sentence for step in stage.steps), *stage.notes, methods]
    texts += [text for panel in stage.panels for text in (panel.title, panel.hint, *(panel.readout or ()))]
    own_names = {*run.problem.names, *run.problem.class_names}
    assert set(ENGLISH_WORD.findall(" ".join(texts))) <= set(ENGLISH_WORD.findall(" ".join(own_names)))


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize(
    "words", [("read", "count", "effective length", "true abundance"), ("读段", "计数", "有效长度", "真实丰度")]
)
def test_a_table_may_have_either_languages_headings(code, words):
    text = "{},A,B,{}\n{},100,400,\n{},3,1,\nr1,1,1,12\nr2,0,1,5".format(*words)
    with speaking(code):
        problem = rnaseq.read_table(text.encode())
    assert (problem.effective_lengths.tolist(), problem.counts.tolist()) == ([100, 400], [12, 5])
    assert problem.truth.tolist() == [0.75, 0.25]


def test_the_row_name_that_an_error_advises_is_one_that_is_read():
    with speaking("zh"), pytest.raises(InputError, match="命名为“有效长度”"):
        rnaseq.read_table("读段,A,B\n大小,100,400\nr1,1,1".encode())
