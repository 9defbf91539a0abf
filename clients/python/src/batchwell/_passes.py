"""Runs one pass of a loader, in the trainer's process or as one of a DataLoader's workers."""

import contextlib
import os
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from ._errors import BatchwellError, data_changed
from ._feed import Feed
from ._messages import Header
from ._progress import Pass, Progress
from ._ranks import Ranks
from ._receiver import Steps
from ._stream import Stream
from ._tensors import Framework, converter
from ._trainers import batches_held_back
from ._transform import Transform, Transformer


@dataclass
class Passes:
    feed: Feed
    progress: Progress
    ranks: Ranks
    limit: int | None
    transform: Transform | None
    pin_memory: bool

    def run(self, tensors: Framework) -> Generator[Any, None, None]:
        ranks = self.ranks.get()
        held_back = batches_held_back()
        run = self.progress.begin()
        steps = Steps(run.cursor, stop=self.limit)
        stream = self.feed.stream(run.place, steps, ranks, converter(tensors, self.pin_memory))
        previous = run.cursor
        with contextlib.closing(self._deliver(stream)) as batches:
            for count, (cursor, batch) in enumerate(batches, 1 - held_back):
                run.cursor = previous if held_back else cursor
                previous = cursor
                # One batch is a mere look, unless it is the whole epoch.
                if count == 2 or (count == stream.length == 1 and not run.place.cursor):
                    self.progress.spend(run)
                yield batch
        self.progress.finish(run)

    def run_as_worker(self, run: Pass, worker: Any, tensors: Framework) -> Generator[Any, None, None]:
        # Skips are counted in order, and a worker that passed over an empty batch would lose its turn.
        workers = worker.num_workers if self.feed.header().batching.max_skipped is None else 1
        if worker.id >= workers:
            return
        steps = Steps(run.cursor, workers - 1 if run.in_turn else worker.id, workers, self.limit)
        stream = self.feed.stream(run.place, steps, self.ranks.get(), converter(tensors), self._check_replica)
        count = 0
        with contextlib.closing(self._deliver(stream)) as batches:
            for count, (cursor, batch) in enumerate(batches, 1):
                if worker.id == 0 and count == 1:
                    with self.progress.worker_pass() as shared:
                        shared.length = stream.length
                run.cursor = cursor
                run.in_turn = True
                yield batch
        if worker.id == 0:
            with self.progress.worker_pass() as shared:
                shared.length = count if workers == 1 else stream.length
                shared.ended = True

    def _deliver(self, stream: Stream) -> Generator[tuple[str, Any], None, None]:
        """Each batch's cursor, with what to hand the trainer for it."""
        process = os.getpid()
        source = stream if self.transform is None else Transformer(stream, self.transform, self.feed.prefetch)
        with contextlib.closing(source):
            for item in source:
                yield item if isinstance(item, tuple) else (item.cursor, item)
                if os.getpid() != process:
                    raise BatchwellError(
                        "this iterator was begun before a fork, and its connection is the parent process's: "
                        "call iter(loader) again in this process"
                    )

    def _check_replica(self, header: Header) -> None:
        with self.progress.worker_pass() as shared:
            shared.fingerprint = shared.fingerprint or header.fingerprint
        if shared.fingerprint != header.fingerprint:
            raise data_changed(
                "the workers of this epoch were served different files or vocabularies",
                "give every replica the same files, those that vocabularies are read from too",
            )
