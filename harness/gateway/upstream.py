"""Connections to the one provider. On `http.client`, since httpx would add 0.15 s of imports to every run."""

import socket
import threading
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from ssl import SSLContext
from urllib.parse import SplitResult, unquote, urlsplit

from ...base.errors import SetupError
from ..models.providers import is_loopback
from ..models.serving import hang_up, readable

_CONNECT_SECONDS = 10
_DRAIN_SECONDS = 0.5


class Upstream:
    """Keeps connections open between calls, follows no redirect, and honours HTTPS_PROXY and NO_PROXY."""

    def __init__(self, base_url: str, timeout: float) -> None:
        self._url, self._timeout = urlsplit(base_url), timeout
        self._proxy = None if is_loopback(base_url) else _proxy_for(self._url)
        self._lock = threading.Lock()
        self._idle: list[HTTPConnection] = []
        self._busy: set[socket.socket] = set()
        self._closed = False

    @contextmanager
    def send(self, method: str, path: str, headers: Mapping[str, str], body: bytes) -> Iterator["Sent"]:
        """Send a request to `path` below the base URL."""
        connection = self._reusable() or self._connect()
        wire = connection.sock
        try:
            with self._lock:
                if self._closed:
                    raise ConnectionAbortedError("the gateway has closed")
                self._busy.add(wire)
            wire.settimeout(self._timeout)
            target = self._url.path + path
            if self._proxy and self._url.scheme == "http":
                target, headers = self._url.geturl() + path, {**headers, **_proxy_headers(self._proxy)}
            connection.request(method, target, body or None, dict(headers))
            sent = Sent(connection)
            yield sent
        except BaseException:
            connection.close()
            raise
        else:
            if sent.drain() and not self._closed:
                self._idle.append(connection)
            else:
                connection.close()
        finally:
            with self._lock:
                self._busy.discard(wire)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for wire in self._busy:
                hang_up(wire)
            while self._idle:
                self._idle.pop().close()

    def _reusable(self) -> HTTPConnection | None:
        with self._lock:
            while self._idle:
                connection = self._idle.pop()
                if not readable([connection.sock], 0):  # else the provider has hung up
                    return connection
                connection.close()
        return None

    def _connect(self) -> HTTPConnection:
        address, timeout = (self._proxy or self._url).netloc.rpartition("@")[2], min(self._timeout, _CONNECT_SECONDS)
        if self._url.scheme == "http":
            connection = HTTPConnection(address, timeout=timeout)
        else:
            connection = HTTPSConnection(address, timeout=timeout, context=self._tls)
            if self._proxy:
                connection.set_tunnel(self._url.netloc, headers=_proxy_headers(self._proxy))
        connection.connect()
        return connection

    @cached_property
    def _tls(self) -> SSLContext:
        import httpx

        return httpx.create_ssl_context()  # trust just what the client trusts


class Sent:
    """A request whose reply is awaited."""

    def __init__(self, connection: HTTPConnection) -> None:
        self._connection = connection
        self._response: HTTPResponse | None = None

    def response(self) -> HTTPResponse:
        self._response = self._connection.getresponse()
        return self._response

    def drain(self) -> bool:
        """Read what follows a stream's last event, and say whether the connection can serve again."""
        if self._response is None or self._connection.sock is None:
            return False
        try:
            self._connection.sock.settimeout(_DRAIN_SECONDS)
            self._response.read(4096)
        except (OSError, HTTPException):
            return False
        return self._response.isclosed()


def _proxy_for(url: SplitResult) -> SplitResult | None:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(url.netloc):
        return None
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme != "http":
        raise SetupError(f"the gateway cannot use a {proxy.scheme} proxy. Set HTTPS_PROXY to an http:// address.")
    return proxy


def _proxy_headers(proxy: SplitResult) -> dict[str, str]:
    login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    return {"Proxy-Authorization": f"Basic {b64encode(login).decode()}"} if proxy.username else {}
