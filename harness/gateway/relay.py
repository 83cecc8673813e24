"""Passes one reply from the provider to the runtime as it comes, without the key."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse

from ...base.wire import EVENT_STREAM
from ...validators.exchanges import MAX_FILE_BYTES
from ..models.providers import withhold_key
from ..models.serving import Call

HOP_HEADERS = frozenset(
    ("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "content-length", "expect")
)
_WITHHELD = HOP_HEADERS | {"set-cookie", "location", "alt-svc"}
_LAST_EVENTS = (b"data: [DONE]", b"data:[DONE]", b'"message_stop"}')


@dataclass(eq=False)
class Relay:
    """What has come of one call so far."""

    call: Call
    key: str
    heard: float = field(default_factory=time.monotonic)  # when the provider last showed life
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    data: bytearray = field(default_factory=bytearray)
    complete: bool = False
    abandoned: bool = False  # the runtime hung up first
    streaming: bool = False
    _sent: int = 0

    @property
    def content_type(self) -> str:
        return dict(self.headers).get("content-type", "")

    def receive(self, response: HTTPResponse) -> None:
        """Read the reply and pass on all but its end, which `finish` sends once the gateway is ready for more."""
        if response.getheader("content-encoding", "identity") != "identity":
            raise HTTPException("the reply is compressed, though that was not offered")
        self.status = response.status
        self.headers = [
            (name.lower(), withhold_key(value.encode("latin-1"), self.key).decode("latin-1"))
            for name, value in response.getheaders()
            if name.lower() not in _WITHHELD
        ]
        self.streaming = self.status == 200 and EVENT_STREAM in self.content_type
        if self.streaming and not self._pass_on(head=True):
            return
        for lines in self._lines(response):
            self.data += withhold_key(lines, self.key)
            if self.streaming:
                if self.data.endswith((b"\n\n", b"\n\r\n")) and self.data[-40:].rstrip().endswith(_LAST_EVENTS):
                    break
                if not self._pass_on():
                    return
        self.complete = True

    def finish(self) -> None:
        if not self.streaming:
            return self.call.answer(self.status, bytes(self.data), self.headers)
        self.call.close_connection |= not self.complete  # a cut stream stays cut
        return self.call.stream(bytes(self.data[self._sent :]), last=self.complete)

    def _lines(self, response: HTTPResponse) -> Iterator[bytes]:
        """The body in whole lines, so that no key is split between two pieces."""
        rest = bytearray()
        while piece := response.read1(2**16):
            self.heard = time.monotonic()
            if len(self.data) + len(rest) + len(piece) > MAX_FILE_BYTES:
                raise HTTPException(f"the reply is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
            lines, end, tail = piece.rpartition(b"\n")
            if end:
                yield bytes(rest + lines + end)
                rest.clear()
            rest += tail
        if response.length:
            raise HTTPException("the reply was cut")
        yield bytes(rest)

    def _pass_on(self, head: bool = False) -> bool:
        try:
            if head:
                self.call.start_stream(self.status, self.headers)
            else:
                self.call.stream(bytes(self.data[self._sent :]))
        except OSError:
            self.abandoned = True
        self._sent = len(self.data)
        return not self.abandoned
