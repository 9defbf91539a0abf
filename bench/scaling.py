"""How the server alone scales: with more streams, and with more records."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import usage
from .capacity import capacity
from .coco import coco_start
from .contenders.ours import read_bare
from .parquet import parquet_start
from .runner import prepare
from .server import Server, serve
from .stages import first_touch, resize, resume
from .store import store
from .tasks import Images, Table, Task, Tokens

Row = dict[str, Any]


def streams(root: Path, seconds: float) -> list[Row]:
    """Many bare readers at once, with no cache"""
    # Small image batches, so that each of many streams gets enough of them to count.
    tasks: dict[str, Task] = {"photos, batches of 4": Images(batch=4, shuffle=True), "token lists": Tokens()}
    return [
        {"data": name, "streams": count, **_share(root, task, count, seconds)}
        for name, task in tasks.items()
        for count in (1, 8, 64)
    ]


def _share(root: Path, task: Task, count: int, seconds: float) -> Row:
    prepare(task, root)
    received, done = [0] * count, threading.Event()

    def read(server: Server, stream: int) -> None:
        for _ in read_bare(server, task, seed=stream):
            received[stream] += task.batch
            if done.is_set():
                return

    with serve("--data", root, "--cache-size", "0") as server, ThreadPoolExecutor(count) as pool:
        readers = [pool.submit(read, server, stream) for stream in range(count)]
        try:
            while not all(received) and not any(reader.done() for reader in readers):
                time.sleep(0.1)
            time.sleep(seconds / 2)
            before, began = list(received), time.perf_counter()
            time.sleep(seconds * (2 if count > 8 else 1))
            shares = [now - then for now, then in zip(received, before, strict=True)]
            elapsed = time.perf_counter() - began
        finally:
            done.set()
        for reader in readers:
            reader.result()
        return {
            "records/s in all": round(sum(shares) / elapsed),
            "least share / mean": round(min(shares) * count / sum(shares), 2),
            "greatest share / mean": round(max(shares) * count / sum(shares), 2),
            "server's peak MiB": usage.peak_bytes(server.pid) >> 20,
        }


def _index(server: Server, task: Task) -> None:
    server.post("/v1/datasets", task.spec()).read()


def _inspect(server: Server, task: Task) -> None:
    server.post("/v1/inspect", {"files": task.spec()["files"]}).read()


def _check(server: Server, task: Task) -> None:
    summary = json.loads(server.post("/v1/check", task.spec()).readlines()[-1])
    if (summary.get("records"), summary.get("bad")) != (task.records, 0):
        raise ValueError(f"expected {task.records} good records, found {summary}")


def _epoch(server: Server, task: Task) -> None:
    batches = read_bare(server, replace(task, shuffle=True))
    for _ in range(task.records // task.batch):
        next(batches)


def growth(root: Path, seconds: float) -> list[Row]:
    """Whole jobs, indexing included, on a new server each, at two sizes of dataset"""
    tasks: dict[str, Images | Tokens | Table] = {
        "photos": Images(384),
        "token lists": Tokens(102_400),
        "CSV": Table(1_024_000),
    }
    jobs = {"index": _index, "inspect": _inspect, "check": _check, "shuffled epoch": _epoch}
    rows = []
    for data, task in tasks.items():
        for name, job in jobs.items():
            short, small = _time(root, task, job)
            long, large = _time(root, replace(task, records=10 * task.records), job)
            times = {
                "ms": round(short * 1e3),
                "ms at 10x": round(long * 1e3),
                "growth": round(long / short, 1),
            }
            memory = {"peak MiB": small >> 20, "peak MiB at 10x": large >> 20}
            rows.append({"data": data, "records": task.records, "job": name, **times, **memory})
    return rows


def _time(root: Path, task: Task, job: Callable[[Server, Task], None]) -> tuple[float, int]:
    prepare(task, root)
    with serve("--data", root, "--cache-size", "0") as server:
        began = time.perf_counter()
        job(server, task)
        return time.perf_counter() - began, usage.peak_bytes(server.pid)


STUDIES = {
    "streams": streams,
    "growth": growth,
    "store": store,
    "resize": resize,
    "first-touch": first_touch,
    "resume": resume,
    "capacity": capacity,
    "coco-start": coco_start,
    "parquet-start": parquet_start,
}
