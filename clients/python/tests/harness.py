"""A real server, a proxy that spoils its answers, and the specs of the generated data."""

import http.client
import http.server
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from batchwell import Loader

ROOT = Path(__file__).resolve().parents[3]
ROWS = 103
# The environment of a trainer's process.
CHILD = os.environ | {
    "PYTHONPATH": str(ROOT / "clients" / "python" / "src"),
    "OMP_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}

TABLE = {
    "files": "table.csv",
    "features": {"id": {"dtype": "int64"}, "half": {"dtype": "float32"}, "name": {"dtype": "string"}},
    "batch": {"size": 5},
}
# Record 52 is bad.
FLAWED = TABLE | {"features": {"id": {"from": "flawed", "dtype": "int64"}}, "on_error": "skip"}
# Record n has 1 + n % 3 pictures, each filled with the level n.
ALBUMS = {
    "files": "albums.csv",
    "csv": {"group_by": "album"},
    "features": {
        "width": {"dtype": "int32", "shape": [-1], "pad": -1},
        "picture": {"shape": [-1], "image": {"dir": "pictures"}},
    },
    "batch": {"size": 4},
}
# Batches of 600 kB take the client's path for large messages.
LARGE = {
    "files": "albums.csv",
    "features": {
        "album": {"dtype": "uint8"},
        "picture": {"image": {"dir": "pictures", "transforms": [{"resize": {"height": 320, "width": 320}}]}},
    },
    "batch": {"size": 2},
}


def needs(module):
    return pytest.importorskip(module, reason=f"{module} is not installed")


def ids(batches):
    return [batch["id"].tolist() for batch in batches]


def epochs_of(server, count, **options):
    """The ids of an undisturbed run's batches."""
    return [ids(Loader(server.url, TABLE, shuffle=True, epoch=epoch, **options)) for epoch in range(count)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, state, *flags, host="127.0.0.1", port=None):
        binary = Path(os.environ.get("BATCHWELL_BIN", ROOT / "bin" / "batchwell"))
        assert binary.exists(), "run `make build`, or set BATCHWELL_BIN"
        self.host, self.port = host, port or free_port()
        self.url = f"http://{host}:{self.port}"
        self._log = state / "log"
        self._command = [binary, "serve", "--listen", f"{host}:{self.port}", "--state-dir", state, *flags]
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        for _ in range(3000):
            assert self.process.poll() is None, self._log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex((self.host, self.port)) == 0:
                    return
            time.sleep(0.01)
        self.kill()
        raise AssertionError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()


def chunked(body, size=1 << 30):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/vnd.msgpack\r\nTransfer-Encoding: chunked\r\n\r\n"
    chunks = [body[i : i + size] for i in range(0, len(body), size)]
    return head + b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])


def messages(body):
    while body:
        size = int.from_bytes(body[7:15], "big")
        yield body[:size]
        body = body[size:]


def refusal(status, headers="", **problem):
    kind = "application/problem+json" if problem else "text/html"
    head = f"HTTP/1.1 {status} No\r\nContent-Type: {kind}\r\n{headers}\r\n"
    return lambda body: (head + (json.dumps(problem) if problem else "<html>")).encode()


class Proxy(http.server.ThreadingHTTPServer):
    """Passes each body from the server through the next function of `script`, then through `usual`."""

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.url = server, f"http://127.0.0.1:{self.server_port}"
        self.script, self.usual, self.queries = [], chunked, []
        self.hold = None  # an event that keeps scripted answers' connections open
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on spoiled answers."""


class _Relay(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        proxy = self.server
        proxy.queries.append(dict(parse_qsl(urlsplit(self.path).query)))
        upstream = http.client.HTTPConnection(proxy.target.host, proxy.target.port)
        upstream.request("POST", self.path, self.rfile.read(int(self.headers["Content-Length"])))
        try:
            body = upstream.getresponse().read()
        except http.client.IncompleteRead as cut:  # The server cuts a stream off after an error.
            body = cut.partial
        upstream.close()
        if not proxy.script:
            self.wfile.write(proxy.usual(body))
            return
        self.wfile.write(proxy.script.pop(0)(body))
        if proxy.hold:
            proxy.hold.wait(60)
