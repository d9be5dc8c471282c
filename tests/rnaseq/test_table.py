import io

import numpy as np
import pandas as pd
import pytest

from emcore import InputError, rnaseq

CLEAN = "read,A,B,C,count\neffective length,100,400.5,250,\nr1,1,1,0,12\nr2,0,1,1,5\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))


def workbook(**options):
    FRAME.to_excel(out := io.BytesIO(), **options)
    return out.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "true and empty": " Read ,A,B,C, COUNT\nEffective_Length,100,400.5,250\nr1,TRUE,1.0,,12\nr2,FALSE,true,1,5.0",
    "title and empty rows": "My reads,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
    "lengths last": "read,A,B,C,count\nr1,1,1,0,12\nr2,0,1,1,5\neffective length,100,400.5,250,",
    "other language": CLEAN.replace("read", "чтение"),
    "total": CLEAN + "Total,1,2,1,17",
    "total first": CLEAN.replace("r1", "Grand total,1,2,1,17\nr1"),
    "row sums": FRAME.assign(Total=[None, 2, 2]).to_csv(index=False),
    "reads as counts": CLEAN.replace("count", "reads").replace("length", "length (bp)"),
    "full-width commas": CLEAN.replace(",", "，"),
    "one full-width comma": CLEAN.replace("r1,1,1", "r1,1，1"),
    "chinese": "序号,读段,A,B,C,数量,备注\n,有效长度（bp）,100,400.5,250\n"
    "1,r1,是,是,否,１２,好，对\n2,r2,0,1,1,5\n,合计：,1,2,1,17",
    "traditional chinese": "讀段,A,B,C,計數\n有效長度,100,400.5,250\nr1,1,1,0,12\nr2,0,1,1,5\n總計,1,2,1,17",
    "notes": FRAME.assign(Notes="fine").to_csv(index=False),
    "names last": FRAME[["count", "A", "B", "C", "read"]].to_csv(index=False),
    "pandas": FRAME.to_csv(),
    "pandas twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "pandas, names as index": FRAME.set_index("read").rename_axis(None).to_csv(),
    "write.csv": '"","read","A","B","C","count"\n"1","effective length",100,400.5,250,NA\n'
    '"2","r1",1,1,0,12\n"3","r2",0,1,1,5\n',
    "write.table": '"A" "B" "C" "count"\n"effective length" 100 400.5 250 NA\n"r1" 1 1 0 12\n"r2" 0 1 1 5\n',
    "xlsx": workbook(index=False),
    "xlsx, with an index and a margin": workbook(startrow=2, startcol=1),
}


@pytest.mark.parametrize("data", VARIANTS.values(), ids=VARIANTS)
def test_the_same_problem_however_it_is_saved(data):
    problem = rnaseq.read_table(data.encode() if isinstance(data, str) else data)
    assert (problem.names, problem.class_names) == (("A", "B", "C"), ("r1", "r2"))
    assert (problem.effective_lengths.tolist(), problem.counts.tolist()) == ([100, 400.5, 250], [12, 5])
    np.testing.assert_allclose(problem.weights.toarray(), [[1 / 100, 1 / 400.5, 0], [0, 1 / 400.5, 1 / 250]])


@pytest.mark.parametrize(
    ("text", "names", "reads"),
    [
        ("read,NA,001\nNA,1,1\n007,0,1", ("NA", "001"), ("NA", "007")),
        ("Title\nread,1,2\n1,1,1\n0,0,1", ("1", "2"), ("1", "0")),
        ("read,基因,<b>x</b>\n=1+1,1,1\nГен,0,1", ("基因", "<b>x</b>"), ("=1+1", "Ген")),
        ("读段,甲,乙,计数\n一,1,1,1\n二,0,1,1", ("甲", "乙"), ("一", "二")),
        ("A，B\n１，１\n０，１", ("A", "B"), ("a", "b")),
        ("X,N\n1,1\n0,1", ("X", "N"), ("a", "b")),
        (",A,B\n0,1,1\n1,0,1", ("A", "B"), ("0", "1")),
        ("no.,A,B\n1,1,1\n2,0,1", ("A", "B"), ("1", "2")),
        ('"X","read","A","B"\n1,"p",1,1\n2,"q",0,1', ("A", "B"), ("p", "q")),
        ('"","X","read","A","B"\n"1",1,"p",1,1\n"2",2,"q",0,1', ("A", "B"), ("p", "q")),
    ],
)
def test_names_stay_as_typed_and_lengths_and_counts_are_optional(text, names, reads):
    problem = rnaseq.read_table(text.encode())
    assert (problem.names, problem.class_names) == (names, reads)
    assert problem.weights.toarray().tolist() == [[1, 1], [0, 1]]
    assert problem.counts.tolist() == [1, 1]


def test_one_read_and_one_transcript():
    assert rnaseq.read_table(b"read,A\nr1,1").names == ("A",)


def test_what_is_left_out_is_reported():
    assert "“Total”" in rnaseq.read_table(VARIANTS["total"].encode()).notices[0]
    assert "“Notes”" in rnaseq.read_table(VARIANTS["notes"].encode()).notices[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("read,A,A\nr1,1,0", "name A is used twice"),
        ("read,A,B\nr1,1,2", "row 2, column B, “2” is not 0 or 1"),
        ("A,B\n1,0\n2,1\n1,1", "row 3, column A, “2” is not 0 or 1"),
        (",A,B\n1,x,0\n2,1,1", "“x” is not a number"),
        ("read,A,B\nr1,0,\nr2,1,1", "r1 fits no transcript"),
        ("read,A,B\nr1,1,0,1\nr2,1,1,1", "more cells than the header"),
        ("read,A,B\nr1,1,0\nr2,1,1,1\nr3,1,1", "more cells than the header"),
        ("read,,B\nr1,1,0", "has no name"),
        ("r1,1,0\nr2,1,1", "no header"),
        ("effective length,100,200\nr2,1,1", "no header"),
        (CLEAN.replace("100", "0"), "“0” is not a length"),
        (CLEAN.replace("100", ""), "row 2, column A, an empty cell"),
        (CLEAN.replace("12", "-1"), "“-1” is not a count"),
        (CLEAN.replace("effective length", "size"), "Name a row of lengths"),
        (CLEAN + "length,1,2,3,", "two rows of lengths"),
        ("read;A;count\nr1;1;1,000", "row 2, column count, “1,000” is ambiguous"),
        ("read,A\neffective length,100", "at least one read"),
        ("read,count\nr1,4", "one transcript"),
        ("%PDF-1.4", "PDF"),
    ],
)
def test_the_message_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        rnaseq.read_table(text.encode())


def test_a_short_row_is_named():
    (notice,) = rnaseq.read_table(b"read,A,B,C\nr1,1,1\nr2,0,1,1\nr3,1,,").notices
    assert notice.startswith("Row 2 (r1) has fewer cells")
    assert not rnaseq.read_table(b"read,A,B,count\nlength,100,200\nr1,1,1,2\nr2,0,1,1").notices


def test_gbk():
    problem = rnaseq.read_table("read,转录本甲,转录本乙,count\nr1,1,1,12\nr2,0,1,5\n".encode("gbk"))
    assert problem.names == ("转录本甲", "转录本乙") and "GBK" in problem.notices[0]
