"""Hugging Face datasets on JSON Lines: from its own converted copy, and from the files as they are."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import datasets
from datasets.io.json import JsonDatasetReader

from ..model import Trial
from ..tasks.common import shard_paths
from .parquet import pad, shuffled


def converted(trial: Trial, cleanup: ExitStack, in_memory: bool) -> Iterator[Any]:
    """The conversion to Arrow counts only towards the first batch."""
    datasets.disable_progress_bars()
    cache = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="batchwell-datasets-"))
    rows = datasets.Dataset.from_json(shard_paths(trial.folder), cache_dir=cache, keep_in_memory=in_memory)
    yield from shuffled(rows, trial.workload.task.batch)


def streamed(trial: Trial, cleanup: ExitStack, chunk: int) -> Iterator[Any]:
    """In file order."""
    cache = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="batchwell-datasets-"))
    rows = JsonDatasetReader(
        shard_paths(trial.folder), cache_dir=cache, streaming=True, chunksize=chunk
    ).read()
    for epoch in itertools.repeat(rows.with_format("arrow")):
        yield from (pad(batch["tokens"].combine_chunks()) for batch in epoch.iter(trial.workload.task.batch))
