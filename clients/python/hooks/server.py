"""Builds the server into the wheel, with the Go on PATH."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags

_OLDEST_GLIBC = 17
_CLIENT_ALONE = (
    "Installing Batchwell's client alone. For the server, Loader.local and the batchwell command, "
    "put Go on PATH (https://go.dev/dl) and install again from the whole repository "
    "with --force-reinstall --no-cache-dir, or install a built wheel."
)


class ServerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._stage = tempfile.TemporaryDirectory(prefix="batchwell-")
        # An editable install runs the checkout's bin/batchwell.
        if version == "editable" or os.environ.get("BATCHWELL_CLIENT_ONLY"):
            return
        source = self._go_source()
        if source is None or os.name != "posix" or not shutil.which("go"):
            self.app.display_warning(_CLIENT_ALONE)
            # pip shows a build's output only with --verbose.
            with contextlib.suppress(OSError), open("/dev/tty", "w") as terminal:
                print(f"\n{_CLIENT_ALONE}", file=terminal)
            return

        stage = Path(self._stage.name)
        command = ["sh", "deploy/package", stage, self.metadata.version, "--best-effort"]
        if subprocess.run(command, cwd=source).returncode:
            self.app.abort("The server did not build. BATCHWELL_CLIENT_ONLY=1 installs the client alone.")
        build_data["force_include"][str(stage)] = "batchwell/bin"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag((stage / 'batchwell').read_bytes())}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._stage.cleanup()

    def _go_source(self) -> Path | None:
        """It is in a source distribution's server/, or else at the repository's root."""
        for folder in (Path(self.root, "server"), Path(self.root, "..", "..")):
            if (folder / "cmd" / "server").is_dir():
                return folder
        return None


def platform_tag(binary: bytes) -> str:
    """Promises no more than the executable's own needs allow."""
    this_machine = next(tag for tag in tags.platform_tags() if not tag.startswith(("manylinux", "musllinux")))
    needs_libraries = re.search(rb"\0(libjpeg\.so|libc\.musl)", binary)
    if not this_machine.startswith("linux_") or needs_libraries:
        return this_machine
    glibc = max([_OLDEST_GLIBC, *map(int, re.findall(rb"\0GLIBC_2\.(\d+)", binary))])
    return f"manylinux_2_{glibc}_{this_machine.removeprefix('linux_')}"
