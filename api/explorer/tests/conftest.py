"""Real servers on ports of their own, and a real Chromium."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import serving

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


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
                (data / name).parent.mkdir(parents=True, exist_ok=True)
                (data / name).write_bytes(content.encode() if isinstance(content, str) else content)
            flags = ["--data", data]
            if token:
                (state / "token").write_text(token)
                flags += ["--token-file", state / "token"]
            return servers.enter_context(serving(state, *flags))

        yield start


@pytest.fixture
def visit(browser):
    """Opens the explorer. A script error, a breach of its policy or a request elsewhere fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, ignore_https_errors=True)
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
