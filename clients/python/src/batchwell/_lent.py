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

from ._buffers import is_unused

# Each takes two file descriptors. Past this, as when a program keeps its batches, they come over the socket.
_MOST_IN_PROCESS = 64
_SIZES_REMEMBERED = 32

_alive: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_forks = 0


class Lent:
    def __init__(self, size: int) -> None:
        import fcntl

        self.size = size
        self.forks = _forks
        self.descriptor = os.memfd_create("batchwell", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        weakref.finalize(self, os.close, self.descriptor)
        # Pages count against the container that allocates them, which should be this one.
        os.posix_fallocate(self.descriptor, 0, size)
        fcntl.fcntl(self.descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        mapping = mmap.mmap(self.descriptor, size)
        _alive.add(mapping)
        self.arrays = [np.frombuffer(mapping, np.uint8)]


class LentBuffers:
    """Takes a buffer back once nothing refers to its batch."""

    expected_size = 0
    """The largest of the latest large batches."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sizes: deque[int] = deque(maxlen=_SIZES_REMEMBERED)
        self._handed_out: list[Lent] = []  # oldest first

    def __reduce__(self) -> tuple[Any, ...]:
        return LentBuffers, ()

    def expect(self, size: int) -> None:
        with self._lock:
            self._sizes.append(size)
            self.expected_size = max(self._sizes)

    def take(self) -> Lent | None:
        """A buffer for the next batch, unless its size is unknown or none can be had."""
        size = self.expected_size
        with self._lock:
            buffer = self._reclaim(size)
        if buffer is None and size and len(_alive) < _MOST_IN_PROCESS and hasattr(os, "memfd_create"):
            with contextlib.suppress(OSError):
                buffer = Lent(size + size // 8)
        return buffer

    def hand_out(self, buffer: Lent, size: int) -> memoryview:
        message = buffer.arrays[0].data[:size]
        with self._lock:
            self._handed_out.append(buffer)
        self.expect(size)
        return message

    def _reclaim(self, size: int) -> Lent | None:
        # The newest is likeliest to be in the processor's cache.
        for i in range(len(self._handed_out) - 1, -1, -1):
            if is_unused(self._handed_out[i].arrays, 0):
                buffer = self._handed_out.pop(i)
                # A forked process may still have the batch, which it would see change.
                if buffer.size >= size and buffer.forks == _forks:
                    return buffer
        return None


def _count_fork() -> None:
    global _forks
    _forks += 1


if sys.platform == "linux":
    os.register_at_fork(before=_count_fork)
