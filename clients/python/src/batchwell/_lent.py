"""Receive buffers in shared memory, which a server on this machine fills."""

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

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sizes: deque[int] = deque(maxlen=_SIZES_REMEMBERED)
        self._returned: list[Lent] = []  # oldest first

    def __reduce__(self) -> tuple[Any, ...]:
        return LentBuffers, ()

    def expected_size(self) -> int:
        """The largest of the latest large batches."""
        with self._lock:
            return max(self._sizes, default=0)

    def take(self, count: int) -> list[Lent]:
        """Buffers for up to so many batches. There are none until a size is known."""
        size = self.expected_size()
        with self._lock:
            buffers = self._reclaim(count)
        try:
            for _ in range(min(count - len(buffers), _MOST_IN_PROCESS - len(_alive)) if size else 0):
                buffers.append(Lent())
            for buffer in buffers:
                if buffer.size < size:
                    buffer.grow(size + size // 8)
        except OSError:
            return []
        return buffers

    def give_back(self, buffer: Lent | None, size: int) -> None:
        """Notes the answer to an offer, a batch of this size. Any view of the buffer must exist by now."""
        with self._lock:
            self._sizes.append(size)
            if buffer:
                self._returned.append(buffer)

    def _reclaim(self, count: int) -> list[Lent]:
        free: list[Lent] = []
        # The newest is likeliest to be in the processor's cache.
        for i in range(len(self._returned) - 1, -1, -1):
            if len(free) < count and self._returned[i].is_unused():
                free.append(self._returned.pop(i))
        # A forked process may still have a batch, which it would see change.
        return [buffer for buffer in free if buffer.forks == _forks]


def _count_fork() -> None:
    global _forks
    _forks += 1


if sys.platform == "linux":
    os.register_at_fork(before=_count_fork, after_in_parent=_count_fork)
