"""Runs the user's `transform` ahead of the trainer."""

from collections.abc import Callable
from typing import Any

from ._background import Background
from ._batch import Batch
from ._stream import Stream

Transform = Callable[[Batch], Any]


class Transformer(Background[tuple[str, Any]]):
    """Gives each batch's cursor and result.

    It is one thread, so that a transform with state sees the batches one at a time and in order.
    """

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
