"""Receive buffers, reused because fresh memory costs more in page faults than reading into it."""

import sys
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SEARCHED = 16
# Small messages arrive many at a time, so more of them are in flight.
_SMALL_BYTES = 8 << 20
_MOST = 1024


def _references(buffers: list[NDArray[np.uint8]], i: int) -> int:
    return sys.getrefcount(buffers[i])


# Any view, of any framework, keeps the array that owns its memory alive.
_UNUSED = _references([np.empty(1, np.uint8)], 0)


def is_unused(buffers: list[NDArray[np.uint8]], i: int) -> bool:
    """Whether only the list refers to a buffer."""
    return _references(buffers, i) == _UNUSED


class Buffers:
    """Lends buffers, and takes one back once nothing refers to it."""

    def __init__(self, in_flight: int) -> None:
        self._in_flight = in_flight
        self._lock = threading.Lock()
        self._lent: list[NDArray[np.uint8]] = []  # oldest first

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, (self._in_flight,)

    def take(self, size: int) -> memoryview:
        with self._lock:
            buffer = self._reclaim()
            if buffer is None or len(buffer) < size:
                buffer = np.empty(size + size // 8, np.uint8)
                del self._lent[: -min(self._in_flight + _SMALL_BYTES // size, _MOST)]
            self._lent.append(buffer)
            return buffer.data[:size]

    def _reclaim(self) -> NDArray[np.uint8] | None:
        # The newest is likeliest to be in the processor's cache; among many, only the oldest are free.
        count = len(self._lent)
        for i in range(count - 1, -1, -1) if count <= _SEARCHED else range(_SEARCHED):
            if is_unused(self._lent, i):
                return self._lent.pop(i)
        return None
