"""Requests, and what they cost the server."""

import json
import time
from collections.abc import Callable
from typing import Any

import psutil

from .. import usage
from ..server import Server

Row = dict[str, Any]
Spec = dict[str, Any]


def row(case: str, measure: str, result: str) -> Row:
    return {"case": case, "measure": measure, "result": result}


def first_batch(server: Server, spec: Spec, query: str = "") -> dict[str, Any]:
    with server.post(f"/v1/batches?limit=1{query}", spec) as response:
        _, batch, _ = (json.loads(line) for line in response)
    return dict(batch)


def drain(server: Server, spec: Spec, query: str) -> None:
    """Reads a msgpack stream. One that fails is cut off, which raises."""
    with server.post(f"/v1/batches?format=msgpack&{query}", spec) as response:
        while response.read(1 << 20):
            pass


def cpu_seconds(server: Server, work: Callable[[], object]) -> float:
    process = psutil.Process(server.pid)
    before = sum(process.cpu_times()[:2])
    work()
    return float(sum(process.cpu_times()[:2]) - before)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peak(server: Server) -> str:
    return f"{usage.peak_bytes(server.pid) >> 20} MiB"


def share(part: float, whole: float) -> str:
    return f"{part:.2f} s, {part / whole:.3f} of the first"
