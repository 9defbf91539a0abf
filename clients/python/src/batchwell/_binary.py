"""Finds the server's executable."""

import os
import shutil
from pathlib import Path

from ._errors import BatchwellError

_PACKAGE = Path(__file__).resolve().parent
_IN_CHECKOUT = ("clients", "python", "src", "batchwell")

_CLIENT_ALONE = (
    "this install has Batchwell's client but not its server, which is built with Go. Put Go on PATH "
    "(https://go.dev/dl) and repeat the pip install with --force-reinstall --no-cache-dir, "
    "or install a built wheel, or set BATCHWELL_BIN to a batchwell executable"
)


def find_binary() -> Path:
    """The one that BATCHWELL_BIN names, or else this install's, or else one on PATH."""
    if named := os.environ.get("BATCHWELL_BIN"):
        if not _is_native(Path(named)):
            raise BatchwellError(f"BATCHWELL_BIN is {named!r}, which is not a compiled batchwell executable")
        return Path(named).absolute()

    editable = _PACKAGE.parts[-len(_IN_CHECKOUT) :] == _IN_CHECKOUT
    home = _PACKAGE.parents[len(_IN_CHECKOUT) - 1] if editable else _PACKAGE
    for folder in (str(home / "bin"), *os.get_exec_path()):
        found = shutil.which("batchwell", path=folder)
        if found and _is_native(Path(found)):
            return Path(found).absolute()
    raise BatchwellError(
        f"the server is not built: run `make build` in {home}" if editable else _CLIENT_ALONE
    )


def _is_native(path: Path) -> bool:
    """The `batchwell` command that pip installs is a script, which would only lead back here."""
    try:
        with path.open("rb") as file:
            return file.read(2) not in (b"#!", b"MZ") and os.access(path, os.X_OK)
    except OSError:
        return False
