"""Where the replicas are, and how to ask one for a stream."""

import contextlib
import functools
import http.client
import json
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from ._errors import ProtocolError, ServerError, server_error
from ._local import FLAGS_NOTE, LocalServer

_MSGPACK = "application/vnd.msgpack"
_CONNECT_TIMEOUT = 10.0
_LONGEST_PROBLEM = 1 << 20


@dataclass(frozen=True)
class Replica:
    """`host` is the name in the request and the certificate; `address` is what to connect to."""

    tls: bool
    host: str
    port: int
    prefix: str
    address: str
    token: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str, token: str | None) -> "Replica":
        if token and not (token.isascii() and token.isprintable()):
            raise ValueError("the token may hold only printable ASCII, on one line")
        parts = urlsplit(url)
        if "@" in url or parts.query:
            raise ValueError("the server's URL takes no password or query; pass token= and other arguments")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"expected a URL such as 'http://data:8080', found {url!r}")
        tls = parts.scheme == "https"
        prefix = parts.path.rstrip("/").removesuffix("/v1/batches")
        return cls(tls, parts.hostname, parts.port or (443 if tls else 80), prefix, parts.hostname, token)

    def spread(self) -> list["Replica"]:
        """One replica for each address of the name, in one family so that none is there twice."""
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except socket.gaierror:
            return [self]  # Connecting reports it, and is retried.
        family = min(entry[0] for entry in found)
        addresses = {str(entry[4][0]) for entry in found if entry[0] == family}
        return [replace(self, address=address) for address in sorted(addresses)]

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" + (f" ({self.address})" if self.address != self.host else "")


@dataclass(frozen=True)
class Service:
    """It follows no redirect and uses no proxy, so the token goes only to the hosts that were named."""

    named: Sequence[Replica] | LocalServer
    spec: bytes
    ca_file: str | None
    spread: bool
    retries: int
    timeout: float

    def __post_init__(self) -> None:
        if not self.named:
            raise ValueError("expected at least one server URL")
        if self.ca_file:
            if not all(replica.tls for replica in self.replicas()):
                raise ValueError("ca_file is given, but a server's URL starts with http://; use https://")
            _tls_context(self.ca_file)

    def replicas(self) -> Sequence[Replica]:
        if isinstance(self.named, LocalServer):
            return [Replica.parse(*self.named.address())]  # It moves if it is killed and started again.
        return [each for named in self.named for each in named.spread()] if self.spread else self.named

    def annotate(self, error: Exception) -> None:
        """Says how to follow a hint that names a flag, when the user did not start the server."""
        if isinstance(self.named, LocalServer) and isinstance(error, ServerError) and "--" in error.hint:
            error.problem["note"] = FLAGS_NOTE

    def explorer_url(self) -> str:
        if isinstance(self.named, LocalServer):
            return self.named.explorer_url
        first = self.named[0]
        host = f"[{first.host}]" if ":" in first.host else first.host
        return f"{'https' if first.tls else 'http'}://{host}:{first.port}{first.prefix}/"

    def connect(self, replica: Replica) -> socket.socket:
        sock = socket.create_connection((replica.address, replica.port), min(self.timeout, _CONNECT_TIMEOUT))
        if replica.tls:
            try:
                sock = _tls_context(self.ca_file).wrap_socket(sock, server_hostname=replica.host)
            except (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError):
                raise
            except ssl.SSLError as error:
                hint = "check that it serves TLS under this name, and pass its authority as ca_file="
                raise ProtocolError(f"no secure connection to {replica}: {error}; {hint}") from None
        sock.settimeout(self.timeout)
        return sock

    def request(
        self, sock: socket.socket, replica: Replica, query: dict[str, Any], accept: str
    ) -> tuple[bytes, bool]:
        """Starts a stream. Returns the first bytes of its body, and whether that is chunked."""
        headers = {"Accept": accept, "Content-Type": "application/json", "Connection": "close"}
        if replica.token:
            headers["Authorization"] = f"Bearer {replica.token}"
        connection = http.client.HTTPConnection(replica.host, replica.port)
        connection.sock = sock
        # A server that refuses early stops reading, and its answer says why.
        with contextlib.suppress(ConnectionError):
            connection.request("POST", f"{replica.prefix}/v1/batches?{urlencode(query)}", self.spec, headers)
        with http.client.HTTPResponse(sock, method="POST") as response:
            response.begin()
            if response.status != 200:
                raise _refusal(response, replica)
            if (found := response.headers.get_content_type()) != _MSGPACK:
                raise ProtocolError(f"{replica} answered with {found}, not {_MSGPACK}; is it Batchwell?")
            return response.fp.read1(), response.chunked


@functools.cache
def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ValueError(f"cannot read PEM certificates from ca_file {ca_file!r}: {error}") from None


def _refusal(response: http.client.HTTPResponse, replica: Replica) -> ServerError:
    body = response.read(_LONGEST_PROBLEM)
    problem = {"detail": f"{replica} answered {response.reason}: {body[:200]!r}"}
    location = response.getheader("Location")
    if location:
        problem["hint"] = f"redirects are not followed; if you trust {location!r}, use it as the URL"
    elif response.headers.get_content_type() == "application/problem+json":
        try:
            problem = json.loads(body)
        except ValueError:
            raise ConnectionError(f"the answer {response.status} was cut before its end") from None
    error = server_error({**problem, "status": response.status})
    with contextlib.suppress(ValueError):
        error.retry_after = int(response.getheader("Retry-After", ""))
    return error
