"""The messages of a stream."""

from typing import Any

import msgspec
import numpy as np

# Asks for lists of strings as numbers into a table of words. An older server ignores the parameter.
ACCEPT = "application/vnd.msgpack; words=table"
ACCEPT_SHARED = f"{ACCEPT}; memory=shared"


class Tensor(msgspec.Struct, gc=False):
    dtype: str
    shape: tuple[int, ...]
    data: memoryview | list[Any]
    lengths: "Tensor | None" = None
    item_lengths: "Tensor | None" = None
    words: Any = None
    """The array of strings that `data` numbers, if it does."""


class Output(msgspec.Struct, frozen=True):
    """One record's value of a feature, or one packed row's. A size of -1 varies."""

    dtype: str
    shape: tuple[int, ...]
    pad_side: str = "right"
    packed: str | None = None
    """In a packed batch, what the first axis counts: "values" or "pieces"."""


class Batching(msgspec.Struct, frozen=True):
    size: int = 0
    """0 with max_tokens."""
    length: int = 0
    parts: int = 0
    remainder: str = "keep"
    max_skipped: int | None = None
    records_left: int | None = None
    batches_left: int | None = None


class Header(msgspec.Struct, tag="header"):
    records: int
    batches: int
    outputs: dict[str, Output]
    remaining: int
    mode: str
    fingerprint: str = ""
    vocabularies: dict[str, list[Any] | dict[str, int]] = {}
    batching: Batching = Batching()
    warnings: list[str] = []

    @property
    def epochs_differ(self) -> bool:
        """The epochs of a packed mix hold different records, and so different numbers of batches."""
        return self.mode == "packed" and self.batching.parts > 0


class BatchMessage(msgspec.Struct, tag="batch", gc=False):
    epoch: int
    index: int
    count: int
    cursor: str
    records: Tensor
    features: dict[str, Tensor]
    parts: Tensor | None = None
    segments: Tensor | None = None
    filler: Tensor | None = None
    skipped: list[dict[str, Any]] = []


class End(msgspec.Struct, tag="end"):
    pass


class Failure(msgspec.Struct, tag="error"):
    error: dict[str, Any]


class SharedMessage(msgspec.Struct, tag="shared", gc=False):
    """Stands for batches that are in the oldest buffers on offer."""

    sizes: list[int]


class _Words(msgspec.Struct, tag="words"):
    first: int
    words: list[str]


Message = Header | BatchMessage | SharedMessage | End | Failure
_decode = msgspec.msgpack.Decoder(Message | _Words).decode


class Decoder:
    """Reads the messages of one response, in order, and keeps its table of words."""

    def __init__(self) -> None:
        self._table = np.empty(0, object)
        self._count = 0
        self._indices = np.empty(0, np.intp)
        self._strings: list[str] = []

    def decode(self, buffer: memoryview) -> Message | None:
        """Gives None for a message that only adds to the table."""
        message: Message | _Words = _decode(buffer)
        if type(message) is BatchMessage:
            for name in self._strings:
                self._look_up(message.features[name])
        elif isinstance(message, Header):
            self._strings = [name for name, output in message.outputs.items() if output.dtype == "string"]
        elif isinstance(message, _Words):
            self._add(message)
            return None
        return message

    def _add(self, message: _Words) -> None:
        if not 0 <= message.first <= self._count:
            raise msgspec.DecodeError(f"words from {message.first} do not follow the {self._count} known")
        self._count = message.first + len(message.words)
        if self._count > len(self._table):
            self._table = np.concatenate([self._table, np.empty(self._count, object)])
        self._table[message.first : self._count] = np.fromiter(message.words, object, len(message.words))

    def _look_up(self, tensor: Tensor) -> None:
        if isinstance(tensor.data, list):
            return
        try:
            numbers = np.frombuffer(tensor.data, np.uint32)
            # take() would widen the numbers into new memory, whose page faults can double its cost.
            if len(numbers) > len(self._indices):
                self._indices = np.empty(len(numbers), np.intp)
            indices = self._indices[: len(numbers)]
            indices[:] = numbers
            tensor.words = self._table[: self._count].take(indices).reshape(tensor.shape)
        except (IndexError, ValueError) as error:
            raise msgspec.DecodeError(f"a tensor's numbers do not fit the table of words: {error}") from None
