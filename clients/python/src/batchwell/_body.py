"""Reads a response's body with few system calls: after each, a thread must win the GIL back."""

import os
import re
import socket
import ssl
import struct
import sys
from collections import deque
from collections.abc import Callable

import msgspec

from ._buffers import Buffers
from ._errors import ProtocolError
from ._messages import BatchMessage, Decoder, Message, SharedMessage
from ._offers import Offers

_CHUNK_LINE = re.compile(rb"(?:\r\n)?([0-9a-fA-F]{1,15})(?:[ \t;][^\r\n]*)?\r\n")
_LONGEST_CHUNK_LINE = 1024
_OPENING = struct.Struct(">x6sQ")
_SIZE_KEY = b"\xa4size\xcf"
_LARGEST_MESSAGE = 1 << 36

# Runs of this many bytes go from the socket straight to their message. Shorter
# ones are read many at a time, and moved there as the chunk framing comes off.
_DIRECT = 128 << 10
_LEAST_AHEAD = 16 << 10
_MOST_AHEAD = 1 << 20

_CUT = "the stream was cut before its end"


class Body:
    """The messages of one response. `before_wait` is called ahead of each read of the socket."""

    def __init__(
        self,
        sock: socket.socket,
        received: bytes,
        chunked: bool,
        buffers: Buffers,
        offers: Offers,
        before_wait: Callable[[], None],
    ) -> None:
        self._socket = sock
        self._buffers = buffers
        self._offers = offers
        self._placed: deque[int] = deque()  # sizes of the batches that wait in shared memory
        self._before_wait = before_wait
        self._decoder = Decoder()
        self._wait_all = _allow_wait_all(sock)
        self._staged = buffers.take(_MOST_AHEAD + _LONGEST_CHUNK_LINE)
        self._staged[: len(received)] = received
        self._start = 0
        self._end = len(received)
        self._ahead = _LEAST_AHEAD
        self._left_in_chunk = 0 if chunked else sys.maxsize
        self._opening = memoryview(bytearray(_OPENING.size))

    def read(self) -> Message:
        message = None
        while message is None:  # Some messages only prepare for others.
            if self._placed:
                message = self._decode(self._offers.filled(self._placed.popleft()))
            else:
                message = self._next_message()
        return message

    def _next_message(self) -> Message | None:
        self._fill(self._opening, 0)
        key, size = _OPENING.unpack(self._opening)
        if key != _SIZE_KEY or not _OPENING.size < size < _LARGEST_MESSAGE:
            raise ProtocolError(f"expected the size of a message, found {bytes(self._opening)!r}")
        buffer = self._buffers.take(size)
        buffer[: _OPENING.size] = self._opening
        self._fill(buffer, _OPENING.size)
        message = self._decode(buffer)
        if type(message) is SharedMessage:
            self._placed.extend(message.sizes)
            return None
        if type(message) is BatchMessage:
            self._offers.passed_over(size)
        return message

    def _decode(self, buffer: memoryview) -> Message | None:
        try:
            return self._decoder.decode(buffer)
        except msgspec.DecodeError as error:
            raise ProtocolError(f"cannot read a message of the stream: {error}") from None

    def _fill(self, target: memoryview, filled: int) -> None:
        size = len(target)
        while filled < size:
            left = self._left_in_chunk or self._next_chunk()
            start = self._start
            count = min(size - filled, left)
            if start < self._end:
                count = min(count, self._end - start)
                self._start += count
                target[filled : filled + count] = self._staged[start : self._start]
            elif count >= _DIRECT:
                count = self._receive(target[filled : filled + count], self._wait_all)
                self._ahead = _LEAST_AHEAD
            else:
                count = 0
                self._stage()
            filled += count
            self._left_in_chunk = left - count

    def _next_chunk(self) -> int:
        while True:
            line = _CHUNK_LINE.match(self._staged, self._start, self._end)
            if line:
                break
            if self._end - self._start > _LONGEST_CHUNK_LINE:
                raise ConnectionError("the response's chunk framing is broken")
            self._stage()
        self._start = line.end()
        size = int(line[1], 16)
        if not size:
            raise ConnectionError(_CUT)
        return size

    def _stage(self) -> None:
        kept = self._end - self._start
        self._staged[:kept] = self._staged[self._start : self._end]
        self._start = 0
        self._end = kept + self._receive(self._staged[kept : kept + self._ahead], 0)
        self._ahead = min(2 * self._ahead, _MOST_AHEAD)

    def _receive(self, target: memoryview, flags: int) -> int:
        self._before_wait()
        self._offers.top_up()
        try:
            count = self._socket.recv_into(target, 0, flags)
        except BlockingIOError:
            raise TimeoutError("timed out") from None
        if not count:
            raise ConnectionError(_CUT)
        return count


def _allow_wait_all(sock: socket.socket) -> int:
    """Moves the timeout into the kernel, so that one call can fill a buffer. Returns that call's flags."""
    if isinstance(sock, ssl.SSLSocket) or os.name != "posix":
        return 0
    timeout = divmod(round((sock.gettimeout() or 0) * 1e6), 1_000_000)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", *timeout))
    sock.settimeout(None)
    return int(socket.MSG_WAITALL)
