"""What a trainer gets at each step."""

import copy
import functools
import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _padding
from ._devices import follow, is_ragged_tensor, move

# DDP, Accelerate and the Trainer move a dict by calling its type on its moved items, which would drop the
# attributes. So a batch notes when its items are listed, and the batch that is built from them takes over.
_listed = threading.local()


class Batch(dict[str, Any]):
    """The features by name, with what is known of them as attributes."""

    epoch: int
    index: int
    """The step within the epoch."""
    count: int
    """The number of records."""
    cursor: str
    records: NDArray[np.int64]
    """Each record's number in file order."""
    lengths: dict[str, Any]
    """Each record's true sizes, for the features with a varying axis."""
    item_lengths: dict[str, Any]
    """Each item's true sizes, for lists of lists or of images."""
    skipped: list[dict[str, Any]]
    """The problem of each record that `on_error` left out."""
    _layout: _padding.Layout

    def __init__(self, features: Any = (), /, **more: Any) -> None:
        if features or more:
            super().__init__(features, **more)
            self._inherit(getattr(_listed, "batch", lambda: None)())

    @functools.cached_property
    def filler(self) -> NDArray[np.bool_]:
        """True for the repeats that `"remainder": "pad"` added."""
        return np.zeros(self.count, bool)

    def to(self, device: Any, **options: Any) -> "Batch":
        """The batch with all its attributes, and with its features and their lengths on the device."""
        moved = copy.copy(self)
        moved.update(move(dict(self), device, options))
        vars(moved).update({name: move(getattr(self, name, {}), device, options) for name in _LENGTHS})
        moved._gather_lengths()
        return moved

    def unpad(self) -> list[dict[str, Any]]:
        """A dict for each record, without padding. A list of lists or of images is a Python list."""
        columns = {name: self._unpadded(name) for name in self}
        return [{name: column[i] for name, column in columns.items()} for i in range(self.count)]

    def mask(self, name: str) -> Any:
        """True where a padded feature has data. Axes of a fixed size, such as channels, are left out."""
        if self._layout.ragged or name not in self.lengths:
            padded = [] if self._layout.ragged else list(self.lengths)
            raise ValueError(f"{name!r} is not a padded feature; this batch's are {padded}")
        return _padding.mask(
            self[name], self._layout.shapes[name], self.lengths[name], self.item_lengths.get(name)
        )

    def keys(self) -> Any:
        _listed.batch = weakref.ref(self)
        return super().keys()

    def items(self) -> Any:
        _listed.batch = weakref.ref(self)
        return super().items()

    def _unpadded(self, name: str) -> Any:
        values = self[name]
        if name not in self.lengths:
            return values
        if is_ragged_tensor(values):
            values = values.flat_values
        shape = self._layout.shapes[name]
        return _padding.unpad(
            values, shape, self.lengths[name], self.item_lengths.get(name), self._layout.ragged
        )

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
