import csv
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.results.export import export_chart, export_result, export_table
from gazeshot.training.results.result import Bars, Curves, Matrix, Picture, Table
from support.results import LABELS, stored_result


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_result_becomes_tables_charts_and_pictures(tmp_path):
    paths = {path.name: path for path in export_result(stored_result(), tmp_path / "new" / "out")}
    assert read(paths["table-1-zero-shot-accuracy.csv"])[2] == [LABELS[0], "58.8", "52.0", ""]
    assert read(paths["chart-1-by-method.csv"])[1] == ["gaze", "74.8", "70.1", "79.5"]
    assert read(paths["chart-2-keep-and-retrain.csv"])[1] == ["5", "59.9", "37.8", "84.3"]
    assert ["note", "These data are simulated."] in read(paths["about.csv"])
    with Image.open(paths["chart-2-keep-and-retrain.png"]) as chart:
        assert chart.width == 1920
    assert LABELS[2] in ElementTree.parse(paths["chart-2-keep-and-retrain.svg"]).getroot().itertext()
    assert set(LABELS) <= set(ElementTree.parse(paths["chart-3-confusion.svg"]).getroot().itertext())
    assert "By method: synthetic, simulated" in paths["chart-1-by-method.svg"].read_text(encoding="utf-8")
    assert "picture-1-chosen-crops.png" in paths


@given(st.text(st.sampled_from('=+-@ \t\r\n",;a1鳥'), max_size=8), st.floats(allow_nan=False))
def test_text_is_never_a_formula_and_numbers_are_exact(tmp_path_factory, text, number):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    export_table(Table("t", [text, "n"], [[text, number]]), path)
    (heading, _), (cell, figure) = read(path)
    assert heading == cell
    assert cell.replace("'", "") == text
    # Where the separator is a semicolon, a spreadsheet starts a new cell after one.
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in cell.split(";"))
    assert float(figure) == number


def test_a_clash_writes_nothing(tmp_path):
    (tmp_path / "chart-3-confusion.csv").write_text("mine")
    with pytest.raises(GazeshotError, match="already exists"):
        export_result(stored_result(), tmp_path, ["csv"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    export_result(stored_result(), tmp_path, ["csv"], overwrite=True)
    assert len(read(tmp_path / "chart-3-confusion.csv")) == 4


def test_titles_and_pictures_stay_inside_their_folders(tmp_path, results_dir):
    result = stored_result()
    Image.new("RGB", (4, 4)).save(results_dir / "other.png")
    result.tables, result.charts = [Table("../../a:b*", ["x"], [])], []
    result.pictures = [Picture("p", "../other.png"), Picture("q", str(results_dir / "other.png"))]
    assert export_result(result, tmp_path) == [tmp_path / "table-1-a-b.csv", tmp_path / "about.csv"]


@pytest.mark.parametrize(
    "chart", [Curves("\x1b$", "x", "y", {"a": []}), Bars("$", "x", "y", {}), Matrix("$", "x", "y", [], [])]
)
def test_the_empty_charts_of_a_young_run_are_drawn(chart, tmp_path):
    export_chart(chart, tmp_path / "chart.svg")
    assert "$" in "".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
