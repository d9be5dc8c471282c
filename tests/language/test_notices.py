"""A notice that is stored with some data is shown in its reader's language, whichever it was made in."""

import gzip
import pickle

import orjson
import pytest

from emcore import InputError, links, motif, rnaseq, runs, speaking
from emcore.labs.motif.run import letters_of
from emcore.labs.motif.scenario import MotifScenario
from emcore.language.notices import Notice, stored, worded

WORD = "ACGTTGCAAGGCTTAACCGGATATCGCGATTACAGGCATCAT"
SEQUENCES = [
    "A title\n" + ">twin\nACGT-ACNGT\n" * 8 + ">\nNNNN\n>gone\nSequence unavailable\n",
    "ACGTACGT\nACGTTTGA\n",
    ">ENST01.2|ENSG01.5|-|-|\nMKLLEPQFIW\n",
    ">样本甲的启动子序列\nACGTACGT\n>样本乙的启动子序列\nACGTAAGT\n".encode("gbk"),
]
PROBLEMS = [
    lambda: rnaseq.read_table("read，A,B,note\nr1,1,1,x\nr2,1\nr3,1\ntotal,3,1,".encode()),
    lambda: rnaseq.read_table(b"read,A,B,C\nlength,2,900,900\nr1,1,0,0\nr2,0,1,1"),
    lambda: rnaseq.read_table(b"read,A,B,C,D\nr1,1,1,0,0\nr2,0,0,1,1\nr3,1,0,1,0\nr4,0,1,0,1"),
    lambda: rnaseq.pseudoalign(
        f">a\n{WORD}\n>b\n{WORD}\n>c\nACGT".encode(),
        gzip.compress(f">r\n{WORD[:35]}\n>s\n{WORD[:37]}\n>t\nACGT".encode()),
    ),
]


def scenario_of(text):
    sequences = motif.read_sequences(text if isinstance(text, bytes) else text.encode())
    return MotifScenario(data=letters_of(sequences), width=4), sequences.notices


@pytest.mark.parametrize("text", SEQUENCES)
def test_a_link_is_the_same_in_both_languages_and_opens_in_either(text):
    scenario, english = scenario_of(text)
    with speaking("zh"):
        made, chinese = scenario_of(text)
        link = links.to_link(made)
        assert runs.sequences_of(links.from_link(link).data)[0].notices == chinese
    assert link == links.to_link(scenario) and english and not set(english) & set(chinese)
    assert runs.stage(runs.run_of(links.from_link(link))).notes[: len(english)] == list(english)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_fits_notices_can_be_told_again_in_another_language(problem):
    with speaking("zh"):
        chinese = pickle.loads(pickle.dumps(rnaseq.fit(problem()).notices))
    assert chinese and all(isinstance(one, Notice) for one in chinese)
    assert worded(stored(chinese)) == rnaseq.fit(problem()).notices != chinese


def opened_with(notice):
    document = orjson.loads(links.to_file(scenario_of("ACGTACGT")[0]))
    document["scenario"]["data"]["notices"] = [notice]
    return runs.sequences_of(links.from_file(orjson.dumps(document))[0].data)[0].notices


def test_plain_text_and_a_message_that_has_been_reworded_are_shown_as_stored():
    with speaking("zh"):
        assert opened_with("Gaps were removed from {a}.") == ("Gaps were removed from {a}.",)
        assert opened_with({"message": "Lost {n:,} gaps.", "values": [["n", 1200]]}) == ("Lost 1,200 gaps.",)


def nested(depth):
    return {"message": "{a}", "values": [["a", nested(depth - 1) if depth else "x"]]}


@pytest.mark.parametrize(
    "notice",
    [{"message": text, "values": [["a", "x"]]} for text in ("{b}", "{a}{a}", "{a.upper}", "{a:9999}", "{a:,}", "{a}}")]
    + [{"message": "{a}"}, {"message": "{a}", "values": [["a", None]]}, nested(6), nested(60)],
)
def test_facts_that_make_no_plain_sentence_are_refused(notice):
    with pytest.raises(InputError, match="cannot be used"):
        opened_with(notice)
