"""Receive buffers in shared memory, which a server on this machine fills."""

import contextlib
import mmap
import os
import sys
import threading
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._buffers import is_unused

# Each takes two file descriptors. Past this, as when a program keeps its batches, they come over the socket.
_MOST_IN_PROCESS = 64
_SIZES_REMEMBERED = 32

_alive: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_forks = 0


class Lent:
    """A file in memory, which can only grow."""

    def __init__(self) -> None:
        import fcntl

        self.size = 0
        self.forks = _forks
        self._whole: list[NDArray[np.uint8]] = []
        self.descriptor = os.memfd_create("batchwell", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        weakref.finalize(self, os.close, self.descriptor)
        fcntl.fcntl(self.descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)

    def grow(self, size: int) -> None:
        # Pages count against the container that allocates them, which should be this one.
        os.posix_fallocate(self.descriptor, self.size, size - self.size)
        mapping = mmap.mmap(self.descriptor, size)
        _alive.add(mapping)
        self._whole = [np.frombuffer(mapping, np.uint8)]
        self.size = size

    def view(self, size: int) -> memoryview:
        return self._whole[0].data[:size]

    def is_unused(self) -> bool:
        return is_unused(self._whole, 0)


class LentBuffers:
    """Takes a buffer back once nothing refers to its batch."""

    expected_size = 0
    """The largest of the latest large batches."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sizes: deque[int] = deque(maxlen=_SIZES_REMEMBERED)
        self._returned: list[Lent] = []  # oldest first

    def __reduce__(self) -> tuple[Any, ...]:
        return LentBuffers, ()

    def take(self) -> Lent | None:
        """A buffer for the next batch, unless its size is unknown or none can be had."""
        size = self.expected_size
        with self._lock:
            buffer = self._reclaim()
        with contextlib.suppress(OSError):
            if buffer is None and size and len(_alive) < _MOST_IN_PROCESS:
                buffer = Lent()
            if buffer and buffer.size < size:
                buffer.grow(size + size // 8)
            return buffer
        return None

    def give_back(self, buffer: Lent | None, size: int) -> None:
        """Notes the answer to an offer, a batch of this size. Any view of the buffer must exist by now."""
        with self._lock:
            self._sizes.append(size)
            self.expected_size = max(self._sizes)
            if buffer:
                self._returned.append(buffer)

    def _reclaim(self) -> Lent | None:
        # The newest is likeliest to be in the processor's cache.
        for i in range(len(self._returned) - 1, -1, -1):
            if self._returned[i].is_unused():
                buffer = self._returned.pop(i)
                # A forked process may still have the batch, which it would see change.
                if buffer.forks == _forks:
                    return buffer
        return None


def _count_fork() -> None:
    global _forks
    _forks += 1


if sys.platform == "linux":
    os.register_at_fork(before=_count_fork)
