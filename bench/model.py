"""What is compared, and what comes of it."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .tasks import Task

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Setting = dict[str, Any]


@dataclass(frozen=True)
class Contender:
    name: str
    function: str
    """As `module.function` in `contenders`. It takes a Trial and a setting, starts any server, and
    returns an iterator of batches that has done no other work yet."""
    options: Setting = field(default_factory=dict)
    tunings: tuple[Setting, ...] = ({},)
    """Each is tried on top of `options`, and the fastest counts."""
    goal: float | None = None
    """For the rate of the workload's first contender over this one's."""
    one_pass: bool = False
    """Time the first pass over the records, with no warm-up."""
    opens_ports: bool = False
    """It listens on every interface."""


def over_tcp(ours: Contender) -> Contender:
    """As a trainer on another machine is served, without shared memory."""
    return replace(ours, name="Batchwell, over TCP", options=ours.options | {"shared_memory": False})


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    task: Task
    contenders: tuple[Contender, ...]


@dataclass(frozen=True)
class Trial:
    workload: Workload
    contender: Contender
    tuning: Setting
    root: Path
    seconds: float

    @property
    def folder(self) -> Path:
        return self.root / self.workload.task.folder


@dataclass(frozen=True)
class Run:
    tuning: Setting
    records_per_second: float
    cpu_seconds_per_record: float
    peak_bytes: int
    first_batch_seconds: float


@dataclass
class Result:
    contender: Contender
    runs: list[Run] = field(default_factory=list)
    skipped: str = ""
    failures: list[str] = field(default_factory=list)

    @property
    def best(self) -> Run:
        """Other work on the machine only ever slows a run."""
        return max(self.runs, key=lambda run: run.records_per_second)
