"""Follows a loader's passes, in the trainer's process or in a DataLoader's workers."""

import contextlib
import itertools
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ._errors import BatchwellError
from ._position import Place, Position, WorkerPass
from ._shared import Shared
from ._torch import Tally, worker_info

# A number for each DataLoader iterator, which its workers inherit.
_numbers: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
_counter = itertools.count(1)


@dataclass
class Pass:
    """One iteration in this process."""

    place: Place
    cursor: str
    """Of the last batch handed out."""
    in_turn: bool = False
    """The cursor is of this worker's own batch, so its next comes after one of each other worker's."""


class Progress:
    def __init__(self, place: Place) -> None:
        self.shared = Shared(Position(place, chosen=place.epoch != 0))
        self._current: Pass | None = None
        self._tallies: dict[
            int, Tally
        ] = {}  # of the iterators that hand out this loader's batches as they are
        # The iterator that last started workers.
        self._iterator = 0
        self._tallied = False
        # In a worker: its passes so far, and where the next was told to start.
        self._worker_passes = 0
        self._told: Pass | None = None

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return vars(self) | {"_tallies": {}}

    @property
    def epoch(self) -> int:
        with self._position() as position:
            latest = position.in_workers()
            return position.place.epoch + bool(latest and latest.ended and not latest.tallied)

    @property
    def place(self) -> Place:
        with self._position() as position:
            return position.place

    def choose(self, place: Place, in_turn: bool = False) -> None:
        if worker_info():
            self._told = Pass(place, place.cursor, in_turn)
            return
        with self.shared.edit() as position:
            position.move(place, chosen=True)
        self._current = None

    def suggest(self, epoch: int) -> None:
        """Sets the next pass's epoch, unless the user has. A position in an epoch that is over is dropped."""
        with self._position() as position:
            over = position.place.cursor and position.place.epoch == epoch - 1
            if over or not position.chosen:
                position.move(position.place.in_epoch(epoch))

    def reached(self) -> Pass:
        """The latest pass, placed after the last batch that it handed out."""
        with self._position() as position:
            if position.in_workers() and not worker_info():
                raise BatchwellError(
                    "a DataLoader's workers read ahead of the trainer: use state_dict(after=batch)"
                )
            current = self._told or self._current or Pass(position.place, position.place.cursor)
        return replace(current, place=replace(current.place, cursor=current.cursor))

    def state(self, place: Place) -> dict[str, Any]:
        with self.shared.edit() as position:
            digests = dict(position.vocabularies)
        return place.to_state() | ({"vocabularies": digests} if digests else {})

    def expect(self, digests: dict[str, str]) -> None:
        """Holds later passes to a state's vocabularies."""
        with self.shared.edit() as position:
            position.vocabularies.update(digests)

    def begin(self) -> Pass:
        with self._position() as position:
            place = position.begin()
        self._current = Pass(place, place.cursor)
        return self._current

    def spend(self, run: Pass) -> None:
        if run is self._current:
            with self.shared.edit() as position:
                position.spent = True

    def finish(self, run: Pass) -> None:
        if run is self._current:
            with self.shared.edit() as position:
                position.next_epoch()
            self._current = None

    def knows(self, iterator: Any) -> bool:
        return _numbers.get(iterator) == self._iterator

    def before_workers(self, iterator: Any, tallied: bool) -> None:
        """Runs in the trainer's process as any DataLoader's iterator starts its first worker."""
        self._settle()
        self.shared.share()
        self._iterator = _numbers.setdefault(iterator, next(_counter))
        self._tallied = tallied
        if not tallied:
            return
        self._current = None
        self._tallies = {number: tally for number, tally in self._tallies.items() if not tally.closed}
        self._tallies[self._iterator] = Tally(iterator, self._settle)
        # Opened here, since the workers of an iterator that is never used may start after those of the next.
        with self.shared.edit() as position:
            position.open(self._iterator, 1, tallied)

    def join(self) -> Pass:
        """Begins a worker's part of a pass."""
        self._worker_passes += 1
        told = self._told
        self._told = None
        with self.shared.edit() as position:
            place = position.join(
                self._iterator, self._worker_passes, self._tallied, told.place if told else None
            )
        self._current = told or Pass(place, place.cursor)
        return self._current

    @contextlib.contextmanager
    def worker_pass(self) -> Iterator[WorkerPass]:
        """What this worker shares with the others of its pass; or a spare, if they have gone on to another."""
        with self.shared.edit() as position:
            latest = position.worker_passes.get(self._iterator)
            current = latest and latest.number == self._worker_passes
            yield latest if latest and current else WorkerPass(0, position.place, False)

    def _position(self) -> contextlib.AbstractContextManager[Position]:
        self._settle()
        return self.shared.edit()

    def _settle(self) -> None:
        """Judges the workers' pass by what the trainer took, which unlike their own progress is alike on all ranks."""
        if not self._tallies or worker_info():
            return
        with self.shared.edit() as position:
            latest = position.in_workers()
            tally = self._tallies.get(position.iterator or 0)
            if not (latest and latest.tallied and tally):
                return
            if latest.length is not None and tally.count >= latest.length:
                position.next_epoch()
            elif tally.count > 1:
                position.spent = True
