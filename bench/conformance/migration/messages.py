"""The rows on error messages: TensorFlow gives each one, and the page's remedy works here."""

import warnings
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from batchwell import Loader

from .page import Rows, Trial, parsed, stacked

rows = Rows()
_INTEGER = tf.io.FixedLenFeature([], tf.int64)


def _their_table(path: str, columns: list[Any]) -> list[Any]:
    return list(tf.data.experimental.CsvDataset(path, columns))


@rows.add("Cannot add tensor to the batch, or Cannot batch tensors with different shapes")
def _shapes(trial: Trial) -> None:
    images = [tf.io.encode_png(np.ones((side, side, 3), np.uint8)).numpy() for side in (2, 3)]
    files = trial.examples({"x": [image]} for image in images)
    decoded = parsed(files, tf.io.FixedLenFeature([], tf.string)).map(tf.io.decode_png)
    trial.they_refuse(lambda: list(decoded.batch(2)), "Cannot (add tensor to the batch|batch tensors with)")
    (batch,) = trial.batches({"files": files})
    trial.same(batch["x"], decoded.padded_batch(2).get_single_element(), "padded")
    trial.same(batch.lengths["x"], [[2, 2], [3, 3]], "lengths")


@rows.add("Can't parse serialized Example")
def _count(trial: Trial) -> None:
    files = trial.examples([{"x": [5, 6, 7]}])
    trial.they_refuse(lambda: stacked(parsed(files, _INTEGER)), "Can't parse serialized Example")
    trial.we_refuse({"files": files, "features": {"x": {"dtype": "int64"}}}, "1", "3", "shape")
    trial.same(trial.values(files, {"shape": [-1]}), [[5, 6, 7]], "the remedy")


@rows.add("Feature ... is required but could not be found")
def _required(trial: Trial) -> None:
    files = trial.examples([{"x": [1], "label": [1]}, {"label": [1]}])
    trial.they_refuse(
        lambda: stacked(parsed(files, _INTEGER)), "Feature: x .* is required but could not be found"
    )
    trial.same(trial.values(files, {"default": -1}), [1, -1], "the remedy")
    trial.we_refuse({"files": files, "features": {"labels": {"dtype": "int64"}}}, "did you mean", '"label"')


@rows.add("Data types don't match")
def _dtype(trial: Trial) -> None:
    files = trial.examples([{"x": [1]}])
    strings = parsed(files, tf.io.FixedLenFeature([], tf.string))
    trial.they_refuse(lambda: stacked(strings), "Data types don't match")
    trial.we_refuse({"files": files, "features": {"x": {"dtype": "string"}}}, "int64")
    trial.same(trial.values(files, {"dtype": "int64"}), [1], "the remedy")


@rows.add("Input to reshape is a tensor with N values")
def _width(trial: Trial) -> None:
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    files = trial.examples([{"x": [array.tobytes()]}])
    as_bytes = tf.io.decode_raw(array.tobytes(), tf.uint8)
    trial.they_refuse(lambda: tf.reshape(as_bytes, (2, 3)), "Input to reshape is a tensor with 24 values")
    trial.same(trial.values(files, {"raw": {"dtype": "float32"}, "shape": [2, 3]})[0], array, "the remedy")


@rows.add("Unknown image file format")
def _not_an_image(trial: Trial) -> None:
    pixels = np.arange(100, 148, dtype=np.uint8).reshape(4, 4, 3)
    contents = {
        "raw": pixels.tobytes(),
        "serialized": tf.io.serialize_tensor(pixels).numpy(),
        "dir": b"cat.jpg",
    }
    for remedy, content in contents.items():
        trial.they_refuse(partial(tf.io.decode_image, content), "Unknown image file format")
        files = trial.examples([{"x": [content]}], remedy)
        trial.we_refuse({"files": files, "features": {"x": {"image": {}}}}, f'"{remedy}"')


@rows.add("corrupted record at 0")
def _corrupted(trial: Trial) -> None:
    files = trial.examples(({"x": [n]} for n in range(3)), compression="GZIP")
    trial.they_refuse(lambda: list(tf.data.TFRecordDataset(files)), "corrupted record at 0")
    trial.same(trial.values(files, {}), [0, 1, 2], "a compressed file")
    trial.examples([{"x": [0]}], "plain")
    whole = trial.path("plain").read_bytes()
    damaged = trial.write("damaged", whole[:-1] + bytes([whole[-1] ^ 1]))
    trial.they_refuse(lambda: list(tf.data.TFRecordDataset(damaged)), "corrupted record at")
    trial.we_refuse({"files": damaged}, "record 0", "offset 0")


@rows.add("Expect N fields but have M in record")
def _fields(trial: Trial) -> None:
    for name, row in {"semicolons": "1;a", "newlines": '1,"a\nb\nc"'}.items():
        line = row if name == "semicolons" else row.split("\n")[1]
        trial.they_refuse(partial(tf.io.decode_csv, line, ["", ""]), "Expect 2 fields but have 1")
        table = trial.write(f"{name}.csv", f"x{row[1]}text\n{row}\n".encode())
        trial.same(trial.values(table, {}), [1], name)
    table = trial.write("short.csv", b"x,y\n1,2\n3,4\n5\n6,7\n")
    trial.they_refuse(lambda: _their_table(table, ["", ""]), "Expect 2 fields but have 1 in record")
    trial.we_refuse({"files": table}, "line 4")


@rows.add("Field N in record is not a valid float")
def _floats(trial: Trial) -> None:
    trial.they_refuse(
        lambda: _their_table(trial.write("header.csv", b"x\n1.5\n"), [0.0]), "not a valid float"
    )
    for cell in ("1,5", "NA"):
        trial.they_refuse(partial(tf.io.decode_csv, cell, [0.0], ";"), "not a valid float")
    table = trial.write("comma.csv", b"x;y\n1,5;1\nNA;2\n")
    trial.same(trial.values(table, {"default": -1}), [1.5, -1], "the remedy")


@rows.add("Your input ran out of data")
def _ran_out(trial: Trial) -> None:
    spec = {"files": trial.examples({"x": [n]} for n in range(10)), "batch": {"size": 4}}
    model = keras.Sequential([keras.layers.Dense(1)])
    model.compile(loss="mse")
    pairs = tf.data.Dataset.from_tensor_slices((np.ones((10, 1)), np.ones(10))).batch(4)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(pairs, steps_per_epoch=4, verbose=0, shuffle=False)
    trial.holds(any("Your input ran out of data" in str(each.message) for each in caught), "Keras's warning")
    trial.same(len(trial.messages(spec, epochs=0, limit=4)), 4, "an endless stream")
    trial.same(len(Loader(trial.server.url, spec)), len(pairs), "len(loader)")
    lengths = {len(Loader(trial.server.url, spec, shard=shard, shards=2)) for shard in range(2)}
    trial.same(list(lengths), [2], "len(loader) on each rank")
