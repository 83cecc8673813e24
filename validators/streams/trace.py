"""A stream on disk, read afresh on each pass so that memory does not grow with it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ...base.errors import InputError
from .builtin import BuiltinReader
from .claude import ClaudeReader
from .events import Event, Malformed, Result
from .kimi import KimiReader
from .reader import Reader

READERS: dict[str, type[Reader]] = {"kimi": KimiReader, "claude": ClaudeReader, "builtin": BuiltinReader}
MAX_LINE_BYTES = 64 * 2**20


def stream_reader(runtime: str) -> Reader:
    """A reader whose `feed(line)` returns that line's events, for a stream that is still being written."""
    if runtime not in READERS:
        raise InputError(f"no runtime is called {runtime!r}")
    return READERS[runtime]()


class Trace(Struct, frozen=True):
    """Iterate over it for the events of a run, in order."""

    path: Path
    runtime: str

    def __iter__(self) -> Iterator[Event]:
        reader = stream_reader(self.runtime)
        with self.path.open("rb", buffering=2**20) as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    yield Malformed(reader.line + 1, f"it is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
                    return
                for event in reader.feed(line):
                    if isinstance(event, Result):
                        event.offset = file.tell() - len(line)
                    yield event

    def reread(self, result: Result) -> Result:
        """A result in full again, for a caller that dropped its text and image to save memory."""
        reader = stream_reader(self.runtime)
        reader.line, reader.waiting, reader.strict = result.line - 1, {result.call.id: result.call}, False
        with self.path.open("rb") as file:
            file.seek(result.offset)
            events = reader.feed(file.readline(MAX_LINE_BYTES))
        found = next(event for event in events if isinstance(event, Result) and event.call is result.call)
        found.offset = result.offset
        return found
