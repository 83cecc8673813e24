"""Finding credentials in kept files, and replacing them by a marker that later scans find too.

One linear pass looks for the start of a key, and for text in any of the `encodings`. Only the few places where it stops
are checked, so a stream full of images costs one read and constant memory.
"""

import io
import json
import os
import re
import zipfile
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from msgspec import Struct

from ..base.errors import InputError
from ..base.files import write_atomic
from .encoded import encodings

MARKER = b"[slideproof:redacted-credential]"
_KEY_VARIABLES = (
    r"(ANTHROPIC|CLAUDE_CODE|KIMI|MOONSHOT|OPENAI|OPENROUTER|DEEPSEEK|GEMINI|GOOGLE|GROQ|XAI|MISTRAL|AZURE_OPENAI)"
    r"_(\w+_)?(API_KEY|AUTH_TOKEN|OAUTH_TOKEN)"
)
MAX_UNPACKED_BYTES = 2**30  # of one archive, with those inside it
MAX_MEMBER_BYTES = 128 * 2**20
MAX_DEPTH = 3

_MIXED = rb"(?=[\w-]{0,40}[A-Z])(?=[\w-]{0,40}[a-z])(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Za-z0-9]{12})"  # not words
# What it is, how it starts, and the rest of it.
_SHAPES = (
    ("an Anthropic key", b"sk-", rb"ant-[\w-]{12,}"),
    ("an OpenRouter key", b"sk-", rb"or-[\w-]{20,}"),
    ("a Kimi key", b"sk-", rb"kimi-[\w-]{16,}"),
    ("an OpenAI key", b"sk-", rb"(?:proj|svcacct|admin|None)-[\w-]{20,}"),
    ("a Moonshot, OpenAI or DeepSeek key", b"sk-", rb"[A-Za-z0-9]{32,200}(?![A-Za-z0-9]|[-_][\w-]{20})"),
    ("a provider's key", b"sk-", rb"(?!ant-|or-|kimi-|proj-|[A-Za-z0-9]{32})" + _MIXED + rb"[\w-]{20,200}(?![\w-])"),
    ("a Google key", b"AIza", rb"[\w-]{35}(?![\w+/-])"),
    ("an AWS key", b"AKIA", rb"(?!IOSFODNN7EXAMPLE)[A-Z0-9]{16}(?![\w+/=])"),
    ("a Groq key", b"gsk_", rb"[A-Za-z0-9]{48,60}(?![\w-])"),
    ("an xAI key", b"xai-", rb"[A-Za-z0-9]{70,90}(?![\w-])"),
    ("a Hugging Face token", b"hf_", rb"[A-Za-z0-9]{34,40}(?![\w-])"),
    *(("a GitHub token", start, rb"[A-Za-z0-9]{36}(?![\w-])") for start in (b"ghp_", b"gho_", b"ghs_")),
    ("a GitHub token", b"github_pat_", rb"\w{60,}"),
)
# What may come before a key: also an escape, a colour code, or a length in a binary file.
_WORD_START = rb"(?:\A|[^A-Za-z0-9]|\x00\w|\\[nrt]|%[0-9A-F]{2}|\\u[0-9a-f]{4}|[0-9\[]m)\Z"
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zX": "lzma"}
_ZLIB = (b"\x78\x01", b"\x78\x9c", b"\x78\xda")  # git's objects
_CHUNK, _REACH = 2**18, 4096  # no key, encoded and wrapped, is longer than the reach
_MOST_ENCODINGS = 4  # one inside another
_REDACTED = "a credential that was redacted"

Span = tuple[int, int, str]  # start, end and kind


class Leak(Struct, frozen=True):
    """Where a credential is, and what kind it is. Never the credential."""

    file: str
    kind: str
    line: int | None = None
    member: str = ""

    def __str__(self) -> str:
        place = f"{self.member} in {self.file}" if self.member else self.file
        return f"{self.kind} in {place}" + (f", line {self.line}" if self.line else "")


def environment_keys() -> list[str]:
    """The providers' keys that are set in this process."""
    return [value for name, value in os.environ.items() if re.fullmatch(_KEY_VARIABLES, name)]


class Scanner:
    """Finds `keys`, the main providers' key shapes and the marker. A stand-in such as "EMPTY" is not a key."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        real = {key for key in map(str.strip, keys) if len(key) >= (8 if any(map(str.isdigit, key)) else 14)}
        spellings = sorted({form for key in real for form in _spellings(key)}, key=len, reverse=True)
        self._exact = dict.fromkeys(spellings, "the run's own key") | {MARKER: _REDACTED}
        starts = sorted({key[:6] for key in self._exact} | {start for _, start, _ in _SHAPES})
        plain = b"|".join(b"".join(b"\\x%02x" % byte for byte in start) for start in starts)
        self._plain, self._encodings = _re2(plain), [(found, _re2(found.pattern)) for found in encodings()]
        self._any = _re2(b"|".join([*(encoding.pattern for encoding, _ in self._encodings), plain]))

    def spans(self, data: bytes, start: int = 0, depth: int = 0) -> Iterator[Span]:
        """Each credential from `start` on. An encoded one spans all the text around it, so spans can overlap."""
        for hit in self._any.finditer(data, start):
            first, end = hit.span()
            for match in _beginning_in(self._plain, data, first, end):
                yield from self._plain_at(data, match.start())
            for encoding, pattern in self._encodings if depth < _MOST_ENCODINGS else ():
                for match in _beginning_in(pattern, data, first, end):
                    begin = encoding.start(data, match.start())
                    text = encoding.decode(data[begin : match.start()], match.group())
                    for kind in dict.fromkeys(kind for *_, kind in self.spans(text, 0, depth + 1)):
                        yield begin, match.end(), f"{kind.partition(', in ')[0]}, in {encoding.name},"

    def scrub(self, data: bytes) -> bytes:
        """`data` with the marker in place of each credential. Valid JSON and XML stay valid."""
        pieces, done = [], 0
        for start, end, _ in sorted(self.spans(data)):
            pieces += [data[done:start], MARKER] if start >= done else []
            done = max(done, end)
        return b"".join([*pieces, data[done:]])

    def scrub_text(self, text: str) -> str:
        return self.scrub(text.encode(errors="replace")).decode(errors="replace")

    def scan(self, root: Path, files: Iterable[str]) -> list[Leak]:
        """The first leak of each kind in each of `files`, which are relative to `root`, and in archives' members."""
        leaks = []
        for name in files:
            shown = self.scrub_text(name)
            if MARKER.decode() in shown:
                leaks.append(Leak(shown, "a credential in the file's name"))
            with (root / name).open("rb") as file:
                leaks += self._scan(file, shown, "", [MAX_UNPACKED_BYTES])
        return leaks

    def _plain_at(self, data: bytes, at: int) -> Iterator[Span]:
        yield from ((at, at + len(key), kind) for key, kind in self._exact.items() if data.startswith(key, at))
        shapes = [(kind, start + rest) for kind, start, rest in _SHAPES if data.startswith(start, at)]
        if shapes and re.search(_WORD_START, data[max(at - 8, 0) : at]):
            found = ((kind, re.compile(shape).match(data, at)) for kind, shape in shapes)
            yield from ((at, match.end(), kind) for kind, match in found if match and b"-your-" not in match[0])

    def _scan(self, file: IO[bytes], name: str, member: str, budget: list[int]) -> list[Leak]:
        head, places, offset, start = file.read(4), dict[str, int](), 0, 0
        while True:
            file.seek(offset)
            last = len(window := file.read(_CHUNK + _REACH)) < _CHUNK + _REACH
            for at, _, kind in self.spans(window, start):
                if last or at < _CHUNK:
                    places.setdefault(kind, offset + at)
            if last:
                break
            start = 16  # what comes before a key says whether it starts a word
            offset += _CHUNK - start
        leaks = [Leak(name, kind, _line_at(file, place), member) for kind, place in places.items()]
        if member.endswith(".xml"):
            leaks += {Leak(name, kind, None, member) for *_, kind in self.spans(_runs(file)) if kind not in places}
        for inner, data in _members(file, head, name, budget):
            if member.count("!") >= MAX_DEPTH:
                raise InputError(f"{name} nests archives more than {MAX_DEPTH} deep")
            path = self.scrub_text(f"{member}!{inner}" if member else inner)
            leaks += self._scan(io.BytesIO(data), name, path, budget)
        return leaks

    def _clean(self, data: bytes, member: str = "") -> bytes:
        """`data` without credentials: an archive is packed again, and what cannot be mended gives way to the marker."""
        if not self._live(data, member):
            return data
        members = list(_members(io.BytesIO(data), data[:4], member, [MAX_UNPACKED_BYTES]))
        if members and data.startswith(b"PK"):
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in members:
                    archive.writestr(self.scrub_text(name), self._clean(content, name))
            data = packed.getvalue()
        else:
            data = self.scrub(data)
        return MARKER if self._live(data, member) else data

    def _live(self, data: bytes, member: str) -> bool:
        return any(
            _REDACTED not in leak.kind for leak in self._scan(io.BytesIO(data), "", member, [MAX_UNPACKED_BYTES])
        )


def redact(root: Path, keys: Iterable[str] = ()) -> list[Leak]:
    """Put the marker in place of every credential below `root`, and say where. Links are not followed."""
    scanner, leaks = Scanner(keys), []
    for path in sorted(root.rglob("*"), reverse=True):  # a folder is renamed after what is in it
        if path.is_file() and not path.is_symlink():
            try:
                found = scanner.scan(root, [path.relative_to(root).as_posix()])
                if found:
                    write_atomic(path, scanner._clean(path.read_bytes()))
            except InputError:  # an archive past the limits, which fails the gate as it is
                continue
            leaks += found
        if next(scanner.spans(os.fsencode(path.name)), None):
            path.rename(path.with_name(scanner.scrub_text(path.name)))
    return leaks


@cache
def _re2(pattern: bytes) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern, options)


def _beginning_in(pattern: Any, data: bytes, start: int, end: int) -> Iterator[Any]:
    """The matches that begin between `start` and `end`, however far they go on."""
    while start < end and (found := pattern.search(data, start, end + 64)) and found.start() < end:
        yield (whole := pattern.match(data, found.start()))
        start = whole.end()


def _spellings(key: str) -> Iterator[bytes]:
    """The forms of a key that `encodings` may not uncover, as when it is short or repeats itself."""
    plain = key.encode(errors="replace")
    yield from (plain, json.dumps(key)[1:-1].encode(), quote(plain, safe="").encode())
    for shift in range(3):
        yield b64encode(bytes(shift) + plain)[(shift * 4 + 2) // 3 : (shift + len(plain)) * 4 // 3]


def _line_at(file: IO[bytes], place: int) -> int:
    file.seek(0)
    return 1 + sum(file.read(min(_CHUNK, place - done)).count(b"\n") for done in range(0, place, _CHUNK))


def _runs(file: IO[bytes]) -> bytes:
    """An Office part's text as a reader sees it, with each paragraph's runs joined."""
    file.seek(0)
    runs = re.findall(rb"<(?:(?:[awm]:)?t(?: [^<>]*)?>([^<]*)|/(?:[aw]:p|si)>|a:br)", file.read())
    return b"".join(run or b"\n" for run in runs)


def _members(file: IO[bytes], head: bytes, name: str, budget: list[int]) -> Iterator[tuple[str, bytes]]:
    """What an archive holds. A member that nobody could unpack is skipped; one past the limits is an error."""
    limits = f"{MAX_MEMBER_BYTES >> 20} MiB a member and {MAX_UNPACKED_BYTES >> 20} MiB in all"
    too_large = InputError(f"{name} cannot be scanned: it unpacks past the limits of {limits}")
    file.seek(0)
    if head == b"PK\x03\x04":
        archive = _unless_damaged(partial(zipfile.ZipFile, file))
        entries = archive.infolist() if archive else []
        sizes = [entry.file_size for entry in entries]
        if sum(sizes) > budget[0] or max(sizes, default=0) > MAX_MEMBER_BYTES:
            raise too_large
        readers = [(entry.filename, partial(_unzipped, archive, entry)) for entry in entries]
    else:
        readers = [("its content", partial(_inflated, file, head))] if head.startswith((*_PACKERS, *_ZLIB)) else []
    for inner, read in readers:
        data = _unless_damaged(read) or b""
        budget[0] -= len(data)
        if len(data) > MAX_MEMBER_BYTES or budget[0] < 0:
            raise too_large
        yield inner, data


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as packed:
        return packed.read(MAX_MEMBER_BYTES + 1)


def _inflated(file: IO[bytes], head: bytes) -> bytes:
    if head.startswith(_ZLIB):
        return zlib.decompressobj().decompress(file.read(MAX_MEMBER_BYTES), MAX_MEMBER_BYTES + 1)
    packer = next(module for magic, module in _PACKERS.items() if head.startswith(magic))
    return import_module(packer).open(file).read(MAX_MEMBER_BYTES + 1)


def _unless_damaged(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except MemoryError:
        raise
    except Exception:  # each format has errors of its own
        return None
