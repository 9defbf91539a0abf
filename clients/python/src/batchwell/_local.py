"""The private server behind `Loader.local`.

Trainers meet it at a Unix socket in a folder that only their user can enter. It tells each one its
address and token, and ends when the last has hung up, which the kernel does for a killed process.
"""

import contextlib
import hashlib
import json
import logging
import os
import socket
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ._binary import find_binary
from ._errors import BatchwellError

log = logging.getLogger("batchwell")

Folder = str | os.PathLike[str]

_START_TIMEOUT = 60.0
# A socket's whole path has about 100 bytes.
_LONGEST_TEMP_FOLDER = 60
_SETTINGS = ("BATCHWELL_", "AWS_")

FLAGS_NOTE = (
    "for Loader.local, data= takes the values of --data, as in data=['.', '/mnt/photos'], "
    "and a variable sets any other flag, as BATCHWELL_MEMORY_LIMIT does --memory-limit"
)


class Address(NamedTuple):
    url: str
    token: str


@dataclass(frozen=True)
class _Lease:
    """Keeps a server running for as long as its connection is open."""

    connection: socket.socket
    address: Address

    def is_live(self) -> bool:
        try:
            return bool(self.connection.recv(1))
        except BlockingIOError:
            return True
        except ConnectionError:
            return False


# Both last as long as the process, so that the cache outlives any one loader.
_leases: dict[str, _Lease] = {}
_started: dict[str, subprocess.Popen[bytes]] = {}


class LocalServer:
    """Joins the server that this user has for the same data and settings, or starts it."""

    def __init__(self, data: Folder | Sequence[Folder] = ".") -> None:
        given = [data] if isinstance(data, str | os.PathLike) else data
        if not given:
            raise ValueError("data must name at least one folder")
        roots = [_absolute_root(root) for root in given]
        binary = find_binary()
        self._command = [str(binary), "local", *(f"--data={root}" for root in roots)]
        settings = sorted(item for item in os.environ.items() if item[0].startswith(_SETTINGS))
        identity = [socket.gethostname(), binary.stat().st_mtime_ns, self._command, settings]
        self._name = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
        self.address()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.address()

    def address(self) -> Address:
        """Where the server is now. One that has been killed is replaced."""
        lease = _leases.get(self._name)
        if lease is None or not lease.is_live():
            lease = self._renew()
        return lease.address

    @property
    def explorer_url(self) -> str:
        """For a browser. It holds the token, so keep it out of shared logs."""
        url, token = self.address()
        return f"{url}/#token={token}"

    def _renew(self) -> _Lease:
        place = _private_folder() / self._name
        with _locked(place.with_suffix(".lock")):
            lease = _leases.get(self._name)
            if lease is None or not lease.is_live():
                lease = _join(place) or self._start(place)
                _leases[self._name] = lease
        return lease

    def _start(self, place: Path) -> _Lease:
        if ended := _started.get(self._name):
            ended.poll()  # Reaps it.
        log_file = place.with_suffix(".log")
        place.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener, log_file.open("wb") as output:
            listener.bind(str(place))
            listener.listen(socket.SOMAXCONN)
            # Connecting first, the server sees this process leave even if that is killed right now.
            connection = _connect(place)
            # In a session of its own, it outlives a signal to this rank's process group.
            _started[self._name] = subprocess.Popen(
                self._command, stdin=listener.fileno(), stdout=output, stderr=output, start_new_session=True
            )
        lease = _await_greeting(connection, place)
        if lease is None:
            status = _started[self._name].wait()
            reason = log_file.read_text(errors="replace").strip() or f"its exit status is {status}"
            raise BatchwellError(f"the local server did not start: {reason}\n  note: {FLAGS_NOTE}")
        return lease


def _absolute_root(root: Folder) -> str:
    """Reads DIR, NAME=DIR and NAME=s3://bucket/prefix as --data does."""
    text = os.fspath(root)
    name, named, target = text.partition("=")
    if "://" in text:
        return text
    if named and "/" not in name and not os.path.isdir(text):
        return f"{name}={os.path.abspath(os.path.expanduser(target))}"
    return os.path.abspath(os.path.expanduser(text))


def _private_folder() -> Path:
    temp = tempfile.gettempdir()
    if len(os.fsencode(temp)) > _LONGEST_TEMP_FOLDER:
        temp = "/tmp"
    folder = Path(temp, f"batchwell-{os.geteuid()}")
    with contextlib.suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise BatchwellError(
            f"{folder} must be a folder that only this user can enter: remove it, or change TMPDIR"
        )
    return folder


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Excludes other threads as well as other processes."""
    import fcntl  # Windows has none, and runs the rest of the client.

    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # Closing would leave it to a child forked meanwhile.


def _connect(place: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(_START_TIMEOUT)
    try:
        connection.connect(str(place))
    except OSError:
        connection.close()
        raise
    return connection


def _join(place: Path) -> _Lease | None:
    try:
        connection = _connect(place)
    except (FileNotFoundError, ConnectionError):
        return None
    return _await_greeting(connection, place)


def _await_greeting(connection: socket.socket, place: Path) -> _Lease | None:
    """Gives None if the server has ended, or is about to."""
    try:
        with connection.makefile("rb") as reader:
            line = reader.readline()
    except ConnectionError:
        line = b""
    except TimeoutError:
        connection.close()
        raise BatchwellError(f"the local server does not answer; its log is {place}.log") from None
    if not line:
        connection.close()
        return None
    connection.setblocking(False)
    greeting = json.loads(line)
    if "warning" in greeting:
        log.warning("batchwell: %s", greeting["warning"])
    return _Lease(connection, Address(greeting["url"], greeting["token"]))
