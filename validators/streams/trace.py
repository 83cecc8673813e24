"""A stream on disk, read afresh on each pass so that memory does not grow with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from .builtin import BuiltinReader
from .claude import ClaudeReader
from .events import Event, Malformed
from .kimi import KimiReader
from .reader import Reader

READERS: dict[str, type[Reader]] = {"kimi": KimiReader, "claude": ClaudeReader, "builtin": BuiltinReader}
MAX_LINE_BYTES = 64 * 2**20


def stream_reader(runtime: str) -> Reader:
    """A reader whose `feed(line)` returns that line's events, for a stream that is still being written."""
    if runtime not in READERS:
        raise InputError(f"no runtime is called {runtime!r}")
    return READERS[runtime]()


@dataclass(frozen=True)
class Trace:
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
                yield from reader.feed(line)
