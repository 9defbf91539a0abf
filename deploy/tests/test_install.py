"""Each way to install, with pip, into a new environment. Needs Go, git and a package index."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "clients" / "python"

TWO_LINES = """
import batchwell
loader = batchwell.Loader.local({"files": "table.csv"}, batch_size=2)
print([batch["n"].tolist() for batch in loader])
"""


class Environment:
    """A new virtual environment, whose PATH has the machine's programs but the hidden ones."""

    def __init__(self, folder, hidden=()):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        (folder / "tools").mkdir()
        for place in filter(os.path.isdir, os.get_exec_path()):
            for tool in Path(place).absolute().iterdir():
                link = folder / "tools" / tool.name
                if tool.name not in ("batchwell", *hidden) and not link.is_symlink():
                    link.symlink_to(tool)
        self.variables = {
            name: value for name, value in os.environ.items() if not name.startswith(("BATCHWELL_", "PYTHON"))
        }
        self.variables["PATH"] = f"{folder}/venv/bin:{folder}/tools"
        self.variables["BATCHWELL_STATE_DIR"] = str(folder / "state")
        (folder / "table.csv").write_text("n,m\n1,1\n2,2\n3,3\n")

    def run(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, env=self.variables, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def install(self, *what):
        return self.run("pip", "install", "--verbose", "--no-compile", *what)

    def check_all_is_there(self):
        assert "[[1, 2], [3]]" in self.run("python", "-c", TWO_LINES)
        assert '"files": "table.csv"' in self.run("batchwell", "inspect", "table.csv")


def test_wheel_needs_no_compiler_and_no_libjpeg(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, PACKAGE]
    subprocess.run(build, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert not wheel.name.endswith("-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert b"libjpeg.so" not in archive.read("batchwell/bin/batchwell")
        assert "batchwell/bin/licenses/libjpeg-turbo/NOTICE" in archive.namelist()

    environment = Environment(tmp_path, hidden=["go", "cc", "gcc", "pkg-config"])
    environment.install(wheel)
    environment.check_all_is_there()
    assert "libjpeg-turbo" in environment.run("batchwell", "version")


@pytest.mark.parametrize(
    "source",
    [ROOT, f"git+{ROOT.as_uri()}", f"git+{ROOT.as_uri()}#subdirectory=clients/python"],
    ids=["root", "git", "git subdirectory"],
)
def test_source_install_builds_the_server(tmp_path, source):
    environment = Environment(tmp_path)
    environment.install(source)
    environment.check_all_is_there()


def test_source_distribution_holds_the_server(tmp_path):
    environment = Environment(tmp_path)
    environment.install("build")
    environment.run("python", "-m", "build", "--sdist", "--outdir", tmp_path, PACKAGE)
    environment.install(*tmp_path.glob("*.tar.gz"))
    environment.check_all_is_there()


def test_without_libjpeg_the_server_is_built_and_says_what_it_lacks(tmp_path):
    environment = Environment(tmp_path, hidden=["pkg-config"])
    environment.install(PACKAGE)
    environment.check_all_is_there()
    assert "libjpeg-turbo" in environment.run("python", "-c", TWO_LINES)


def test_without_go_the_client_says_how_to_get_the_rest(tmp_path):
    environment = Environment(tmp_path, hidden=["go"])
    assert "Go on PATH" in environment.install(PACKAGE)
    assert "Go on PATH" in environment.run("batchwell", "version", status=1)
    assert "Go on PATH" in environment.run("python", "-c", TWO_LINES, status=1)

    (tmp_path / "tools" / "go").symlink_to(shutil.which("go"))
    environment.install("--force-reinstall", "--no-cache-dir", PACKAGE)
    environment.check_all_is_there()


def test_editable_install_builds_nothing(tmp_path):
    environment = Environment(tmp_path, hidden=["go"])
    (tmp_path / "tools" / "go").symlink_to(shutil.which("false"))
    environment.install("--editable", PACKAGE)
    assert str(PACKAGE) in environment.run("python", "-c", "import batchwell; print(batchwell.__file__)")
