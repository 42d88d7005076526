import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.public.fetch import fetch_source
from gazeshot.training.studies.public.sources import KARESSLI
from support.cli import run_cli


@pytest.fixture
def serve(monkeypatch):
    """Serve a folder on loopback. No test here may fetch from any other address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder):
        servers.append(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
        )
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def source(tmp_path, monkeypatch, serve):
    monkeypatch.setenv("GAZESHOT_DATA", str(tmp_path / "data"))
    (tmp_path / "host" / "gaze").mkdir(parents=True)
    (tmp_path / "host" / "gaze" / "a.csv").write_bytes(b"1,2,3")
    return replace(
        KARESSLI, url=serve(tmp_path / "host"), files={"gaze/a.csv": hashlib.sha256(b"1,2,3").hexdigest()}
    )


def test_a_file_is_fetched_once(source, tmp_path):
    told = []
    fetch_source(source, told.append)
    fetch_source(source, told.append)
    assert (tmp_path / "data/karessli/gaze/a.csv").read_bytes() == b"1,2,3"
    assert len(told) == 1


def test_a_wrong_or_absent_download_leaves_nothing(source, tmp_path):
    (tmp_path / "host/gaze/a.csv").write_bytes(b"changed")
    with pytest.raises(GazeshotError, match="wrong SHA-256"):
        fetch_source(source, print)
    (tmp_path / "host/gaze/a.csv").unlink()
    with pytest.raises(GazeshotError, match=r"could not be fetched.*404.*save it as"):
        fetch_source(source, print)
    assert not any(path.is_file() for path in (tmp_path / "data").rglob("*"))


def test_a_users_own_version_is_replaced_only_when_asked(source, tmp_path):
    own = tmp_path / "data/karessli/gaze/a.csv"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"edited")
    with pytest.raises(GazeshotError, match="--overwrite"):
        fetch_source(source, print)
    assert own.read_bytes() == b"edited"
    fetch_source(source, print, overwrite=True)
    assert own.read_bytes() == b"1,2,3"


def test_the_command_fetches_every_pinned_file_from_a_mirror(data_dir, serve, tmp_path):
    env = {"GAZESHOT_DATA": str(tmp_path)}
    told = run_cli("data", "fetch", "--mirror", serve(data_dir), env=env).stderr
    assert told.index("Terms:") < told.index("Fetching")
    assert "CUB_200_2011.tgz" in told and "images.tar.gz" in told
    listed = json.loads(run_cli("data", "--json", env=env).stdout)["sources"]
    assert {one["folder"]: one["files"] for one in listed if not one["to_add"]} == {
        "karessli": 4,
        "cub-gha": 5,
    }


def test_an_unknown_name_lists_the_known_ones(serve, tmp_path):
    assert "cub-vwsw" in run_cli("data", "fetch", "birds", "--mirror", serve(tmp_path), expect=1).stderr
