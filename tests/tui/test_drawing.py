import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from gazeshot.training.results.result import Bars, Curves, Matrix
from gazeshot.tui.drawing.canvas import Canvas
from gazeshot.tui.drawing.marks import line_dots, sparkline
from gazeshot.tui.drawing.pictures import draw_pixels
from gazeshot.tui.results.charts import ChartPanel
from gazeshot.tui.theme import DARK

names = st.text(st.sampled_from("ab [/]$鳥é\u0301\x1b\n"), max_size=30)
numbers = st.floats(-1e6, 1e6)


def rows_of(canvas):
    return [canvas.strip(y).text for y in range(canvas.height)]


@given(st.text(max_size=40) | names, st.integers(-3, 25))
def test_any_text_keeps_the_row_to_its_width_and_free_of_escapes(text, x):
    canvas = Canvas.blank(20, 1, DARK)
    canvas.write(x, 0, (text, DARK.good))
    assert sum(cell_len(segment.text) for segment in canvas.strip(0)) == 20
    assert not {"\x1b", "\n", "\x9b"} & set(canvas.strip(0).text)


def test_only_the_cells_that_changed_are_sent():
    before, after = Canvas.blank(20, 3, DARK), Canvas.blank(20, 3, DARK)
    before.write(2, 1, ("300 Hz", DARK.ink))
    after.write(2, 1, ("299 Hz", DARK.ink))
    assert [tuple(region) for region in after.changes(before)] == [(2, 1, 3, 1)]
    assert not list(after.changes(after))


def test_a_line_breaks_where_gaze_is_lost():
    canvas = Canvas.blank(6, 1, DARK)
    canvas.stipple(line_dots(canvas, [0, 3 / 11, 0.5, 8 / 11, 1], [0, 0, np.nan, 1, 1]), DARK.ink)
    assert rows_of(canvas) == ["⠉⠉  ⣀⣀"]


def test_a_sparkline_runs_from_its_lowest_block_to_its_highest():
    assert sparkline([0, np.nan, 1, 7]) == ["▁ ██"]
    assert sparkline([0, 1], height=2) == [" █", "▁█"]


def test_a_cell_keeps_both_colours_of_an_edge():
    canvas = Canvas.blank(1, 1, DARK)
    draw_pixels(canvas, np.array([[[255, 0, 0], [0, 0, 9]], [[0, 0, 9], [0, 0, 9]]], dtype=float))
    assert (canvas.glyphs[0, 0], canvas.ink[0, 0], canvas.paper[0, 0]) == ("▘", 0xFF0000, 0x000009)


@st.composite
def charts(draw):
    levels = st.dictionaries(names, numbers, max_size=3)
    labels = draw(st.lists(names, max_size=4)) * draw(st.sampled_from([1, 50]))
    series = st.dictionaries(names, st.lists(st.tuples(numbers, numbers), max_size=4), max_size=3)
    values = draw(levels)
    intervals = {name: (value - 3, value + 1) for name, value in values.items()}
    texts = draw(st.tuples(names, names, names))
    return draw(
        st.sampled_from(
            [
                Curves(*texts, draw(series), draw(levels)),
                Bars(*texts, values, intervals, draw(levels)),
                Matrix(*texts, labels, (100 * np.eye(len(labels))).tolist()),
            ]
        )
    )


@given(charts(), st.integers(1, 120), st.integers(1, 30))
def test_any_chart_fills_any_size_exactly(chart, width, height):
    canvas = Canvas.blank(width, height, DARK)
    ChartPanel(chart).paint(canvas)
    assert {cell_len(row) for row in rows_of(canvas)} == {width}


def test_bars_are_as_long_as_their_values():
    canvas = Canvas.blank(52, 6, DARK)
    ChartPanel(Bars("t", "x", "y", {"a": 80.0, "b": 40.0, "c": 0.0})).paint(canvas)
    full, half, none = (row.count("■") for row in rows_of(canvas)[2:5])
    assert (full > 40, abs(full - 2 * half) <= 1, none) == (True, True, 0)
