"""How an object store's latency shows in the rate, and whose CPU time a photo takes.

One store is minimal, so its rate shows the server's own share. The other is SeaweedFS, under
`.ci/with-seaweedfs python -m bench --only store`.
"""

import os
import subprocess
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
_PARTIES = ("server", "store", "proxy")


@dataclass(frozen=True)
class _Place:
    """Where the server finds the photos, and the ids of the processes that serve them to it."""

    name: str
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
    # The store's id shows that it is a throwaway on this machine.
    real_id = os.environ.get("BATCHWELL_TEST_S3_PID")
    local = _Place("local", ("--data", f"data={root}"))
    with ExitStack() as running:
        stores = [running.enter_context(_slow_store(root, folders))]
        if real_id:
            stores.append(running.enter_context(_slow_store(root, folders, int(real_id))))
        return [row for task in tasks for row in _compare(task, seconds, local, stores)]


def _compare(task: Images, seconds: float, folder: _Place, stores: Sequence[_Place]) -> list[dict[str, Any]]:
    rounds = [[_measure(task, seconds, place) for place in (folder, *stores)] for _ in range(_ROUNDS)]
    local, *remotes = (max(measures, key=lambda m: m.rate) for measures in zip(*rounds, strict=True))
    return [_row(task, place, local, remote) for place, remote in zip(stores, remotes, strict=True)]


def _row(task: Images, place: _Place, local: _Measure, remote: _Measure) -> dict[str, Any]:
    return {
        "data": task.source,
        "store": place.name,
        "local records/s": round(local.rate),
        "store records/s": round(remote.rate),
        "share": round(remote.rate / local.rate, 2),
        "server CPU µs/record, local": round(local.costs["server"]),
        **{f"{party} CPU µs/record": round(remote.costs.get(party, 0)) for party in _PARTIES},
    }


@contextmanager
def _slow_store(root: Path, folders: Sequence[str], store_id: int | None = None) -> Iterator[_Place]:
    """The minimal store, or a proxy before the SeaweedFS whose process has this id."""
    program = root / "slowstore"
    subprocess.run(["go", "build", "-o", program, "."], cwd=Path(__file__).parent / "slowstore", check=True)
    bucket = uuid.uuid4().hex
    real = ["-store", os.environ["BATCHWELL_TEST_S3_ENDPOINT"], "-bucket", bucket] if store_id else []
    with subprocess.Popen([program, *real, root, *folders], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            endpoint = process.stdout.readline().strip()
            if not endpoint:
                raise RuntimeError("slowstore did not start")
            processes = {"store": store_id, "proxy": process.pid} if store_id else {"store": process.pid}
            flags = ("--data", f"data=s3://{bucket}", "--s3-endpoint", endpoint)
            yield _Place("SeaweedFS" if store_id else "minimal", flags, processes)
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
