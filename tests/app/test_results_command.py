import json

from support.cli import run_cli
from support.results import LABELS, stored_result


def test_with_no_results_it_names_the_command_that_makes_some():
    done = run_cli("results", "--json")
    assert json.loads(done.stdout) == {"runs": []}
    assert "gazeshot evaluate" in done.stderr


def test_a_pipe_gets_the_list_a_run_and_a_comparison():
    first, second = stored_result(accuracy=70.0), stored_result("gat", accuracy=72.5)
    assert first.id in run_cli("results").stdout
    assert LABELS[0] in run_cli("results", first.id).stdout
    assert json.loads(run_cli("results", "evaluate", "gat", "--json").stdout) == {
        "a": {"id": first.id, "accuracy": 70.0},
        "b": {"id": second.id, "accuracy": 72.5},
    }


def test_export_lists_its_files_and_overwrites_none(tmp_path):
    stored_result()
    files = run_cli("results", "--export", tmp_path, "--format", "CSV").stdout.splitlines()
    assert sorted(files) == sorted(map(str, tmp_path.glob("*.csv")))
    assert len(files) == 5
    assert "--overwrite" in run_cli("results", "--export", tmp_path, expect=1).stderr
    assert "png" in run_cli("results", "--export", tmp_path, "--format", "gif", expect=1).stderr
