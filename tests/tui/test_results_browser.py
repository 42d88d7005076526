import pytest

from gazeshot.training.results.liveness import mark_running
from gazeshot.training.results.store import folder_of, save_result
from gazeshot.tui.app import GazeshotApp
from gazeshot.tui.results import pane
from support.results import LABELS, stored_result
from support.screens import SIZES, answer, screen_text, shown


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(pane, "POLL_S", 0.1)


@pytest.mark.parametrize("size", SIZES)
async def test_everything_in_a_result_can_be_scrolled_to(size):
    stored_result()
    async with GazeshotApp().run_test(size=size) as pilot:
        seen = await shown(pilot, "Zero-shot accuracy", "74.8")
        while "Settings" not in seen:
            await pilot.press("pagedown")
            seen += screen_text(pilot.app)
    parts = [
        "simulated",
        "By method",
        "whole images 84",
        "Confusion",
        "91",
        "Chosen crops",
        "seed 0",
        *LABELS,
    ]
    assert [part for part in parts if part not in seen] == []


async def test_a_run_appears_advances_and_is_seen_to_die():
    async with GazeshotApp().run_test() as pilot:
        await shown(pilot, "gazeshot evaluate synthetic", absent=["Export"])
        result = stored_result("kar", state="running", progress=0.25, seconds_left=600.0)
        await shown(pilot, "running 25%, 10 min left", "partial")
        result.progress = 0.5
        save_result(result)
        await shown(pilot, "running 50%")
        mark_running(folder_of(result), False)
        await shown(pilot, "stopped at 50%", absent=["running"])


async def test_two_runs_are_compared_and_exported_without_overwriting(tmp_path):
    first = stored_result(accuracy=70.0)
    stored_result(accuracy=75.5, seed=1)
    async with GazeshotApp(result_ids=(first.id,)).run_test(size=(120, 40), notifications=True) as pilot:
        await shown(pilot, first.id)
        await pilot.press("c", "down")
        await shown(pilot, "side by side", "B − A", " 5.5", "seed")
        await pilot.press("c")
        await shown(pilot, absent=["B − A"])
        await answer(pilot, "e", str(tmp_path / "[out]"))
        await shown(pilot, "Exported")
        await answer(pilot, "e", str(tmp_path / "[out]"))
        await shown(pilot, "Not exported")
    assert "75.5" in (tmp_path / "[out]" / "table-1-zero-shot-accuracy.csv").read_text(encoding="utf-8-sig")


async def test_a_damaged_result_is_named_and_hides_no_other(results_dir):
    stored_result()
    damaged = stored_result("gat")
    (results_dir / damaged.id / "result.json").write_text("{")
    async with GazeshotApp(result_ids=(damaged.id,)).run_test() as pilot:
        await shown(pilot, "unreadable", "damaged", "74.8%")
