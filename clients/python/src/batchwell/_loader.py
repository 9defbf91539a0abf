"""The trainer's view of a dataset: epochs of batches, and a position to save."""

import operator
import os
import weakref
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from multiprocessing import context
from typing import Any

from . import _spec, _trainers
from ._batch import Batch
from ._feed import Feed
from ._local import LocalServer
from ._messages import Output
from ._passes import Passes
from ._position import Place
from ._progress import Progress
from ._ranks import Ranks
from ._service import Replica, Service
from ._stream import may_empty_a_batch
from ._tensors import Framework, converter
from ._torch import dataloader_iterator, torch_data, worker_info
from ._transform import Transform

_Path = str | os.PathLike[str]


class Loader(_trainers.DataLoaderLike):
    """Each iteration is one epoch of this shard's batches.

    Args:
        url: A server, or a list of replicas to spread the batches over.
        spec: A spec, its JSON text, or the path of a file that holds it.
        batch_size: Replaces the spec's `batch.size`.
        shuffle, seed: By default those of a loaded state, or else False and 0.
        epoch: The first epoch to run.
        limit: Ends each epoch after this many batches.
        records: Serves only these record numbers, in this order.
        shard, shards: By default from the process group, or else RANK and WORLD_SIZE.
        tensors: The framework whose tensors to give.
        transform: A function of the batch, run ahead of the trainer. Its result is what iteration yields.
        pin_memory: Put torch tensors in page-locked memory, in the background.
        prefetch: Batches to receive ahead from each replica. Small ones that arrive together count as one.
        shared_memory: Take large batches through shared memory, from a server of this machine and user.
        token: The server's bearer token.
        ca_file: PEM certificates to trust in place of the system's.
        spread: Use every address of each name as a replica, as for a headless Service.
        retries: Rounds of tries over the replicas, with no batch between them, before giving up.
        timeout: Seconds of silence after which a connection counts as dropped.
    """

    def __init__(
        self,
        url: str | Sequence[str] | LocalServer,
        spec: _spec.Spec,
        *,
        batch_size: int | None = None,
        shuffle: bool | None = None,
        seed: int | None = None,
        epoch: int = 0,
        limit: int | None = None,
        records: Iterable[int] | None = None,
        shard: int | None = None,
        shards: int | None = None,
        tensors: Framework = "numpy",
        transform: Transform | None = None,
        pin_memory: bool = False,
        prefetch: int = 4,
        shared_memory: bool = True,
        token: str | None = None,
        ca_file: _Path | None = None,
        spread: bool = False,
        retries: int = 15,
        timeout: float = 120,
    ) -> None:
        _at_least(1, batch_size=batch_size, prefetch=prefetch)
        _at_least(0, limit=limit, retries=retries)
        if timeout <= 0:
            raise ValueError(f"timeout must be above 0, and is {timeout}")
        if pin_memory and tensors != "torch":
            raise ValueError('pin_memory needs tensors="torch"')
        if transform is not None and not callable(transform):
            raise ValueError(
                "transform must be a function of the batch; a spec's own transforms go in the spec"
            )
        converter(tensors)  # Fails here if the framework is unknown or missing.
        authority = os.fspath(ca_file) if ca_file else None
        service = Service(
            _servers(url, token), _spec.encode(spec, batch_size), authority, spread, retries, timeout
        )
        self._tensors = tensors
        self._given = {"shuffle": shuffle, "seed": seed}
        self._ranks = Ranks(shard, shards)
        self._progress = Progress(Place(epoch, "", bool(shuffle), seed or 0))
        self._feed = Feed(service, _query(records), prefetch, shared_memory, self._progress.shared)
        self._passes = Passes(self._feed, self._progress, self._ranks, limit, transform, pin_memory)
        self._register()

    @classmethod
    def local(cls, spec: _spec.Spec, data: _Path | Sequence[_Path] = ".", **options: Any) -> "Loader":
        """A loader of the files under `data`, on a private server that this machine's ranks share."""
        return cls(LocalServer(data), spec, **options)

    @property
    def epoch(self) -> int:
        """The epoch that is running, or that was left unfinished. It advances after a full pass."""
        return self._progress.epoch

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next pass's epoch. A loaded position inside that epoch is kept."""
        _trainers.check_accelerate(self, self._ranks)
        if not _trainers.accelerate_is_starting():
            self._progress.choose(self._progress.place.in_epoch(epoch))

    def state_dict(self, after: Batch | None = None) -> dict[str, Any]:
        """The position after the last batch handed out, or the given one. All ranks have the same."""
        if after is not None:
            if not hasattr(after, "cursor"):
                raise ValueError(
                    "after must be a Batch: have the transform return the batch, or a tuple with it"
                )
            return self._progress.state(replace(self._progress.place, epoch=after.epoch, cursor=after.cursor))
        reached = self._progress.reached()
        state = self._progress.state(reached.place)
        if worker_info():
            state["worker"] = {"in_turn": reached.in_turn, "division": self._division()}
        return state

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Continues from a state, at any world size and batch size."""
        place = Place.from_state(state)
        for name, given in self._given.items():
            if given is not None and given != state[name]:
                raise ValueError(f"{name} is {given}, and the state's is {state[name]}; leave {name} out")
        worker = state.get("worker", {})
        if worker and worker["division"] != self._division():
            raise ValueError(
                f"a worker's state holds only for the same {worker['division']}; to change those, save the "
                "state_dict() of the loader itself"
            )
        self._progress.choose(place, worker.get("in_turn", False))
        self._progress.expect(state.get("vocabularies", {}))

    @property
    def records(self) -> int:
        """The records in an epoch, over all shards."""
        return self._feed.header().records

    @property
    def outputs(self) -> dict[str, Output]:
        """Each feature's dtype and shape."""
        return dict(self._feed.header().outputs)

    @property
    def vocabularies(self) -> dict[str, Any]:
        """Each feature's names in id order: a list, or a dict to the ids if those do not count from 0."""
        return {name: _in_id_order(names) for name, names in self._feed.header().vocabularies.items()}

    @property
    def warnings(self) -> list[str]:
        """What the server finds doubtful in the data or the spec. Each is also logged once."""
        return list(self._feed.header().warnings)

    @property
    def explorer_url(self) -> str:
        """The address of the server's page, for a browser."""
        return self._feed.service.explorer_url()

    def __len__(self) -> int:
        """This shard's batches in a whole epoch. Of a packed mix, whose epochs differ, in `self.epoch`."""
        _trainers.check_accelerate(self, self._ranks)
        _trainers.drop_finished_workers(self)
        batches = self._feed.count_batches(self._progress.place.in_epoch(self.epoch), self._ranks.count())
        return batches if self._passes.limit is None else min(batches, self._passes.limit)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Generator[Any, None, None]:
        """Runs an epoch from its start, or from a loaded position."""
        worker = worker_info()
        if worker is None:
            return self._run(self._tensors)
        _trainers.check_accelerate(self, self._ranks)
        return self._passes.run_as_worker(self._progress.join(), worker, self._tensors)

    def as_tf_dataset(self, label: str | Sequence[str] | None = None) -> Any:
        """A `tf.data.Dataset` of dicts, or of `(features, label)`. Each iteration of it is one pass."""
        from ._tensorflow import dataset

        if self._passes.transform:
            raise ValueError(
                "the types of a transform's results are unknown: leave it out, and use the dataset's map"
            )
        shards = self._ranks.count()
        header = self._feed.header(shards)
        may_vary = header.epochs_differ or (shards == 1 and may_empty_a_batch(header))
        count = None if may_vary or self._progress.place.cursor else len(self)
        return dataset(lambda: self._run("tensorflow"), header, count, label)

    def __getstate__(self) -> dict[str, Any]:
        if context.get_spawning_popen():
            _trainers.check_accelerate(self, self._ranks)
            self._before_process()
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._register()

    def _register(self) -> None:
        _loaders.add(self)
        if torch_data():
            torch_data().IterableDataset.register(Loader)

    def _run(self, tensors: Framework) -> Generator[Any, None, None]:
        """Nothing is read before the first `next`: Lightning calls `iter` before it sets the epoch."""
        _trainers.check_accelerate(self, self._ranks)
        self._follow_trainer(dataloader_iterator())
        yield from self._passes.run(tensors)

    def _before_process(self) -> None:
        iterator = dataloader_iterator()
        if iterator is None or worker_info() or self._progress.knows(iterator):
            return
        self._ranks.note()
        self._follow_trainer(iterator)
        self._progress.before_workers(
            iterator, tallied=iterator._dataset is self and not iterator._auto_collation
        )

    def _follow_trainer(self, iterator: Any) -> None:
        """Does what a trainer would, if a DataLoader did not hide the loader from it."""
        if iterator is None or not self._is(iterator._dataset):
            return
        if _trainers.lightning_is_training() and not hasattr(iterator, "state_dict"):
            self._feed.warn(_trainers.LIGHTNING_WARNING)
        epoch = _trainers.trainer_epoch()
        if epoch is not None:
            self._progress.suggest(epoch)

    def _division(self) -> dict[str, int]:
        """All that decides which batches are a worker's."""
        worker = worker_info()
        return {
            "worker": worker.id if worker else 0,
            "workers": worker.num_workers if worker else 0,
            "shards": self._ranks.get()[1],
            "batch_size": self._feed.header().batching.size,
        }


_loaders: weakref.WeakSet[Loader] = weakref.WeakSet()


def _before_fork() -> None:
    for loader in list(_loaders):
        loader._before_process()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)


def _at_least(least: int, **arguments: int | None) -> None:
    for name, value in arguments.items():
        if value is not None and operator.index(value) < least:
            raise ValueError(f"{name} must be at least {least}, and is {value}")


def _servers(url: str | Sequence[str] | LocalServer, token: str | None) -> list[Replica] | LocalServer:
    if isinstance(url, LocalServer):
        return url
    return [Replica.parse(each, token and token.strip()) for each in ([url] if isinstance(url, str) else url)]


def _query(records: Iterable[int] | None) -> dict[str, Any]:
    query = {"format": "msgpack"}
    if records is not None:
        query["records"] = ",".join(str(operator.index(number)) for number in records)
        if not query["records"]:
            raise ValueError("records is empty; leave it out to serve them all")
    return query


def _in_id_order(vocabulary: list[Any] | dict[str, int]) -> list[Any] | dict[str, int]:
    if isinstance(vocabulary, list):
        return list(vocabulary)
    ids = dict(sorted(vocabulary.items(), key=operator.itemgetter(1)))
    return list(ids) if list(ids.values()) == list(range(len(ids))) else ids
