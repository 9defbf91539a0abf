"""The few operations on tensors that each framework spells in its own way."""

import sys
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray


def _belongs(value: Any, framework: str, kind: str) -> bool:
    return framework in sys.modules and isinstance(value, getattr(sys.modules[framework], kind))


def move(value: Any, device: Any, options: dict[str, Any]) -> Any:
    """Moves the tensors in a value. numpy arrays have no device, and stay."""
    if hasattr(value, "to"):
        return value.to(device, **options)
    if _belongs(value, "jax", "Array"):
        return sys.modules["jax"].device_put(value, device, **options)
    if _belongs(value, "tensorflow", "Tensor") or is_ragged_tensor(value):
        with sys.modules["tensorflow"].device(device):
            return sys.modules["tensorflow"].identity(value)
    if type(value) is dict:
        return {key: move(item, device, options) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(move(item, device, options) for item in value)
    return value


def follow(lengths: Any, values: Any) -> Any:
    """Puts a feature's lengths where torch has put the feature."""
    if _belongs(values, "torch", "Tensor"):
        return sys.modules["torch"].as_tensor(lengths, device=values.device)
    return lengths


def like(array: NDArray[Any], other: Any) -> Any:
    """The array as a tensor of the other's framework, on its device."""
    if _belongs(other, "jax", "Array"):
        return sys.modules["jax"].device_put(array, other.sharding)
    if _belongs(other, "tensorflow", "Tensor"):
        return sys.modules["tensorflow"].convert_to_tensor(array)
    return follow(array, other)


def reshape(value: Any, shape: Sequence[int]) -> Any:
    if _belongs(value, "tensorflow", "Tensor"):
        return sys.modules["tensorflow"].reshape(value, shape)
    return value.reshape(shape)


def is_ragged_tensor(value: Any) -> bool:
    return _belongs(value, "tensorflow", "RaggedTensor")
