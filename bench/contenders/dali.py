"""DALI's CPU pipeline, on the same TFRecords. Its index files are made before the clock starts."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from nvidia.dali import Pipeline, fn, tfrecord, types

from ..model import Trial
from ..tasks import Images
from ..tasks.common import shard_paths
from ..tasks.images import RATIO, SCALE, SIDE

_FRAMING = 16
RESIZE = {"interp_type": types.INTERP_LINEAR, "antialias": True}


def pipeline(trial: Trial, cleanup: ExitStack, threads: int) -> Iterator[Any]:
    assert isinstance(trial.workload.task, Images)
    files = shard_paths(trial.folder)
    return _batches(trial.workload.task, files, [index(file) for file in files], threads)


def index(path: str) -> str:
    lines, offset = [], 0
    with open(path, "rb", buffering=0) as file:
        while length := os.pread(file.fileno(), 8, offset):
            size = int.from_bytes(length, "little") + _FRAMING
            lines.append(f"{offset} {size}\n")
            offset += size
    Path(f"{path}.idx").write_text("".join(lines))
    return f"{path}.idx"


def _batches(task: Images, files: list[str], indexes: list[str], threads: int) -> Iterator[Any]:
    with Pipeline(task.batch, threads, device_id=None, seed=0) as graph:
        outputs = _outputs(task, files, indexes)
        graph.set_outputs(*outputs.values())
    while True:
        yield dict(zip(outputs, graph.run(), strict=True))


def read(task: Images, files: list[str], indexes: list[str]) -> dict[str, Any]:
    features = {
        "image": tfrecord.FixedLenFeature((), tfrecord.string, ""),
        "label": tfrecord.FixedLenFeature((), tfrecord.int64, 0),
    }
    if task.boxes:
        features["boxes"] = tfrecord.VarLenFeature([4], tfrecord.float32, 0.0)
    outputs = fn.readers.tfrecord(
        path=files, index_path=indexes, features=features, random_shuffle=task.shuffle
    )
    return dict(outputs)


def _outputs(task: Images, files: list[str], indexes: list[str]) -> dict[str, Any]:
    outputs = read(task, files, indexes)
    if task.augment:
        crop = fn.decoders.image_random_crop(
            outputs["image"], random_area=SCALE, random_aspect_ratio=RATIO, use_fast_idct=True
        )
        outputs["image"] = fn.flip(
            fn.resize(crop, size=(SIDE, SIDE), **RESIZE), horizontal=fn.random.coin_flip()
        )
    else:
        outputs["image"] = fn.resize(
            fn.decoders.image(outputs["image"], use_fast_idct=True), size=(SIDE, SIDE), **RESIZE
        )
    if task.boxes:
        outputs["boxes"] = fn.pad(outputs["boxes"], axes=[0])
    return outputs
