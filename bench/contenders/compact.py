"""Batchwell with a cache too small for the pixels."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import batchwell

from ..model import Trial
from ..server import serve
from .ours import _epochs


def loader(trial: Trial, cleanup: ExitStack, cache: bool, times_files: float) -> Iterator[Any]:
    files = sum(path.stat().st_size for path in trial.folder.iterdir())
    size = int(times_files * files) if cache else 0
    server = cleanup.enter_context(serve("--data", trial.root, "--cache-size", str(size)))
    task = trial.workload.task
    return _epochs(batchwell.Loader(server.url, task.spec(), shuffle=task.shuffle))
