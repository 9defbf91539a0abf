"""Threads that work ahead of the trainer."""

import atexit
import os
import threading
import weakref
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class _Closed(Exception):
    pass


class Background(Generic[Item]):
    """Iterates over what `_produce` makes in a thread, and then raises what it raised."""

    def __init__(self, depth: int) -> None:
        # Items that come together change threads together: a hand-off costs more than a small batch.
        self._burst: list[Item] = []
        self._ready: SimpleQueue[list[Item] | BaseException | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()
        for _ in range(depth - 1):
            self._room.put(None)
        self._closed = threading.Event()
        self._process = os.getpid()
        self._thread = threading.Thread(target=self._run, name="batchwell", daemon=True)
        _running.add(self)
        self._thread.start()

    def __iter__(self) -> Iterator[Item]:
        for burst in iter(self._ready.get, None):
            if isinstance(burst, BaseException):
                raise burst
            self._room.put(None)
            yield from burst

    def close(self, wait: float = 0) -> None:
        if self._process != os.getpid():
            return  # The thread and its connection are the parent process's.
        self._closed.set()
        self._room.put(None)
        self._ready.put(_Closed())
        self._interrupt()
        if wait:
            self._thread.join(wait)

    def _produce(self) -> None:
        """Appends to `_burst`, and calls `_hand_over` before anything slow."""
        raise NotImplementedError

    def _interrupt(self) -> None:
        """Ends whatever `_produce` is waiting for."""
        raise NotImplementedError

    def _hand_over(self) -> None:
        if self._closed.is_set():
            raise _Closed
        if self._burst:
            self._ready.put(self._burst)
            self._burst = []
            self._room.get()

    def _run(self) -> None:
        outcome = None
        try:
            self._produce()
        except BaseException as error:
            outcome = error
        if not self._closed.is_set():
            self._ready.put(self._burst)
            self._ready.put(outcome)
        self._burst = []


_running: weakref.WeakSet[Background[Any]] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """A thread that is inside a framework's C++ when Python exits aborts the process."""
    for background in list(_running):
        background.close(wait=5)
