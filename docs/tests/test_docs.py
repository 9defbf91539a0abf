"""Runs the specs, commands and Python that the README and the manual show, against the demo server."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.server import BINARY, serve

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHOWN_ADDRESS = "127.0.0.1:8080"
TORCHRUN = [
    "-m",
    "torch.distributed.run",
    "--nproc-per-node=2",
    "--rdzv-backend=c10d",
    "--rdzv-endpoint=127.0.0.1:0",
]
TORCHRUN += ["--local-addr=127.0.0.1"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def server(home):
    with serve("--state-dir", home / ".local/state/batchwell") as running:
        yield running


@pytest.fixture
def run(server, home, tmp_path):
    """Runs a program in a folder that looks like a checkout."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "bin").symlink_to(BINARY.parent)
    path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "HOME": str(home), "XDG_STATE_HOME": "", "NO_PROXY": "*"}
    environment["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"

    def run(*command):
        command = [part.replace(SHOWN_ADDRESS, server.address) for part in command]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=300)
        assert done.returncode == 0, (command, done.stdout[-2000:], done.stderr[-2000:])
        return done.stdout

    return run


@pytest.mark.parametrize("page", pages_with("json"))
def test_specs_stream(page, server):
    for shown in map(json.loads, blocks(page, "json")):
        if "files" in shown:
            lines = server.post("/v1/batches?limit=2", shown).read().splitlines()
            assert [json.loads(line)["type"] for line in lines] == ["header", "batch", "batch", "end"]


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_work(page, run):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if re.match(r"(bin/)?batchwell serve", line):
            # A server would not end, so only its flags are checked.
            usage = run("batchwell", "serve", "--help").decode()
            assert all(re.search(rf"{flag}\b[^-]", usage) for flag in re.findall(r" (--[a-z0-9-]+)", line))
        elif re.match(r"(bin/)?batchwell |curl ", line):
            run("sh", "-c", line.replace("curl ", "curl --fail-with-body ", 1))


def programs():
    """Each Python block is a whole program."""
    for page in PAGES:
        for number, program in enumerate(blocks(page, "python")):
            yield pytest.param(page, program, id=f"{page.name}-{number}")


@pytest.mark.parametrize(("page", "program"), list(programs()))
def test_python_runs(page, program, server, run, tmp_path):
    for module in re.findall(r"^import (\w+)", program, re.MULTILINE):
        if module != "batchwell" and importlib.util.find_spec(module) is None:
            pytest.skip(f"{module} is not installed")
    for shown in blocks(page, r"json pets\.json"):
        (tmp_path / "pets.json").write_text(shown)
    write_pets(tmp_path / "pets")
    (tmp_path / "train.py").write_text(program.replace(SHOWN_ADDRESS, server.address))
    run(sys.executable, *(TORCHRUN if program.startswith("# torchrun") else ()), "train.py")


def write_pets(folder):
    for kind in ("cat", "dog"):
        (folder / kind).mkdir(parents=True)
        for number in range(9):
            shutil.copy(ROOT / "docs" / "explorer.png", folder / kind / f"{number}.png")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make ([a-z-]+)", text, re.MULTILINE)) <= set(targets)
