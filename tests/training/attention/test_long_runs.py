# ruff: noqa: E402
"""Runs that lose a process: the command itself, or one of a cluster's workers."""

import json
import shutil
import socket
import subprocess
import sys
import time

import pytest

from support.needs import need_module

need_module("torch")
need_module("distributed")

import distributed

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.experiments.kar import run_kar
from gazeshot.training.attention.runs import jobs
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.settings import preset
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.results.store import load_result, result_ids
from support.cli import GAZESHOT, run_cli

LOOPBACK = "127.0.0.1"
PERCENTS = (5, 10, 20, 50)
OPTIONS = ("--maps", "Gaze, random", "--percents", "5%,10%,20%,50%", "--image-px", "48", "--json")


@pytest.fixture(scope="module")
def settings(backbone):
    return preset(backbone=backbone, image_px=48, maps=("gaze", "random"), percents=PERCENTS)


@pytest.fixture(scope="module")
def local_summary(marked, settings, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAZESHOT_RESULTS", str(tmp_path_factory.mktemp("local")))
        return run_kar(marked, settings, jobs.Execution()).summary


@pytest.fixture(scope="module")
def local_encoder(marked, settings, local_summary):
    return Workspace.create(dataset_of(marked, settings)[0], settings).encoder_file


@pytest.fixture
def cache(local_summary, tmp_path, monkeypatch):
    """An empty cache, so that nothing of the local run is reused."""
    monkeypatch.setenv("GAZESHOT_CACHE", str(tmp_path))
    return tmp_path


def finished_trainings(cache):
    return {file: file.stat().st_mtime_ns for file in cache.glob("attention/*/trainings/[!.]*.json")}


def test_a_killed_command_resumes_with_the_same_results(
    marked, marked_folder, settings, local_summary, local_encoder, cache
):
    # Exporting the backbone again would be most of this test's time.
    dataset, _ = dataset_of(marked, settings)
    shutil.copy(local_encoder, Workspace.create(dataset, settings).encoder_file)
    command = ["kar", str(marked_folder), "--backbone", settings.backbone, *OPTIONS]
    with subprocess.Popen([*GAZESHOT, *command], stdout=subprocess.DEVNULL) as process:
        while not finished_trainings(cache) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    before = finished_trainings(cache)
    assert 0 < len(before) < 27
    assert load_result(result_ids()[0]).state == "running"
    assert json.loads(run_cli(*command).stdout) == local_summary
    assert before.items() < finished_trainings(cache).items()
    assert [load_result(stored).state for stored in result_ids()] == ["done"]


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    marked, settings, local_summary, cache, monkeypatch
):
    monkeypatch.setattr(jobs, "_REPORT_EVERY_S", 0.05)
    status_page = f"{LOOPBACK}:0"
    with (
        distributed.LocalCluster(
            n_workers=0, host=LOOPBACK, dashboard_address=status_page, scheduler_kwargs={"dashboard": False}
        ) as cluster,
        distributed.Client(cluster.scheduler_address, set_as_default=False) as client,
    ):
        start = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--host",
            LOOPBACK,
        ]
        start += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--dashboard-address", status_page]
        workers = [subprocess.Popen([*start, "--name", f"w{number}"]) for number in range(2)]
        killed = []

        def kill_a_busy_worker(progress):
            if not killed and finished_trainings(cache):
                busy = [address for address, tasks in client.processing().items() if tasks]
                killed.extend(client.scheduler_info()["workers"][address]["name"] for address in busy[:1])
                for name in killed:
                    workers[int(name[1])].kill()

        try:
            client.wait_for_workers(2)
            execution = jobs.Execution(cluster.scheduler_address, on_progress=kill_a_busy_worker)
            assert run_kar(marked, settings, execution).summary == local_summary
            assert len(killed) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_is_not_there(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as unused:
        unused.bind((LOOPBACK, 0))
        with pytest.raises(GazeshotError, match="No Dask scheduler answers"):
            jobs.run_jobs([], print, workers=1, cluster=f"tcp://{LOOPBACK}:{unused.getsockname()[1]}")
    with pytest.raises(GazeshotError, match="Give one such as"):
        jobs.run_jobs([], print, workers=1, cluster="")
