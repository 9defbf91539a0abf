"""Finds each record's own values in a padded or ragged feature."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._devices import like, reshape

Shape = tuple[int, ...]


class Layout(NamedTuple):
    """What a stream's header says of its tensors. In a shape, which is one record's, -1 varies."""

    shapes: dict[str, Shape]
    ragged: bool


def true_shapes(shape: Shape, lengths: Any) -> NDArray[np.int64]:
    """A copy of the shape for each row of `lengths`, with the true sizes in place of -1."""
    known = np.array(lengths.tolist() if hasattr(lengths, "tolist") else lengths, np.int64)
    shapes = np.tile(np.array(shape, np.int64), (len(known), 1))
    shapes[:, np.less(shape, 0)] = known.reshape(len(known), shape.count(-1))
    return shapes


def unpad(values: Any, shape: Shape, lengths: Any, item_lengths: Any, ragged: bool) -> list[Any]:
    """A tensor for each record; or, for a list of lists or of images, a list of its items."""
    shapes = true_shapes(shape, lengths).tolist()
    if item_lengths is None:
        if ragged:
            return list(_cut(values, shapes))
        return [values[(i, *map(slice, sizes))] for i, sizes in enumerate(shapes)]
    item_shapes = iter(true_shapes(shape[1:], item_lengths).tolist())
    if ragged:
        items = _cut(values, item_shapes)
        return [[next(items) for _ in range(sizes[0])] for sizes in shapes]
    return [
        [values[(i, j, *map(slice, next(item_shapes)))] for j in range(sizes[0])]
        for i, sizes in enumerate(shapes)
    ]


def _cut(values: Any, shapes: Any) -> Iterator[Any]:
    flat = reshape(values, [-1])
    start = 0
    for sizes in shapes:
        end = start + math.prod(sizes)
        yield reshape(flat[start:end], sizes)
        start = end


def mask(values: Any, shape: Shape, lengths: Any, item_lengths: Any) -> Any:
    """True at the data. It has the batch's axis, any list's, and those that vary."""
    padded = tuple(values.shape)[1:]
    if item_lengths is None:
        return like(_within(padded, shape, true_shapes(shape, lengths)), values)
    has_item = np.arange(padded[0]) < true_shapes(shape, lengths)[:, :1]
    items = _within(padded[1:], shape[1:], true_shapes(shape[1:], item_lengths))
    result = np.zeros(has_item.shape + items.shape[1:], bool)
    result[has_item] = items
    return like(result, values)


def _within(padded: Shape, shape: Shape, shapes: NDArray[np.int64]) -> NDArray[np.bool_]:
    result = np.ones(len(shapes), bool)
    for axis in np.flatnonzero(np.less(shape, 0)):
        inside = np.arange(padded[axis]) < shapes[:, axis, None]
        result = result[..., None] & np.expand_dims(inside, tuple(range(1, result.ndim)))
    return result
