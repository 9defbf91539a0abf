"""Where the next pass starts, and what must hold from one pass to the next."""

import hashlib
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from ._errors import data_changed

_STATE_VERSION = 1
_MOST_WORKER_PASSES = 8


@dataclass(frozen=True)
class Place:
    """A point in an epoch. Without a cursor, it is the epoch's start."""

    epoch: int
    cursor: str
    shuffle: bool
    seed: int

    def __post_init__(self) -> None:
        if not (0 <= operator.index(self.epoch) < 2**63 and -(2**63) <= operator.index(self.seed) < 2**63):
            raise ValueError(
                f"epoch must not be negative, and it and seed must fit int64: {self.epoch}, {self.seed}"
            )

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Place":
        if state.get("version") != _STATE_VERSION or not {"epoch", "cursor", "shuffle", "seed"} <= set(state):
            raise ValueError(f"expected the result of Loader.state_dict(), version {_STATE_VERSION}")
        return cls(state["epoch"], state["cursor"] or "", state["shuffle"], state["seed"])

    def to_state(self) -> dict[str, Any]:
        return {
            "version": _STATE_VERSION,
            "epoch": int(self.epoch),
            "cursor": self.cursor or None,
            "shuffle": self.shuffle,
            "seed": int(self.seed),
        }

    def in_epoch(self, epoch: int) -> "Place":
        """This place if it is in that epoch, and else that epoch's start."""
        return self if epoch == self.epoch else replace(self, epoch=epoch, cursor="")


@dataclass
class WorkerPass:
    """A pass that a DataLoader's workers divide. Whichever comes first opens it for all."""

    number: int
    """Counts the passes of these workers."""
    place: Place
    tallied: bool
    """The trainer's process counts the batches that it takes."""
    fingerprint: str | None = None
    length: int | None = None
    """How many batches it has, once the first worker knows."""
    ended: bool = False
    """The first worker has given all its batches."""


@dataclass
class Position:
    place: Place
    """Where the latest pass started, or where the next has been told to."""
    chosen: bool = False
    """The user has set `place` since the latest pass."""
    spent: bool = False
    """The latest pass went far enough that the next is the next epoch."""
    iterator: int | None = None
    """The DataLoader iterator whose workers run the latest pass."""
    worker_passes: dict[int, WorkerPass] = field(default_factory=dict)
    """The latest pass of each recent iterator."""
    vocabularies: dict[str, str] = field(default_factory=dict)
    """A digest of each feature's vocabulary."""
    warned: set[str] = field(default_factory=set)

    def move(self, place: Place, chosen: bool = False) -> None:
        self.place = place
        self.chosen = chosen
        self.spent = False
        self.iterator = None

    def next_epoch(self) -> None:
        self.move(self.place.in_epoch(self.place.epoch + 1))

    def begin(self) -> Place:
        if self.spent:
            self.next_epoch()
        self.move(self.place)
        return self.place

    def in_workers(self) -> WorkerPass | None:
        """The latest pass, if workers run it."""
        return None if self.iterator is None else self.worker_passes[self.iterator]

    def open(self, iterator: int, number: int, tallied: bool) -> WorkerPass:
        opened = WorkerPass(number, self.begin(), tallied)
        recent = list(self.worker_passes.items())[-_MOST_WORKER_PASSES:]
        self.worker_passes = {**dict(recent), iterator: opened}
        self.iterator = iterator
        # Workers read ahead, so without a tally every pass must count, or ranks would drift apart.
        self.spent = not tallied
        return opened

    def join(self, iterator: int, number: int, tallied: bool, told: Place | None) -> Place:
        """Gives a worker the place of its `number`-th pass. One that was given a state, as by torchdata, is `told`."""
        latest = self.worker_passes.get(iterator)
        if told:
            if latest is None or latest.number < number or latest.tallied:
                self.move(replace(told, cursor=""))
                self.open(iterator, number, tallied=False)
            return told
        if latest is None or latest.number < number:
            latest = self.open(iterator, number, tallied)
        # Workers that repeat the loader without end may be whole epochs apart.
        return latest.place.in_epoch(max(latest.place.epoch - (latest.number - number), 0))

    def pin_vocabularies(self, vocabularies: Mapping[str, Any]) -> None:
        for name, vocabulary in vocabularies.items():
            digest = hashlib.sha256(msgspec.json.encode(vocabulary, order="sorted")).hexdigest()[:16]
            if self.vocabularies.setdefault(name, digest) != digest:
                raise data_changed(
                    f"the vocabulary of {name!r} has changed since training began, so its ids would mean other things",
                    'restore the files, or write the old names as the feature\'s "vocabulary". To take the new '
                    "ids, make a new loader with epoch= and load no state",
                )
