"""What follows from the lengths of a packed batch's pieces. `segments` has them by row, padded with 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def segment_ids(segments: Integers, length: int) -> Integers:
    rows, pieces = segments.shape
    ids = np.tile(np.roll(np.arange(pieces + 1), -1), rows)
    return np.repeat(ids, _stretches(segments, length)).reshape(rows, length)


def positions(segments: Integers, length: int) -> Integers:
    stretches = _stretches(segments, length)
    starts = np.column_stack([segments.cumsum(axis=1) - segments, np.full(len(segments), length)])
    # In place, since a second array of this size can cost more in page faults than the arithmetic does.
    result = np.repeat(starts.ravel(), stretches).reshape(-1, length)
    np.subtract(np.arange(length), result, out=result)
    for row, filled in zip(result, segments.sum(axis=1).tolist(), strict=True):
        row[filled:] = 0
    return result


def cu_seqlens(segments: Integers, length: int) -> NDArray[np.int32]:
    stretches = _stretches(segments, length)
    return np.concatenate([[0], stretches[stretches > 0].cumsum()]).astype(np.int32)


def mask(segments: Integers, length: int) -> NDArray[np.bool_]:
    filled: NDArray[np.bool_] = np.arange(length) < segments.sum(axis=1, keepdims=True)
    return filled


def pieces(values: Any, segments: Integers) -> list[Any]:
    """Cuts packed rows up."""
    ends = segments.cumsum(axis=1)
    starts = ends - segments
    return [values[row, int(starts[row, i]) : int(ends[row, i])] for row, i in np.argwhere(segments).tolist()]


def _stretches(segments: Integers, length: int) -> Integers:
    """The lengths that tile the flattened rows: each row's pieces, then its padding."""
    return np.column_stack([segments, length - segments.sum(axis=1)]).ravel()
