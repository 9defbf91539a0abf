"""Turns a batch message into the tensors of a framework."""

import logging
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._errors import BatchwellError
from ._messages import BatchMessage, Header, Tensor

log = logging.getLogger("batchwell")

Framework = Literal["numpy", "torch", "tensorflow", "jax"]
Convert = Callable[[Tensor], Any]
ToBatch = Callable[[BatchMessage, Header], Batch]

_NAMES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
_DTYPES: dict[str, np.dtype[Any]] = {name: np.dtype(name) for name in _NAMES}


def to_numpy(tensor: Tensor) -> NDArray[Any]:
    """Numbers are a view of the message; text is an array of objects."""
    if tensor.words is not None:
        words: NDArray[np.object_] = tensor.words
        return words
    if isinstance(tensor.data, list):
        return np.fromiter(tensor.data, object, len(tensor.data)).reshape(tensor.shape)
    return np.ndarray(tensor.shape, _DTYPES.get(tensor.dtype) or _bfloat16(), tensor.data)


def _bfloat16() -> np.dtype[Any]:
    try:
        import ml_dtypes
    except ImportError:
        raise BatchwellError('numpy has no bfloat16: install ml_dtypes, or use tensors="torch"') from None
    dtype: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return dtype


def batches_of(convert: Convert) -> ToBatch:
    def to_batch(message: BatchMessage, header: Header) -> Batch:
        batch = Batch()
        batch.epoch = message.epoch
        batch.index = message.index
        batch.count = message.count
        batch.cursor = message.cursor
        batch.skipped = message.skipped
        # A copy, so that keeping the numbers does not keep the whole message.
        batch.records = to_numpy(message.records).copy()
        if message.parts is not None:
            batch.parts = to_numpy(message.parts).copy()
        if message.segments is not None:
            batch.segments = to_numpy(message.segments).copy()
        if message.filler is not None:
            batch.filler = to_numpy(message.filler).copy()
        batch.lengths = {}
        batch.item_lengths = {}
        for name, tensor in message.features.items():
            batch[name] = convert(tensor)
            if tensor.lengths is not None:
                batch.lengths[name] = convert(tensor.lengths)
            if tensor.item_lengths is not None:
                batch.item_lengths[name] = convert(tensor.item_lengths)
        return batch

    return to_batch


def _torch(pin_memory: bool) -> Convert:
    import torch

    if pin_memory and not torch.cuda.is_available():
        log.warning("batchwell: pin_memory does nothing without a CUDA device")
        pin_memory = False
    device = torch.cuda.current_device() if pin_memory else None

    def convert(tensor: Tensor) -> Any:
        if tensor.dtype in ("string", "bytes"):
            return to_numpy(tensor)
        if tensor.dtype == "bfloat16":
            assert isinstance(tensor.data, memoryview)
            value = torch.from_numpy(np.ndarray(tensor.shape, np.int16, tensor.data)).view(torch.bfloat16)
        else:
            value = torch.from_numpy(to_numpy(tensor))
        if device is None:
            return value
        with torch.cuda.device(device):  # A new thread would make a context on device 0.
            return value.pin_memory()

    return convert


def _jax() -> Convert:
    import jax

    def convert(tensor: Tensor) -> Any:
        array = to_numpy(tensor)
        if array.dtype == np.int64 and not jax.config.jax_enable_x64:
            wide = array
            array = wide.astype(np.int32)
            if not np.array_equal(wide, array):
                raise BatchwellError("JAX would cut an int64 value to 32 bits: set JAX_ENABLE_X64=1")
        return array if array.dtype == object else jax.device_put(array)

    return convert


def converter(framework: Framework, pin_memory: bool = False) -> ToBatch:
    match framework:
        case "numpy":
            return batches_of(to_numpy)
        case "torch":
            return batches_of(_torch(pin_memory))
        case "jax":
            return batches_of(_jax())
        case "tensorflow":
            from ._tensorflow import to_batch

            return to_batch
    raise ValueError(f"tensors must be 'numpy', 'torch', 'tensorflow' or 'jax', not {framework!r}")
