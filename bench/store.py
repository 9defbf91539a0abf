"""How an object store's latency shows in the rate, and whose CPU time a photo takes.

The store is a minimal one, or SeaweedFS under `.ci/with-seaweedfs python -m bench --only store`.
"""

import os
import subprocess
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .contenders.ours import read_bare
from .runner import prepare
from .server import serve
from .tasks import Images
from .usage import cpu_seconds

_ROUNDS = 3
_WARM_UP_BATCHES = 8


@dataclass(frozen=True)
class _Place:
    """Where the server finds the photos, and the ids of the processes that serve them to it."""

    flags: tuple[str, ...]
    processes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Measure:
    rate: float
    # CPU microseconds for each record, by party.
    costs: dict[str, float]


def store(root: Path, seconds: float) -> list[dict[str, Any]]:
    """Shuffled photos from a store that adds 20 ms to each request, on the same cores, with no cache"""
    tasks = [Images(source=source, shuffle=True) for source in ("tfrecord", "tar", "manifest", "folder")]
    for task in tasks:
        prepare(task, root)
    folders = [tasks[0].kind, *(task.folder for task in tasks)]
    with _slow_store(root, folders) as remote:
        return [_compare(task, seconds, _Place(("--data", f"data={root}")), remote) for task in tasks]


def _compare(task: Images, seconds: float, *places: _Place) -> dict[str, Any]:
    rounds = [[_measure(task, seconds, place) for place in places] for _ in range(_ROUNDS)]
    local, remote = (max(measures, key=lambda m: m.rate) for measures in zip(*rounds, strict=True))
    return {
        "data": task.source,
        "store": "SeaweedFS" if "proxy" in remote.costs else "minimal",
        "local records/s": round(local.rate),
        "store records/s": round(remote.rate),
        "share": round(remote.rate / local.rate, 2),
        "server CPU µs/record, local": round(local.costs["server"]),
        **{f"{party} CPU µs/record": round(cost) for party, cost in remote.costs.items()},
    }


@contextmanager
def _slow_store(root: Path, folders: Sequence[str]) -> Iterator[_Place]:
    program = root / "slowstore"
    subprocess.run(["go", "build", "-o", program, "."], cwd=Path(__file__).parent / "slowstore", check=True)
    # The store's id shows that it is a throwaway on this machine.
    store_id = os.environ.get("BATCHWELL_TEST_S3_PID")
    bucket = uuid.uuid4().hex
    real = ["-store", os.environ["BATCHWELL_TEST_S3_ENDPOINT"], "-bucket", bucket] if store_id else []
    with subprocess.Popen([program, *real, root, *folders], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            endpoint = process.stdout.readline().strip()
            if not endpoint:
                raise RuntimeError("slowstore did not start")
            processes = {"store": int(store_id), "proxy": process.pid} if store_id else {"store": process.pid}
            yield _Place(("--data", f"data=s3://{bucket}", "--s3-endpoint", endpoint), processes)
        finally:
            process.kill()


class _Named(Images):
    """The same photos, in the data folder named "data"."""

    def spec(self) -> dict[str, Any]:
        spec = super().spec()
        image = spec["features"]["image"]["image"]
        if "dir" in image:
            image["dir"] = f"data/{image['dir']}"
        return {**spec, "files": f"data/{spec['files']}"}


def _measure(task: Images, seconds: float, place: _Place) -> _Measure:
    with serve(*place.flags, "--cache-size", "0") as server:
        batches = read_bare(server, _Named(**vars(task)))
        for _ in range(_WARM_UP_BATCHES):
            next(batches)
        processes = {"server": server.pid, **place.processes}
        before = {party: cpu_seconds(pid) for party, pid in processes.items()}
        began = time.perf_counter()
        count = 0
        while time.perf_counter() - began < seconds:
            next(batches)
            count += task.batch
        rate = count / (time.perf_counter() - began)
        costs = {party: 1e6 * (cpu_seconds(pid) - before[party]) / count for party, pid in processes.items()}
        return _Measure(rate, costs)
