"""Hugging Face datasets with a packing map, on Arrow arrays throughout, so that no token is a Python object."""

import bisect
import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from torch.utils.data import DataLoader, IterableDataset

from ..model import Trial
from ..tasks.common import SHARDS
from ..tasks.packing import LENGTH, Packed

_DOCUMENTS_AT_ONCE = 1000
# Each message from a worker has a fixed cost, which many batches can share.
_BATCHES_AT_ONCE = 16


def _as_table(rows: NDArray[np.int32]) -> Any:
    return pa.table({"tokens": pa.FixedSizeListArray.from_arrays(rows.ravel(), LENGTH)})


def _concat(documents: Any) -> Any:
    """Drops what does not fill a last row, as the usual `group_texts` does."""
    tokens = documents["tokens"].combine_chunks().flatten().to_numpy()
    return _as_table(tokens[: len(tokens) // LENGTH * LENGTH])


def _best_fit(documents: Any) -> Any:
    """Best fit decreasing, as in TRL."""
    lists = documents["tokens"].combine_chunks()
    tokens = lists.values.to_numpy()
    offsets = lists.offsets.to_numpy()
    lengths = np.diff(offsets)
    rows = np.zeros((len(lists), LENGTH), np.int32)
    rooms: list[tuple[int, int]] = []
    order = np.argsort(-lengths)
    for start, length in zip(offsets[order].tolist(), lengths[order].tolist(), strict=True):
        at = bisect.bisect(rooms, (length, -1))
        room, row = rooms.pop(at) if at < len(rooms) else (LENGTH, len(rooms))
        rows[row, LENGTH - room :][:length] = tokens[start : start + length]
        bisect.insort(rooms, (room - length, row))
    return _as_table(rows[: len(rooms)])


def _as_array(rows: Any) -> Any:
    return rows["tokens"].combine_chunks().flatten().to_numpy().reshape(-1, LENGTH)


class _Rows(IterableDataset):  # type: ignore[misc]
    def __init__(self, trial: Trial, shuffle: str) -> None:
        assert isinstance(trial.workload.task, Packed)
        self._task = trial.workload.task
        self._shuffle = shuffle
        self._documents = datasets.Dataset.from_file(str(trial.folder / "tokens.arrow"))

    def __iter__(self) -> Iterator[Any]:
        pack = _concat if self._task.packing == "concat" else _best_fit
        for epoch in itertools.count():
            rows = self._shuffled(epoch).map(pack, batched=True, batch_size=_DOCUMENTS_AT_ONCE)
            yield from map(_as_array, rows.iter(_BATCHES_AT_ONCE * self._task.batch, drop_last_batch=True))

    def _shuffled(self, epoch: int) -> Any:
        """A DataLoader's workers divide the shards."""
        if self._shuffle == "indices":
            shuffled = self._documents.shuffle(seed=epoch, keep_in_memory=True)
            return shuffled.to_iterable_dataset(num_shards=SHARDS).with_format("arrow")
        shards = self._documents.to_iterable_dataset(num_shards=SHARDS).with_format("arrow")
        return shards.shuffle(seed=epoch, buffer_size=10 * _DOCUMENTS_AT_ONCE)


def mapped(trial: Trial, cleanup: ExitStack, shuffle: str, workers: int = 0) -> Iterator[Any]:
    source = _Rows(trial, shuffle)
    size = trial.workload.task.batch
    for rows in DataLoader(source, batch_size=None, num_workers=workers) if workers else source:
        yield from ({"tokens": rows[start : start + size]} for start in range(0, len(rows), size))
