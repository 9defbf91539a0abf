"""Asks the service for a dataset's description and for its streams."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ._buffers import Buffers
from ._lent import LentBuffers
from ._messages import Header
from ._position import Place, Position
from ._receiver import Request, Steps
from ._service import Service
from ._shared import Shared
from ._stream import Stream
from ._tensors import ToBatch, converter

log = logging.getLogger("batchwell")

# Besides those that wait: one being received, and those that the trainer still holds.
_BATCHES_IN_USE = 8


class Feed:
    def __init__(
        self,
        service: Service,
        query: dict[str, Any],
        prefetch: int,
        shared_memory: bool,
        position: Shared[Position],
    ) -> None:
        self.service = service
        self.prefetch = prefetch
        self._shared_memory = shared_memory
        self._query = query
        self._position = position
        self._headers: dict[int, Header] = {}  # by number of shards
        self._counts: dict[tuple[Place, int], int] = {}  # of the latest epoch asked for
        # By process: a fork may copy one that is locked.
        self._buffers: dict[int, tuple[Buffers, LentBuffers | None]] = {}

    def header(self, shards: int | None = None) -> Header:
        """The latest header for so many shards, or for any number."""
        if shards is None:
            shards = next(iter(self._headers), 1)
        if shards not in self._headers:
            request = self._request({"shard": 0, "shards": shards}, converter("numpy"))
            list(Stream(request, Steps(stop=0), lambda header: self._accept(header, shards)))
        return self._headers[shards]

    def count_batches(self, place: Place, shards: int) -> int:
        """A shard's batches in the whole of a place's epoch."""
        header = self.header(shards)
        if not header.epochs_differ:
            return header.batches
        epoch = (replace(place, cursor=""), shards)
        if epoch not in self._counts:
            headers: list[Header] = []
            list(self.stream(place, Steps(stop=0), (0, shards), converter("numpy"), headers.append))
            self._counts = {epoch: headers[0].batches}
        return self._counts[epoch]

    def stream(
        self,
        place: Place,
        steps: Steps,
        ranks: tuple[int, int],
        to_batch: ToBatch,
        check: Callable[[Header], None] | None = None,
    ) -> Stream:
        shard, shards = ranks
        order = {"shuffle": json.dumps(place.shuffle), "seed": place.seed, "epoch": place.epoch, "epochs": 1}

        def inspect(header: Header) -> None:
            self._accept(header, shards)
            if check:
                check(header)

        return Stream(self._request({"shard": shard, "shards": shards, **order}, to_batch), steps, inspect)

    def warn(self, warning: str) -> None:
        """Logs once, whatever the number of passes and workers."""
        with self._position.edit() as position:
            known = warning in position.warned
            position.warned.add(warning)
        if not known:
            log.warning("batchwell: %s", warning)

    def _request(self, query: dict[str, Any], to_batch: ToBatch) -> Request:
        if os.getpid() not in self._buffers:
            # A transform's results wait too, and may be views of their batches.
            in_flight = (len(self.service.replicas()) + 1) * self.prefetch + _BATCHES_IN_USE
            lent = LentBuffers(in_flight) if self._shared_memory else None
            self._buffers = {os.getpid(): (Buffers(in_flight), lent)}
        buffers, lent = self._buffers[os.getpid()]
        return Request(self.service, self._query | query, buffers, lent, self.prefetch, to_batch)

    def _accept(self, header: Header, shards: int) -> None:
        with self._position.edit() as position:
            position.pin_vocabularies(header.vocabularies)
        self._headers = {shards: header}
        for warning in header.warnings:
            self.warn(warning)
