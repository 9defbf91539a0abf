"""The private server's life, seen from real trainer processes."""

import http.client
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import batchwell
from batchwell import _local
from batchwell._local import LocalServer

# It joins when it reads a line, says where the server is, and leaves at the end of its input.
TRAINER = """
import sys
from batchwell._local import LocalServer
print(flush=True)
sys.stdin.readline()
print(*LocalServer(sys.argv[1]).address(), flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def surroundings_of_its_own(monkeypatch, tmp_path):
    with tempfile.TemporaryDirectory() as temp:
        monkeypatch.setenv("TMPDIR", temp)
        monkeypatch.setattr(tempfile, "tempdir", temp)
        monkeypatch.setenv("BATCHWELL_STATE_DIR", str(tmp_path / "state"))
        monkeypatch.setenv("PYTHONPATH", str(Path(batchwell.__file__).parents[1]))
        monkeypatch.setattr(_local, "_leases", {})
        monkeypatch.setattr(_local, "_started", {})
        yield
        for lease in _local._leases.values():
            lease.connection.close()
        for process in _local._started.values():
            process.wait(30)


@pytest.fixture
def trainers(data):
    """Starts some trainers at the same moment, and gives each with the address that it got."""
    everyone = []

    def start(count):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", TRAINER, data]
        group = [subprocess.Popen(command, start_new_session=True, **pipes) for _ in range(count)]
        everyone.extend(group)
        for process in group:
            process.stdout.readline()
        for process in group:
            print(file=process.stdin, flush=True)
        return [(process, tuple(process.stdout.readline().split())) for process in group]

    yield start
    for process in everyone:
        process.kill()
        process.wait()


def get(url, token, path="/v1/files"):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
    with connection.getresponse() as response:
        return response.status, response.read()


def names(server):
    return [entry["name"] for entry in json.loads(get(*server.address())[1])["entries"]]


def await_end(url):
    for _ in range(3000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", urlsplit(url).port)):
                return
        time.sleep(0.01)
    raise AssertionError("the server is still there")


def test_ranks_share_a_server_that_ends_with_the_last(trainers):
    ranks = trainers(4)
    (address,) = {address for _, address in ranks}
    for process, _ in ranks:
        assert get(*address)[0] == 200
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        time.sleep(0.1)
    await_end(address[0])


def test_a_trainer_that_comes_as_the_last_leaves_gets_a_live_server(trainers, data):
    for pause in (0, 0.0002, 0.001, 0.02):
        ((process, _),) = trainers(1)
        process.kill()
        time.sleep(pause)
        address = LocalServer(data).address()
        process.wait()
        time.sleep(0.05)
        assert get(*address)[0] == 200
        _local._leases.popitem()[1].connection.close()
        await_end(address.url)


def test_a_killed_server_is_replaced(data):
    server = LocalServer(data)
    before = server.address()
    (process,) = _local._started.values()
    process.kill()
    process.wait()
    assert server.address().token != before.token
    assert "table.csv" in names(server)


def test_a_copy_in_another_process_keeps_the_server(data):
    server = LocalServer(data)
    address = server.address()
    script = "import pickle, sys; pickle.load(sys.stdin.buffer); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as copy:
        pickle.dump(server, copy.stdin)
        copy.stdin.flush()
        copy.stdout.readline()
        _local._leases.popitem()[1].connection.close()
        time.sleep(0.2)
        assert get(*address)[0] == 200
    await_end(address.url)


def test_only_the_holder_of_the_token_gets_data(data):
    server = LocalServer(data)
    url, token = server.address()
    assert get(url, None)[0] == 401
    assert server.explorer_url == f"{url}/#token={token}"
    assert get(url, None, "/")[0] == 200
    folder = _local._private_folder()
    assert folder.stat().st_mode & 0o777 == 0o700
    written = [path.read_bytes() for path in folder.iterdir() if path.is_file()]
    assert not any(token.encode() in content for content in [*written, pickle.dumps(server)])


def test_a_meeting_place_that_others_can_enter_is_refused(data):
    _local._private_folder().chmod(0o755)
    with pytest.raises(batchwell.BatchwellError, match="TMPDIR"):
        LocalServer(data)


def test_each_data_has_its_own_server(data, tmp_path, monkeypatch):
    (tmp_path / "a=b").mkdir()
    (tmp_path / "a=b" / "only.csv").write_text("n\n1\n")
    monkeypatch.chdir(data)
    here = LocalServer()
    monkeypatch.chdir(tmp_path)
    assert here.address() == LocalServer(data).address()
    assert names(LocalServer("a=b")) == ["only.csv"]
    assert names(LocalServer(["a=b", f"more={data}"])) == ["more", "only.csv"]
    assert "table.csv" in names(here)


def test_a_server_that_cannot_start_says_why(tmp_path):
    with pytest.raises(batchwell.BatchwellError, match=r"(?s)nowhere.*data="):
        LocalServer(tmp_path / "nowhere")
