import os
import shutil
import sys
import tempfile
import uuid
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings

from support.needs import skip_outside_ci

# Tobii's SDK exists for Python 3.10 alone.
collect_ignore = [] if sys.version_info[:2] == (3, 10) else ["stream/tobii/test_tobii_sdk.py"]

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """Keep the tests, and every process that they start, off the network and out of the user's folders."""
    scratch = Path(tempfile.mkdtemp(prefix="gazeshot-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))
    loopback = files("gazeshot.stream.lsl").joinpath("loopback.cfg").read_text()
    # A session of its own hides this run's streams from any other on the computer.
    (scratch / "lsl_api.cfg").write_text(loopback.replace("[lab]", f"[lab]\nSessionID = {uuid.uuid4().hex}"))
    os.environ["LSLAPICFG"] = str(scratch / "lsl_api.cfg")
    os.environ["GAZESHOT_CACHE"] = str(scratch / "cache")
    os.environ.pop("GAZESHOT_SETTINGS", None)
    if os.environ.get("GAZESHOT_DATA"):
        os.environ["GAZESHOT_DATA"] = str(Path(os.environ["GAZESHOT_DATA"]).resolve())


@pytest.fixture(autouse=True)
def results_dir(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("results")
    monkeypatch.setenv("GAZESHOT_RESULTS", str(folder))
    return folder


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("GAZESHOT_DATA")
    if not folder or not Path(folder).is_dir():
        skip_outside_ci("needs the public data: set GAZESHOT_DATA to its folder")
    return Path(folder)
