"""Watch one agent process: keep all that it prints, and end it when it is done, stuck or out of time."""

import errno
import os
import selectors
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..base.process import Child, Command
from ..validators.streams import End, Event, Result, TaskEnd, stream_reader
from .folder import file_size_limit, is_full
from .gateway import Gateway

LINGER_SECONDS = 3.0
MAX_OUTPUT_BYTES = 2 * 2**30
_TICK = 0.05


@dataclass(frozen=True)
class Ending:
    stop: str
    """Why it ended: exited, lingered, deadline, idle, flooded, disk_full, file_limit, interrupted or the gateway's."""
    code: int
    result: End | None
    """The runtime's own last word."""


class Supervisor:
    def __init__(
        self, run: Path, runtime: str, gateway: Gateway, deadline: float, idle: float, watch: Callable[[Event], None]
    ) -> None:
        self._files = (run / f"{runtime}_stream.jsonl", run / f"{runtime}_stderr.log")
        self._reader, self._gateway, self._watch = stream_reader(runtime), gateway, watch
        self._deadline, self._idle = deadline, idle
        self._started = self._heard = time.monotonic()
        self._line, self._size, self._requests = bytearray(), 0, 0
        self._result: End | None = None
        self._last: Event | None = None
        self._tasks: set[str] = set()
        self._hit_file_limit = False

    def run(self, command: Command, env: Mapping[str, str], cwd: Path) -> Ending:
        with ExitStack() as stack:
            selector = stack.enter_context(selectors.DefaultSelector())
            theirs = []
            for path in self._files:
                # Unlike a pipe or a file, a socket cannot be opened again through /proc to forge events.
                near, far = map(stack.enter_context, socket.socketpair())
                selector.register(near, selectors.EVENT_READ, (near, stack.enter_context(path.open("xb")), path))
                theirs.append(far)
            child = stack.enter_context(
                Child(command, env=env, cwd=cwd, stdout=theirs[0].fileno(), stderr=theirs[1].fileno())
            )
            for far in theirs:
                far.close()
            try:
                while not (stop := self._reason_to_stop(child)):
                    self._copy(selector, _TICK if selector.get_map() else 0.002)
            except KeyboardInterrupt:
                stop = "interrupted"
            child.kill()
            while self._size < MAX_OUTPUT_BYTES and self._copy(selector, 0):
                pass
            self._take(b"\n")
            return Ending("file_limit" if self._hit_file_limit else stop, child.process.returncode, self._result)

    def _reason_to_stop(self, child: Child) -> str | None:
        now = time.monotonic()
        if self._requests != self._gateway.usage.requests:
            self._requests, self._heard = self._gateway.usage.requests, now
        if self._gateway.stop:
            return self._gateway.stop.kind
        if is_full(self._files[0].parent):
            return "disk_full"
        if self._hit_file_limit:
            return "file_limit"
        if child.process.poll() is not None:
            return "exited"
        # A command in the background can still wake a runtime that has given its result.
        if isinstance(self._last, End) and not self._tasks and now - self._heard > LINGER_SECONDS:
            return "lingered"
        if now - self._started > self._deadline:
            return "deadline"
        if now - self._heard > self._idle and not 0 < self._gateway.silent_seconds < self._idle:
            return "idle"
        return "flooded" if self._size >= MAX_OUTPUT_BYTES else None

    def _copy(self, selector: selectors.BaseSelector, timeout: float) -> bool:
        ready = selector.select(timeout)
        for key, _ in ready:
            source, file, path = key.data
            if not (chunk := source.recv(1 << 20)):
                selector.unregister(source)
                continue
            file.write(chunk)
            file.flush()
            self._size += len(chunk)
            self._heard = time.monotonic()
            if path == self._files[0]:
                self._take(chunk)
        return bool(ready)

    def _take(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            for event in self._reader.feed(line) if line.strip() else ():
                self._note(event)
        self._line += rest

    def _note(self, event: Event) -> None:
        self._last = event
        match event:
            case End():
                self._result = event
            case Result(task=str(task)):
                self._tasks.add(task)
            case Result(ok=False) if os.strerror(errno.EFBIG) in event.text and file_size_limit() is not None:
                self._hit_file_limit = True
            case TaskEnd():
                self._tasks.discard(event.task)
        self._watch(event)
