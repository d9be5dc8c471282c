import io
import zipfile

import pytest

from emcore.io.archives import unzipped


@pytest.mark.parametrize(
    ("name", "encoding"), [("作业/张伟.csv", "gbk"), ("作业/张伟.csv", "utf-8"), ("Müller.csv", "cp437")]
)
def test_a_name_in_its_computers_own_encoding_is_read_beside_one_marked_as_unicode(name, encoding):
    raw, stream = name.encode(encoding), io.BytesIO()
    stand_in = "x" * len(raw)  # zipfile itself marks every name that is not ASCII
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(stand_in, "1")
        archive.writestr("李娜.csv", "2")
    data = stream.getvalue().replace(stand_in.encode(), raw)
    assert list(unzipped([("class.zip", data)], 2)) == [(name, b"1"), ("李娜.csv", b"2")]
