"""A value that a process shares with its DataLoader workers."""

import contextlib
import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from multiprocessing import context, reduction
from typing import Any, Generic, TypeVar

from ._torch import worker_info

Value = TypeVar("Value")


class Shared(Generic[Value]):
    """Any copy but a worker's, whether by fork or pickle, goes its own way."""

    def __init__(self, value: Value, owner: int | None = None, file: Any = None) -> None:
        self._value = value
        self._owner = owner or os.getpid()
        self._file: int | None = file and file.detach()
        self._locks: dict[int, threading.Lock] = {}  # by process: a fork may copy one that is held

    @contextlib.contextmanager
    def edit(self) -> Iterator[Value]:
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            if self._owner != os.getpid() and worker_info() is None:
                self._owner = os.getpid()
                self._file = None
            if self._file is None:
                yield self._value
                return
            with _locked(self._file):
                self._value = pickle.loads(os.pread(self._file, os.fstat(self._file).st_size, 0))
                yield self._value
                os.pwrite(self._file, pickle.dumps(self._value), 0)  # Loading ignores a longer value's tail.

    def share(self) -> None:
        """Moves the value to a nameless file, before a worker starts."""
        with self.edit() as value:
            if self._file is not None:
                return
            with tempfile.TemporaryFile() as file:
                pickle.dump(value, file)
                self._file = os.dup(file.fileno())
            weakref.finalize(self, os.close, self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.edit() as value:
            if self._file is not None and context.get_spawning_popen():
                return Shared, (value, self._owner, reduction.DupFd(self._file))
            return Shared, (value,)


@contextlib.contextmanager
def _locked(file: int) -> Iterator[None]:
    import fcntl  # Only workers need it, and Windows has none.

    fcntl.lockf(file, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.lockf(file, fcntl.LOCK_UN)
