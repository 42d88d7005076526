import os
import subprocess
import sys

import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.results.compare import compare_results
from gazeshot.training.results.result import Table
from gazeshot.training.results.runs import find_result, list_runs
from support.results import stored_result

_RUN = """
from gazeshot.training.results.result import Result
from gazeshot.training.results.store import save_result
save_result(Result(kind="gat", study="s", settings={}, state="running", progress=0.3, seconds_left=9e5))
print(flush=True)
input()
"""


def test_a_killed_run_is_stopped():
    with subprocess.Popen(
        [sys.executable, "-c", _RUN], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        assert [run.state for run in list_runs()] == ["running"]
        process.kill()
    for _ in range(2):
        assert [(run.state, run.progress, run.seconds_left) for run in list_runs()] == [
            ("stopped", 0.3, None)
        ]


def test_runs_are_found_by_id_part_or_kind(results_dir):
    runs = [stored_result(kind) for kind in ("kar", "kar", "gat")]
    for age, run in enumerate(runs):
        os.utime(results_dir / run.id / "result.json", (1e9 + age, 1e9 + age))
    names = [runs[0].id, runs[0].id[4:], "KAR", "latest"]
    assert [find_result(name).id for name in names] == [runs[0].id, runs[0].id, runs[1].id, runs[2].id]
    with pytest.raises(GazeshotError, match="fits 2 results"):
        find_result("kar-")
    with pytest.raises(GazeshotError, match="no result"):
        find_result(f"../{results_dir.name}/{runs[0].id}")


def test_comparing_matches_rows_and_columns_by_name():
    first, second = stored_result(), stored_result(seed=1)
    first.tables = [Table("T", ["Row", "p", "q"], [["a", 1.0, "x"], ["b", 2.0, None], ["b", 3.0, None]])]
    second.tables = [
        Table("U", ["Row"], []),
        Table("T", ["Row", "q", "p"], [["b", None, 2.5], ["c", None, 9.0], ["a", "y", 0.0]]),
    ]
    settings, shared, alone = compare_results(first, second).tables
    assert settings.rows == [["run", first.id, second.id], ["seed", "0", "1"]]
    assert shared.rows == [
        ["a", "p", 1.0, 0.0, -1.0],
        ["b", "p", 2.0, 2.5, 0.5],
        ["b", "p", 3.0, None, None],
        ["c", "p", None, 9.0, None],
        ["a", "q", "x", "y", None],
    ]
    assert alone.title == "B only: U"
