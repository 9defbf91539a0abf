"""Batchwell and nginx, each on a loopback port of its own."""

import contextlib
import json
import os
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    proxy_http_version 1.1;
    server { %s }
}
"""


@contextlib.contextmanager
def serving(state, *flags):
    binary = Path(os.environ.get("BATCHWELL_BIN", ROOT / "bin" / "batchwell"))
    assert binary.exists(), "run `make build`, or set BATCHWELL_BIN"
    log = state / "log"
    with log.open("w") as out:
        command = [binary, "serve", "--listen", "127.0.0.1:0", "--state-dir", state, *flags]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=out)
    try:
        yield await_url(process, log)
    finally:
        process.kill()
        process.wait()


def await_url(process, log):
    for _ in range(3000):
        assert process.poll() is None, log.read_text()
        for line in log.read_text().splitlines(keepends=True):
            if '"listening"' in line and line.endswith("\n"):
                return json.loads(line)["url"]
        time.sleep(0.02)
    raise AssertionError("the server did not start")


@contextlib.contextmanager
def proxying(nginx, folder, options, directives):
    """Runs nginx with one server block, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder.mkdir(exist_ok=True)
    (folder / "nginx.conf").write_text(NGINX % f"listen 127.0.0.1:{port} {options}; {directives}")
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        while not (folder / "nginx.pid").exists():  # It is written once the port is open.
            assert process.poll() is None
            time.sleep(0.02)
        yield f"127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
