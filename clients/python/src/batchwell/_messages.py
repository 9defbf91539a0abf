"""The messages of a stream."""

from typing import Any

import msgspec


class Tensor(msgspec.Struct, gc=False):
    dtype: str
    shape: tuple[int, ...]
    data: memoryview | list[Any]
    lengths: "Tensor | None" = None
    item_lengths: "Tensor | None" = None


class Output(msgspec.Struct, frozen=True):
    """One record's value of a feature. A size of -1 varies."""

    dtype: str
    shape: tuple[int, ...]


class Batching(msgspec.Struct, frozen=True):
    size: int = 0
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


class BatchMessage(msgspec.Struct, tag="batch", gc=False):
    epoch: int
    index: int
    count: int
    cursor: str
    records: Tensor
    features: dict[str, Tensor]
    filler: Tensor | None = None
    skipped: list[dict[str, Any]] = []


class End(msgspec.Struct, tag="end"):
    pass


class Failure(msgspec.Struct, tag="error"):
    error: dict[str, Any]


Message = Header | BatchMessage | End | Failure
decode = msgspec.msgpack.Decoder(Message).decode
