"""The rows on reading files and parsing values."""

import keras
import numpy as np
import tensorflow as tf

from bench.files import example, write_tfrecord

from .page import Rows, Trial, parsed, stacked

rows = Rows()
_INTEGER = tf.io.FixedLenFeature([], tf.int64)


@rows.add("`list_files`, `TFRecordDataset(compression_type=...)`")
def _files(trial: Trial) -> None:
    for n in range(12):
        trial.examples([{"x": [n]}], f"train-{n}", "GZIP")
    pattern = str(trial.folder / "train-*")
    in_order = tf.data.Dataset.list_files(pattern, shuffle=False)
    records = tf.data.TFRecordDataset(in_order, "GZIP").batch(32).get_single_element()
    trial.same(trial.values(pattern, {}), tf.io.parse_example(records, {"x": _INTEGER})["x"], "values")
    by_default = tf.data.Dataset.list_files(pattern, seed=0)
    trial.holds(
        list(by_default.as_numpy_iterator()) != list(in_order.as_numpy_iterator()), "list_files shuffles"
    )


@rows.add("`CsvDataset`, `make_csv_dataset`, `decode_csv`")
def _tables(trial: Trial) -> None:
    lines = [f"{n},{n / 4 if n % 5 else ''}" for n in range(20)]
    table = trial.write("train.csv", "\n".join(["n,x", *lines]).encode())
    columns = (
        tf.data.experimental.CsvDataset(table, [tf.int64, -1.0], header=True).batch(20).get_single_element()
    )
    trial.same(trial.values(table, {"from": 0}), columns[0], "a column by number")
    trial.same(trial.values(table, {"default": -1}), columns[1], "a column by name")
    trial.same(trial.values(table, {"default": -1}), tf.io.decode_csv(lines, [0, -1.0])[1], "decode_csv")
    made = next(iter(tf.data.experimental.make_csv_dataset(table, 40, shuffle_seed=1)))
    numbers = made["n"].numpy()
    trial.holds(
        len(numbers) == 40 and list(numbers[:20]) != list(range(20)), "make_csv_dataset repeats and shuffles"
    )
    trial.same(
        [numbers.dtype.name, trial.values(table, {"from": "n"}).dtype.name], ["int32", "int64"], "dtypes"
    )
    trial.same(made["x"].numpy()[numbers == 5], [0, 0], "an empty number")
    trial.we_refuse({"files": table, "features": {"x": {"dtype": "float32"}}}, '"default"')


@rows.add("`FixedLenFeature([], tf.int64, default_value=-1)`")
def _default(trial: Trial) -> None:
    ours = {"dtype": "int64", "default": -1}
    theirs = tf.io.FixedLenFeature([], tf.int64, default_value=-1)
    files = trial.examples([{"x": [3]}, {"other": [1]}])
    trial.same(trial.values(files, ours), stacked(parsed(files, theirs)), "values")
    empty = tf.train.Example()
    empty.features.feature["x"].int64_list.SetInParent()
    write_tfrecord(trial.path("empty"), [empty.SerializeToString()])
    trial.same(trial.values(str(trial.path("empty")), ours), [-1], "an empty list")
    trial.they_refuse(lambda: stacked(parsed(str(trial.path("empty")), theirs)), "Can't parse")


@rows.add("`VarLenFeature`, `RaggedFeature`")
def _lists(trial: Trial) -> None:
    files = trial.examples([{"x": [1, 2, 3]}, {"other": [1]}, {"x": [4]}])
    spec = {"files": files, "features": {"x": {"shape": [-1]}}}
    sparse = parsed(files, tf.io.VarLenFeature(tf.int64)).batch(3).get_single_element()
    ragged = parsed(files, tf.io.RaggedFeature(tf.int64)).ragged_batch(3).get_single_element()
    (padded,) = trial.batches(spec)
    trial.same(padded["x"], tf.sparse.to_dense(sparse), "padded")
    trial.same(padded.lengths["x"], ragged.row_lengths(), "lengths")
    trial.same(trial.batches({**spec, "batch": {"mode": "ragged"}})[0]["x"], ragged.flat_values, "ragged")


@rows.add("`FixedLenSequenceFeature([128], ...)`")
def _steps(trial: Trial) -> None:
    even = [[list(range(n, n + 128)) for n in range(steps)] for steps in (2, 3)]
    records = [example({}, {"even": steps, "uneven": [[1], [2, 3]]}) for steps in even]
    write_tfrecord(trial.path("data"), records)
    features = {
        "even": tf.io.FixedLenSequenceFeature([128], tf.int64),
        "uneven": tf.io.RaggedFeature(tf.int64),
    }
    theirs = tf.io.parse_sequence_example(records, sequence_features=features)[1]
    files = str(trial.path("data"))
    trial.same(trial.values(files, {"from": "even", "shape": [-1, 128]}), theirs["even"], "even steps")
    trial.same(
        trial.values(files, {"from": "uneven", "shape": [-1, -1]}), theirs["uneven"].to_tensor(), "uneven"
    )


@rows.add("`decode_raw`, `parse_tensor`")
def _packed(trial: Trial) -> None:
    raw = bytes(range(250, 256))
    tensor = tf.io.serialize_tensor(np.arange(6, dtype=np.float32).reshape(2, 3)).numpy()
    files = trial.examples([{"raw": [raw], "tensor": [tensor]}])
    ours = trial.values(files, {"from": "raw", "raw": {"dtype": "uint8"}, "shape": [-1]})
    trial.same(ours[0], tf.io.decode_raw(raw, tf.uint8), "raw")
    ours = trial.values(files, {"from": "tensor", "serialized": True, "shape": [2, 3]})
    trial.same(ours[0], tf.io.parse_tensor(tensor, tf.float32), "serialized")
    trial.we_refuse({"files": files, "features": {"raw": {"raw": {"dtype": "uint8"}}}}, "shape")


@rows.add("`tf.stack([a, b], -1)`, `tf.cast`")
def _stack(trial: Trial) -> None:
    files = trial.examples([{"a": [1, 300], "b": [0.5, 2.5]}])
    ours = trial.values(files, {"from": ["a", "b"], "shape": [2], "dtype": "float32"})
    trial.same(ours[0], tf.stack([tf.cast([1, 300], tf.float32), [0.5, 2.5]], -1), "stacked")
    trial.same([tf.cast(300, tf.uint8), tf.cast(2.5, tf.uint8)], [44, 2], "tf.cast wraps and cuts")
    for source in "ab":
        trial.we_refuse({"files": files, "features": {source: {"shape": [2], "dtype": "uint8"}}}, "uint8")


@rows.add("`StringLookup`")
def _lookup(trial: Trial) -> None:
    names = [b"dog", b"cat", b"dog", b"emu", b"dog", b"emu"]
    files = trial.examples({"x": [name]} for name in names)
    theirs = keras.layers.StringLookup(vocabulary=["cat", "dog"])(names)
    trial.same(
        trial.values(files, {"vocabulary": ["[UNK]", "cat", "dog"], "unknown": 0}), theirs, "Keras's ids"
    )
    trial.we_refuse({"files": files, "features": {"x": {"vocabulary": ["cat", "dog"]}}}, "emu")
    adapted = keras.layers.StringLookup()
    adapted.adapt(tf.constant(names))
    trial.same(adapted(names), [1, 3, 1, 2, 1, 2], "adapt orders by frequency")
    trial.same(
        trial.values(files, {"vocabulary": {"files": files}}), [1, 0, 1, 2, 1, 2], "files order by name"
    )
