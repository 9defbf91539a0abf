"""Spreads a pass over the replicas and puts its batches back in order."""

import itertools
import logging
from collections.abc import Callable, Iterator

from ._batch import Batch
from ._errors import PLACE, BatchwellError, ServerError, describe
from ._messages import Header
from ._receiver import Receiver, Request, Steps

log = logging.getLogger("batchwell")

_MOST_RECEIVERS = 16


class Stream:
    """The batches of some steps of an epoch, less any that are empty.

    `steps.stop` is the loader's limit, which counts from the epoch's start even after a resume.
    `inspect` sees the header before any batch is given, and may raise.
    """

    length = 0
    """How many steps follow the cursor, whatever the start and stride. Known from the first batch."""

    def __init__(self, request: Request, steps: Steps, inspect: Callable[[Header], None]) -> None:
        self._request = request
        self._steps = steps
        self._inspect = inspect
        self._receivers: list[Receiver] = []
        self._skipped = 0

    def __iter__(self) -> Iterator[Batch]:
        limit = self._steps.stop
        for batch in self._in_order():
            if batch.skipped:
                self._count_skipped(batch)
            if batch.records.size:
                yield batch
            elif self._request.query["shards"] > 1:
                raise _uneven(f"step {batch.index} has no record for shard {self._request.query['shard']}")
            if limit is not None and batch.index + self._steps.stride >= limit:
                return

    def close(self) -> None:
        for receiver in self._receivers:
            receiver.close()

    def _in_order(self) -> Iterator[Batch]:
        request = self._request
        steps = self._steps
        count = min(len(request.service.replicas()), _MOST_RECEIVERS)
        replica = request.query["shard"] * steps.stride + steps.start
        self._receivers.append(Receiver(request, replica, steps.share(0, count)))
        leader = iter(self._receivers[0])
        batch = next(leader, None)
        self._header = self._receivers[0].header
        self._inspect(self._header)
        if batch is None or (steps.stop is not None and batch.index >= steps.stop):
            return
        self._measure(batch.index - steps.start)
        rest = steps.after(batch.cursor)
        for i in range(1, count):
            self._receivers.append(
                Receiver(request, replica + i, rest.share(i - 1, count), self._header.fingerprint)
            )
        turns = itertools.cycle([*map(iter, self._receivers[1:]), leader])
        while batch is not None:
            yield batch
            batch = next(next(turns), None)

    def _measure(self, first_index: int) -> None:
        """Sets `length`, and fails on every shard at once if the last step has too few records for them all."""
        header = self._header
        batches = header.batching.batches_left or header.batches
        records = header.batching.records_left or header.records
        limit = self._steps.stop
        self.length = batches if limit is None else min(batches, limit - first_index)
        shards = self._request.query["shards"]
        if header.batching.remainder != "pad" and self.length == batches and records < batches * shards:
            unit = "rows" if header.mode == "packed" else "records" if header.batching.size else "batches"
            raise _uneven(f"{records} {unit} are too few to give {shards} shards {batches} batches each")

    def _count_skipped(self, batch: Batch) -> None:
        """A server counts within one connection, and a pass may use many."""
        most = self._header.batching.max_skipped
        for problem in batch.skipped:
            self._skipped += 1
            if most is not None and self._skipped > most:
                raise ServerError(
                    {
                        "status": 422,
                        "code": "too_many_skipped",
                        "detail": f"more than {most} records of this epoch are bad; the latest: {problem['detail']}",
                        "hint": f'{problem["hint"]}. To allow more, raise "max_skipped"; batchwell check lists them',
                        **{key: problem[key] for key in PLACE if key in problem},
                    }
                )
            log.warning("batchwell: skipped a record: %s", describe(problem))


def may_empty_a_batch(header: Header) -> bool:
    """Whether enough records may be skipped to leave a single shard's smallest batch with none."""
    batching = header.batching
    if batching.max_skipped is None or batching.remainder == "pad":
        return False
    if header.mode == "packed" or not batching.size:  # One record may be a whole batch.
        return batching.max_skipped > 0
    return batching.max_skipped >= (header.records % batching.size or batching.size)


def _uneven(cause: str) -> BatchwellError:
    return BatchwellError(
        f"{cause}, and a rank can neither train on an empty batch nor take fewer steps than the others. "
        'Write "remainder": "pad" in the spec\'s "batch": repeats then fill the gaps, and batch.filler marks them'
    )
