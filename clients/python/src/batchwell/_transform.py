"""Runs the user's `transform` ahead of the trainer."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

from ._background import Background
from ._batch import Batch
from ._stream import Stream

Transform = Callable[[Batch], Any]


def deliveries(
    stream: Stream, transform: Transform | None, depth: int
) -> Generator[tuple[str, Any], None, None]:
    """Each batch's cursor, with what to hand the trainer for it."""
    if transform is None:
        source: Stream | _Ahead = stream
        pairs: Iterator[tuple[str, Any]] = ((batch.cursor, batch) for batch in stream)
    else:
        source = _Ahead(stream, transform, depth)
        pairs = iter(source)
    try:
        yield from pairs
    finally:
        source.close()


class _Ahead(Background[tuple[str, Any]]):
    """One thread, so that a transform with state sees the batches one at a time and in order."""

    def __init__(self, stream: Stream, transform: Transform, depth: int) -> None:
        self._stream = stream
        self._transform = transform
        super().__init__(depth)

    def _produce(self) -> None:
        try:
            for batch in self._stream:
                self._burst.append((batch.cursor, self._transform(batch)))
                self._hand_over()
        finally:
            self._stream.close()

    def _interrupt(self) -> None:
        self._stream.close()
