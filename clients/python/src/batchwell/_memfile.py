"""A file in memory that another process can fill, and that after a fork behaves as any other memory."""

import ctypes
import mmap
import os
import sys
import weakref

import numpy as np
from numpy.typing import NDArray

from ._buffers import is_unused

if sys.platform == "linux":
    import fcntl

AVAILABLE = sys.platform == "linux" and hasattr(os, "memfd_create") and hasattr(fcntl, "F_ADD_SEALS")

_MAP_FIXED = 0x10


class _Mapping(mmap.mmap):
    """It has its own descriptor, and outlives its MemoryFile while a batch points into it."""

    address: int
    descriptor: int
    private = False

    def make_private(self) -> None:
        """Replaces it in place by a mapping of the same bytes whose pages are copied on writing."""
        if self.private:
            return
        self.private = True
        remap = ctypes.CDLL(None, use_errno=True).mmap
        remap.restype = ctypes.c_void_p
        remap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, *3 * [ctypes.c_int], ctypes.c_long)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        if (
            remap(self.address, len(self), access, mmap.MAP_PRIVATE | _MAP_FIXED, self.descriptor, 0)
            != self.address
        ):
            raise OSError(ctypes.get_errno(), "a batch stays shared with the forked process")


_mappings: weakref.WeakValueDictionary[int, _Mapping] = weakref.WeakValueDictionary()


def count_open() -> int:
    return len(_mappings)


class MemoryFile:
    def __init__(self, size: int) -> None:
        descriptor = os.memfd_create("batchwell", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        self._map(descriptor, size)
        fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)

    @property
    def size(self) -> int:
        return len(self._mapping)

    @property
    def descriptor(self) -> int:
        return self._mapping.descriptor

    @property
    def forked(self) -> bool:
        """Another process may have its batch, so it must not be filled again."""
        return self._mapping.private

    def grow(self, size: int) -> None:
        self._map(os.dup(self.descriptor), size)

    def view(self, size: int) -> memoryview:
        return self._whole[0].data[:size]

    def is_unused(self) -> bool:
        return is_unused(self._whole, 0)

    def _map(self, descriptor: int, size: int) -> None:
        """Takes the descriptor over."""
        try:
            # Pages count against the container that allocates them, which should be this one.
            os.posix_fallocate(descriptor, 0, size)
            mapping = _Mapping(descriptor, size)
        except OSError:
            os.close(descriptor)
            raise
        weakref.finalize(mapping, os.close, descriptor).atexit = False
        self._whole: list[NDArray[np.uint8]] = [np.frombuffer(mapping, np.uint8)]
        mapping.address = self._whole[0].ctypes.data
        mapping.descriptor = descriptor
        self._mapping = _mappings[mapping.address] = mapping


def _before_fork() -> None:
    """Or a write in one process, such as a DataLoader worker's augmentation, would show in the other."""
    for reference in _mappings.valuerefs():
        mapping = reference()
        if mapping is not None:
            mapping.make_private()


if AVAILABLE:
    os.register_at_fork(before=_before_fork)
