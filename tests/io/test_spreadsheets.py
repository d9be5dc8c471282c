import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emcore import InputError, limits
from emcore.io.spreadsheets import for_spreadsheet, read_cells, write_table


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nNA,1.5,2\n001,3,\n",
        "name;x;y\nNA;1,5;2\n001;3;\n",
        "name\tx\ty\nNA\t1,5\t2\n001\t3\n",
        '"name", "x", "y"\n"NA", "1,5", 2\n001 , 3 ,',
        "name  x   y\nNA   1.5  2\n001  3",
        "sep=;\nname;x;y;\nNA;1,5;2;\n;;;\n001;3;;\n\n",
        "Results, May\nDate,2024\n\nname,x,y\nNA,1.5,2\n# checked\n001,3,\n",
        "Results,,,\n,name,x,y\n,NA,1.5,2\n,001,3,\n",
        "name，x，y\nNA，１。５，2\n001，3，\n",
        "name；x；y\nNA；1,5；2\n001；3；\n",
        "name\u3000x\u3000y\nNA\u30001.5 2\n001\u30003",
        "name，x,y\nNA,1.5、2\n# 好，对\n001,\u30003，",
        "```csv\nname,x,y\nNA,15e-1,２\n001,3.0,NA\n```",
    ],
)
def test_one_table_saved_many_ways(text):
    table = read_cells(text.encode())
    assert table.header == ("name", "x", "y")
    assert [row[0] for row in table.rows] == ["NA", "001"]
    assert table.numbers(table.find("X", " y"), empty=-1).tolist() == [[1.5, 2], [3, -1]]


def test_a_quoted_cell_may_hold_anything():
    table = read_cells(b'name,"x\n1",y\n"a,\n""b""",1,"2\n"\n')
    assert (table.header, table.rows) == (("name", "x\n1", "y"), [['a,\n"b"', "1", "2"]])


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("1.234;0,5", [1234, 0.5]),
        ("1.234;0.5", [1.234, 0.5]),
        ("1,000;1,234,567", [1000, 1234567]),
        ("1\xa0234,5;1.234,5", [1234.5, 1234.5]),
        ("0,125;1234,567", [0.125, 1234.567]),
        ("−2;1'000", [-2, 1000]),
        ("TRUE;Falsch", [1, 0]),
        ("-3 020,418;1", [-3020.418, 1]),
    ],
)
def test_numbers(row, values):
    assert read_cells(f"name;x;y\na;{row}".encode()).numbers([1, 2]).tolist() == [values]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n;x\n\na;1.234", "row 3, column x, “1.234” is ambiguous.*Write 1234 or 1.2340"),
        ('n,x\na,"1,000"', "“1,000” is ambiguous.*Write 1000 or"),
        ('n,x,y\na,1.234,"0,5"', "ambiguous"),
        ("n,x\na,1，0", "“1，0” is not a number"),
        ("n,x\na,inf", "not a number"),
        ("n,x\na,1e999", "not a number"),
        ("n,x\na,1.2.3", "not a number"),
        ("n,x,y\na,,1", "an empty cell"),
        ('n,x\n"a,1\nb,2', "never closed"),
        ("n\na\nb", "only one column"),
        ("n,x\n", "no row"),
        (" \n,,\n", "is empty"),
        ("", "is empty"),
        ("PK\x03\x04", "not an .xlsx"),
    ],
)
def test_the_message_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_cells(text.encode()).numbers([1])


def test_a_workbook():
    book = openpyxl.Workbook()
    book.active["A1"] = "See the next sheet"
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], ["name", "x", "y"], ["001", 1.234, True]]:
        sheet.append(row)
    table = read_cells(saved(book))
    assert (table.rows[0][0], table.row_numbers, table.numbers([1, 2]).tolist()) == ("001", [4], [[1.234, 1]])
    assert "“Data”" in table.notices[0]


def test_small_files_that_would_be_huge_tables():
    book = openpyxl.Workbook()
    book.active["XFD1"] = book.active["A1000000"] = 1
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.WORKBOOK_BYTES + 1))
    for data in (saved(book), bomb, b"a," * 9000 + b"\na,b" * 9000, b"a," * 20_000):
        with pytest.raises(InputError, match="at most"):
            read_cells(data)


def test_names_are_never_formulas_and_numbers_stay_numbers():
    row = ["=1+1", "+x", "-x", "@x", " =x", "-", "-1.5", -2, np.float64(-0.25), np.int64(3), None]
    assert write_table(["=A1"], [row]) == "'=A1\n'=1+1,'+x,'-x,'@x,' =x,-,-1.5,-2,-0.25,3,\n"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text("=+-@'\",;\t\n <>aé基1，；", min_size=1, max_size=6).map(str.strip).filter(bool),
    st.floats(allow_nan=False, allow_infinity=False) | st.just(1.234),
    st.sampled_from(",\t"),
)
def test_what_is_written_reads_back(name, value, sep):
    table = read_cells(for_spreadsheet(write_table(["name", "x", "y"], [[name, value, 1], ["b", 2, 3]], sep)))
    assert table.rows[0][0] == name
    assert table.numbers([1])[0, 0] == value


def test_full_width_punctuation_inside_a_cell_stays():
    table = read_cells("name,x,note\n甲，一,1,好，对\n乙,2,好；对\n".encode())
    assert (table.rows, table.notices) == ([["甲，一", "1", "好，对"], ["乙", "2", "好；对"]], ())


@pytest.mark.parametrize("sep", ",\t")
def test_a_download_is_marked_as_utf_8_only_if_it_needs_to_be(sep):
    plain = write_table(["read", "001", "SEPT2", "1E5"], [["r1", 1, 0, 1]], sep)
    assert for_spreadsheet(plain) == plain.encode("ascii")
    header = ("read", "转录本甲", "α-globin", "001")
    data = for_spreadsheet(write_table(header, [["r1", 1, 0, 1]], sep))
    assert data.startswith(b"\xef\xbb\xbf") and read_cells(data).header == header
    assert tuple(pd.read_csv(io.BytesIO(data), sep=sep).columns) == header
    assert tuple(next(csv.reader(io.StringIO(data.decode()), delimiter=sep))[1:]) == header[1:]
