"""Receive buffers in shared memory, which a server on this machine fills."""

import contextlib
import threading
import weakref
from collections import deque
from typing import Any

from ._memfile import MemoryFile, count_open

# Each takes two file descriptors. Past these, as when a program keeps its batches, they come over the socket.
_MOST_IN_PROCESS = 128
_MOST_IN_LOADER = 48
# Small batches arrive many at a time, so more of them are in flight.
_SMALL_BYTES = 8 << 20
_SIZES_REMEMBERED = 32


class LentBuffers:
    """Takes a buffer back once nothing refers to its batch."""

    def __init__(self, in_flight: int) -> None:
        self._in_flight = in_flight
        self._lock = threading.Lock()
        self._sizes: deque[int] = deque(maxlen=_SIZES_REMEMBERED)
        self._all: weakref.WeakSet[MemoryFile] = weakref.WeakSet()
        self._returned: list[MemoryFile] = []  # oldest first

    def __reduce__(self) -> tuple[Any, ...]:
        return LentBuffers, (self._in_flight,)

    def expected_size(self) -> int:
        """The largest of the latest large batches, or 0."""
        with self._lock:
            return max(self._sizes, default=0)

    def take(self, count: int, size: int) -> list[MemoryFile]:
        """Buffers for up to so many batches, of up to this size."""
        most = min(self._in_flight + _SMALL_BYTES // size, _MOST_IN_LOADER)
        with self._lock, contextlib.suppress(OSError):
            buffers = self._reclaim(count)
            for buffer in buffers:
                if buffer.size < size:
                    buffer.grow(size + size // 8)
            while len(buffers) < count and len(self._all) < most and count_open() < _MOST_IN_PROCESS:
                buffers.append(MemoryFile(size + size // 8))
                self._all.add(buffers[-1])
            return buffers
        return []

    def give_back(self, buffer: MemoryFile | None, size: int) -> None:
        """Notes the answer to an offer, a batch of this size. Any view of the buffer must exist by now."""
        with self._lock:
            self._sizes.append(size)
            if buffer:
                self._returned.append(buffer)

    def _reclaim(self, count: int) -> list[MemoryFile]:
        free: list[MemoryFile] = []
        kept: list[MemoryFile] = []
        # The newest is likeliest to be in the processor's cache.
        for buffer in reversed(self._returned):
            if not buffer.forked:
                (free if len(free) < count and buffer.is_unused() else kept).append(buffer)
        self._returned = kept[::-1]
        return free
