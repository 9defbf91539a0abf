"""Grain's packing, of documents that are slices of one mapped array."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import grain
import numpy as np
from absl import flags

from ..model import Trial
from ..tasks.packing import LENGTH, Packed

flags.FLAGS.mark_as_parsed()


class Documents:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokens = np.asarray(np.load(folder / "tokens.npy", mmap_mode="r"))
        self._offsets = np.load(folder / "offsets.npy").tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        return Documents, (self._folder,)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, n: int) -> dict[str, Any]:
        return {"tokens": self._tokens[self._offsets[n] : self._offsets[n + 1]]}


def dataset(trial: Trial, cleanup: ExitStack, processes: int = 0, bins: int = 0) -> Iterator[Any]:
    task = trial.workload.task
    assert isinstance(task, Packed)
    shuffled = grain.MapDataset.source(Documents(trial.folder)).shuffle(seed=0).repeat()
    # Threads only slow down a source that never waits.
    documents = shuffled.to_iter_dataset(grain.ReadOptions(num_threads=0, prefetch_buffer_size=0))
    lengths = {"tokens": LENGTH}
    if task.packing == "concat":
        rows = grain.experimental.ConcatThenSplitIterDataset(documents, length_struct=lengths)
    else:
        rows = grain.experimental.BestFitPackIterDataset(
            documents, length_struct=lengths, num_packing_bins=bins
        )
    batches = rows.batch(task.batch)
    if processes:
        batches = batches.mp_prefetch(grain.MultiprocessingOptions(processes, per_worker_buffer_size=4))
    yield from batches
