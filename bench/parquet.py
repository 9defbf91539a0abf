"""Parquet beside pyarrow and datasets: shuffled streams, and the first batch of large files."""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from batchwell import Loader

from .capacity.probe import Row, peak, seconds
from .model import CORES, Contender, Workload, over_tcp
from .server import serve
from .tasks.parquet import ParquetImages, ParquetTokens, photo_table
from .tasks.photos import pool
from .tasks.tokens import tokens_of

_OURS = Contender("Batchwell", "ours.loader")
_WRITERS = {
    "datasets": "as datasets writes them",
    "groups": "in groups of 100, each one dictionary page",
    "pyarrow": "with pyarrow's defaults",
}
_LARGE = 2 * 10**9

PARQUET = (
    Workload(
        "parquet-tokens",
        "Token lists from Parquet, padded, batches of 256; pyarrow does not shuffle",
        ParquetTokens(),
        (
            _OURS,
            over_tcp(_OURS),
            Contender("pyarrow and numpy", "parquet.in_order", {"ahead": 0}, goal=2),
            Contender("pyarrow in threads", "parquet.in_order", {}, ({"ahead": 1}, {"ahead": CORES})),
            Contender("datasets", "parquet.shuffled_tokens", {}, ({"in_memory": False}, {"in_memory": True})),
        ),
    ),
    *(
        Workload(
            f"parquet-photos-{writer}",
            f"Shuffled photos from Parquet, {how}, resized to 224",
            ParquetImages(writer=writer),
            (
                _OURS,
                Contender("Batchwell, TFRecord", "parquet.from_tfrecord", goal=0.9),
                Contender("datasets and PyTorch", "parquet.shuffled_photos", {"workers": CORES}),
            ),
        )
        for writer, how in _WRITERS.items()
    ),
)


def _token_groups(root: Path) -> Iterator[Any]:
    import pyarrow as pa

    lists = pa.array([tokens_of(n % 1000).astype("int32") for n in range(1 << 17)])
    return itertools.repeat(pa.table({"tokens": lists}))


def _photo_groups(root: Path) -> Iterator[Any]:
    return (photo_table(pool(root, "photo"), range(n, n + 4096)) for n in itertools.count(0, 4096))


def _write_large(path: Path, groups: Iterator[Any]) -> None:
    import pyarrow.parquet as pq

    first = next(groups)
    with pq.ParquetWriter(path, first.schema) as writer:
        for group in itertools.chain([first], groups):
            writer.write_table(group)
            if path.stat().st_size >= _LARGE:
                return


def _read_with_pyarrow(path: Path) -> None:
    """Reads a row group on each core, and keeps none."""
    import pyarrow.parquet as pq

    def read(group: int) -> None:
        pq.ParquetFile(path, memory_map=True).read_row_group(group, use_threads=False)

    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(read, range(pq.read_metadata(path).num_row_groups)))


def _start(root: Path, name: str, groups: Callable[[Path], Iterator[Any]], features: dict[str, Any]) -> Row:
    with tempfile.TemporaryDirectory(dir=root) as folder:
        path = Path(folder, "large.parquet")
        state = Path(folder, ".state")
        _write_large(path, groups(root))
        os.sync()
        pyarrow = min(seconds(partial(_read_with_pyarrow, path)) for _ in range(2))
        times, peaks = [], []
        for _ in ("first", "restart"):
            with serve("--data", folder, "--state-dir", state, "--memory-limit", "1GiB") as server:
                loader = Loader(server.url, {"files": path.name, "features": features}, shuffle=True, limit=1)
                times.append(seconds(partial(list, loader)))
                peaks.append(peak(server))
        return {
            "file": f"{name}, {path.stat().st_size / 1e9:.1f} GB",
            "pyarrow reads it, s": round(pyarrow, 2),
            "first batch, s": round(times[0], 2),
            "ratio (goal: 2 at most)": round(times[0] / pyarrow, 2),
            "peak": peaks[0],
            "after a restart, s": round(times[1], 2),
            "state folder, MB": sum(file.stat().st_size for file in state.rglob("*")) // 10**6,
        }


def parquet_start(root: Path, seconds: float) -> list[Row]:
    """The first shuffled batch of a large Parquet file, under a memory limit of 1 GiB"""
    return [
        _start(root, "Token lists", _token_groups, {"tokens": {"dtype": "int32", "shape": [-1]}}),
        _start(root, "Photos", _photo_groups, ParquetImages().spec()["features"]),
    ]
