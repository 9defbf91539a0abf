"""This process's place among the trainers."""

import contextlib
import logging
import os
import sys
from typing import NamedTuple

from ._torch import worker_info

log = logging.getLogger("batchwell")

# These say that a launcher started several tasks, but not that the tasks train one model. SLURM_NTASKS is
# not among them: it is the allocation's size, and is also set in a batch script that runs one process.
_TASK_COUNTS = (
    "SLURM_STEP_NUM_TASKS",
    "OMPI_COMM_WORLD_SIZE",
    "PMI_SIZE",
    "MV2_COMM_WORLD_SIZE",
    "JAX_NUM_PROCESSES",
)


class _Found(NamedTuple):
    rank: int
    world: int
    source: str


def _process_group() -> _Found | None:
    torch = sys.modules.get("torch.distributed")
    if torch and torch.is_available() and torch.is_initialized():
        return _Found(torch.get_rank(), torch.get_world_size(), "torch.distributed")
    jax = sys.modules.get("jax")
    if jax and jax.distributed.is_initialized():
        return _Found(jax.process_index(), jax.process_count(), "jax.distributed")
    return None


def _environment() -> _Found | None:
    rank = os.environ.get("RANK", "")
    world = os.environ.get("WORLD_SIZE", "")
    if rank.isdecimal() and world.isdecimal():
        return _Found(int(rank), int(world), "RANK and WORLD_SIZE")
    if world and (rank or world != "1"):
        raise ValueError(f"RANK is {rank!r} and WORLD_SIZE is {world!r}; set both, or pass shard and shards")
    for name in _TASK_COUNTS:
        tasks = os.environ.get(name, "")
        if tasks.isdecimal() and int(tasks) > 1:
            raise ValueError(
                f"{name} is {tasks}, but there is no process group, so every task would get all the data. Start "
                "the group before iterating, or pass shard and shards; shards=1 gives this task all the data"
            )
    return None


class Ranks:
    """Looks again at each use, since a process group may start after the loader is made."""

    def __init__(self, shard: int | None, shards: int | None) -> None:
        self._shard = 0 if shard is None and shards == 1 else shard
        self._shards = shards
        self._found: _Found | None = None
        if shards is not None:
            self.get()

    def get(self) -> tuple[int, int]:
        """The shard, and the number of shards."""
        shard = self._shard
        shards = self._shards
        if shard is None or shards is None:
            self._look()
            rank, world, _ = self._found or (0, 1, "")
            if shard is None and shards not in (None, world):
                raise ValueError(f"shards is {shards} and the world size is {world}; pass shard too")
            shard = rank if shard is None else shard
            shards = world
        if not 0 <= shard < shards:
            raise ValueError(f"shard must be from 0 to shards - 1; shard is {shard} and shards is {shards}")
        return shard, shards

    def count(self) -> int:
        """The number of shards so far."""
        # Before `fit`, only the processes that Lightning launched have WORLD_SIZE. They must agree with the first.
        awaits_group = "LOCAL_RANK" in os.environ and "RANK" not in os.environ and _process_group() is None
        if awaits_group and self._shards is None and self._found is None:
            return 1
        return self.get()[1]

    def note(self) -> None:
        """Finds the rank for a worker that is about to start, and will have no process group."""
        with contextlib.suppress(ValueError):  # The worker raises it, if it uses the loader.
            self.get()

    def _look(self) -> None:
        if self._found and worker_info():
            return
        found = _process_group() or _environment()
        if found and found != self._found:
            self._found = found
            # Shown by default: someone who wants all the data on one rank needs to know.
            level = logging.WARNING if found.world > 1 else logging.INFO
            log.log(level, "batchwell: reading shard %d of %d, from %s", *found)
