"""Real servers on ports of their own, and a real Chromium."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[3]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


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


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("the explorer's tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="session")
def demo(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("state")) as url:
        yield url


@pytest.fixture
def serve(tmp_path_factory):
    """Starts a server for some files, given by name and content."""
    with contextlib.ExitStack() as servers:

        def start(files, token=None):
            data, state = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("state")
            for name, content in files.items():
                (data / name).parent.mkdir(exist_ok=True)
                (data / name).write_text(content, encoding="utf-8")
            flags = ["--data", data]
            if token:
                (state / "token").write_text(token)
                flags += ["--token-file", state / "token"]
            return servers.enter_context(serving(state, *flags))

        yield start


@pytest.fixture
def visit(browser):
    """Opens the explorer. A script error, a breach of its policy or a request elsewhere fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    faults = []

    def note_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_page(url, path=""):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", note_console)
        page.on("request", lambda sent: sent.url.startswith((f"{url}/", "data:")) or faults.append(sent.url))
        page.goto(url + path)
        return page

    yield open_page
    context.close()
    assert not faults
