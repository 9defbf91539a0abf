"""Accelerate, Lightning and the Trainer tell a dataset nothing of how they drive it, but the stack does."""

from typing import Any

from ._errors import BatchwellError
from ._ranks import Ranks
from ._torch import callers

_ACCELERATE = "accelerate.data_loader"
_LIGHTNING = ("lightning.pytorch.loops.fit_loop", "pytorch_lightning.loops.fit_loop")
_TRAINER = "transformers.trainer"

_REMEDY = (
    "Iterate over the loader itself, with no DataLoader, and move each batch with batch.to(accelerator.device). "
    "With the Trainer, subclass it and write `def get_train_dataloader(self): return self.train_dataset`, and "
    "get_eval_dataloader likewise"
)
LIGHTNING_WARNING = (
    "inside a DataLoader the loader is hidden from Lightning, which cannot save its state, so not every "
    "checkpoint will resume exactly. Give Lightning the bare loader, with no DataLoader"
)


def check_accelerate(loader: object, ranks: Ranks) -> None:
    """Refuses a prepared DataLoader that would shard or batch the loader's batches again."""
    for frame in callers(_ACCELERATE):
        wrapper: Any = frame.f_locals.get("self")
        direct = getattr(wrapper, "dataset", None) is loader
        if _processes(wrapper) > 1 and (direct or ranks.get()[1] > 1):
            raise BatchwellError(
                "Accelerate would deal out among the ranks batches that the loader has already sharded, and "
                f"records would be lost. {_REMEDY}"
            )
        if direct and wrapper.batch_size not in (None, 1):
            raise BatchwellError(
                f"the loader gives whole batches, and this DataLoader would stack {wrapper.batch_size}. {_REMEDY}"
            )


def _processes(wrapper: Any) -> int:
    match type(wrapper).__name__:
        case "DataLoaderDispatcher":
            return int(wrapper.state.num_processes)
        case "IterableDatasetShard":
            return int(wrapper.num_processes)
    return 1


def accelerate_is_starting() -> bool:
    """A prepared DataLoader then calls `set_epoch` with its own count of full passes, which knows of no resume."""
    return any(frame.f_code.co_name == "__iter__" for frame in callers(_ACCELERATE))


def batches_held_back() -> int:
    """A prepared DataLoader reads one batch ahead of the trainer. A stateful one allows for that itself."""
    for frame in callers(_ACCELERATE):
        wrapper: Any = frame.f_locals.get("self")
        if type(wrapper).__name__ in ("DataLoaderDispatcher", "DataLoaderShard"):
            return 0 if wrapper.use_stateful_dataloader else 1
    return 0


def lightning_is_training() -> bool:
    return any(frame.f_locals["self"].trainer.training for frame in callers(*_LIGHTNING))


def trainer_epoch() -> int | None:
    """The epoch of the Lightning or Hugging Face trainer that is running, if one is."""
    for frame in callers(*_LIGHTNING):
        loop = frame.f_locals["self"]
        # As it tells a sampler.
        return int(loop.epoch_progress.current.processed) + _resumes_after_last_step(loop)
    for frame in callers(_TRAINER):
        if isinstance(frame.f_locals.get("epoch"), int):
            return int(frame.f_locals["epoch"])
    return None


def _resumes_after_last_step(loop: Any) -> bool:
    """Lightning starts a DataLoader's workers first, and only then counts the checkpoint's epoch as over."""
    epochs = loop.epoch_progress.total
    steps = loop.epoch_loop.batch_progress
    return bool(
        loop.restarting
        and steps.is_last_batch
        and steps.total.completed < steps.total.processed
        and epochs.processed < epochs.started
    )


def drop_finished_workers(loader: object) -> None:
    """Keeps Lightning from restoring a StatefulDataLoader's workers to an epoch that is over.

    It would take what is left of their pass for the next epoch. Its last call before that is `len`.
    """
    for frame in callers(*_LIGHTNING):
        loop = frame.f_locals["self"]
        if not _resumes_after_last_step(loop):
            return
        states = loop._combined_loader_states_to_load
        wrappers = loop._combined_loader.flattened if loop._combined_loader is not None else []
        stateful = [wrapper for wrapper in wrappers if hasattr(wrapper, "load_state_dict")]
        for number, wrapper in enumerate(stateful[: len(states)]):
            if getattr(wrapper, "dataset", None) is loader and wrapper.num_workers:
                states[number] = {}


class DataLoaderLike:
    """The attributes that trainers look for in a DataLoader.

    Lightning sets the epoch through `sampler`. The Trainer resumes through `accelerate.skip_first_batches`, which
    makes a DataLoader of `dataset` and `collate_fn`, with `batch_sampler` less its first batches.
    """

    prefetch_factor = None

    @property
    def sampler(self) -> Any:
        return self

    @property
    def batch_sampler(self) -> Any:
        return self

    @property
    def dataset(self) -> Any:
        return _PassThrough(self)

    @staticmethod
    def collate_fn(batch: Any) -> Any:
        return batch

    def _is(self, dataset: object) -> bool:
        return dataset is self or (isinstance(dataset, _PassThrough) and dataset.loader is self)


class _PassThrough:
    """A dataset whose sampler gives whole batches."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __len__(self) -> int:
        return int(self.loader.records)

    def __getitems__(self, batch: Any) -> Any:
        return batch
