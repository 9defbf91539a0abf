"""Python's readers of Parquet: pyarrow in file order, and datasets shuffled from its own converted copy."""

import itertools
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import datasets
import numpy as np
import pyarrow.parquet as pq

from ..model import Trial
from ..tasks.common import shard_paths
from ..tasks.parquet import ParquetImages
from . import ours


def pad(lists: Any) -> dict[str, Any]:
    lengths = np.diff(lists.offsets.to_numpy())
    padded = np.zeros((len(lists), lengths.max()), np.int64)
    padded[np.arange(padded.shape[1], dtype=lengths.dtype) < lengths[:, None]] = lists.flatten().to_numpy()
    return {"tokens": padded}


def _read(path: str) -> Any:
    return (
        pq.ParquetFile(path, memory_map=True).read(["tokens"], use_threads=False)["tokens"].combine_chunks()
    )


def in_order(trial: Trial, cleanup: ExitStack, ahead: int) -> Iterator[Any]:
    """Decodes each file in every epoch: batch by batch, or whole and this many ahead in threads."""
    size = trial.workload.task.batch
    threads = cleanup.enter_context(ThreadPoolExecutor(max(ahead, 1)))
    reading: deque[Future[Any]] = deque()
    for path in itertools.cycle(shard_paths(trial.folder)):
        if not ahead:
            yield from (pad(batch["tokens"]) for batch in pq.ParquetFile(path).iter_batches(size))
            continue
        reading.append(threads.submit(_read, path))
        if len(reading) > ahead:
            lists = reading.popleft().result()
            yield from (pad(lists.slice(start, size)) for start in range(0, len(lists), size))


def _load(trial: Trial, cleanup: ExitStack, in_memory: bool = False) -> Any:
    datasets.disable_progress_bars()
    cache = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="batchwell-datasets-"))
    paths = sorted(map(str, trial.folder.iterdir()))
    return datasets.Dataset.from_parquet(paths, cache_dir=cache, keep_in_memory=in_memory)


def shuffled(rows: Any, size: int) -> Iterator[Any]:
    """Padded batches of a Dataset's tokens, for ever."""
    for epoch in itertools.count():
        batches = rows.with_format("arrow").shuffle(epoch, keep_in_memory=True).iter(size)
        yield from (pad(batch["tokens"].combine_chunks()) for batch in batches)


def shuffled_tokens(trial: Trial, cleanup: ExitStack, in_memory: bool) -> Iterator[Any]:
    yield from shuffled(_load(trial, cleanup, in_memory), trial.workload.task.batch)


def shuffled_photos(trial: Trial, cleanup: ExitStack, workers: int) -> Iterator[Any]:
    """datasets gives the bytes, and torchvision decodes them, which is quicker than its own Pillow."""
    import torch

    from . import pytorch

    photos = pytorch.Photos(trial)

    def collate(rows: list[dict[str, Any]]) -> Any:
        encoded = (torch.frombuffer(bytearray(row["image"]["bytes"]), dtype=torch.uint8) for row in rows)
        return pytorch.collate([photos.sample(e, row["label"]) for e, row in zip(encoded, rows, strict=True)])

    def batches() -> Iterator[Any]:
        rows = _load(trial, cleanup).cast_column("image", datasets.Image(decode=False))
        endless = torch.utils.data.RandomSampler(rows, num_samples=1 << 40)
        yield from torch.utils.data.DataLoader(
            rows, photos.task.batch, sampler=endless, num_workers=workers, collate_fn=collate
        )

    return batches()


def from_tfrecord(trial: Trial, cleanup: ExitStack) -> Iterator[Any]:
    task = trial.workload.task
    assert isinstance(task, ParquetImages)
    return ours.loader(replace(trial, workload=replace(trial.workload, task=task.as_tfrecord)), cleanup)
