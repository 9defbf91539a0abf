"""Single steps of the server's work: the resize, touching fresh memory, and finding a cursor's place."""

import json
import mmap
import os
import re
import time
import urllib.request
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

from .runner import prepare
from .server import Server, serve
from .tasks import Images, Tokens
from .tasks.images import SIDE
from .tasks.photos import pool

Row = dict[str, Any]
_ROUNDS = 5


def resize(root: Path, seconds: float) -> list[Row]:
    """Antialiased bilinear resize of a photo just decoded to 224 x 224, on one core"""
    photos = pool(root, "photo")
    task = Images(records=len(photos))
    prepare(task, root)
    resizers = {
        "PyTorch": partial(_pytorch, photos),
        "Pillow": partial(_pillow, photos),
        "Batchwell, best CPU path": partial(_transform, root, task, "avx512"),
        "Batchwell, AVX2": partial(_transform, root, task, "avx2"),
        "Batchwell, no vector kernels": partial(_transform, root, task, "portable"),
    }
    rounds = [{name: run() for name, run in resizers.items()} for _ in range(_ROUNDS)]
    best = {name: min(times[name] for times in rounds) for name in resizers}
    return [
        {
            "resizer": name,
            "µs a photo": round(spent * 1e6, 1),
            "share of PyTorch's": round(spent / best["PyTorch"], 2),
        }
        for name, spent in best.items()
    ]


def _pillow(photos: list[Path]) -> float:
    spent = 0.0
    for path in photos:
        image = Image.open(path).convert("RGB")
        began = time.perf_counter()
        image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        spent += time.perf_counter() - began
    return spent / len(photos)


def _pytorch(photos: list[Path]) -> float:
    import torch
    from torchvision.io import decode_image

    torch.set_num_threads(1)
    spent = 0.0
    for path in photos:
        image = decode_image(path, "RGB")[None].contiguous(memory_format=torch.channels_last)
        began = time.perf_counter()
        torch.nn.functional.interpolate(image, (SIDE, SIDE), mode="bilinear", antialias=True)
        spent += time.perf_counter() - began
    return spent / len(photos)


def _transform(root: Path, task: Images, cpu: str) -> float:
    """The server's transform stage in a second epoch. It also covers reading the JPEG's markers."""
    flags = ("--data", root, "--cache-size", "0", "--workers", "1")
    with mock.patch.dict(os.environ, BATCHWELL_CPU=cpu), serve(*flags) as server:
        totals = []
        for _ in range(2):
            response = server.post("/v1/batches?format=msgpack", task.spec())
            while response.read(1 << 20):
                pass
            metrics = urllib.request.urlopen(f"{server.url}/metrics").read().decode()
            totals.append(float(re.findall(r'stage="transform"} (\S+)', metrics)[0]))
    return (totals[1] - totals[0]) / task.records


def first_touch(root: Path, seconds: float) -> list[Row]:
    """Writing once to each page of 2 GiB, as the epoch that fills the cache must"""
    size = 2 << 30
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_HUGEPAGE"):
        memory.madvise(mmap.MADV_HUGEPAGE)
    pages = np.frombuffer(memory, np.uint8)[:: mmap.PAGESIZE]
    rows = []
    for touch in ("first", "second"):
        began = time.perf_counter()
        pages[:] = 1
        rows.append({"touch": touch, "µs a MB": round((time.perf_counter() - began) / size * 1e12)})
    return rows


def resume(root: Path, seconds: float) -> list[Row]:
    """Time to the first batch from a cursor, in a shuffled epoch of a million token lists"""
    task = Tokens(1_024_000)
    prepare(task, root)
    with serve("--data", root) as server:
        rows = []
        for percent in (0, 99):
            start = task.records // task.batch * percent // 100
            lines = server.post(f"/v1/batches?shuffle=true&start={start}&limit=1", task.spec()).readlines()
            cursor = json.loads(lines[1])["cursor"]
            best = min(_first_batch(server, task, cursor) for _ in range(10 * _ROUNDS))
            rows.append({"position": f"{percent}%", "ms": round(best * 1e3, 2)})
        return rows


def _first_batch(server: Server, task: Tokens, cursor: str) -> float:
    began = time.perf_counter()
    server.post(f"/v1/batches?format=msgpack&limit=1&cursor={cursor}", task.spec()).read()
    return time.perf_counter() - began
