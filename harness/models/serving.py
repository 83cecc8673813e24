"""A small HTTP server for loopback that starts and stops at once. The gateway and the scripted model stand on it."""

import selectors
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from .failures import error_body

MAX_BODY_BYTES = 128 * 2**20  # providers take 32 to 100 MB


class BodyError(ValueError):
    """A request body that is too large or badly framed."""


class Call(BaseHTTPRequestHandler):
    """One request, and the means to answer it."""

    protocol_version = "HTTP/1.1"
    server: Any

    def serve(self) -> None:
        try:
            self.server.handle(self)
        except BodyError as error:
            self.refuse(413, "request_too_large", str(error))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass

    @property
    def credential(self) -> str:
        return self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("transfer-encoding", "").lower():
            return self._read(self.headers.get("content-length", "0"), 10, MAX_BODY_BYTES)
        body = bytearray()
        while chunk := self._read(self.rfile.readline(100).partition(b";")[0], 16, MAX_BODY_BYTES - len(body)):
            body += chunk
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, length: str | bytes, base: int, room: int) -> bytes:
        with suppress(ValueError):
            if 0 <= (size := int(length, base)) <= room and len(data := self.rfile.read(size)) == size:
                return data
        raise BodyError(f"a request must state its true length, of at most {MAX_BODY_BYTES // 2**20} MiB")

    def answer(self, status: int, body: bytes, headers: Iterable[tuple[str, str]] = ()) -> None:
        headers = list(headers) or [("content-type", "application/json")]
        head = self._head(status, [*headers, ("content-length", str(len(body)))])
        self.wfile.write(head if self.command == "HEAD" else head + body)

    def refuse(self, status: int, error_type: str, message: str) -> None:
        """Answer with an error that is not worth a retry, and hang up, since the body may be unread."""
        self.close_connection = True
        headers = {"content-type": "application/json", "x-should-retry": "false", "connection": "close"}
        self.answer(status, error_body(error_type, message), headers.items())
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(1)
        for _ in range(MAX_BODY_BYTES // 2**16):  # closing on unread bytes would reset the connection, answer and all
            if not self.connection.recv(2**16):
                break

    def start_stream(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        self.wfile.write(self._head(status, [*headers, ("transfer-encoding", "chunked")]))

    def stream(self, data: bytes, last: bool = False) -> None:
        self.wfile.write((b"%x\r\n%s\r\n" % (len(data), data) if data else b"") + (b"0\r\n\r\n" if last else b""))

    def _head(self, status: int, headers: Iterable[tuple[str, str]]) -> bytes:
        lines = [f"HTTP/1.1 {status} {self.responses.get(status, ('Status',))[0]}", *map(": ".join, headers), "", ""]
        return "\r\n".join(lines).encode("latin-1", "replace")


class LoopbackServer:
    """Calls `handle` for each request, on a thread for each connection, from a free port and a Unix socket."""

    def __init__(self, handle: Callable[[Call], None], socket_path: Path | None = None) -> None:
        self.handle = handle
        self._connections: dict[socket.socket, threading.Thread] = {}
        with ExitStack() as stack:
            self._listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=128))]
            self.port: int = self._listeners[0].getsockname()[1]
            if socket_path:
                unix = stack.enter_context(socket.socket(socket.AF_UNIX))
                unix.bind(str(socket_path))
                stack.callback(socket_path.unlink, missing_ok=True)
                socket_path.chmod(0o600)
                unix.listen(128)
                self._listeners.append(unix)
            self._wake, self._woken = map(stack.enter_context, socket.socketpair())
            self._resources = stack.pop_all()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Hang up on every caller, and give their handlers a moment to finish."""
        self._wake.send(b"!")
        self._acceptor.join()
        self._resources.close()
        connections = dict(self._connections)
        for connection in connections:
            hang_up(connection)
        for thread in connections.values():
            thread.join(2)

    def _accept(self) -> None:
        while self._woken not in (ready := readable([self._woken, *self._listeners], None)):
            for listener in ready:
                with suppress(OSError):
                    connection, _ = listener.accept()
                    thread = threading.Thread(target=self._converse, args=(connection,), daemon=True)
                    self._connections[connection] = thread
                    thread.start()

    def _converse(self, connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError):  # the caller has gone
                if connection.family == socket.AF_INET:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                Call(connection, ("127.0.0.1", 0), self)  # pyright: ignore[reportArgumentType]
        finally:
            del self._connections[connection]


def readable(sockets: list[socket.socket], timeout: float | None) -> list[socket.socket]:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ, each)
        return [key.data for key, _ in selector.select(timeout)]


def hang_up(connection: socket.socket) -> None:
    """End a connection, waking the thread that reads it."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # under TLS too, without unwrapping it
