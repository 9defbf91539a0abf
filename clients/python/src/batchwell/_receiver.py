"""One thread that receives every n-th batch of a pass, from whichever replica answers."""

import contextlib
import http.client
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from ._background import Background
from ._batch import Batch, Layout
from ._body import Body
from ._buffers import Buffers
from ._errors import ProtocolError, ServerError, data_changed, server_error
from ._lent import LentBuffers
from ._messages import ACCEPT, ACCEPT_SHARED, BatchMessage, End, Failure, Header
from ._offers import Offers
from ._retry import Patience
from ._service import Replica, Service


@dataclass(frozen=True)
class Request:
    """What the receivers of one pass share."""

    service: Service
    query: dict[str, Any]
    buffers: Buffers
    lent: LentBuffers | None
    prefetch: int
    to_batch: Callable[[BatchMessage, Header], Batch]


class Steps(msgspec.Struct, frozen=True):
    """Batches start, start + stride, ... after a cursor, among the first `stop` of those that follow it."""

    cursor: str = ""
    start: int = 0
    stride: int = 1
    stop: int | None = None

    def after(self, cursor: str) -> "Steps":
        """The rest, once the first has come with this cursor."""
        stop = None if self.stop is None else self.stop - self.start - 1
        return Steps(cursor, self.stride - 1, self.stride, stop)

    def share(self, part: int, parts: int) -> "Steps":
        return Steps(self.cursor, self.start + part * self.stride, self.stride * parts, self.stop)

    def query(self) -> dict[str, Any]:
        query: dict[str, Any] = {"start": self.start, "stride": self.stride}
        if self.cursor:
            query["cursor"] = self.cursor
        if self.stop is not None:
            query["limit"] = len(range(self.start, self.stop, self.stride))
        return query


class Receiver(Background[Batch]):
    """Gives its steps, with none lost or repeated on a retry."""

    header: Header
    """Of the first connection."""

    def __init__(self, request: Request, replica: int, steps: Steps, fingerprint: str | None = None) -> None:
        self._request = request
        self._replica = replica
        self._steps = steps
        self._fingerprint = fingerprint
        self._patience = Patience(request.service.retries)
        self._socket: socket.socket | None = None
        super().__init__(request.prefetch)

    def _interrupt(self) -> None:
        if self._socket:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(
                    self._socket, socket.SHUT_RDWR
                )  # Beneath TLS, which the thread is inside.

    def _produce(self) -> None:
        while True:
            replicas = self._request.service.replicas()
            replica = replicas[self._replica % len(replicas)]
            try:
                return self._receive(replica)
            except (OSError, http.client.HTTPException, ServerError) as error:
                self._request.service.annotate(error)
                self._hand_over()
                self._replica += 1
                if self._closed.wait(self._patience.pause_after(error, replica, len(replicas))):
                    return

    def _receive(self, replica: Replica) -> None:
        request = self._request
        with (
            request.service.connect(replica) as self._socket,
            contextlib.closing(Offers(self._socket, request.lent)) as offers,
        ):
            self._hand_over()
            query = request.query | self._steps.query()
            accept = ACCEPT_SHARED if offers.listening else ACCEPT
            received, chunked = request.service.request(self._socket, replica, query, accept)
            body = Body(self._socket, received, chunked, request.buffers, offers, self._hand_over)
            header = _read(body, Header)
            offers.accept(header.remaining)
            self._accept(header, replica)
            self._read_batches(body, header)
            _read(body, End)

    def _accept(self, header: Header, replica: Replica) -> None:
        if self._fingerprint not in (None, header.fingerprint):
            raise data_changed(
                f"the files or vocabularies of {replica} differ from those that this epoch began with",
                "give every replica the same files, those that vocabularies are read from too",
            )
        self._fingerprint = header.fingerprint
        if not hasattr(self, "header"):
            self.header = header

    def _read_batches(self, body: Body, header: Header) -> None:
        layout = Layout(header.outputs, header.mode == "ragged", header.batching.length)
        for _ in range(header.remaining):
            message = _read(body, BatchMessage)
            batch = self._request.to_batch(message, header)
            batch._layout = layout
            self._burst.append(batch)
            self._steps = self._steps.after(message.cursor)
            self._patience.reset()
            del message, batch  # Frees their buffer for reuse.


def _read(body: Body, kind: type[Any]) -> Any:
    message = body.read()
    if type(message) is kind:
        return message
    if isinstance(message, Failure):
        raise server_error(message.error)
    raise ProtocolError(f"expected a {kind.__name__} message, found a {type(message).__name__}")
