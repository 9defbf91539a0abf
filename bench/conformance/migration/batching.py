"""The rows on which records a batch holds."""

from typing import Any

import numpy as np
import tensorflow as tf

from batchwell import Loader

from ..session import Spec
from .page import Rows, Trial, parsed

rows = Rows()
_COUNT = 22
_NUMBERS = tf.data.Dataset.range(_COUNT)


def _numbers(trial: Trial, size: int = 4) -> Spec:
    return {"files": trial.examples({"x": [n]} for n in range(_COUNT)), "batch": {"size": size}}


def _values(messages: list[Any]) -> list[list[int]]:
    return [message["features"]["x"]["data"] for message in messages]


def _lists(trial: Trial) -> tuple[str, Any]:
    files = trial.examples({"x": list(range(1, 2 + n * 3 % 7))} for n in range(_COUNT))
    return files, parsed(files, tf.io.RaggedFeature(tf.int64)).map(tf.identity)


def _batched(trial: Trial, files: str, feature: Spec, **batch: Any) -> list[Any]:
    spec = {"files": files, "features": {"x": {"shape": [-1], **feature}}, "batch": {"size": 4, **batch}}
    return [each["x"] for each in trial.batches(spec)]


@rows.add("`batch`, `padded_batch`, `ragged_batch`")
def _modes(trial: Trial) -> None:
    files, lists = _lists(trial)
    trial.same_batches(_batched(trial, files, {}, mode="padded"), lists.padded_batch(4), "padded")
    ragged = [batch.flat_values for batch in lists.ragged_batch(4)]
    trial.same_batches(_batched(trial, files, {}, mode="ragged"), ragged, "ragged")
    pairs = trial.examples(({"x": [n, -n]} for n in range(_COUNT)), "pairs")
    theirs = parsed(pairs, tf.io.FixedLenFeature([2], tf.int64)).batch(4)
    trial.same_batches(_batched(trial, pairs, {"shape": [2]}, mode="fixed"), theirs, "fixed")


@rows.add("`bucket_by_sequence_length`")
def _buckets(trial: Trial) -> None:
    def unpadded(batches: Any) -> list[str]:
        return sorted(str(row[row > 0]) for batch in batches for row in np.asarray(batch))

    files, lists = _lists(trial)
    ours = _batched(trial, files, {}, mode="bucketed", by="x")
    theirs = lists.bucket_by_sequence_length(tf.size, [4], [4, 4])
    trial.same(unpadded(ours), unpadded(theirs), "records")
    padded = sum(batch.size for batch in lists.padded_batch(4).as_numpy_iterator())
    trial.holds(sum(batch.size for batch in ours) < padded, "buckets spare padding")


@rows.add("`padded_shapes`, `padding_values`, `drop_remainder`")
def _padding(trial: Trial) -> None:
    files, lists = _lists(trial)
    ours = _batched(trial, files, {"pad_to": 9, "pad": -1}, remainder="drop")
    theirs = lists.padded_batch(4, [9], tf.constant(-1, tf.int64), drop_remainder=True)
    trial.same_batches(ours, theirs, "batches")


@rows.add("`shuffle(buffer_size, seed)`")
def _shuffle(trial: Trial) -> None:
    first, second = _values(trial.messages(_numbers(trial, _COUNT), shuffle="true", seed=0, epochs=2))
    theirs = list(_NUMBERS.shuffle(_COUNT, 0).as_numpy_iterator())
    trial.same(sorted(first), sorted(theirs), "records")
    trial.holds(first not in (sorted(first), second, theirs), "a new order in each epoch, not TensorFlow's")


@rows.add("`repeat`")
def _repeat(trial: Trial) -> None:
    trial.same_batches(
        _values(trial.messages(_numbers(trial), epochs=2)), _NUMBERS.batch(4).repeat(2), "batches"
    )


@rows.add("`shard`")
def _shard(trial: Trial) -> None:
    spec = _numbers(trial, 5)
    last_step = []
    for shard in range(2):
        *ours, last = _values(trial.messages(spec, shard=shard, shards=2))
        trial.same_batches(ours, _NUMBERS.batch(5).shard(2, shard).take(2), "whole steps")
        last_step.append(last)
    trial.same(last_step, [[20], [21]], "the last step")
    trial.same(
        [len(_NUMBERS.batch(5).shard(2, shard)) for shard in range(2)], [3, 2], "TensorFlow's batch counts"
    )


@rows.add("`skip`, `take`")
def _skip(trial: Trial) -> None:
    ours = _values(trial.messages(_numbers(trial), start=2, limit=3))
    trial.same_batches(ours, _NUMBERS.batch(4).skip(2).take(3), "batches")


@rows.add("`ignore_errors`")
def _ignore_errors(trial: Trial) -> None:
    files = trial.examples({"x": [n]} if n != 1 else {"x": [b"one"]} for n in range(6))
    spec = {"files": files, "features": {"x": {"dtype": "int64"}}, "on_error": "skip", "batch": {"size": 3}}
    ours = trial.messages(spec)
    trial.same_batches(_values(ours), [[0, 2], [3, 4, 5]], "our batches")
    trial.same([problem["record"] for problem in ours[0]["skipped"]], [1], "skipped")
    theirs = parsed(files, tf.io.FixedLenFeature([], tf.int64)).ignore_errors().batch(3)
    trial.same_batches(theirs, [[0, 2, 3], [4, 5]], "TensorFlow's batches")
    trial.we_refuse({**spec, "max_skipped": 0}, "max_skipped")


@rows.add("`cache`, `prefetch`, `interleave`, `num_parallel_calls`")
def _tuning(trial: Trial) -> None:
    files = [trial.examples(({"x": [first + n]} for n in range(3)), str(first)) for first in (0, 3)]
    integer = tf.io.FixedLenFeature([], tf.int64)
    ours = _values(trial.messages({"files": files}, epochs=2))
    theirs = (
        parsed(files, integer).map(tf.identity, num_parallel_calls=2).cache().batch(6).repeat(2).prefetch(2)
    )
    trial.same_batches(ours, theirs, "batches")
    mixed = tf.data.Dataset.from_tensor_slices(files).interleave(lambda file: parsed(file, integer), 2)
    trial.same(list(mixed.as_numpy_iterator()), [0, 3, 1, 4, 2, 5], "interleave's order")


@rows.add("Checkpointing an iterator")
def _checkpoint(trial: Trial) -> None:
    spec = _numbers(trial)
    before = iter(_NUMBERS.batch(4))
    next(before)
    saved = tf.train.Checkpoint(iterator=before).save(trial.path("checkpoint"))
    after = iter(_NUMBERS.batch(4))
    tf.train.Checkpoint(iterator=after).restore(saved)
    (first,) = trial.messages(spec, limit=1)
    trial.same_batches(_values(trial.messages(spec, cursor=first["cursor"])), after, "the rest")


@rows.add("`map` with your own function")
def _map(trial: Trial) -> None:
    loader = Loader(trial.server.url, _numbers(trial))
    ours = loader.as_tf_dataset().map(lambda batch: batch["x"] * 2)
    trial.same_batches(ours, _NUMBERS.map(lambda x: x * 2).batch(4), "batches")
