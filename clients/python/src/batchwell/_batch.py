"""What a trainer gets at each step."""

import copy
import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _packing, _padding
from ._devices import follow, is_ragged_tensor, like, move, reshape
from ._messages import Output

# DDP, Accelerate and the Trainer move a dict by calling its type on its moved items, which would drop the
# attributes. So a batch notes when its items are listed, and the batch that is built from them takes over.
_listed = threading.local()


class Layout(NamedTuple):
    """What a stream's header says of its tensors. `length` is that of a packed row."""

    outputs: dict[str, Output]
    ragged: bool
    length: int


class Batch(dict[str, Any]):
    """The features by name, with what is known of them as attributes."""

    epoch: int
    index: int
    """The step within the epoch."""
    count: int
    """The number of records, or of packed rows."""
    cursor: str
    records: NDArray[np.int64]
    """Each record's number in file order. If packed, each piece's, by row and padded with -1."""
    parts: NDArray[np.int64] | None = None
    """In a mix, the part that each of `records` belongs to."""
    segments: NDArray[np.int64] | None = None
    """If packed, each row's piece lengths, padded with 0."""
    lengths: dict[str, Any]
    """Each record's true sizes, for the features with a varying axis."""
    item_lengths: dict[str, Any]
    """Each item's true sizes, for lists of lists or of images."""
    skipped: list[dict[str, Any]]
    """The problem of each record that `on_error` left out."""
    _layout: Layout

    def __init__(self, features: Any = (), /, **more: Any) -> None:
        if features or more:
            super().__init__(features, **more)
            self._inherit(getattr(_listed, "batch", lambda: None)())

    @functools.cached_property
    def filler(self) -> NDArray[np.bool_]:
        """True for the records or packed rows that `"remainder": "pad"` added."""
        return np.zeros(self.count, bool)

    def to(self, device: Any, **options: Any) -> "Batch":
        """The batch with all its attributes, and with its features and their lengths on the device."""
        moved = copy.copy(self)
        moved.update(move(dict(self), device, options))
        vars(moved).update({name: move(getattr(self, name, {}), device, options) for name in _LENGTHS})
        moved._gather_lengths()
        return moved

    def unpad(self) -> list[dict[str, Any]]:
        """A dict for each record or packed piece, without padding. A list of lists or of images is a Python list."""
        columns = {name: self._unpadded(name) for name in self}
        count = self.count if self.segments is None else np.count_nonzero(self.segments)
        return [{name: column[i] for name, column in columns.items()} for i in range(count)]

    def mask(self, name: str) -> Any:
        """True where a padded feature has data. Axes of a fixed size, such as channels, are left out."""
        if self.segments is not None and name in self._layout.outputs:
            return like(self._packed_mask(name, self.segments), self[name])
        if self._layout.ragged or name not in self.lengths:
            padded = [] if self._layout.ragged else list(self.lengths)
            raise ValueError(f"{name!r} is not a padded feature; this batch's are {padded}")
        return like(_padding.mask(tuple(self[name].shape)[1:], *self._sizes(name)), self[name])

    def segment_ids(self) -> Any:
        """Numbers the pieces of each packed row from 1, with 0 for padding."""
        return self._of_segments(_packing.segment_ids)

    def positions(self) -> Any:
        """Counts from 0 in each piece of a packed row. Padding has 0."""
        return self._of_segments(_packing.positions)

    def cu_seqlens(self) -> Any:
        """The int32 bounds of the pieces in the flattened rows. A row's padding counts as one more piece."""
        return self._of_segments(_packing.cu_seqlens)

    def keys(self) -> Any:
        _listed.batch = weakref.ref(self)
        return super().keys()

    def items(self) -> Any:
        _listed.batch = weakref.ref(self)
        return super().items()

    def _sizes(self, name: str) -> tuple[Output, Any, Any]:
        """What describes each record's value of a feature with a varying axis."""
        output = self._layout.outputs[name]
        if output.packed:
            output = Output(output.dtype, output.shape[1:], output.pad_side)
        return output, self.lengths[name], self.item_lengths.get(name)

    def _unpadded(self, name: str) -> Any:
        values = self[name]
        if self.segments is not None:
            return self._pieces(name, self.segments)
        if name not in self.lengths:
            return values
        if self._layout.ragged:
            flat = values.flat_values if is_ragged_tensor(values) else values
            return _padding.split_ragged(flat, *self._sizes(name))
        return _padding.unpad(values, *self._sizes(name))

    def _pieces(self, name: str, segments: NDArray[np.int64]) -> list[Any]:
        values = self[name]
        if self._is_packed(name):
            return _packing.pieces(values, segments)
        values = reshape(values, [segments.size, *values.shape[2:]])
        if name in self.lengths:
            values = _padding.unpad(values, *self._sizes(name))
        return [values[i] for i in np.flatnonzero(segments).tolist()]

    def _packed_mask(self, name: str, segments: NDArray[np.int64]) -> NDArray[np.bool_]:
        if self._is_packed(name):
            return _packing.mask(segments, self._layout.length)
        if name not in self.lengths:
            return segments > 0
        flat = _padding.mask(tuple(self[name].shape)[2:], *self._sizes(name))
        return flat.reshape(segments.shape + flat.shape[1:])

    def _is_packed(self, name: str) -> bool:
        """A key that a transform has added is told by its shape."""
        output = self._layout.outputs.get(name)
        return output.packed == "values" if output else self[name].shape[1] == self._layout.length

    def _of_segments(self, derive: Callable[[NDArray[np.int64], int], NDArray[Any]]) -> Any:
        """Gives a tensor of the features' framework, on their device."""
        if self.segments is None:
            raise ValueError('this batch is not packed: write "mode": "packed" in the spec\'s "batch"')
        tensors = (value for value in self.values() if not isinstance(value, np.ndarray))
        return like(derive(self.segments, self._layout.length), next(tensors, None))

    def _inherit(self, source: "Batch | None") -> None:
        if source is not None and _outline(source) == _outline(self):
            vars(self).update(vars(source))
            self._gather_lengths()

    def _gather_lengths(self) -> None:
        for attribute in _LENGTHS:
            lengths = getattr(self, attribute, {})
            setattr(self, attribute, {name: follow(value, self.get(name)) for name, value in lengths.items()})


_LENGTHS = ("lengths", "item_lengths")


def _outline(batch: Batch) -> dict[str, Any]:
    """Differs for a slice of a batch, and for several that are joined."""
    return {name: tuple(getattr(batch[name], "shape", ())) for name in batch}
