"""TensorFlow's tensors, ragged tensors and datasets."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from ._batch import Batch
from ._messages import BatchMessage, Header, Output, Tensor
from ._padding import true_shapes
from ._tensors import batches_of, to_numpy

_ATTRIBUTES = ("records", "parts", "segments", "filler")


def _dtype(name: str) -> Any:
    return tf.string if name in ("string", "bytes") else tf.as_dtype(name)


_dense_batch = batches_of(lambda tensor: tf.convert_to_tensor(to_numpy(tensor), _dtype(tensor.dtype)))


def to_batch(message: BatchMessage, header: Header) -> Batch:
    batch = _dense_batch(message, header)
    for name, output in header.outputs.items():
        rank = _ragged_rank(output, header)
        if rank:
            rows = _row_lengths(message.features[name], output.shape[:rank])
            values = tf.reshape(batch[name], (int(rows[-1].sum()), *output.shape[rank:]))
            batch[name] = tf.RaggedTensor.from_nested_row_lengths(values, rows, validate=False)
    return batch


def _ragged_rank(output: Output, header: Header) -> int:
    """Every axis up to the last varying one is ragged."""
    varying = [axis + 1 for axis, size in enumerate(output.shape) if size < 0]
    return varying[-1] if varying and header.mode == "ragged" else 0


def _row_lengths(tensor: Tensor, shape: tuple[int, ...]) -> list[NDArray[np.int64]]:
    rows = []
    assert tensor.lengths is not None
    sizes = true_shapes(shape, to_numpy(tensor.lengths))
    if tensor.item_lengths is not None:
        rows.append(sizes[:, 0])
        sizes = true_shapes(shape[1:], to_numpy(tensor.item_lengths))
    return rows + [np.repeat(sizes[:, axis], sizes[:, :axis].prod(axis=1)) for axis in range(sizes.shape[1])]


def dataset(
    batches: Callable[[], Iterator[Batch]],
    header: Header,
    count: int | None,
    label: str | Sequence[str] | None,
) -> Any:
    signature = _signature(header)
    labels = [label] if isinstance(label, str) else list(label or ())
    for name in labels:
        if name not in header.outputs:
            raise ValueError(f"label must name a feature, one of {list(header.outputs)}, and is {name!r}")
    # Keras takes every key for an input, so these have only what a model can use.
    inputs = [key for name in header.outputs if name not in labels for key in (name, f"{name}/lengths")]
    inputs.append("batch/segments")

    def arrange(parts: dict[str, Any]) -> Any:
        if label is None:
            return {key: parts[key] for key in signature}
        features = {key: parts[key] for key in inputs if key in signature}
        return features, parts[label] if isinstance(label, str) else {name: parts[name] for name in labels}

    def elements() -> Iterator[Any]:
        for batch in batches():
            lengths = {f"{name}/lengths": value for name, value in batch.lengths.items()}
            about = {f"batch/{name}": getattr(batch, name) for name in _ATTRIBUTES}
            yield arrange({**about, **lengths, **batch})

    result = tf.data.Dataset.from_generator(elements, output_signature=arrange(signature))
    if count is not None:
        result = result.apply(tf.data.experimental.assert_cardinality(count))
    # The loader prefetches already, and a second queue would put state_dict() ahead of the trainer.
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    return result.with_options(options)


def _signature(header: Header) -> dict[str, Any]:
    records = [None, None] if header.mode == "packed" else [None]
    signature = {"batch/records": tf.TensorSpec(records, tf.int64)}
    if header.batching.parts:
        signature["batch/parts"] = tf.TensorSpec(records, tf.int64)
    if header.mode == "packed":
        signature["batch/segments"] = tf.TensorSpec(records, tf.int64)
    if header.batching.remainder == "pad":
        signature["batch/filler"] = tf.TensorSpec([None], tf.bool)
    for name, output in header.outputs.items():
        shape = [None, *(None if size < 0 else size for size in output.shape)]
        dtype = _dtype(output.dtype)
        rank = _ragged_rank(output, header)
        if rank:
            signature[name] = tf.RaggedTensorSpec([None] * (rank + 1) + shape[rank + 1 :], dtype, rank)
            continue
        signature[name] = tf.TensorSpec(shape, dtype)
        varying = output.shape[len(records) - 1 :].count(-1)
        if varying:
            signature[f"{name}/lengths"] = tf.TensorSpec(
                records if varying == 1 else [*records, varying], tf.int64
            )
    return signature
