"""Many records."""

import gzip
import json
from functools import partial
from pathlib import Path

import numpy as np

from .. import files
from ..server import Server, serve
from .probe import Row, Spec, cpu_seconds, drain, first_batch, peak, row, seconds, share

_BLOCK = 100_000
_SHARDS, _BLOCKS_PER_SHARD = 20, 10
_IDS = {"dtype": "int64", "shape": [-1]}


def _tokens(root: Path) -> None:
    """Writes 100,000 lists of 4 to 63 ids, and 20 million in shards that repeat them."""
    block = root / "block.tfrecord"
    if block.exists():
        return
    random = np.random.default_rng(0)
    lists = (random.integers(30_000, size=random.integers(4, 64)).tolist() for _ in range(_BLOCK))
    examples = (
        files.example({"ids": ids, "user": [ids[0]], "topic": [b"t%d" % (ids[1] % 50)]}) for ids in lists
    )
    files.write_tfrecord(block, examples)
    (root / "tokens").mkdir()
    for shard in range(_SHARDS):
        (root / "tokens" / f"{shard}.tfrecord").write_bytes(block.read_bytes() * _BLOCKS_PER_SHARD)


def _needing_passes(size: int) -> Spec:
    return {
        "files": "tokens/*",
        "split": [0, 0.9],
        "split_by": "user",
        "features": {"ids": {"shape": [-1]}, "topic": {"vocabulary": {"files": "tokens/*"}}},
        "batch": {"size": size, "mode": "bucketed", "by": "ids"},
    }


def passes(root: Path) -> list[Row]:
    case = "20 million records with an inferred dtype, a vocabulary, split_by and buckets, 2 GiB"
    _tokens(root)
    flags = ("--data", root, "--memory-limit", "2GiB", "--state-dir", root / ".state")
    with serve(*flags) as server:
        first = cpu_seconds(server, lambda: first_batch(server, _needing_passes(256)))
        resized = cpu_seconds(server, lambda: first_batch(server, _needing_passes(128)))
        memory = peak(server)
    with serve(*flags) as server:
        restarted = cpu_seconds(server, lambda: first_batch(server, _needing_passes(256)))
    return [
        row(case, "CPU to the first batch", f"{first:.1f} s"),
        row(case, "with another batch.size", share(resized, first)),
        row(case, "after a restart", share(restarted, first)),
        row(case, "peak", memory),
    ]


def first_batches(root: Path) -> list[Row]:
    _tokens(root)
    plain: Spec = {"files": "tokens/*", "features": {"ids": _IDS}}
    halves = [{"files": "tokens/?.*", "weight": 3}, {"files": "tokens/??.*", "weight": 1}]
    mixed: Spec = {"mix": halves, "features": {"ids": _IDS}}
    packed = {"mode": "packed", "size": 32, "length": 2048}
    specs = {
        "packed by concat": plain | {"batch": packed},
        "packed by best_fit": plain | {"batch": packed | {"packing": "best_fit"}},
        "with max_tokens": plain | {"batch": {"mode": "bucketed", "by": "ids", "max_tokens": 65_536}},
        "mixed": mixed,
        "mixed and packed by concat": mixed | {"batch": packed},
        "mixed and packed by best_fit": mixed | {"batch": packed | {"packing": "best_fit"}},
    }
    flags = ("--data", root, "--memory-limit", "2GiB", "--state-dir", root / ".lengths")
    with serve(*flags) as server:
        cursors = {name: _late_cursor(server, spec) for name, spec in specs.items()}
    with serve(*flags) as server:
        rows = [_first_batch_times(server, name, spec, cursors[name]) for name, spec in specs.items()]
        return [*rows, row("All of those", "peak", peak(server))]


def _late_cursor(server: Server, spec: Spec) -> str:
    query = "&shuffle=true&seed=1&shards=8"
    with server.post(f"/v1/batches?limit=0{query}", spec) as response:
        steps = json.loads(response.readline())["batches"]
    return str(first_batch(server, spec, f"{query}&start={steps * 9 // 10}")["cursor"])


def _first_batch_times(server: Server, name: str, spec: Spec, cursor: str) -> Row:
    """The resume is at another world size, of an order that this server has not seen."""
    first_batch(server, spec, "&shuffle=true")
    epoch = seconds(partial(first_batch, server, spec, "&shuffle=true&epoch=1"))
    resume = seconds(partial(first_batch, server, spec, f"&shards=3&cursor={cursor}"))
    case = f"20 million records {name}, lengths known, 2 GiB"
    return row(case, "first batch of a new epoch; of a resume", f"{epoch:.2f} s; {resume:.2f} s")


def shuffled_cost(root: Path) -> list[Row]:
    _tokens(root)
    batches, size = 20_000, 256
    costs = []
    for pattern in ("block.tfrecord", "tokens/*"):
        spec = {"files": pattern, "features": {"ids": _IDS}, "batch": {"size": size}}
        with serve("--data", root, "--memory-limit", "16GiB", "--cache-size", "0") as server:
            read = partial(drain, server, spec, f"shuffle=true&epochs=0&limit={batches}")
            read()
            costs.append(cpu_seconds(server, read) / (batches * size) * 1e6)
    small, large = costs
    result = f"{large:.2f} µs, {large / small:.2f} times the {small:.2f} among 100,000"
    return [row("A shuffled record among 20 million, 16 GiB", "CPU", result)]


def damaged_copy(root: Path) -> list[Row]:
    values = list(range(200_000))
    (root / "table.csv.gz").write_bytes(gzip.compress("\n".join(["v", *map(str, values)]).encode()))
    state = root / ".damaged"
    spec = {"files": "table.csv.gz", "features": {"v": {"dtype": "int64"}}, "batch": {"size": len(values)}}
    with serve("--data", root, "--state-dir", state) as server:
        first_batch(server, spec)
    derived = [path for path in state.rglob("*") if path.is_file() and path.stat().st_size]
    for path in derived:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    with serve("--data", root, "--state-dir", state) as server:
        served = first_batch(server, spec)["features"]["v"]["data"]
    wrong = sum(got != wanted for got, wanted in zip(served, values, strict=True))
    return [row(f"One bit flipped in each of {len(derived)} derived files", "wrong values", str(wrong))]
