"""The ZIP container. Entries are inflated on demand, and untouched ones are copied without inflating them."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping

from ...base.errors import InputError

MAX_DECK_BYTES = 2**30
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ENTRIES = 60_000
_KEPT_BYTES = 2**24  # of inflated entries, for the next read
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, RuntimeError, ValueError)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_UTF8_NAMES, _JANUARY_1980 = 0x800, 0x21
_COMPRESSED = (".png", ".jpg", ".jpeg", ".gif", ".xlsx", ".mp4")


class Archive:
    """A ZIP file in memory. `label` names it in errors."""

    def __init__(self, data: bytes, label: str) -> None:
        self.data, self.label = data, label
        self._kept, self._room = dict[str, bytes](), _KEPT_BYTES
        if data.startswith(_OLD_OFFICE):
            raise InputError(f"{label} has a password or is in the old binary format. Save a plain .pptx copy.")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE as error:
            raise InputError(f"{label} is not a PowerPoint file, or is cut short: {error}") from error
        self.entries = {info.filename: info for info in self._zip.infolist() if not info.filename.endswith("/")}
        if len(self.entries) > MAX_ENTRIES:
            raise InputError(f"{label} has more than the limit of {MAX_ENTRIES:,} parts")
        if sum(info.file_size for info in self.entries.values()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{label} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GiB")

    def read(self, name: str) -> bytes:
        if name in self._kept:
            return self._kept[name]
        info = self.entries[name]
        try:
            with self._zip.open(info) as entry:
                data = entry.read(info.file_size + 1)  # never inflates past the size that was declared
        except (*_DAMAGE, OSError) as error:
            raise InputError(f"{self.label} is damaged: cannot unpack {name}: {error}") from error
        if len(data) < self._room:
            self._kept[name], self._room = data, self._room - len(data)
        return data

    def rewrite(self, parts: Mapping[str, bytes | None]) -> bytes:
        """A ZIP file of `parts`, with no clock in it. None stands for this archive's own entry."""
        body, directory = io.BytesIO(), io.BytesIO()
        for name, method, checksum, size, packed in self._packed(parts):
            encoded = name.encode()
            flags = 0 if name.isascii() else _UTF8_NAMES
            header = (20, flags, method, 0, _JANUARY_1980, checksum, len(packed), size, len(encoded), 0)
            directory.write(struct.pack("<4s6H3L5H2L", b"PK\1\2", 20, *header, 0, 0, 0, 0, body.tell()) + encoded)
            body.write(struct.pack("<4s5H3L2H", b"PK\3\4", *header) + encoded)
            body.write(packed)
        if len(parts) > MAX_ENTRIES or body.tell() > MAX_DECK_BYTES:
            raise InputError(f"the deck would pass the limit of {MAX_ENTRIES:,} parts or {MAX_DECK_BYTES // 2**30} GiB")
        end = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, len(parts), len(parts), directory.tell(), body.tell(), 0)
        body.write(directory.getvalue() + end)
        return body.getvalue()

    def _packed(self, parts: Mapping[str, bytes | None]) -> Iterator[tuple[str, int, int, int, bytes | memoryview]]:
        for name, data in parts.items():
            if data is None:
                info = self.entries[name]
                header = self.data[info.header_offset : info.header_offset + 30]
                if len(header) < 30 or not header.startswith(b"PK\3\4"):
                    raise InputError(f"{self.label} is damaged: cannot find the data of {name}")
                start = info.header_offset + 30 + sum(struct.unpack("<2H", header[26:]))
                packed = memoryview(self.data)[start : start + info.compress_size]
                yield name, info.compress_type, info.CRC, info.file_size, packed
            elif name.endswith(_COMPRESSED):
                yield name, zipfile.ZIP_STORED, zlib.crc32(data), len(data), data
            else:
                yield name, zipfile.ZIP_DEFLATED, zlib.crc32(data), len(data), zlib.compress(data, wbits=-15)
