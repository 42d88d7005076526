import gzip

import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.table import read_table

CLEAN = "Class,X [px],y\nGrünfink,1200.5,3\nwren,,4\n"


def table_of(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, lambda names: "y" in names)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace("1200.5", "1.200,5"),
        CLEAN.replace(",", ";").replace("1200.5", "1\xa0200,5"),
        CLEAN.replace("1200.5", '"1,200.5"'),
        CLEAN.replace("1200.5", '"1200,5"'),
        CLEAN.replace("1200.5", "1.2005E+03"),
        CLEAN.replace(",,", ",N/A,"),
        CLEAN.replace("y\n", "y\n-,px,px\n"),
        CLEAN.replace("wren", "\n  \n,,\nwren") + ",,\n\n",
        f"sep=,\nExport of x and y, by me\n\n{CLEAN}",
        '"CLASS","x (PX)","Y"\n"Grünfink","1200.5","3"\n"wren","","4"\n',
        "# class x_px  y\n  Grünfink  1200.5 3\nwren nan   4\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, content):
    table = table_of(tmp_path, content)
    assert table.columns == ["class", "x_px", "y"]
    assert table.texts("class") == ["Grünfink", "wren"]
    np.testing.assert_array_equal([table.numbers("x_px"), table.numbers("y")], [[1200.5, np.nan], [3, 4]])


def test_odd_symbols_stay_utf_8_and_a_late_foreign_byte_is_named(tmp_path):
    assert table_of(tmp_path, "y\n°✅ß\n").texts("y") == ["°✅ß"]
    with pytest.raises(GazeshotError, match="line 60,002 is not UTF-8"):
        table_of(tmp_path, b"y\n" + b"wren\n" * 60_000 + b"Gr\xfcnfink\n").texts("y")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("t;y\n0,5;1,234\n", [1.234]),
        ("t;y\n0,5;1.234\n1,5;987\n", [1234, 987]),
        ("t;y\n0.5;1,234\n1.5;987\n", [1234, 987]),
        ("t\ty\n12345\t3,270\n", [3.27]),
        ("t\ty\n" + "12345\t\n" * 300 + "12346\t3,270\n", [np.nan] * 300 + [3.27]),
        ('name\ty\n24" screen\t1\nsay "hi"\t2\n', [1, 2]),
        ('name,y\n"two\nlines, here",1\n', [1]),
    ],
)
def test_doubtful_cells_are_settled_by_the_rest_of_the_table(tmp_path, content, expected):
    np.testing.assert_array_equal(table_of(tmp_path, content).numbers("y"), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t;y\n1;987\n2;1.234\n", "line 3: '1.234' in the column 'y' is ambiguous"),
        ("t;u;y\n1,234,567;0,5;2,989\n", "ambiguous"),
        ("t;y\n1;0,5\n2;0,25\n3;0.5\n", "line 4.*mixes"),
        ("t,y\n\n1,2\n2,#DIV/0!\n", "line 4: '#DIV/0!'.*not a number"),
        ("t,y\n1,2\n2,3\nt,y\n3,4\n", "line 4: the header comes again"),
        ("t,y\n0,5,1,5\n", "line 2 has more cells"),
        ('t,y\n"1,2\n3,4\n', "quotation mark"),
        ("y,y\n1,2\n", "two columns named 'y'"),
        ("a,b\n1,2\n", "header reads a, b"),
        ("", "empty"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, cause):
    with pytest.raises(GazeshotError, match=cause):
        table_of(tmp_path, content).numbers("y")
