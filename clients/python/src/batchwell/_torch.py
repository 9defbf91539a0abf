"""What the loader can learn of a torch DataLoader around it, which passes it nothing."""

import sys
import weakref
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any


def torch_data() -> Any:
    """`torch.utils.data` if the program has imported torch, else None."""
    return sys.modules.get("torch.utils.data")


def worker_info() -> Any:
    data = torch_data()
    return data.get_worker_info() if data else None


def callers(*modules: str) -> Iterator[FrameType]:
    """The frames of these modules on the stack, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__name__") in modules:
            yield frame
        frame = frame.f_back


def dataloader_iterator() -> Any:
    """The DataLoader's iterator that is fetching a batch or starting a worker, if one is."""
    for frame in callers("torch.utils.data.dataloader", "torchdata.stateful_dataloader.stateful_dataloader"):
        owner = frame.f_locals.get("self")
        if hasattr(owner, "_num_yielded"):
            return owner
    return None


class Tally:
    """How many batches an iterator with workers has handed out in its pass, which the workers cannot know."""

    def __init__(self, iterator: Any, before_next_pass: Callable[[], None]) -> None:
        self._fields = vars(iterator)
        self._before_next_pass = before_next_pass
        self._iterator = weakref.ref(iterator, self._freeze)
        self._await_reset()

    @property
    def count(self) -> int:
        return int(self._fields["_num_yielded"])

    @property
    def closed(self) -> bool:
        return self._iterator() is None

    def _freeze(self, _: object) -> None:
        self._fields = {"_num_yielded": self.count}

    def _await_reset(self) -> None:
        # The one sign that persistent workers are about to start a pass is that this is replaced.
        self._sampler = weakref.ref(self._fields["_sampler_iter"], self._on_reset)

    def _on_reset(self, _: object) -> None:
        if not self.closed:
            self._before_next_pass()
            self._await_reset()
