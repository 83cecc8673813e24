"""Drawn slides, kept by a hash of all that they are drawn from. A cache that can't be used only costs time."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from ....base.files import cache_dir, write_atomic

MAX_BYTES = 512 * 2**20


def load(key: str) -> tuple[str, bytes] | None:
    """The renderer's name and its PNG, unless they are absent or damaged."""
    with suppress(OSError):
        path = _folder() / key
        head, _, png = path.read_bytes().partition(b"\n")
        renderer, _, checksum = head.partition(b" ")
        if png and checksum == b"%d" % zlib.crc32(png):
            with suppress(OSError):
                os.utime(path)
            return renderer.decode(), png
    return None


def store(key: str, renderer: str, png: bytes) -> None:
    with suppress(OSError):
        write_atomic(_folder() / key, b"%s %d\n%s" % (renderer.encode(), zlib.crc32(png), png))
        if key.startswith("00"):  # one write in 256
            trim()


def trim(limit: int = MAX_BYTES) -> None:
    """Drop the slides that were used longest ago, down to `limit` bytes."""
    entries = [(entry.stat(), entry.path) for entry in os.scandir(_folder())]
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        limit -= status.st_size
        if limit < 0:
            Path(path).unlink(missing_ok=True)


def _folder() -> Path:
    return cache_dir() / "renders"
