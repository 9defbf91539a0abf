"""Offers buffers to a server on this machine, which then need not send large batches through the socket."""

import array
import contextlib
import os
import socket
import struct
from collections import deque

from ._errors import ProtocolError
from ._lent import LentBuffers
from ._memfile import AVAILABLE, MemoryFile

LEAST_SIZE = 128 << 10
"""From this size on, each batch takes one offer."""

_BYTES_AHEAD = 4 << 20
_MOST_AHEAD = 16
_CREDENTIALS = struct.Struct("iII")


class Offers:
    """The offers of one stream. Make it before the request, and `accept` once the header has come."""

    def __init__(self, stream: socket.socket, buffers: LentBuffers | None) -> None:
        self._buffers = buffers
        self._listener = _listen(stream) if buffers and AVAILABLE else None
        self._channel: socket.socket | None = None
        self._unanswered: deque[MemoryFile | None] = deque()
        self._batches_left = 0
        self._ahead = 1

    @property
    def listening(self) -> bool:
        return self._listener is not None

    def accept(self, batches: int) -> None:
        """A server that can reach the listener has connected by now."""
        if self._listener is None:
            return
        self._batches_left = batches
        with self._listener, contextlib.suppress(OSError):
            channel, _ = self._listener.accept()
            if _user_of(channel) == os.geteuid():
                self._channel = channel
            else:
                channel.close()

    def top_up(self) -> None:
        """The server waits for an offer, so call this before waiting for the server."""
        if self._channel is None or self._buffers is None:
            return
        if len(self._unanswered) > self._ahead // 2:  # A packet costs more than a small batch.
            return
        size = self._buffers.expected_size()
        self._ahead = min(max(_BYTES_AHEAD // size, 1), _MOST_AHEAD) if size else 1
        count = min(self._ahead, self._batches_left) - len(self._unanswered)
        if count <= 0:
            return
        buffers = self._buffers.take(count, size) if size else []
        if not buffers and self._unanswered:
            return
        self._unanswered.extend(buffers or [None] * count)
        try:
            _send(self._channel, buffers, len(buffers) or count)
        except OSError:  # The server takes the offers that it has, and then uses the stream.
            self._close_channel()

    def filled(self, size: int) -> memoryview:
        """The message that the server has put in the oldest offer."""
        buffer = self._unanswered.popleft() if self._unanswered else None
        if buffer is None or self._buffers is None or size > buffer.size:
            raise ProtocolError(f"the server names {size} bytes of shared memory that were not offered")
        self._batches_left -= 1
        message = buffer.view(size)
        self._buffers.give_back(buffer, size)
        return message

    def passed_over(self, size: int) -> None:
        """A batch of this size has come over the stream."""
        self._batches_left -= 1
        if size >= LEAST_SIZE and self._unanswered and self._buffers:
            self._buffers.give_back(self._unanswered.popleft(), size)

    def close(self) -> None:
        """Unanswered offers are never used again: the server may still write to them."""
        self._unanswered.clear()
        self._close_channel()
        if self._listener:
            self._listener.close()

    def _close_channel(self) -> None:
        if self._channel:
            with self._channel, contextlib.suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)  # A forked process may hold it open.
        self._channel = None


def _listen(stream: socket.socket) -> socket.socket | None:
    name = f"\0batchwell {_address(*stream.getsockname()[:2])} {_address(*stream.getpeername()[:2])}"
    with contextlib.suppress(OSError), contextlib.ExitStack() as unless_listening:
        listener = unless_listening.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        listener.setblocking(False)
        listener.bind(name)
        listener.listen()
        unless_listening.pop_all()
        return listener
    return None


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _user_of(channel: socket.socket) -> int:
    credentials = channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return int(_CREDENTIALS.unpack(credentials)[1])


def _send(channel: socket.socket, buffers: list[MemoryFile], offers: int) -> None:
    descriptors = array.array("i", [buffer.descriptor for buffer in buffers])
    rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptors)] if buffers else []
    channel.sendmsg([bytes(offers)], rights, socket.MSG_NOSIGNAL)
