"""Many files, and large ones."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PIL import Image

from .. import files
from ..server import serve
from .probe import Row, Spec, cpu_seconds, drain, first_batch, peak, row, seconds, share

_CLASSES = 1000
_SHARDS = 50_000


def _images(root: Path) -> None:
    """Links a million files, named as ImageNet's are."""
    if (root / "train").exists():
        return
    image = files.encode(Image.new("RGB", (8, 8)), "JPEG")
    for label in range(_CLASSES):
        folder = root / "train" / f"n{label:08}"
        folder.mkdir(parents=True)
        first, *others = (folder / f"n{label:08}_{number}.JPEG" for number in range(1000))
        first.write_bytes(image)
        for path in others:
            os.link(first, path)
    time.sleep(3)  # The time of a folder that has just changed proves nothing.


def _labelled(pattern: str) -> Spec:
    features = {"image": {"image": {}}, "label": {"vocabulary": {"files": pattern}}}
    return {"files": pattern, "features": features}


def million_images(root: Path) -> list[Row]:
    case = "1,000,000 images, 1 GiB"
    _images(root)
    train = _labelled("train") | {"split": [0, 0.9]}
    with serve("--data", root, "--memory-limit", "1GiB") as server:
        first = cpu_seconds(server, lambda: first_batch(server, train))
        with server.post("/v1/batches?epochs=0&shuffle=true", train):
            first_batch(server, train | {"split": [0.9, 1]})
            again = cpu_seconds(server, lambda: [first_batch(server, train) for _ in range(10)]) / 10
        return [
            row(case, "CPU to the first batch", f"{first:.2f} s"),
            row(case, "CPU of a later opening", share(again, first)),
            row(case, "peak with both splits open", peak(server)),
        ]


def listings_at_once(root: Path) -> list[Row]:
    case = "Four listings of 250,000 images or more, 512 MiB"
    _images(root)
    (root / "small.csv").write_text("a,b\n1,2\n")
    patterns = [f"train/n00000[{digits}]*" for digits in ("0-2", "3-5", "6-8", "0369")]
    with serve("--data", root, "--memory-limit", "512MiB") as server, ThreadPoolExecutor(4) as pool:
        specs = [{"files": pattern, "features": {"image": {"image": {}}}} for pattern in patterns]
        listings = [pool.submit(first_batch, server, spec) for spec in specs]
        time.sleep(0.3)
        waited = seconds(lambda: first_batch(server, {"files": "small.csv"}))
        for listing in listings:
            listing.result()
        return [
            row(case, "a two-line CSV meanwhile", f"{waited * 1e3:.0f} ms"),
            row(case, "peak", peak(server)),
        ]


def small_shards(root: Path) -> list[Row]:
    case = f"{_SHARDS:,} small shards, 2 GiB"
    (root / "shards").mkdir()
    first = root / "shards" / "0.tfrecord"
    files.write_tfrecord(first, [files.example({"id": [number]}) for number in range(20)])
    for number in range(1, _SHARDS):
        os.link(first, first.with_stem(str(number)))
    with serve("--data", root, "--memory-limit", "2GiB") as server:
        took = seconds(lambda: first_batch(server, {"files": "shards/*"}, "&shuffle=true"))
        return [row(case, "to the first batch", f"{took:.1f} s"), row(case, "peak", peak(server))]


def large_images(root: Path) -> list[Row]:
    folder = root / "large" / "class"
    folder.mkdir(parents=True)
    content = files.encode(files.photo(0, 600, 600).resize((6000, 6000)), "PNG", compress_level=1)
    for number in range(8):
        (folder / f"{number}.png").write_bytes(content)
    image = {"image": {"transforms": [{"resize": {"height": 224, "width": 224}}]}}
    spec = {"files": "large", "features": {"image": image}, "batch": {"size": 8}}
    rows = []
    for workers in (1, 2, 16):
        with serve("--data", root, "--memory-limit", "1GiB", "--workers", str(workers)) as server:
            took = seconds(partial(drain, server, spec, ""))
            result = f"{took:.1f} s, {peak(server)}"
            rows.append(row("Eight 36-megapixel PNGs, 1 GiB", f"--workers {workers}", result))
    return rows
