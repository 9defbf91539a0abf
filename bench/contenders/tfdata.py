"""tf.data, in process and as a service, tuned by TensorFlow's performance guide.

It keeps its fast, inexact JPEG transform, may reorder records, and truncates floats to uint8.
"""

import functools
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import tensorflow as tf

from ..model import CORES, Trial
from ..tasks import Images, Table, Tokens
from ..tasks.common import shard_paths
from ..tasks.images import RATIO, SCALE, SIDE

AUTOTUNE = tf.data.AUTOTUNE
_READ_BUFFER = 4 << 20
_SORTED = 16  # batches


def in_process(trial: Trial, cleanup: ExitStack, **setting: Any) -> Iterator[Any]:
    yield from _dataset(trial, **setting)


def service(trial: Trial, cleanup: ExitStack, compression: str | None, **setting: Any) -> Iterator[Any]:
    # A worker in the trainer's process would be read through memory, as no remote trainer can.
    process = subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE, text=True)
    cleanup.callback(process.kill)
    assert process.stdout
    target = process.stdout.readline().strip()

    def batches() -> Iterator[Any]:
        distribute = tf.data.experimental.service.distribute(
            "parallel_epochs", target, compression=compression
        )
        yield from _dataset(trial, **setting).apply(distribute).prefetch(AUTOTUNE)

    return batches()


def _dataset(trial: Trial, **setting: Any) -> Any:
    task, files = trial.workload.task, shard_paths(trial.folder)
    if isinstance(task, Images):
        dataset = (_augmented if task.augment else _resized)(task, files, **setting)
    elif isinstance(task, Tokens):
        dataset = _tokens(task, files, **setting)
    else:
        assert isinstance(task, Table)
        dataset = _table(task, files, **setting)
    options = tf.data.Options()
    options.deterministic = False
    return dataset.prefetch(AUTOTUNE).with_options(options)


def _records(files: Any, compression: str = "", parallel: Any = None) -> Any:
    return tf.data.TFRecordDataset(files, compression, _READ_BUFFER, parallel)


def _parse_image(task: Images, record: Any) -> Any:
    features = {"image": tf.io.FixedLenFeature([], tf.string), "label": tf.io.FixedLenFeature([], tf.int64)}
    if task.boxes:
        features["boxes"] = tf.io.FixedLenSequenceFeature([4], tf.float32, allow_missing=True)
    return tf.io.parse_single_example(record, features)


def _resize(image: Any, antialias: bool) -> Any:
    return tf.cast(tf.image.resize(image, (SIDE, SIDE), antialias=antialias), tf.uint8)


def _resized(task: Images, files: list[str], antialias: bool) -> Any:
    def load(record: Any) -> Any:
        parsed = _parse_image(task, record)
        return {**parsed, "image": _resize(tf.io.decode_jpeg(parsed["image"], task.channels), antialias)}

    records = _records(files, "GZIP" if task.source == "gzip" else "", AUTOTUNE).repeat()
    loaded = records.map(load, AUTOTUNE)
    return loaded.padded_batch(task.batch) if task.boxes else loaded.batch(task.batch)


def _augmented(task: Images, files: list[str], antialias: bool, cache: bool) -> Any:
    def load(record: Any) -> Any:
        parsed = _parse_image(task, record)
        return {**parsed, "image": tf.io.decode_jpeg(parsed["image"], 3)} if cache else parsed

    def augment(parsed: Any) -> Any:
        image = parsed["image"]
        shape = tf.shape(image) if cache else tf.image.extract_jpeg_shape(image)
        begin, size, _ = tf.image.sample_distorted_bounding_box(
            shape,
            tf.zeros([1, 0, 4]),
            min_object_covered=0,
            aspect_ratio_range=RATIO,
            area_range=SCALE,
            max_attempts=10,
            use_image_if_no_bounding_boxes=True,
        )
        if cache:
            crop = tf.slice(image, begin, size)
        else:
            crop = tf.io.decode_and_crop_jpeg(image, tf.concat([begin[:2], size[:2]], 0), 3)
        crop.set_shape([None, None, 3])
        return {**parsed, "image": tf.image.random_flip_left_right(_resize(crop, antialias))}

    loaded = _records(files, parallel=AUTOTUNE).map(load, AUTOTUNE)
    shuffled = (loaded.cache() if cache else loaded).shuffle(task.records).repeat()
    return shuffled.map(augment, AUTOTUNE).batch(task.batch)


def _batched(files: list[str], read: Callable[[Any], Any], size: int, interleave: bool) -> Any:
    """Small records are batched before anything else, since every step costs microseconds an element."""
    if not interleave:
        return read(files).batch(size).repeat()
    names = tf.data.Dataset.from_tensor_slices(files).repeat()
    return names.interleave(lambda name: read(name).batch(size), CORES, num_parallel_calls=AUTOTUNE)


def _tokens(task: Tokens, files: list[str], interleave: bool = True) -> Any:
    dtype = tf.string if task.words else tf.int64
    feature = tf.io.FixedLenSequenceFeature([], dtype, allow_missing=True)
    if task.mode != "padded":
        feature = tf.io.RaggedFeature(dtype)
    batches = _batched(files, _records, task.batch * (_SORTED if task.mode == "bucketed" else 1), interleave)
    parsed = batches.map(lambda records: tf.io.parse_example(records, {"tokens": feature}), AUTOTUNE)
    return parsed.map(_by_length, AUTOTUNE).flat_map(_each) if task.mode == "bucketed" else parsed


def _by_length(parsed: Any) -> list[Any]:
    """Sorts a window into batches: bucket_by_sequence_length goes row by row, and is far slower."""
    groups = tf.split(tf.argsort(parsed["tokens"].row_lengths()), _SORTED)
    return [tf.gather(parsed["tokens"], rows).to_tensor() for rows in groups]


def _each(*batches: Any) -> Any:
    return functools.reduce(
        tf.data.Dataset.concatenate, (tf.data.Dataset.from_tensors({"tokens": batch}) for batch in batches)
    )


def _table(task: Table, files: list[str], interleave: bool = True) -> Any:
    def parse(lines: Any) -> Any:
        *x, y = tf.io.decode_csv(lines, [0.0] * 4, use_quote_delim=False)
        return {"x": tf.stack(x, 1), "y": y}

    def read(names: Any) -> Any:
        return tf.data.TextLineDataset(names, buffer_size=_READ_BUFFER)

    return _batched(files, read, task.batch, interleave).map(parse, AUTOTUNE)


def _run_service() -> None:
    servers = tf.data.experimental.service
    dispatcher = servers.DispatchServer()
    worker = servers.WorkerServer(servers.WorkerConfig(dispatcher.target.removeprefix("grpc://")))
    print(dispatcher.target, flush=True)
    worker.join()


if __name__ == "__main__":
    _run_service()
