"""Finds each record's own values in a padded or ragged feature."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._devices import reshape
from ._messages import Output

Shape = tuple[int, ...]


def true_shapes(shape: Shape, lengths: Any) -> NDArray[np.int64]:
    """A copy of the shape for each record of `lengths`, with the true sizes in place of -1."""
    known = np.array(lengths.tolist() if hasattr(lengths, "tolist") else lengths, np.int64)
    known = known.reshape(-1, shape.count(-1))
    shapes = np.tile(np.array(shape, np.int64), (len(known), 1))
    shapes[:, np.less(shape, 0)] = known
    return shapes


def unpad(values: Any, output: Output, lengths: Any, item_lengths: Any) -> list[Any]:
    """A tensor for each record; or, for a list of lists or of images, a list of its items."""
    padded = tuple(values.shape)[1:]

    def span(room: int, size: int) -> slice:
        return slice(room - size, room) if output.pad_side == "left" else slice(size)

    shapes = true_shapes(output.shape, lengths).tolist()
    if item_lengths is None:
        return [values[(i, *map(span, padded, sizes))] for i, sizes in enumerate(shapes)]
    item_shapes = iter(true_shapes(output.shape[1:], item_lengths).tolist())
    places = [range(padded[0])[span(padded[0], sizes[0])] for sizes in shapes]
    return [
        [values[(i, j, *map(span, padded[1:], next(item_shapes)))] for j in items]
        for i, items in enumerate(places)
    ]


def split_ragged(values: Any, output: Output, lengths: Any, item_lengths: Any) -> list[Any]:
    """As `unpad`, of values that lie end to end."""
    shapes = true_shapes(output.shape, lengths).tolist()
    if item_lengths is None:
        return list(_cut(values, shapes))
    items = _cut(values, true_shapes(output.shape[1:], item_lengths).tolist())
    return [[next(items) for _ in range(sizes[0])] for sizes in shapes]


def _cut(values: Any, shapes: Any) -> Iterator[Any]:
    flat = reshape(values, [-1])
    start = 0
    for sizes in shapes:
        end = start + math.prod(sizes)
        yield reshape(flat[start:end], sizes)
        start = end


def mask(padded: Shape, output: Output, lengths: Any, item_lengths: Any) -> NDArray[np.bool_]:
    """True at the data. It has the batch's axis, any list's, and those that vary. `padded` is one record's."""
    shape = output.shape
    left = output.pad_side == "left"
    if item_lengths is None:
        return _within(padded, shape, true_shapes(shape, lengths), left)
    has_item = _within(padded, (-1,), true_shapes(shape, lengths), left)
    items = _within(padded[1:], shape[1:], true_shapes(shape[1:], item_lengths), left)
    result = np.zeros(has_item.shape + items.shape[1:], bool)
    result[has_item] = items
    return result


def _within(padded: Shape, shape: Shape, shapes: NDArray[np.int64], left: bool) -> NDArray[np.bool_]:
    result = np.ones(len(shapes), bool)
    for axis in np.flatnonzero(np.less(shape, 0)):
        places = np.arange(padded[axis])
        inside = (places[::-1] if left else places) < shapes[:, axis, None]
        result = result[..., None] & np.expand_dims(inside, tuple(range(1, result.ndim)))
    return result
