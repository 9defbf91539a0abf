"""Batchwell, with its server on the same cores as its client."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import batchwell

from ..model import Trial
from ..server import Server, serve
from ..tasks import Task

_READ = 1 << 20


def loader(
    trial: Trial,
    cleanup: ExitStack,
    cache: bool = False,
    task: Task | None = None,
    shared_memory: bool = True,
) -> Iterator[Any]:
    task = task or trial.workload.task
    url = _start(trial, cleanup, cache).url
    return _epochs(batchwell.Loader(url, task.spec(), shuffle=task.shuffle, shared_memory=shared_memory))


def with_small_cache(
    trial: Trial, cleanup: ExitStack, cache: bool, times_files: float, shared_memory: bool = True
) -> Iterator[Any]:
    """The cache is that many times the size of the files."""
    files = sum(path.stat().st_size for path in trial.folder.iterdir())
    size = int(times_files * files) if cache else 0
    server = cleanup.enter_context(serve("--data", trial.root, "--cache-size", str(size)))
    task = trial.workload.task
    return _epochs(
        batchwell.Loader(server.url, task.spec(), shuffle=task.shuffle, shared_memory=shared_memory)
    )


def portable(trial: Trial, cleanup: ExitStack) -> Iterator[Any]:
    """With the kernels that arm64 gets. libjpeg-turbo keeps its own, as it does there."""
    os.environ["BATCHWELL_CPU"] = "portable"
    return loader(trial, cleanup)


def with_positions(trial: Trial, cleanup: ExitStack) -> Iterator[Any]:
    batches = loader(trial, cleanup)
    return ({**batch, "segments": batch.segment_ids(), "positions": batch.positions()} for batch in batches)


def _epochs(source: batchwell.Loader) -> Iterator[Any]:
    while True:
        yield from source


def bare(
    trial: Trial, cleanup: ExitStack, cache: bool = False, wire: str = "msgpack", task: Task | None = None
) -> Iterator[None]:
    return read_bare(_start(trial, cleanup, cache), task or trial.workload.task, wire)


def read_bare(server: Server, task: Task, wire: str = "msgpack", seed: int = 0) -> Iterator[None]:
    """Reads an endless stream into one buffer, parsing nothing, and yields after each batch."""
    query = f"format={wire}&epochs=0&shuffle={str(task.shuffle).lower()}&seed={seed}"
    with server.post(f"/v1/batches?{query}", task.spec()) as response:
        messages = _json_messages(response) if wire == "json" else _msgpack_messages(response)
        next(messages)  # the header
        yield from messages
    raise ConnectionError("an endless stream ended")


def _msgpack_messages(response: Any) -> Iterator[None]:
    buffer = memoryview(b"")
    while opening := response.read(15):
        rest = int.from_bytes(opening[7:], "big") - len(opening)
        if rest > len(buffer):
            buffer = memoryview(bytearray(rest))
        response.readinto(buffer[:rest])
        yield None


def _json_messages(response: Any) -> Iterator[None]:
    while piece := response.read1(_READ):
        yield from [None] * piece.count(b"\n")


def _start(trial: Trial, cleanup: ExitStack, cache: bool) -> Server:
    return cleanup.enter_context(serve("--data", trial.root, *([] if cache else ["--cache-size", "0"])))
